//! Names on the session's D-Bus. Without a bus, no name has an owner.

use std::sync::LazyLock;
use zbus::blocking::{Connection, fdo::DBusProxy};

static BUS: LazyLock<Option<Connection>> = LazyLock::new(|| Connection::session().ok());

pub fn has_owner(name: &str) -> bool {
    let ask = || {
        DBusProxy::new(BUS.as_ref()?)
            .ok()?
            .name_has_owner(name.try_into().ok()?)
            .ok()
    };
    ask().unwrap_or(false)
}

/// Owns `name` until this process ends.
pub fn own(name: &str) -> Option<()> {
    BUS.as_ref()?.request_name(name).ok()
}
