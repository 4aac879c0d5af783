//! What the body holds, and whether it works.

use crate::{Operation, Problem, Provider, SignInMethod};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    pub secrets: Vec<HeldSecret>,
    pub files: Vec<HomeFile>,
}

/// Describes a secret, and never holds its value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldSecret {
    pub name: String,
    pub purpose: String,
    pub protected_by: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HomeFile {
    pub path: String,
    pub holds: String,
    /// Belongs on agents' deny lists, and only in encrypted backups.
    pub secret: bool,
    /// Needed to restore the home.
    pub back_up: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checks {
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    pub detail: String,
    pub problem: Option<Problem>,
}

impl Check {
    pub fn of(name: impl Into<String>, outcome: crate::Result<String>) -> Self {
        match outcome {
            Ok(detail) => Self {
                name: name.into(),
                ok: true,
                detail,
                problem: None,
            },
            Err(problem) => Self {
                name: name.into(),
                ok: false,
                detail: problem.to_string(),
                problem: Some(problem),
            },
        }
    }
}

/// The fields and types of a provider's answers, without their values, by the kind of request.
pub type AnswerShapes = BTreeMap<String, serde_json::Value>;

/// Reads a little of everything from each account, or from the named one. Writes nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckLiveReads {
    pub account: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveReads {
    pub accounts: Vec<AccountReads>,
}

/// Only `account` says anything of whose it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AccountReads {
    pub provider: Provider,
    pub account: String,
    pub method: SignInMethod,
    pub checks: Vec<Check>,
    pub shapes: AnswerShapes,
}

/// Asks for one draft to the owner's own address, or for one write in `project`. It waits for
/// approval like any other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StartLiveCheck {
    pub account: Option<String>,
    pub project: Option<String>,
}

/// Waits up to 45 seconds for that write, then reports which assumptions about its provider held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FinishLiveCheck {
    pub operation: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveReport {
    pub operation: Operation,
    /// Empty until it is written.
    pub checks: Vec<Check>,
    #[serde(default)]
    pub shapes: AnswerShapes,
}
