//! The closed list of errors. The words stand here once, so the window, the CLI and a tool result
//! agree.

use serde::{Deserialize, Serialize};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

macro_rules! codes {
    ($($variant:ident = $text:literal, $status:literal, $advice:literal;)*) => {
        crate::names! { Code { $($variant = $text,)* } }

        impl Code {
            pub const fn http_status(self) -> u16 {
                match self { $(Self::$variant => $status,)* }
            }

            /// What happened, and what to do next.
            pub const fn advice(self) -> &'static str {
                match self { $(Self::$variant => $advice,)* }
            }
        }
    };
}

codes! {
    // Callers
    BadRequest = "bad_request", 400,
        "The request is not valid. Correct it and try again.";
    TooLarge = "too_large", 413,
        "That is larger than Vestibule accepts. Send less.";
    Unauthorized = "unauthorized", 401,
        "The bearer is missing or out of date. Read it again from body.json.";
    Forbidden = "forbidden", 403,
        "This caller may not do that. The owner can, in the Vestibule window.";
    NotGranted = "not_granted", 403,
        "This agent has not been allowed that. Ask the owner to allow \
        it under Agents in Vestibule.";
    NotConfirmed = "not_confirmed", 403,
        "The owner did not say yes in Vestibule's dialog, so \
        nothing was done. Try again while they are at the screen.";
    UnknownRoute = "unknown_route", 404,
        "There is no such route. Check the method and the path, \
        and that both sides run the same version.";
    NotFound = "not_found", 404,
        "That was not found. Check the id; it may have been deleted.";
    NameTaken = "name_taken", 409,
        "An agent has that name already. Choose another, or remove the old one first.";
    Busy = "busy", 429,
        "Too much is waiting already. Try again in a moment.";
    BadCursor = "bad_cursor", 400,
        "That cursor does not belong to this call. Repeat the same \
        arguments with the cursor as it was given, or start again without one.";
    // Reaching a body
    NotRunning = "not_running", 503,
        "Vestibule is not running. Ask the owner to start the \
        Vestibule app (or `vestibule serve`), then try again.";
    Unreachable = "unreachable", 503,
        "The body could not be reached. Check its address and the \
        network, and that it is running.";
    Refused = "refused", 403,
        "The body refused the connection. The key may have been revoked, or \
        the link used or expired. Ask the owner to add or pair it again.";
    BadLink = "bad_link", 400,
        "That is not a whole pairing link. Copy all of the line that \
        `vestibule devices pair` printed.";
    UnknownAgent = "unknown_agent", 404,
        "No agent has that name here. Add it under Agents in \
        Vestibule, or with `vestibule agents add`.";
    // The home
    HomeInUse = "home_in_use", 409,
        "Another Vestibule is running on this home. Use that one, stop \
        it, or choose another --home.";
    WrongHost = "wrong_host", 409,
        "This home belongs to the other kind of body: the app and \
        `vestibule serve` each keep their own. Choose another --home.";
    SandboxMismatch = "sandbox_mismatch", 409,
        "A sandbox home needs --sandbox at every start, and \
        a real home refuses it. Change the flag or the --home.";
    NoKeyring = "no_keyring", 503,
        "This system has no keyring that Vestibule can reach. Start \
        one, or use a key file (--key-file), which is weaker: any program that can read the file \
        can open the store.";
    KeyringLocked = "keyring_locked", 503,
        "The keyring is locked or cannot be reached. Unlock it \
        and start Vestibule again. Nothing was changed.";
    KeyMissing = "key_missing", 503,
        "The key that seals this home was not found. Restore the \
        keyring entry or pass the home's --key-file. Nothing was changed.";
    StoreDamaged = "store_damaged", 500,
        "The store is damaged, or was sealed with another key. \
        Check the key, or restore the home from a backup. Nothing was changed.";
    StoreTooNew = "store_too_new", 500,
        "A newer Vestibule wrote this home. Update Vestibule. Nothing was changed.";
    StorageFailed = "storage_failed", 507,
        "Vestibule could not use its files. Check that the disk \
        has space and the home is writable, then try again.";
    BadSettings = "bad_settings", 500,
        "settings.json cannot be read. Correct it, or delete it and set the values again.";
    CannotListen = "cannot_listen", 409,
        "That address is in use or not allowed. Stop the program \
        that holds the port, or choose another.";
    // Signing in
    Unconfigured = "unconfigured", 409,
        "This provider is not set up yet. Follow its guide under Accounts in Vestibule.";
    BadClientFile = "bad_client_file", 400,
        "That is not an OAuth client file. Download the JSON \
        of a Desktop client from Google's console.";
    ClientAmbiguous = "client_ambiguous", 409,
        "Several Google clients are imported. Say which one to use.";
    ClientInUse = "client_in_use", 409,
        "An account signs in through this client. Disconnect it first.";
    BadRedirect = "bad_redirect", 400,
        "That is not the address that ends a sign-in. Copy the \
        whole address from the browser after you have allowed access.";
    UnknownFlow = "unknown_flow", 404,
        "That matches no sign-in in progress: it was used, \
        cancelled or not started here. Start connecting again.";
    FlowExpired = "flow_expired", 410,
        "The sign-in took too long. Start connecting again.";
    ConsentDenied = "consent_denied", 403,
        "Access was not allowed, so nothing was connected. Start again to allow it.";
    SignInFailed = "sign_in_failed", 400,
        "The provider did not accept the sign-in. Start connecting again.";
    NotVerified = "not_verified", 400,
        "The provider's answer could not be verified, so nothing \
        was connected. Check this machine's clock and start again.";
    WrongAccount = "wrong_account", 409,
        "Another account was chosen in the browser. Reconnect \
        with the same account, or add the other as a new one.";
    Superseded = "superseded", 409,
        "The account was reconnected or removed meanwhile, so this was \
        dropped. Check Accounts and try again if needed.";
    RedirectRefused = "redirect_refused", 400,
        "The provider does not accept this redirect \
        address. Try another way, or check the address registered for the app.";
    DeviceFlowDisabled = "device_flow_disabled", 409,
        "Device flow is off for this GitHub app. \
        Tick \"Enable Device Flow\" in its settings and try again.";
    // Accounts
    NotConnected = "not_connected", 409,
        "No such account is connected. The owner can connect it under Accounts in Vestibule.";
    AccountAmbiguous = "account_ambiguous", 409,
        "Several accounts fit. Name one with `account`.";
    Reconnect = "reconnect", 409,
        "The provider no longer accepts this sign-in. The owner must \
        choose Reconnect under Accounts in Vestibule.";
    TestingExpired = "testing_expired", 409,
        "Google ended this sign-in after 7 days because the \
        Cloud project is in Testing. The owner must choose Reconnect under Accounts in Vestibule. \
        Publishing the app ends that limit, and the account's card says how.";
    ClientDeleted = "client_deleted", 409,
        "The OAuth client was deleted. The owner must restore \
        it in Google's console (possible for 30 days), or import a new client and reconnect with \
        it.";
    ClientRejected = "client_rejected", 409,
        "The provider rejects the OAuth client's id or \
        secret. The owner must import or set the client again, with a current secret.";
    AdminBlocked = "admin_blocked", 403,
        "The organisation's administrator blocks this app. The \
        owner must ask them to allow it, or use another account.";
    OrganisationOnly = "organisation_only", 403,
        "This client is Internal and takes only its \
        organisation's accounts. Use an account there, or import an External client.";
    ScopeMissing = "scope_missing", 403,
        "The account was connected without that permission. The \
        owner must add it under Accounts in Vestibule: with \"Add access\" on the \
        account's card, or else with Reconnect.";
    ApiDisabled = "api_disabled", 409,
        "This API is switched off in the Cloud project. The owner \
        must enable it in Google's console; it can take a few minutes.";
    NoMailbox = "no_mailbox", 409,
        "This Google account has no Gmail mailbox. Use another account for mail.";
    QuotaSpent = "quota_spent", 429,
        "The account's quota at the provider is spent for now. Try again later.";
    RateLimited = "rate_limited", 429,
        "The provider asks for fewer requests. Try again shortly.";
    ProviderUnavailable = "provider_unavailable", 502,
        "The provider could not be reached, or \
        failed. The account is still connected; try again shortly.";
    ProviderRefused = "provider_refused", 422,
        "The provider refused the request. Check its values and the account's access.";
    BadProviderReply = "bad_provider_reply", 502,
        "The provider's answer could not be read. Try again; if it lasts, update Vestibule.";
    RevokeFailed = "revoke_failed", 502,
        "The provider could not be reached to revoke access, so \
        the account is still connected. Try again, or forget it anyway and revoke it by hand on \
        the provider's page.";
    CustodyRefused = "custody_refused", 500,
        "Vestibule stopped a request that is not on its list \
        for this provider. If this lasts, update Vestibule.";
    // Trackers
    UnknownProject = "unknown_project", 404,
        "That project was not found, or the account cannot \
        see it. Take the exact value from work_projects.";
    UnknownState = "unknown_state", 422,
        "The project has no state for that status. Choose another status.";
    IssuesDisabled = "issues_disabled", 409,
        "Issues are switched off in this repository. Choose \
        another, or ask its owner to switch them on.";
    SsoRequired = "sso_required", 403,
        "The organisation requires single sign-on. The owner must \
        sign in to it on GitHub, then reconnect in Vestibule.";
    GhUnavailable = "gh_unavailable", 409,
        "gh gave no token for that login. The owner must run \
        `gh auth login`, or connect GitHub to Vestibule.";
    // Writes
    TooManyPending = "too_many_pending", 429,
        "50 requests of this agent are waiting already. Wait until the owner has answered some.";
    StaleApproval = "stale_approval", 409,
        "That request was answered, withdrawn or changed meanwhile. Look at the approvals again.";
    TargetChanged = "target_changed", 409,
        "The item changed after the request was made, so \
        nothing was written. Read it again and ask afresh.";
    Internal = "internal", 500,
        "Vestibule met a fault of its own. Try again; if it lasts, restart Vestibule.";
}

/// An error as callers see it. Its words are always ours, because a provider's can echo secrets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub error: Code,
    pub message: String,
    /// A page on which the owner can put it right.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// Seconds after which another try can work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u64>,
    /// The write that the call had asked for when it failed. It goes on without the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
}

impl Code {
    /// The problem in more exact words than the code's advice. They too must give the next step.
    pub fn saying(self, message: impl Into<String>) -> Problem {
        Problem {
            error: self,
            message: message.into(),
            link: None,
            retry_after: None,
            operation: None,
        }
    }
}

impl Problem {
    pub fn with_link(self, link: impl Into<String>) -> Self {
        Self {
            link: Some(link.into()),
            ..self
        }
    }

    /// The same code and wait, in other words.
    pub fn reworded(&self, message: impl Into<String>) -> Self {
        self.retry_after
            .into_iter()
            .fold(self.error.saying(message), Self::with_retry_after)
    }

    /// Whether the same request may work later, with nobody doing anything.
    pub const fn is_passing(&self) -> bool {
        matches!(
            self.error,
            Code::QuotaSpent | Code::RateLimited | Code::ProviderUnavailable
        )
    }

    /// Whether the same request will work once the provider's wait is over, or the owner has mended
    /// the account.
    pub const fn can_be_outwaited_or_mended(&self) -> bool {
        use Code::*;
        self.retry_after.is_some()
            || matches!(
                self.error,
                QuotaSpent | RateLimited | Reconnect | TestingExpired | GhUnavailable | SsoRequired
            )
            || matches!(
                self.error,
                ClientDeleted | ClientRejected | AdminBlocked | OrganisationOnly | ApiDisabled
            )
    }

    /// Whether the consent has ended, so that only a new one helps.
    pub const fn needs_reconnect(&self) -> bool {
        matches!(self.error, Code::Reconnect | Code::TestingExpired)
    }

    pub fn with_retry_after(self, seconds: u64) -> Self {
        let message = format!("{} Retry in {seconds} seconds.", self.message);
        Self {
            retry_after: Some(seconds),
            message,
            ..self
        }
    }
}

impl From<Code> for Problem {
    fn from(code: Code) -> Self {
        code.saying(code.advice())
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)?;
        self.link
            .iter()
            .try_for_each(|link| write!(f, " See {link}"))
    }
}

impl std::error::Error for Problem {}
