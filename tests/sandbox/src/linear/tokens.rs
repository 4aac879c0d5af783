//! Exchange, rotation and revocation at both authorization servers, and API keys.

use serde_json::json;

use super::{Client, Linear, OWN_APP, RESOURCE};
use crate::{
    oauth::{self, error},
    secrets::SecretKind,
    wire::{Outcome, Reply, Request, now, strings},
};

#[derive(Clone, Debug, Default)]
pub struct Grant {
    /// The workspace's key.
    pub workspace: String,
    /// Empty for an API key.
    pub client_id: String,
    pub scopes: Vec<String>,
    pub revoked: bool,
    refresh: Option<String>,
    /// Works until its successor is used.
    previous: Option<String>,
}

impl Grant {
    fn refreshed_by(&self, token: &str) -> bool {
        !self.revoked
            && self
                .refresh
                .iter()
                .chain(&self.previous)
                .any(|held| held == token)
    }
}

pub(super) struct Access {
    grant: usize,
    /// `None` for an API key.
    expires_at: Option<i64>,
}

impl Linear {
    /// Makes a personal API key for a workspace.
    pub fn api_key(&mut self, workspace: &str) -> String {
        let key = self.secrets.mint(SecretKind::ApiKey, "lin_api_", 40);
        self.access.insert(
            key.clone(),
            Access {
                grant: self.grants.len(),
                expires_at: None,
            },
        );
        self.grants.push(Grant {
            workspace: workspace.into(),
            scopes: strings(["read", "write"]),
            ..Grant::default()
        });
        key
    }

    /// Ends every access token. Refresh tokens and API keys keep working.
    pub fn expire_access_tokens(&mut self) {
        self.access.retain(|_, access| access.expires_at.is_none());
    }

    /// The user revokes a workspace's sign-ins and API keys on Linear's own page.
    pub fn revoke(&mut self, workspace: &str) {
        self.grants
            .iter_mut()
            .filter(|grant| grant.workspace == workspace)
            .for_each(|grant| grant.revoked = true);
    }

    pub fn live_grants(&self, workspace: &str) -> usize {
        self.grants
            .iter()
            .filter(|grant| grant.workspace == workspace && !grant.revoked)
            .count()
    }

    pub(super) fn grant_of(&self, token: &str) -> Option<&Grant> {
        let access = self
            .access
            .get(token)
            .filter(|access| access.expires_at.is_none_or(|end| now() < end))?;
        self.grants.get(access.grant).filter(|grant| !grant.revoked)
    }

    pub(super) fn token(&mut self, request: &Request, own_app: bool) -> Outcome {
        let form = request.form();
        let repeated = form.0.iter().any(|(name, _)| form.all(name).len() > 1);
        if form.0.is_empty()
            || repeated
            || (request.basic().is_some() && form.get("client_id").is_some())
        {
            return Err(error(
                request,
                400,
                "invalid_request",
                "Send one form, with each parameter once.",
            ));
        }
        let client = self.authenticate(request, own_app)?;
        if !own_app
            && form
                .get("resource")
                .is_some_and(|resource| resource != RESOURCE)
        {
            return Err(error(
                request,
                400,
                "invalid_target",
                "The resource was not part of the authorization.",
            ));
        }
        let grant = match (form.get("grant_type"), form.get("token")) {
            (Some("authorization_code"), _) => self.exchange(request, &client)?,
            (Some("refresh_token"), _) => self.rotate(request, &client)?,
            (None, Some(token)) if !own_app && !self.switches.hide_revocation => {
                self.end(token, &client.id);
                return Ok(Reply::empty(200));
            }
            _ => {
                return Err(error(
                    request,
                    400,
                    "unsupported_grant_type",
                    "Grant type not supported",
                ));
            }
        };
        Ok(self.issue(grant, own_app))
    }

    /// The client must use the method that it registered.
    fn authenticate(&self, request: &Request, own_app: bool) -> Outcome<Client> {
        let (id, secret) = oauth::client_credentials(request);
        let method = match (request.basic(), &secret) {
            (Some(_), _) => "client_secret_basic",
            (None, Some(_)) => "client_secret_post",
            (None, None) => "none",
        };
        let client = self
            .find_client(&id, own_app)
            .filter(|client| client.auth_method == method && client.secret == secret);
        client
            .cloned()
            .ok_or_else(|| error(request, 401, "invalid_client", "Client not found"))
    }

    fn exchange(&mut self, request: &Request, client: &Client) -> Outcome<usize> {
        let (form, refusal) = (request.form(), || {
            error(request, 400, "invalid_grant", "Invalid authorization code")
        });
        let code = self
            .codes
            .get_mut(form.get("code").unwrap_or_default())
            .ok_or_else(refusal)?;
        if let Some(given) = code.spent_on {
            self.grants[given].revoked = true;
            return Err(refusal());
        }
        let same_redirect = form.get("redirect_uri") == Some(&code.redirect_uri);
        if code.client_id != client.id
            || !same_redirect
            || !code.challenge.met_by(form.get("code_verifier"))
        {
            return Err(refusal());
        }
        // A new sign-in through a dynamic client ends that client's older ones, whatever their
        // workspace.
        for older in self
            .grants
            .iter_mut()
            .filter(|grant| grant.client_id == client.id && client.id != OWN_APP)
        {
            older.revoked = true;
        }
        let (workspace, client_id, scopes) = (
            code.workspace.clone(),
            client.id.clone(),
            code.scopes.clone(),
        );
        self.grants.push(Grant {
            workspace,
            client_id,
            scopes,
            ..Grant::default()
        });
        Ok(*code.spent_on.insert(self.grants.len() - 1))
    }

    fn rotate(&mut self, request: &Request, client: &Client) -> Outcome<usize> {
        let token = request.field("refresh_token").unwrap_or_default();
        let at = self
            .grants
            .iter()
            .position(|grant| grant.client_id == client.id && grant.refreshed_by(&token));
        let at = at.ok_or_else(|| error(request, 400, "invalid_grant", "Grant not found"))?;
        self.grants[at].previous = Some(token).filter(|_| !self.switches.strict_rotation);
        Ok(at)
    }

    fn issue(&mut self, at: usize, own_app: bool) -> Reply {
        let (prefix, kind, life) = if own_app {
            ("lin_oauth_", "Bearer", 86_399)
        } else {
            ("user:grant:", "bearer", 86_100)
        };
        let life = self.switches.expires_in.unwrap_or(life);
        let [access, refresh] = [(); 2].map(|()| self.secrets.mint(SecretKind::Token, prefix, 75));
        let grant = &mut self.grants[at];
        let scope = match (self.switches.odd_scope, own_app) {
            (false, _) => json!(grant.scopes.join(" ")),
            (true, false) => json!(""),
            (true, true) => json!(grant.scopes),
        };
        let body = json!({
            "access_token": access,
            "token_type": kind,
            "expires_in": life,
            "refresh_token": refresh,
            "scope": scope
        });
        grant.refresh = Some(refresh);
        self.access.insert(
            access,
            Access {
                grant: at,
                expires_at: Some(now() + life + 1),
            },
        );
        Reply::json(200, &body)
    }

    /// A refresh token ends its grant, an access token only itself. Says whether the token was
    /// alive.
    fn end(&mut self, token: &str, client_id: &str) -> bool {
        if let Some(grant) = self
            .grants
            .iter_mut()
            .find(|grant| grant.client_id == client_id && grant.refreshed_by(token))
        {
            grant.revoked = true;
            return true;
        }
        self.grant_of(token)
            .is_some_and(|grant| grant.client_id == client_id)
            && self.access.remove(token).is_some()
    }

    pub(super) fn revoke_own_app(&mut self, request: &Request) -> Outcome {
        let token = request
            .field("token")
            .ok_or_else(|| error(request, 401, "unauthorized", "No token was accepted."))?;
        let ended = self.end(&token, OWN_APP);
        ended
            .then(|| Reply::empty(200))
            .ok_or_else(|| error(request, 400, "invalid_request", "Token already revoked."))
    }
}
