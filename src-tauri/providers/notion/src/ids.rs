//! A page's id, which Notion writes with dashes, without them, and at the end of a link.

use url::Url;
use vestibule_protocol::{Code, Result};

const ID_CHARS: usize = 32;
const DOMAINS: [&str; 3] = ["notion.so", "notion.com", "notion.site"];

/// Without dashes. `None` for a link to anywhere else, such as an app that is connected to Notion.
pub fn page_id(text: &str) -> Option<String> {
    let text = text.trim().trim_matches(['{', '}', '<', '>']);
    let Ok(link) = Url::parse(text) else {
        return ending(text).filter(|_| text.replace('-', "").len() == ID_CHARS);
    };
    let host = format!(".{}", link.domain()?);
    DOMAINS
        .iter()
        .find(|domain| host.ends_with(&format!(".{domain}")))?;
    // A page that is open beside its database is in the query.
    let beside = link
        .query_pairs()
        .find(|(name, _)| name == "p")
        .and_then(|(_, id)| ending(&id));
    beside.or_else(|| ending(link.path().trim_end_matches('/')))
}

fn ending(text: &str) -> Option<String> {
    let plain = text.replace('-', "").to_lowercase();
    let id = plain.get(plain.len().checked_sub(ID_CHARS)?..)?;
    id.bytes()
        .all(|byte| byte.is_ascii_hexdigit())
        .then(|| id.to_owned())
}

/// An agent's argument.
pub fn given_page(name: &str, text: &str) -> Result<String> {
    page_id(text).ok_or_else(|| {
        Code::BadRequest.saying(format!(
            "`{name}` is no id or link of a Notion page. Take one from notion_search."
        ))
    })
}

pub fn link(id: &str) -> String {
    format!("https://app.notion.com/p/{id}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_is_found_in_each_of_its_forms_and_only_on_notions_hosts() {
        let (id, other) = ("1a2b3c4d5e6f40718293a4b5c6d7e8f9", "0".repeat(32));
        for text in [
            "1A2B3C4D-5e6f-4071-8293-a4b5c6d7e8f9".to_owned(),
            format!("https://www.notion.so/studio/Café-plan-{id}?pvs=4#{other}"),
            format!("https://www.notion.so/{other}?v={other}&p={id}"),
            format!("{{{{{}}}}}", link(id)),
        ] {
            assert_eq!(page_id(&text).unwrap(), id, "{text}");
        }
        for text in [
            format!("https://examplenotion.so/{id}"),
            format!("Plan {id}"),
            "é".repeat(16),
        ] {
            assert_eq!(page_id(&text), None, "{text}");
        }
    }
}
