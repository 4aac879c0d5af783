//! Where the behaviour of Google's MCP servers varies or is not known for certain.

#[derive(Clone, Debug)]
pub struct McpSwitches {
    /// The client was not marked as an agent's, so every call of a tool gets a 401.
    pub unmarked_client: bool,
    /// Every call is refused for lack of a preview enrolment.
    pub preview_refusal: bool,
    /// Calls of these tools need the user's approval.
    pub needs_approval: Vec<&'static str>,
    /// The administrator's policy blocks every call.
    pub policy_block: bool,
    /// Searches leave out threads with a sender at this domain, and count them.
    pub omitted_domain: Option<&'static str>,
    /// Links and bare domains in a draft are stored behind Google's redirect.
    pub wrap_links: bool,
    /// In such a link, `=17` becomes the byte 0x17.
    pub garble_links: bool,
    pub html_only_reply: bool,
    /// `RAW` is refused for mail with attachments.
    pub refuse_raw: bool,
    /// Drive's server does not take `drive.metadata.readonly`.
    pub refuse_drive_scope: bool,
    pub event_stream: bool,
    /// Results have their JSON only in a text block.
    pub text_only: bool,
    /// A draft is stored, and the answer is a gateway's error.
    pub lose_draft_reply: bool,
    pub unknown_fields: bool,
}

impl Default for McpSwitches {
    fn default() -> Self {
        Self {
            unmarked_client: false,
            preview_refusal: false,
            needs_approval: Vec::new(),
            policy_block: false,
            omitted_domain: None,
            wrap_links: true,
            garble_links: false,
            html_only_reply: false,
            refuse_raw: true,
            refuse_drive_scope: true,
            event_stream: false,
            text_only: false,
            lose_draft_reply: false,
            unknown_fields: false,
        }
    }
}
