//! Consent, tokens that rotate, and revocation.

use serde_json::{Value, json};

use super::{APP, OWNER, Slack, argument, ok, refuse};
use crate::{
    oauth::{self, Challenge},
    page::{self, dead_end},
    secrets::SecretKind,
    wire::{Outcome, Request, now},
};

const REDIRECTS: [&str; 2] = [
    "vestibule://oauth/slack",
    "http://localhost:47822/oauth/slack",
];
const TOKEN_SECONDS: i64 = 43_200;
/// For this long a refresh token works a second time.
const GRACE_SECONDS: i64 = 60;

pub(super) struct Code {
    workspace: &'static str,
    scopes: Vec<String>,
    redirect_uri: String,
    challenge: Challenge,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub workspace: &'static str,
    pub is_refresh: bool,
    pub revoked: bool,
    value: String,
    /// For a refresh token, set when it is first used.
    ends: Option<i64>,
}

impl Slack {
    pub fn expire_access_tokens(&mut self) {
        self.tokens
            .iter_mut()
            .filter(|it| !it.is_refresh)
            .for_each(|it| it.ends = Some(0));
    }

    /// The user removes the app on Slack's own page.
    pub fn revoke(&mut self, workspace: &str) {
        self.tokens
            .iter_mut()
            .filter(|it| it.workspace == workspace)
            .for_each(|it| it.revoked = true);
    }

    /// The access tokens that work, and the refresh tokens that are not spent.
    pub fn live_tokens(&self, workspace: &str) -> usize {
        let is_live = |it: &&Token| {
            it.workspace == workspace
                && !it.revoked
                && it.ends.is_none_or(|end| !it.is_refresh && now() < end)
        };
        self.tokens.iter().filter(is_live).count()
    }

    fn working(&mut self, request: &Request, value: &str) -> Outcome<&mut Token> {
        match self.tokens.iter_mut().rfind(|token| token.value == value) {
            None => Err(refuse(request, "invalid_auth")),
            Some(token) if token.revoked => Err(refuse(request, "token_revoked")),
            Some(token) if token.ends.is_some_and(|end| end <= now()) => {
                Err(refuse(request, "token_expired"))
            }
            Some(token) => Ok(token),
        }
    }

    pub(super) fn authenticate(&mut self, request: &Request) -> Outcome<&'static str> {
        match self.working(request, request.bearer().unwrap_or_default())? {
            token if token.is_refresh => Err(refuse(request, "invalid_auth")),
            token => Ok(token.workspace),
        }
    }

    /// Ends only the token that is given.
    pub(super) fn end_token(&mut self, request: &Request) -> Outcome {
        let value = request
            .bearer()
            .map_or_else(|| argument(request, "token"), str::to_owned);
        self.working(request, &value)?.revoked = true;
        Ok(ok(json!({"revoked": true})))
    }

    pub(super) fn authorize(&mut self, request: &Request) -> Outcome {
        let param = |name| request.param(name).unwrap_or_default();
        if param("client_id") != APP {
            return Err(dead_end(400, "invalid_client_id"));
        } else if !REDIRECTS.contains(&param("redirect_uri")) {
            return Err(dead_end(400, "bad_redirect_uri"));
        } else if !param("scope").is_empty() || param("user_scope").contains(' ') {
            return Err(dead_end(400, "invalid_scope"));
        }
        if request.method == "GET" {
            let workspaces = self
                .workspaces
                .iter()
                .enumerate()
                .map(|(at, it)| (it.key, it.name.to_owned(), at == 0));
            let fields = page::choices("Choose a workspace", "radio", "account", workspaces);
            let scopes = page::escape(param("user_scope")).replace(',', ", ");
            return Ok(page::consent(
                "Vestibule wants access to Slack",
                &format!("{fields}<p>Access: {scopes}</p>"),
            ));
        }
        if !oauth::allowed(request) {
            return Ok(oauth::call_back(request, &[("error", "access_denied")]));
        }
        let value = self.secrets.mint(SecretKind::Code, "1000000000.", 48);
        let code = Code {
            workspace: self.workspace(&argument(request, "account")).key,
            scopes: param("user_scope").split(',').map(str::to_owned).collect(),
            redirect_uri: param("redirect_uri").to_owned(),
            challenge: Challenge::of(request),
        };
        self.codes.insert(value.clone(), code);
        Ok(oauth::call_back(request, &[("code", &value)]))
    }

    pub(super) fn token(&mut self, request: &Request) -> Outcome {
        if argument(request, "client_id") != APP {
            return Err(refuse(request, "invalid_client_id"));
        } else if self.switches.pkce_off {
            return Err(refuse(request, "bad_client_secret"));
        }
        if argument(request, "grant_type") == "refresh_token" {
            let token = self
                .working(request, &argument(request, "refresh_token"))
                .ok()
                .filter(|it| it.is_refresh);
            let token = token.ok_or_else(|| refuse(request, "invalid_refresh_token"))?;
            token.ends.get_or_insert(now() + GRACE_SECONDS);
            let key = token.workspace;
            return Ok(ok(self.issue(key)));
        }
        let code = self
            .codes
            .remove(&argument(request, "code"))
            .filter(|code| {
                code.redirect_uri == argument(request, "redirect_uri")
                    && code
                        .challenge
                        .met_by(request.field("code_verifier").as_deref())
            });
        let code = code.ok_or_else(|| refuse(request, "invalid_code"))?;
        let workspace = self.workspace(code.workspace);
        workspace.scopes.extend(code.scopes);
        workspace.scopes.sort();
        workspace.scopes.dedup();
        let team = json!({"id": workspace.id, "name": workspace.name});
        Ok(ok(json!({
            "app_id": "A0VESTIBULE",
            "team": team,
            "authed_user": self.issue(code.workspace),
        })))
    }

    fn issue(&mut self, workspace: &'static str) -> Value {
        let mut mint = |prefix, is_refresh: bool| {
            let value = self.secrets.mint(SecretKind::Token, prefix, 80);
            let ends = (!is_refresh).then(|| now() + TOKEN_SECONDS);
            self.tokens.push(Token {
                workspace,
                is_refresh,
                revoked: false,
                value: value.clone(),
                ends,
            });
            value
        };
        let (access, refresh) = (mint("xoxe.xoxp-1-", false), mint("xoxe-1-", true));
        json!({
            "id": OWNER,
            "scope": self.workspace(workspace).scopes.join(","),
            "access_token": access,
            "token_type": "user",
            "refresh_token": refresh,
            "expires_in": TOKEN_SECONDS,
        })
    }
}
