//! Who has made a request.

use super::Peer;

#[derive(Clone, Debug)]
pub enum Caller {
    /// Holds the bearer in `body.json`.
    Operator,
    /// The app that this body is built into.
    Host,
    Device {
        id: String,
        name: String,
    },
    Agent {
        id: String,
        name: String,
    },
}

impl Caller {
    pub fn of(peer: &Peer) -> Self {
        let (id, name) = (peer.id.clone(), peer.name.clone());
        if peer.allowed.is_some() {
            Self::Agent { id, name }
        } else {
            Self::Device { id, name }
        }
    }

    /// As receipts and the activity log name it.
    pub fn name(&self) -> &str {
        match self {
            Self::Operator => "command line",
            Self::Host => "desktop app",
            Self::Device { name, .. } | Self::Agent { name, .. } => name,
        }
    }

    pub fn peer_id(&self) -> Option<&str> {
        match self {
            Self::Operator | Self::Host => None,
            Self::Device { id, .. } | Self::Agent { id, .. } => Some(id),
        }
    }
}
