//! What is kept from an app that is older than this body. One name that it does not know would make
//! a whole message unreadable to it.

use serde_json::Value;
use vestibule_protocol::{Event, Grant, Provider};

/// The fields that list grants.
const LISTS: [&str; 2] = ["capabilities", "grants"];

/// Drops newer grants, and the rows of newer providers.
pub fn drop_newer_names(reply: &mut Value, revision: u32) {
    let is_newer_grant = |name: &Value| {
        serde_json::from_value::<Grant>(name.clone()).is_ok_and(|it| it.revision() > revision)
    };
    let has_newer_provider = |row: &Value| {
        serde_json::from_value::<Provider>(row["provider"].clone())
            .is_ok_and(|it| it.revision() > revision)
    };
    match reply {
        Value::Array(rows) => {
            rows.retain(|row| !has_newer_provider(row));
            rows.iter_mut()
                .for_each(|row| drop_newer_names(row, revision));
        }
        Value::Object(fields) => {
            for (name, value) in fields {
                match value
                    .as_array_mut()
                    .filter(|_| LISTS.contains(&name.as_str()))
                {
                    Some(grants) => grants.retain(|name| !is_newer_grant(name)),
                    None => drop_newer_names(value, revision),
                }
            }
        }
        _ => {}
    }
}

pub fn is_too_new(event: &Event, revision: u32) -> bool {
    matches!(event, Event::NeedsReconnect { provider, .. } if provider.revision() > revision)
}
