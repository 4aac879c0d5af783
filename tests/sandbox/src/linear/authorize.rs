//! The consent page of both authorization servers.

use super::{ISSUER, Linear, RESOURCE, discovery::is_custom_scheme};
use crate::{
    oauth::{self, Challenge},
    page::{self, dead_end},
    secrets::SecretKind,
    wire::{Outcome, Request},
};

const MCP_SCOPES: [&str; 4] = ["read", "write", "openid", "email"];
const OWN_APP_SCOPES: [&str; 6] = [
    "read",
    "write",
    "issues:create",
    "comments:create",
    "timeSchedule:write",
    "admin",
];

#[derive(Clone)]
pub(super) struct Code {
    pub client_id: String,
    pub workspace: String,
    pub redirect_uri: String,
    pub scopes: Vec<String>,
    pub challenge: Challenge,
    /// The grant that this code has already given.
    pub spent_on: Option<usize>,
}

impl Linear {
    pub(super) fn authorize(&mut self, request: &Request, own_app: bool) -> Outcome {
        let param = |name| request.param(name).unwrap_or_default();
        let client = self
            .find_client(param("client_id"), own_app)
            .ok_or_else(|| dead_end(400, "invalid_client"))?;
        let (client_id, redirect_uri) = (client.id.clone(), param("redirect_uri").to_owned());
        let refused_scheme =
            self.switches.refuse_custom_schemes_at_consent && is_custom_scheme(&redirect_uri);
        let (separator, known) = if own_app {
            (',', &OWN_APP_SCOPES[..])
        } else {
            (' ', &MCP_SCOPES[..])
        };
        let scopes = request
            .param("scope")
            .unwrap_or(if own_app { "read" } else { "read write" })
            .split(separator);
        let scopes: Vec<_> = scopes.map(str::to_owned).collect();
        let lacks_pkce = param("code_challenge").is_empty()
            || (!own_app && param("code_challenge_method") != "S256");
        if !client.redirect_uris.contains(&redirect_uri) || refused_scheme {
            return Err(dead_end(400, "invalid_redirect_uri"));
        } else if param("response_type") != "code" || lacks_pkce {
            return Err(dead_end(400, "invalid_request"));
        } else if !scopes.iter().all(|scope| known.contains(&scope.as_str())) {
            return Err(dead_end(400, "invalid_scope"));
        } else if !own_app
            && request
                .param("resource")
                .is_some_and(|resource| resource != RESOURCE)
        {
            return Err(dead_end(400, "invalid_target"));
        }

        if request.method == "GET" {
            let workspaces = self
                .workspaces
                .iter()
                .enumerate()
                .map(|(at, one)| (&*one.key, one.name.clone(), at == 0));
            let fields = page::choices("Choose a workspace", "radio", "account", workspaces);
            return Ok(page::consent(
                "Vestibule wants access to Linear",
                &format!("{fields}<p>Access: {}</p>", scopes.join(", ")),
            ));
        }
        let workspace = request
            .field("account")
            .filter(|key| self.workspaces.iter().any(|one| one.key == *key));
        let workspace = workspace.ok_or_else(|| dead_end(400, "unknown_workspace"))?;
        let (name, value) = if oauth::allowed(request) {
            let code = self.secrets.mint(
                SecretKind::Code,
                if own_app { "" } else { "user:grant:" },
                48,
            );
            let challenge = Challenge::of(request);
            self.codes.insert(
                code.clone(),
                Code {
                    client_id,
                    workspace,
                    redirect_uri,
                    scopes,
                    challenge,
                    spent_on: None,
                },
            );
            ("code", code)
        } else {
            ("error", "access_denied".into())
        };
        let mut fields = vec![(name, &*value)];
        if !own_app && !self.switches.omit_iss {
            fields.push((
                "iss",
                if self.switches.wrong_iss {
                    "https://mcp.example.net"
                } else {
                    ISSUER
                },
            ));
        }
        Ok(oauth::call_back(request, &fields))
    }
}
