//! The consent page. Most refusals stop here and never reach the app.

use super::{Client, ClientKind, Google, ISSUER, SCOPE_PREFIX};
use crate::{
    oauth::{self, Challenge},
    page::{self, dead_end},
    secrets::SecretKind,
    wire::{Outcome, Reply, Request, now},
};

const IDENTITY: [&str; 3] = ["openid", "userinfo.email", "userinfo.profile"];
const DESCRIBED: [(&str, &str); 13] = [
    ("gmail.readonly", "View your email messages and settings"),
    ("gmail.compose", "Manage drafts and send emails"),
    ("gmail.drafts.create", "Create email drafts"),
    (
        "gmail.metadata",
        "View the labels and headers of your email",
    ),
    ("gmail.modify", "Read, compose and send your email"),
    ("gmail.send", "Send email on your behalf"),
    ("gmail.settings.basic", "See and change your email settings"),
    (
        "calendar.events.readonly",
        "View events on all your calendars",
    ),
    (
        "calendar.calendarlist.readonly",
        "See the list of your calendars",
    ),
    (
        "calendar.events.freebusy",
        "See the availability on calendars that you have access to",
    ),
    ("calendar.readonly", "See and download your calendars"),
    (
        "drive.metadata.readonly",
        "See information about your Drive files",
    ),
    ("drive.readonly", "See and download your Drive files"),
];

pub(super) struct Code {
    pub user: usize,
    pub client_id: String,
    pub redirect_uri: String,
    pub scopes: Vec<String>,
    pub challenge: Challenge,
    pub nonce: Option<String>,
    pub offline: bool,
    pub expires_at: i64,
}

fn long_name(scope: &str) -> String {
    match scope {
        "email" | "profile" => format!("{SCOPE_PREFIX}userinfo.{scope}"),
        _ => scope.into(),
    }
}

fn is_identity(scope: &str) -> bool {
    IDENTITY.contains(&scope.strip_prefix(SCOPE_PREFIX).unwrap_or(scope))
}

fn description(scope: &str) -> Option<&'static str> {
    let short = scope.strip_prefix(SCOPE_PREFIX)?;
    DESCRIBED
        .iter()
        .find(|(name, _)| *name == short)
        .map(|(_, text)| *text)
}

fn refuse(request: &Request, error: &str) -> Reply {
    oauth::call_back(request, &[("error", error), ("iss", ISSUER)])
}

impl Google {
    pub(super) fn authorize(&mut self, request: &Request) -> Outcome {
        let client = self
            .clients
            .iter()
            .find(|client| request.param("client_id") == Some(&client.id));
        let client = client
            .ok_or_else(|| dead_end(401, "invalid_client"))?
            .clone();
        if client.deleted {
            return Err(dead_end(401, "deleted_client"));
        }
        let redirect = request.param("redirect_uri").unwrap_or_default();
        if let Some(error) = client.refuses(redirect, self.switches.desktop_custom_scheme) {
            return Err(dead_end(400, error));
        }
        if request.param("response_type") != Some("code") {
            return Err(refuse(request, "unsupported_response_type"));
        }
        let scopes: Vec<_> = request
            .param("scope")
            .unwrap_or_default()
            .split_whitespace()
            .map(long_name)
            .collect();
        let refused = |scope: &str| {
            self.switches.refuse_draft_scope && scope.ends_with("gmail.drafts.create")
        };
        let known = |scope: &String| {
            is_identity(scope) || (description(scope).is_some() && !refused(scope))
        };
        if scopes.is_empty() || !scopes.iter().all(known) {
            return Err(refuse(request, "invalid_scope"));
        }
        if request.method == "GET" {
            Ok(self.consent_page(request, &scopes))
        } else {
            self.decide(request, &client, scopes)
        }
    }

    fn consent_page(&self, request: &Request, scopes: &[String]) -> Reply {
        let hint = request.param("login_hint").unwrap_or_default();
        let suggested = self
            .users
            .iter()
            .position(|user| user.email == hint || user.sub == hint)
            .unwrap_or(0);
        let accounts = self
            .users
            .iter()
            .enumerate()
            .map(|(at, user)| (&*user.email, user.email.clone(), at == suggested));
        let scopes = scopes
            .iter()
            .filter_map(|scope| Some((scope.as_str(), description(scope)?.to_owned(), true)));
        let fields = page::choices("Choose an account", "radio", "account", accounts)
            + &page::choices(
                "Select what Vestibule can access",
                "checkbox",
                "scope",
                scopes,
            );
        page::consent("Vestibule wants access to your Google Account", &fields)
    }

    fn decide(&mut self, request: &Request, client: &Client, mut scopes: Vec<String>) -> Outcome {
        let form = request.form();
        let chosen = self
            .users
            .iter_mut()
            .enumerate()
            .find(|(_, user)| form.get("account") == Some(&user.email));
        let (at, user) = chosen.ok_or_else(|| dead_end(400, "unknown_account"))?;
        if client.internal_to.is_some() && client.internal_to != user.hd {
            return Err(dead_end(403, "org_internal"));
        } else if user.admin_blocked {
            return Err(dead_end(400, "admin_policy_enforced"));
        } else if client.testing && !client.test_users.contains(&user.email) {
            return Err(dead_end(403, "access_denied"));
        }
        scopes.retain(|scope| is_identity(scope) || form.all("scope").contains(&scope.as_str()));
        if !oauth::allowed(request) || scopes.is_empty() {
            return Err(refuse(request, "access_denied"));
        }
        user.needs_reauth = false;
        scopes.reverse();

        let code = self.secrets.mint(SecretKind::Code, "4/0A", 69);
        let short_names = scopes
            .iter()
            .filter_map(|scope| scope.split_once("userinfo."))
            .map(|(_, short)| short);
        let listed = short_names
            .chain(scopes.iter().map(String::as_str))
            .collect::<Vec<_>>()
            .join(" ");
        let mut fields = vec![
            ("iss", ISSUER),
            ("code", &code),
            ("scope", &listed),
            ("authuser", "0"),
            ("prompt", "consent"),
        ];
        fields.extend(user.hd.as_deref().map(|domain| ("hd", domain)));
        let reply = oauth::call_back(request, &fields);

        let first = !self
            .grants
            .iter()
            .any(|grant| grant.user == at && grant.client_id == client.id && grant.is_live());
        let asked_again = request
            .param("prompt")
            .is_some_and(|prompt| prompt.contains("consent"));
        let web_offline = request.param("access_type") == Some("offline") && (first || asked_again);
        let pending = Code {
            user: at,
            client_id: client.id.clone(),
            redirect_uri: request.param("redirect_uri").unwrap_or_default().into(),
            scopes,
            challenge: Challenge::of(request),
            nonce: request.param("nonce").map(str::to_owned),
            offline: client.kind != ClientKind::Web || web_offline,
            expires_at: now() + 600,
        };
        self.codes.insert(code, pending);
        Ok(reply)
    }
}
