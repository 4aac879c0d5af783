//! Paired devices, and the links that pair them.

use crate::{Timestamp, UpdateAgent};
use serde::{Deserialize, Serialize};

/// Asks for a pairing link: for an agent if one is described, or else for a device that can do all
/// an owner can.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    /// Where the other machine reaches this body.
    pub url: String,
    #[serde(default)]
    pub agent: Option<UpdateAgent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    pub link: String,
    pub fingerprint: String,
    pub expires: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub id: String,
    pub name: String,
    /// False for a device with Take Control.
    pub agent: bool,
    pub fingerprint: String,
    pub added: Timestamp,
    pub online: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Devices {
    pub devices: Vec<Device>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RevokeDevice {
    pub id: String,
}
