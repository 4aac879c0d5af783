//! One page, from the markup in which `notion-fetch` wraps it. That looks like XML and is none: the
//! content within is not escaped.

use crate::SERVER;
use crate::failures::not_understood;
use crate::ids::page_id;
use serde_json::{Map, Value, json};
use vestibule_custody::Reader;
use vestibule_custody::json::parse;
use vestibule_protocol::{Code, Result};
use vestibule_toolkit::text::line;

pub struct Page {
    pub title: String,
    /// Each one's id and title, nearest first.
    pub ancestors: Vec<(Option<String>, String)>,
    /// `None` if they could not be read.
    pub properties: Option<Map<String, Value>>,
    /// In Notion's own Markdown.
    pub content: String,
    /// Notion left out a part of it.
    pub is_truncated: bool,
}

pub async fn fetch(reader: &Reader, id: &str) -> Result<Page> {
    Page::of(
        &SERVER
            .read(reader, "notion-fetch", json!({"id": id}))
            .await?,
    )
}

/// What stands between a tag's two halves.
fn within<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0.trim_matches('\n'))
}

fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    tag.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

impl Page {
    fn of(answer: &Value) -> Result<Self> {
        if answer["metadata"]["type"]
            .as_str()
            .is_some_and(|kind| kind != "page")
        {
            return Err(Code::BadRequest.saying(
                "That is a database or a view, and no page. Find its pages with notion_search.",
            ));
        }
        let text = answer["text"].as_str().unwrap_or_default();
        // A property can hold the word too, but not at the start of a line.
        let start = text.find("\n<content>").or_else(|| text.find("<content>"));
        let (head, rest) = text.split_at(start.unwrap_or(text.len()));
        let content =
            within(rest, "content").or_else(|| head.contains("<blank-page").then_some(""));
        let content = content.ok_or_else(|| not_understood("what the page holds"))?;
        let properties: Option<Map<_, _>> =
            within(head, "properties").and_then(|json| parse(json.as_bytes()).ok());
        let title = properties
            .as_ref()
            .and_then(|it| it.get("title"))
            .unwrap_or(&answer["title"]);
        let ancestors = within(head, "ancestor-path").unwrap_or_default().lines();
        let ancestors = ancestors.map(|tag| {
            (
                attribute(tag, "url").and_then(page_id),
                line(attribute(tag, "title").unwrap_or_default()),
            )
        });
        Ok(Self {
            title: title.as_str().unwrap_or_default().to_owned(),
            ancestors: ancestors.collect(),
            content: content.to_owned(),
            is_truncated: answer["truncated"] == true || content.contains("<unknown "),
            properties,
        })
    }

    /// The id and the title of each page below it.
    pub fn children(&self) -> impl Iterator<Item = (String, &str)> {
        self.content.split("<page").skip(1).filter_map(|rest| {
            let (tag, title) = rest.split_once("</page>")?.0.split_once('>')?;
            Some((page_id(attribute(tag, "url")?)?, title))
        })
    }

    /// Such as "Studio / Plans / Launch".
    pub fn path(&self) -> String {
        let above = self.ancestors.iter().rev().map(|(_, title)| title.clone());
        let own = Some(line(&self.title))
            .filter(|title| !title.is_empty())
            .unwrap_or("Untitled".to_owned());
        above
            .filter(|title| !title.is_empty())
            .chain([own])
            .collect::<Vec<_>>()
            .join(" / ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_cannot_close_its_own_wrapper() {
        let text = "<page>\n<properties>\n{\"Note\": \
            \"<content>\"}\n</properties>\n<content>\na\n</content>\nb\n</content>\n</page>";
        let page = Page::of(&json!({"title": "Plan", "text": text})).unwrap();
        assert_eq!((&*page.content, &*page.title), ("a\n</content>\nb", "Plan"));
        assert_eq!(page.properties.unwrap()["Note"], "<content>");
    }

    #[test]
    fn fuzzed_markup_is_a_page_or_not_understood() {
        let pieces = [
            "<content>",
            "</content>",
            "<properties>",
            "</properties>",
            "<page url=\"",
            ">",
            "</page>",
            "\n",
        ];
        vestibule_fuzz::each_text(&pieces, |text| match Page::of(&json!({"text": text})) {
            Ok(page) => assert!(text.contains(&page.content) && page.children().count() == 0),
            Err(problem) => assert_eq!(problem.error, Code::BadProviderReply),
        });
    }
}
