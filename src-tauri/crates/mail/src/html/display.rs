//! The kind of box that an element makes.

use scraper::node::Element;

use super::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Display {
    None,
    Inline,
    InlineBlock,
    Block,
    ListItem,
    Table,
    Row,
    Cell,
}

pub(super) fn display(value: &Value) -> Option<Display> {
    Some(match value.word()? {
        "none" | "table-column" | "table-column-group" => Display::None,
        "inline" | "contents" | "initial" | "unset" | "ruby" => Display::Inline,
        "inline-block" | "inline-flex" | "inline-grid" => Display::InlineBlock,
        "block" | "flex" | "grid" | "flow-root" | "-webkit-box" | "table-caption" | "revert" => {
            Display::Block
        }
        "list-item" => Display::ListItem,
        "table" | "inline-table" | "table-row-group" | "table-header-group"
        | "table-footer-group" => Display::Table,
        "table-row" => Display::Row,
        "table-cell" => Display::Cell,
        _ => return None,
    })
}

pub(super) fn default_display(element: &Element) -> Display {
    match element.name() {
        _ if element.attr("hidden").is_some() => Display::None,
        "dialog" if element.attr("open").is_none() => Display::None,
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd"
        | "details" | "dialog" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure"
        | "footer" | "form" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hr"
        | "html" | "legend" | "listing" | "main" | "menu" | "nav" | "ol" | "p" | "plaintext"
        | "pre" | "section" | "summary" | "ul" | "xmp" => Display::Block,
        "button" | "img" | "input" | "select" | "textarea" => Display::InlineBlock,
        "li" => Display::ListItem,
        "table" | "thead" | "tbody" | "tfoot" => Display::Table,
        "tr" => Display::Row,
        "td" | "th" => Display::Cell,
        _ => Display::Inline,
    }
}

/// Elements whose text a mail program never shows, whatever their style.
pub(super) fn is_never_drawn(element: &Element) -> bool {
    let never = "head title style script template noscript noembed noframes iframe svg audio video \
        canvas datalist select rp annotation annotation-xml mphantom xml";
    never.split(' ').any(|tag| tag == element.name())
}
