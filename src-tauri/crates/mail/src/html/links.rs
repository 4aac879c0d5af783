//! Where a link leads, as a browser works it out.

use scraper::Html;
use url::Url;

const NOT_FOLLOWED: [&str; 5] = ["javascript", "vbscript", "data", "cid", "about"];

/// What the document's relative links start from.
pub(super) fn base(document: &Html) -> Option<Url> {
    let mut elements = document.tree.values().filter_map(|node| node.as_element());
    Url::parse(
        elements.find_map(|element| element.attr("href").filter(|_| element.name() == "base"))?,
    )
    .ok()
}

/// `None` if a mail program would not follow it.
pub(super) fn target(href: &str, base: Option<&Url>) -> Option<String> {
    let href = href.trim();
    let url = match base {
        None if href.starts_with("//") => Url::parse(&format!("https:{href}")),
        _ => Url::options().base_url(base).parse(href),
    };
    let url = url
        .ok()
        .filter(|url| !NOT_FOLLOWED.contains(&url.scheme()))?;
    let address = if url.as_str().strip_suffix('/') == Some(href) {
        href
    } else {
        url.as_str()
    };
    // The parser leaves these in addresses such as `mailto:`.
    Some(
        address
            .replace(' ', "%20")
            .replace('<', "%3C")
            .replace('>', "%3E"),
    )
}

/// An address without what people leave out when they write it.
pub(super) fn bare(address: &str) -> &str {
    let schemes = ["https://", "http://", "mailto:", "tel:"];
    schemes
        .iter()
        .find_map(|scheme| address.strip_prefix(scheme))
        .unwrap_or(address)
        .trim_end_matches('/')
}
