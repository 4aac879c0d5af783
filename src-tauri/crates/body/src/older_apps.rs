//! What is left out of a reply for an app that is older than this body.

use serde_json::Value;
use vestibule_protocol::Grant;

/// The fields that list grants.
const LISTS: [&str; 2] = ["capabilities", "grants"];

/// One grant that it does not know would make the whole reply unreadable to it.
pub fn drop_newer_grants(reply: &mut Value, revision: u32) {
    let is_newer = |name: &Value| {
        name.as_str()
            .and_then(|name| name.parse::<Grant>().ok())
            .is_some_and(|it| it.revision() > revision)
    };
    match reply {
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| drop_newer_grants(item, revision)),
        Value::Object(fields) => {
            for (name, value) in fields {
                match value
                    .as_array_mut()
                    .filter(|_| LISTS.contains(&name.as_str()))
                {
                    Some(grants) => grants.retain(|name| !is_newer(name)),
                    None => drop_newer_grants(value, revision),
                }
            }
        }
        _ => {}
    }
}
