//! Discovery, registration, consent and tokens. Revocation is at the token endpoint.

use serde_json::json;

use super::{Notion, WORKSPACES};
use crate::{
    oauth::{self, Challenge, error},
    page::{self, dead_end},
    secrets::{SecretKind, random},
    wire::{Outcome, Reply, Request},
};

const ISSUER: &str = "https://mcp.notion.com";
const RESOURCE: &str = "https://mcp.notion.com/mcp";
/// The same in every workspace.
pub(super) const USER: &str = "0a0a0000-0000-4000-8000-000000000001";

pub(super) struct Code {
    client_id: String,
    workspace: (&'static str, &'static str),
    challenge: Challenge,
}

#[derive(Clone, Debug)]
pub struct Grant {
    pub workspace: &'static str,
    pub revoked: bool,
    client_id: String,
    /// Oldest first. The last two work, and using an older one ends the grant.
    refresh_tokens: Vec<String>,
}

pub(super) fn discover(request: &Request) -> Outcome {
    let document = match &*request.path {
        "/.well-known/oauth-protected-resource/mcp" => {
            json!({"resource": RESOURCE, "authorization_servers": [ISSUER]})
        }
        "/.well-known/oauth-authorization-server" => json!({
            "issuer": ISSUER,
            "authorization_endpoint": format!("{ISSUER}/authorize"),
            "token_endpoint": format!("{ISSUER}/token"),
            "registration_endpoint": format!("{ISSUER}/register"),
            "revocation_endpoint": format!("{ISSUER}/token"),
            "scopes_supported": ["default"],
            "code_challenge_methods_supported": ["plain", "S256"],
        }),
        _ => return Err(page::not_served(request)),
    };
    Ok(Reply::json(200, &document))
}

impl Notion {
    pub fn expire_access_tokens(&mut self) {
        self.access.clear();
    }

    /// The user disconnects the app on Notion's own page, or 180 days have passed.
    pub fn revoke(&mut self, workspace: &str) {
        self.grants
            .iter_mut()
            .filter(|it| it.workspace == workspace)
            .for_each(|it| it.revoked = true);
    }

    pub fn live_grants(&self, workspace: &str) -> usize {
        self.grants
            .iter()
            .filter(|it| it.workspace == workspace && !it.revoked)
            .count()
    }

    pub(super) fn workspace_of(&self, request: &Request) -> Option<&'static str> {
        let grant = &self.grants[*self.access.get(request.bearer()?)?];
        (!grant.revoked).then_some(grant.workspace)
    }

    pub(super) fn register(&mut self, request: &Request) -> Outcome {
        let (mut body, id) = (request.json(), random(16));
        let redirects = serde_json::from_value(body["redirect_uris"].clone())
            .ok()
            .filter(|_| body["token_endpoint_auth_method"] == "none");
        let redirects =
            redirects.ok_or_else(|| error(request, 400, "invalid_client_metadata", "Invalid"))?;
        self.clients.insert(id.clone(), redirects);
        body["client_id"] = id.into();
        Ok(Reply::json(201, &body))
    }

    pub(super) fn authorize(&mut self, request: &Request) -> Outcome {
        let param = |name| request.param(name).unwrap_or_default().to_owned();
        if !self
            .clients
            .get(&param("client_id"))
            .is_some_and(|it| it.contains(&param("redirect_uri")))
        {
            return Err(dead_end(400, "invalid_client"));
        } else if param("code_challenge_method") != "S256" || param("resource") != RESOURCE {
            return Err(dead_end(400, "invalid_request"));
        } else if request.method == "GET" {
            let workspaces = WORKSPACES
                .iter()
                .enumerate()
                .map(|(at, (id, name))| (*id, name.to_string(), at == 0));
            let fields = page::choices("Choose a workspace", "radio", "account", workspaces);
            return Ok(page::consent("Connect Vestibule with Notion MCP", &fields));
        } else if !oauth::allowed(request) {
            return Ok(oauth::call_back(request, &[("error", "access_denied")]));
        }
        let workspace = WORKSPACES
            .into_iter()
            .find(|(id, _)| request.field("account").as_deref() == Some(id));
        let workspace = workspace.ok_or_else(|| dead_end(400, "unknown_workspace"))?;
        let value = self.secrets.mint(SecretKind::Code, "", 48);
        self.codes.insert(
            value.clone(),
            Code {
                client_id: param("client_id"),
                workspace,
                challenge: Challenge::of(request),
            },
        );
        Ok(oauth::call_back(request, &[("code", &value)]))
    }

    pub(super) fn token(&mut self, request: &Request) -> Outcome {
        let field = |name| request.field(name).unwrap_or_default();
        let refusal = || error(request, 400, "invalid_grant", "Grant not found");
        let holder_of = |grants: &[Grant], token: &String| {
            grants.iter().position(|it| {
                !it.revoked
                    && it.client_id == field("client_id")
                    && it.refresh_tokens.contains(token)
            })
        };
        let (at, mut answer) = match &*field("grant_type") {
            "authorization_code" => {
                let code = self.codes.remove(&field("code")).filter(|code| {
                    code.client_id == field("client_id")
                        && code.challenge.met_by(Some(&field("code_verifier")))
                });
                let Code {
                    client_id,
                    workspace: (workspace, name),
                    ..
                } = code.ok_or_else(refusal)?;
                self.grants.push(Grant {
                    workspace,
                    revoked: false,
                    client_id,
                    refresh_tokens: Vec::new(),
                });
                (
                    self.grants.len() - 1,
                    json!({"user_id": USER, "workspace_id": workspace, "workspace_name": name}),
                )
            }
            "refresh_token" => {
                let token = field("refresh_token");
                let at = holder_of(&self.grants, &token).ok_or_else(refusal)?;
                let grant = &mut self.grants[at];
                grant.revoked = !grant
                    .refresh_tokens
                    .iter()
                    .rev()
                    .take(2)
                    .any(|it| *it == token);
                if grant.revoked {
                    return Err(refusal());
                }
                // The token that was used stays the one before the newest.
                grant.refresh_tokens.retain(|it| *it != token);
                grant.refresh_tokens.push(token);
                (at, json!({}))
            }
            _ => {
                if let Some(at) = holder_of(&self.grants, &field("token")) {
                    self.grants[at].revoked = true;
                }
                return Ok(Reply::empty(200));
            }
        };
        let [access, refresh] =
            [(); 2].map(|()| self.secrets.mint(SecretKind::Token, "user:grant:", 64));
        self.access.insert(access.clone(), at);
        self.grants[at].refresh_tokens.push(refresh.clone());
        (answer["access_token"], answer["refresh_token"]) = (access.into(), refresh.into());
        (answer["token_type"], answer["expires_in"], answer["scope"]) =
            ("bearer".into(), 28_800.into(), "".into());
        Ok(Reply::json(200, &answer))
    }
}
