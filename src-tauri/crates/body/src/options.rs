//! How a body is started.

use std::net::SocketAddr;
use std::path::PathBuf;
use vestibule_home::Home;
use vestibule_protocol::{Host, Sandbox};

#[derive(Clone, Debug)]
pub struct Options {
    pub home: Home,
    pub host: Host,
    /// Seals a new home with this file in place of the keyring, or opens one that was made so.
    pub key_file: Option<PathBuf>,
    /// For the envelope and the Web-client sign-in pages. By default a free port on loopback.
    pub listen: Option<SocketAddr>,
    pub sandbox: Option<Sandbox>,
}

impl Options {
    /// The gh login belongs to the person at this desktop, and must not be sent to a sandbox.
    pub(crate) fn offers_gh_login(&self) -> bool {
        self.host == Host::Desktop && self.sandbox.is_none()
    }
}
