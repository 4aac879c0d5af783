//! The token, tokeninfo and revoke endpoints.

use serde_json::{Value, json};

use super::{Client, DESKTOP_CLIENT, Google, SCOPE_PREFIX, clients::STRANGER};
use crate::{
    oauth::{self, error},
    secrets::SecretKind,
    wire::{Outcome, Reply, Request, now, sparse},
};

const TESTING_LIFE: i64 = 7 * 86_400 - 1;

#[derive(Clone, Debug)]
pub struct Grant {
    /// The user's address at the time of consent.
    pub email: String,
    pub client_id: String,
    pub scopes: Vec<String>,
    pub refresh_token: Option<String>,
    pub revoked: bool,
    /// When a grant of an app in Testing lapses, in seconds since the epoch.
    pub expires_at: Option<i64>,
    pub(super) user: usize,
    pub(super) project: String,
}

impl Grant {
    pub fn is_live(&self) -> bool {
        !self.revoked && self.expires_at.is_none_or(|end| now() < end)
    }

    /// Whether it holds a scope, by its short name such as `gmail.readonly`.
    pub fn has(&self, scope: &str) -> bool {
        self.scopes
            .iter()
            .any(|held| held.strip_prefix(SCOPE_PREFIX).unwrap_or(held) == scope)
    }
}

pub(super) struct Access {
    pub grant: usize,
    expires_at: i64,
}

impl Google {
    /// Ends every access token. Refresh tokens keep working.
    pub fn expire_access_tokens(&mut self) {
        self.access
            .values_mut()
            .for_each(|access| access.expires_at = 0);
    }

    /// The user removes the app on Google's own page.
    pub fn revoke(&mut self, email: &str) {
        self.grants
            .iter_mut()
            .filter(|grant| grant.email == email)
            .for_each(|grant| grant.revoked = true);
    }

    /// Seven days pass for the grants of apps in Testing.
    pub fn lapse_testing_grants(&mut self) {
        self.grants
            .iter_mut()
            .for_each(|grant| grant.expires_at = grant.expires_at.map(|_| 0));
    }

    pub fn live_grants(&self, email: &str) -> usize {
        self.grants
            .iter()
            .filter(|grant| grant.email == email && grant.is_live())
            .count()
    }

    /// An access token without a sign-in, for scopes given by short name.
    pub fn access_token(&mut self, email: &str, scopes: &[&str]) -> String {
        let user = self
            .users
            .iter()
            .position(|user| user.email == email)
            .expect("a user of the fake Google");
        let client = self.client(DESKTOP_CLIENT).clone();
        let grant = self.add_grant(
            user,
            &client,
            scopes
                .iter()
                .map(|scope| format!("{SCOPE_PREFIX}{scope}"))
                .collect(),
            false,
        );
        self.mint_access(grant)
    }

    pub(super) fn live_access(&self, token: &str) -> Option<(&Access, &Grant)> {
        let access = self
            .access
            .get(token)
            .filter(|access| now() < access.expires_at)?;
        Some((
            access,
            self.grants
                .get(access.grant)
                .filter(|grant| grant.is_live())?,
        ))
    }

    pub(super) fn token(&mut self, request: &Request) -> Outcome {
        let (id, secret) = oauth::client_credentials(request);
        let client = self.clients.iter().find(|client| client.id == id).cloned();
        let client = client.ok_or_else(|| {
            error(
                request,
                401,
                "invalid_client",
                "The OAuth client was not found.",
            )
        })?;
        if client.deleted {
            return Err(error(
                request,
                401,
                "deleted_client",
                "The OAuth client was deleted.",
            ));
        }
        match (client.secret(), secret.as_deref()) {
            (Some(_), None) => {
                return Err(error(
                    request,
                    400,
                    "invalid_request",
                    "client_secret is missing.",
                ));
            }
            (Some(ours), Some(sent)) if ours != sent => {
                return Err(error(request, 401, "invalid_client", "Unauthorized"));
            }
            _ => {}
        }
        let answer = match request.form().get("grant_type") {
            Some("authorization_code") => self.exchange(request, &client)?,
            Some("refresh_token") => self.refresh(request, &client)?,
            _ => {
                return Err(error(
                    request,
                    400,
                    "unsupported_grant_type",
                    "Invalid grant_type.",
                ));
            }
        };
        Ok(Reply::json(200, &sparse(answer)))
    }

    fn exchange(&mut self, request: &Request, client: &Client) -> Outcome<Value> {
        let form = request.form();
        let code = self
            .codes
            .remove(form.get("code").unwrap_or_default())
            .filter(|code| {
                code.client_id == client.id
                    && now() < code.expires_at
                    && form.get("redirect_uri") == Some(&code.redirect_uri)
                    && code.challenge.met_by(form.get("code_verifier"))
            });
        let code = code.ok_or_else(|| error(request, 400, "invalid_grant", "Bad Request"))?;
        let grant = self.add_grant(
            code.user,
            client,
            code.scopes,
            code.offline && !self.switches.omit_refresh_token,
        );
        let mut answer = self.issue(grant, code.nonce.as_deref());
        answer["refresh_token"] = json!(self.grants[grant].refresh_token);
        Ok(answer)
    }

    fn refresh(&mut self, request: &Request, client: &Client) -> Outcome<Value> {
        let token = request.field("refresh_token");
        let held =
            |grant: &Grant| token.is_some() && grant.refresh_token == token && grant.is_live();
        let at = self.grants.iter().position(held);
        let at = at.ok_or_else(|| {
            error(
                request,
                400,
                "invalid_grant",
                "Token has been expired or revoked.",
            )
        })?;
        let user = &self.users[self.grants[at].user];
        if self.grants[at].client_id != client.id {
            Err(error(request, 401, "unauthorized_client", "Unauthorized"))
        } else if user.admin_blocked {
            Err(error(
                request,
                400,
                "admin_policy_enforced",
                "Access is restricted by your administrator.",
            ))
        } else if user.needs_reauth {
            let description = request.echo("reauth related error (invalid_rapt)");
            let body = json!({
                "error": "invalid_grant",
                "error_description": description,
                "error_subtype": "invalid_rapt"
            });
            Err(Reply::json(400, &body))
        } else {
            Ok(self.issue(at, None))
        }
    }

    fn add_grant(
        &mut self,
        user: usize,
        client: &Client,
        scopes: Vec<String>,
        offline: bool,
    ) -> usize {
        // Past 100 for one account and client, the oldest dies without notice.
        let siblings = self
            .grants
            .iter_mut()
            .rev()
            .filter(|grant| grant.user == user && grant.client_id == client.id);
        siblings.skip(99).for_each(|grant| grant.revoked = true);
        self.grants.push(Grant {
            email: self.users[user].email.clone(),
            client_id: client.id.clone(),
            scopes,
            refresh_token: offline.then(|| self.secrets.mint(SecretKind::Token, "1//0", 99)),
            revoked: false,
            expires_at: client.testing.then(|| now() + TESTING_LIFE),
            user,
            project: client.project_number().into(),
        });
        self.grants.len() - 1
    }

    fn mint_access(&mut self, grant: usize) -> String {
        let token = self.secrets.mint(SecretKind::Token, "ya29.a0", 160);
        self.access.insert(
            token.clone(),
            Access {
                grant,
                expires_at: now() + self.switches.expires_in + 1,
            },
        );
        token
    }

    fn issue(&mut self, grant: usize, nonce: Option<&str>) -> Value {
        let (token, grant) = (self.mint_access(grant), &self.grants[grant]);
        json!({
            "access_token": token,
            "expires_in": self.switches.expires_in,
            "scope": grant.scopes.join(" "),
            "token_type": "Bearer",
            "id_token": self.id_token(grant, nonce),
            "refresh_token_expires_in": grant.expires_at.map(|end| end - now()),
        })
    }

    pub(super) fn token_info(&self, request: &Request) -> Outcome {
        let form = request.form();
        let token = request
            .bearer()
            .or(request.param("access_token"))
            .or(form.get("access_token"));
        let found = token.and_then(|token| self.live_access(token));
        let (access, grant) =
            found.ok_or_else(|| error(request, 400, "invalid_token", "Invalid Value"))?;
        let (user, switches) = (&self.users[grant.user], &self.switches);
        let scalar = |value: Value| {
            if switches.typed_tokeninfo {
                value
            } else {
                value.to_string().into()
            }
        };
        let audience = if switches.wrong_tokeninfo_aud {
            STRANGER
        } else {
            &grant.client_id
        };
        let info = json!({
            "azp": audience,
            "aud": audience,
            "sub": if switches.wrong_tokeninfo_sub { "109999999999999999999" } else { &user.sub },
            "scope": grant.scopes.join(" "),
            "exp": scalar(access.expires_at.into()),
            "expires_in": scalar((access.expires_at - now() - 1).into()),
            "email": grant.has("userinfo.email").then_some(&user.email),
            "email_verified": grant.has("userinfo.email").then(|| scalar(true.into())),
            "access_type": if grant.refresh_token.is_some() { "offline" } else { "online" },
        });
        Ok(Reply::json(200, &sparse(info)))
    }

    /// Ends the user's grants for every client of the Cloud project.
    pub(super) fn revoke_token(&mut self, request: &Request) -> Outcome {
        let token = request
            .field("token")
            .or(request.param("token").map(str::to_owned));
        let token = token.ok_or_else(|| {
            error(
                request,
                400,
                "invalid_request",
                "Missing required parameter: token",
            )
        })?;
        let by_refresh = self
            .grants
            .iter()
            .find(|grant| grant.refresh_token.as_ref() == Some(&token) && grant.is_live());
        let named = by_refresh
            .or(self.live_access(&token).map(|(_, grant)| grant))
            .cloned();
        let named = named
            .ok_or_else(|| error(request, 400, "invalid_token", "Token expired or revoked"))?;
        for grant in self
            .grants
            .iter_mut()
            .filter(|grant| grant.user == named.user && grant.project == named.project)
        {
            grant.revoked = true;
        }
        Ok(Reply::empty(200))
    }
}
