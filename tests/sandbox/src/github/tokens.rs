//! Issuing, rotating and revoking tokens.

use serde_json::{Value, json};

use super::{
    GITHUB_APP, Github, api,
    device::{answer, argument, refusal},
};
use crate::{
    secrets::SecretKind,
    wire::{Outcome, Reply, Request, now, sparse},
};

#[derive(Clone, Debug)]
pub struct Token {
    pub login: String,
    /// Empty for a personal token.
    pub client_id: String,
    pub scopes: Vec<String>,
    pub access: String,
    pub refresh: Option<String>,
    /// Revoked, or replaced by a refresh.
    pub dead: bool,
    expires_at: Option<i64>,
}

impl Token {
    fn works(&self) -> bool {
        !self.dead && self.expires_at.is_none_or(|end| now() < end)
    }

    pub(super) fn reaches_private(&self) -> bool {
        self.client_id == GITHUB_APP || self.scopes.iter().any(|scope| scope == "repo")
    }
}

impl Github {
    /// A lasting token with the scope `repo`, such as `gh` holds.
    pub fn personal_token(&mut self, login: &str) -> String {
        self.add_token(login, "", "repo", None).access
    }

    /// Ends every access token that has an expiry. Refresh tokens keep working.
    pub fn expire_access_tokens(&mut self) {
        self.tokens
            .iter_mut()
            .for_each(|token| token.expires_at = token.expires_at.map(|_| 0));
    }

    /// The user revokes everything on GitHub's own page.
    pub fn revoke(&mut self, login: &str) {
        self.kill(|token| token.login == login);
    }

    pub fn live_grants(&self, login: &str) -> usize {
        self.tokens
            .iter()
            .filter(|token| token.login == login && !token.dead)
            .count()
    }

    pub(super) fn working_token(&self, access: &str) -> Option<Token> {
        self.tokens
            .iter()
            .rfind(|token| token.access == access && token.works())
            .cloned()
    }

    pub(super) fn token(&mut self, request: &Request) -> Outcome {
        let client_id = argument(request, "client_id");
        let (secret, sent) = (
            self.app_secret(&client_id),
            argument(request, "client_secret"),
        );
        if secret.is_none_or(|secret| !sent.is_empty() && sent != secret) {
            return Err(refusal(request, "incorrect_client_credentials"));
        }
        let tokens = match &*argument(request, "grant_type") {
            "urn:ietf:params:oauth:grant-type:device_code" => self.poll(request, &client_id)?,
            "refresh_token" => self.refresh(request, &client_id)?,
            _ => return Err(refusal(request, "unsupported_grant_type")),
        };
        Ok(answer(request, 200, &tokens))
    }

    /// Ends the old refresh token and the old access token, with no grace.
    fn refresh(&mut self, request: &Request, client_id: &str) -> Outcome<Value> {
        let sent = Some(argument(request, "refresh_token"));
        let spent = if self.switches.other_error_names {
            "incorrect_client_credentials"
        } else {
            "bad_refresh_token"
        };
        let old = self
            .tokens
            .iter_mut()
            .rfind(|token| token.refresh == sent && token.client_id == client_id && !token.dead);
        let old = old.ok_or_else(|| refusal(request, spent))?;
        old.dead = true;
        let (login, scope) = (old.login.clone(), old.scopes.join(" "));
        Ok(self.issue_token(&login, client_id, &scope))
    }

    pub(super) fn issue_token(&mut self, login: &str, client_id: &str, scope: &str) -> Value {
        let life = self
            .switches
            .expires_in
            .or(scope.contains("offline_access").then_some(28_800));
        let token = self.add_token(
            login,
            client_id,
            if client_id == GITHUB_APP { "" } else { scope },
            life,
        );
        sparse(json!({
            "access_token": token.access,
            "expires_in": life,
            "refresh_token": token.refresh,
            "refresh_token_expires_in": life.map(|_| 15_897_600),
            "token_type": "bearer",
            "scope": token.scopes.join(","),
        }))
    }

    fn add_token(&mut self, login: &str, client_id: &str, scope: &str, life: Option<i64>) -> Token {
        let prefix = match client_id {
            "" => "ghp_",
            GITHUB_APP => "ghu_",
            _ => "gho_",
        };
        let token = Token {
            login: login.into(),
            client_id: client_id.into(),
            scopes: scope.split_whitespace().map(str::to_owned).collect(),
            access: self.secrets.mint(SecretKind::Token, prefix, 36),
            refresh: life.map(|_| self.secrets.mint(SecretKind::Token, "ghr_", 76)),
            dead: false,
            expires_at: life.map(|life| now() + life + 1),
        };
        self.tokens.push(token.clone());
        token
    }

    fn kill(&mut self, doomed: impl Fn(&Token) -> bool) {
        self.tokens
            .iter_mut()
            .filter(|token| doomed(token))
            .for_each(|token| token.dead = true);
    }

    /// Needs the app's secret, and an access token that still works.
    pub(super) fn revoke_as_app(
        &mut self,
        request: &Request,
        client_id: &str,
        whole_grant: bool,
    ) -> Outcome {
        let is_app = request
            .basic()
            .is_some_and(|(id, secret)| id == client_id && self.app_secret(&id) == Some(secret));
        let body = request.json();
        let access = body["access_token"]
            .as_str()
            .ok_or_else(|| api::invalid(request, "access_token", "missing_field"))?;
        let named = self
            .working_token(access)
            .filter(|token| is_app && token.client_id == client_id);
        let named = named.ok_or_else(|| api::not_found(request))?;
        self.kill(|token| {
            token.access == access
                || (whole_grant && token.login == named.login && token.client_id == client_id)
        });
        Ok(Reply::empty(204))
    }

    pub(super) fn revoke_credentials(&mut self, request: &Request) -> Outcome {
        if request.header("authorization").is_some() {
            return Err(api::error(
                request,
                403,
                "This endpoint must be called without authentication.",
            ));
        }
        let body = request.json();
        let listed = body["credentials"]
            .as_array()
            .filter(|listed| (1..=1000).contains(&listed.len()));
        let listed = listed.ok_or_else(|| api::invalid(request, "credentials", "invalid"))?;
        self.kill(|token| {
            [&token.access]
                .into_iter()
                .chain(&token.refresh)
                .any(|held| listed.contains(&json!(held)))
        });
        Ok(Reply::json(202, &json!({})))
    }
}
