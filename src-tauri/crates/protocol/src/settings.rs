//! The owner's OAuth apps. Client ids are public, so they live in `settings.json`.

use crate::Entered;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Apps {
    pub github_client_id: Option<String>,
    pub github_secret_held: bool,
    pub linear_client_id: Option<String>,
    pub linear_redirect_uri: Option<String>,
    /// The environment variables that override the file at present.
    pub overridden_by: Vec<String>,
}

/// `None` leaves a value alone, and an empty text removes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SetApps {
    pub github_client_id: Option<String>,
    pub github_secret: Option<Entered>,
    pub linear_client_id: Option<String>,
    pub linear_redirect_uri: Option<String>,
}
