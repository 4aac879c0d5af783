//! One recipient, as a caller writes it. Stricter than reading mail: what is doubtful is refused.

use vestibule_protocol::Mailbox;

use crate::invisible::is_invisible;
use crate::limits::MAX_NAME_BYTES;
use crate::plain::one_line;
use crate::visible;

/// Exactly one `address` or `Name <address>`. A name that holds any of `,;:<>@"` must be in double
/// quotes.
pub fn parse_recipient(text: &str) -> Option<Mailbox> {
    if text.contains(char::is_control) || visible(text).text != text {
        return None;
    }
    let text = text.trim();
    let (name, address) = match text.strip_suffix('>') {
        Some(open) => open.rsplit_once('<')?,
        None => ("", text),
    };
    let name = one_line(&display_name(name.trim())?);
    (is_address(address) && name.len() <= MAX_NAME_BYTES).then(|| Mailbox {
        name: Some(name).filter(|name| !name.is_empty()),
        address: address.into(),
    })
}

fn display_name(text: &str) -> Option<String> {
    let Some(quoted) = text.strip_prefix('"') else {
        return (!text.contains([',', ';', ':', '<', '>', '@', '"'])).then(|| text.into());
    };
    let mut name = String::new();
    let mut rest = quoted.chars();
    loop {
        match rest.next()? {
            '"' => return rest.next().is_none().then_some(name),
            '\\' => name.push(rest.next()?),
            c => name.push(c),
        }
    }
}

fn is_address(address: &str) -> bool {
    let Some((local, domain)) = address.split_once('@') else {
        return false;
    };
    let is_letter = |c: char| {
        c.is_ascii_alphanumeric()
            || !(c.is_ascii() || c.is_whitespace() || is_invisible(c) || c == '\u{fffd}')
    };
    let is_atom = |atom: &str| {
        !atom.is_empty()
            && atom
                .chars()
                .all(|c| is_letter(c) || "!#$%&'*+-/=?^_`{|}~".contains(c))
    };
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.chars().all(|c| is_letter(c) || c == '-')
    };
    // Some programs decode an encoded word even inside an address, and would write to another one.
    address.len() <= 254
        && !local.contains("=?")
        && local.split('.').all(is_atom)
        && domain.contains('.')
        && domain.split('.').all(is_label)
}
