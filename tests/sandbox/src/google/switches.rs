//! Where Google's behaviour varies or is not known for certain.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Gmail,
    Calendar,
    Drive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IdTokenFault {
    Audience,
    Issuer,
    Nonce,
    Signature,
    Expired,
    UnverifiedEmail,
    Missing,
}

#[derive(Clone, Debug)]
pub struct Switches {
    /// The life of new access tokens, in seconds.
    pub expires_in: i64,
    pub id_token_fault: Option<IdTokenFault>,
    /// Name the ID token's issuer without `https://`, which is also valid.
    pub bare_issuer: bool,
    pub wrong_tokeninfo_aud: bool,
    pub wrong_tokeninfo_sub: bool,
    /// Give tokeninfo's numbers and booleans as such, not as strings.
    pub typed_tokeninfo: bool,
    pub omit_refresh_token: bool,
    pub desktop_custom_scheme: bool,
    /// The authorize endpoint does not know `gmail.drafts.create`.
    pub refuse_draft_scope: bool,
    /// The scope `gmail.drafts.create` is granted, but `drafts.create` does not accept it.
    pub draft_scope_insufficient: bool,
    pub disabled_apis: Vec<Api>,
    /// Gmail units for each user and minute.
    pub quota: u64,
    /// Gmail requests at once for each user.
    pub concurrency: usize,
    /// One Gmail call in this many gets "Precondition check failed.", as healthy accounts do. With
    /// 0, none does.
    pub passing_400_every: u64,
    /// This many calls to Calendar or Drive get their rate limit's 403, which names no time.
    pub crowded_calls: usize,
    /// The most items on a page of any list, whatever was asked for.
    pub page_cap: usize,
    /// Answer an empty Gmail list with 204 and no body.
    pub empty_list_204: bool,
    /// Text parts above this many bytes come as an `attachmentId`.
    pub inline_text_limit: usize,
    pub keep_message_id: bool,
    pub drop_x_headers: bool,
    /// Store a draft's text under another transfer encoding and boundary.
    pub reencode_body: bool,
    /// A new draft is missing from this many `drafts.list` calls.
    pub late_listing: u64,
    /// This many empty pages come before a calendar's events.
    pub empty_calendar_pages: usize,
    pub refuse_full_text: bool,
    /// A search of all drives reports `incompleteSearch`.
    pub incomplete_search: bool,
    pub mcp: super::McpSwitches,
}

impl Default for Switches {
    fn default() -> Self {
        Self {
            expires_in: 3599,
            id_token_fault: None,
            bare_issuer: false,
            wrong_tokeninfo_aud: false,
            wrong_tokeninfo_sub: false,
            typed_tokeninfo: false,
            omit_refresh_token: false,
            desktop_custom_scheme: false,
            refuse_draft_scope: false,
            draft_scope_insufficient: false,
            disabled_apis: Vec::new(),
            quota: 6000,
            concurrency: 50,
            passing_400_every: 0,
            crowded_calls: 0,
            page_cap: usize::MAX,
            empty_list_204: false,
            inline_text_limit: 256 << 10,
            keep_message_id: false,
            drop_x_headers: false,
            reencode_body: false,
            late_listing: 0,
            empty_calendar_pages: 0,
            refuse_full_text: false,
            incomplete_search: false,
            mcp: super::McpSwitches::default(),
        }
    }
}
