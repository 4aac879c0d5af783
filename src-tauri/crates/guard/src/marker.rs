//! What stands in a text in place of a secret. It has no space, so a page never ends inside one.

use vestibule_protocol::WithheldKind;

pub(crate) const OPENING: &str = "[withheld:";
const MAX_BYTES: usize = 40;

/// Its length tells nothing of the secret's.
pub fn marker(kind: WithheldKind, reference: &str) -> String {
    format!("{OPENING}{kind}:{reference}]")
}

/// The kind and the reference of each marker in `text`.
pub fn markers(text: &str) -> impl Iterator<Item = (WithheldKind, &str)> {
    text.split(OPENING).skip(1).filter_map(|rest| {
        let end = rest.bytes().take(MAX_BYTES).position(|byte| byte == b']')?;
        let (kind, reference) = rest[..end].split_once(':')?;
        Some((kind.parse().ok()?, reference))
    })
}
