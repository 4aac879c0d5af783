//! The owner's OAuth apps. Client ids are public, so they live in `settings.json`.

use crate::Entered;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Apps {
    pub github_client_id: Option<String>,
    pub github_secret_held: bool,
    pub linear_client_id: Option<String>,
    pub linear_redirect_uri: Option<String>,
    pub slack_client_id: Option<String>,
    /// The environment variables that override the file at present.
    pub overridden_by: Vec<String>,
}

impl Apps {
    /// The redirect that the owner has registered at Linear, if any.
    pub fn fixed_linear_redirect(&self) -> Option<String> {
        let of_own_app = self
            .linear_client_id
            .as_ref()
            .map(|_| crate::LINEAR_APP_REDIRECT.to_owned());
        self.linear_redirect_uri.clone().or(of_own_app)
    }
}

/// `None` leaves a value alone, and an empty text removes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SetApps {
    pub github_client_id: Option<String>,
    pub github_secret: Option<Entered>,
    pub linear_client_id: Option<String>,
    pub linear_redirect_uri: Option<String>,
    /// Left out when absent, because an older body refuses a field that it does not know.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slack_client_id: Option<String>,
}
