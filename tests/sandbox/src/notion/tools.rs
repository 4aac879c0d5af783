//! What the tools do, and what Notion makes of Markdown.

use serde_json::{Value, json};

use super::{Notion, Page, oauth::USER};
use crate::wire::{now, timestamp};

/// An HTTP status and its code.
type Failure = (u16, &'static str);
const NOT_FOUND: Failure = (404, "object_not_found");
const INVALID: Failure = (400, "validation_error");
const MAX_CONTENT_BYTES: usize = 100_000;

/// Empty lines go, bullets are respelled, small headings grow, and dotted names become links.
fn stored(markdown: &str) -> String {
    let line = |line: &str| {
        let line = line
            .strip_prefix("* ")
            .map_or(line.to_owned(), |rest| format!("- {rest}"));
        line.replace("##### ", "#### ")
            .replace(" example.com", " [example.com](http://example.com)")
    };
    markdown
        .lines()
        .filter(|line| !line.is_empty())
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}

fn with_bold_in_tags(content: &str) -> String {
    let part = |(at, part): (usize, &str)| {
        if at % 2 == 1 {
            format!("<b>{part}</b>")
        } else {
            part.to_owned()
        }
    };
    content.split("**").enumerate().map(part).collect()
}

impl Notion {
    pub(super) fn run(
        &mut self,
        tool: &str,
        arguments: &Value,
        workspace: &'static str,
    ) -> Result<Value, Failure> {
        match tool {
            "notion-search" => self.search(arguments, workspace),
            "notion-fetch" => Ok(self.fetch(self.find(&arguments["id"], workspace)?)),
            "notion-get-users" => {
                Ok(json!({"results": [{"type": "person", "id": USER, "name": "Account Owner"}]}))
            }
            "notion-create-pages" => self.create(arguments, workspace),
            _ => Ok(json!({"success": true})),
        }
    }

    /// A page of another workspace looks like none.
    fn find(&self, id: &Value, workspace: &str) -> Result<&Page, Failure> {
        let id = id.as_str().ok_or(INVALID)?.replace('-', "");
        self.pages
            .iter()
            .find(|page| page.id == id && page.workspace == workspace)
            .ok_or(NOT_FOUND)
    }

    /// Content of connected apps comes with the pages.
    fn search(&self, arguments: &Value, workspace: &str) -> Result<Value, Failure> {
        let query = arguments["query"]
            .as_str()
            .filter(|it| !it.is_empty())
            .ok_or(INVALID)?
            .to_lowercase();
        let size = Some(arguments["page_size"].as_u64().unwrap_or(10))
            .filter(|size| *size <= 50)
            .ok_or(INVALID)?;
        let minute = timestamp(now() / 60 * 60).to_string();
        let matches = |page: &&Page| {
            page.workspace == workspace
                && page.is_indexed
                && format!("{} {}", page.title, page.content)
                    .to_lowercase()
                    .contains(&query)
        };
        let own = self.pages.iter().filter(matches).map(|page| {
            json!({
                "id": page.dashed_id(),
                "title": page.title,
                "url": page.url(),
                "type": page.kind,
                "timestamp": minute,
            })
        });
        let mail = json!({
            "id": "19b0",
            "title": "A private mail",
            "url": "https://mail.example.com/19b0",
            "type": "gmail",
        });
        let results: Vec<_> = [mail].into_iter().chain(own).take(size as usize).collect();
        Ok(json!({"results": results, "type": "ai_search"}))
    }

    fn fetch(&self, page: &Page) -> Value {
        let above = |page: &&Page| {
            self.pages
                .iter()
                .find(|it| Some(&it.id) == page.parent.as_ref())
        };
        let ancestors = std::iter::successors(above(&page), above)
            .enumerate()
            .map(|(at, it)| {
                let tag = if at == 0 {
                    "parent-page".to_owned()
                } else {
                    format!("ancestor-{}-page", at + 1)
                };
                format!("<{tag} url=\"{}\" title=\"{}\"/>\n", it.url(), it.title)
            });
        let children = self
            .pages
            .iter()
            .filter(|it| it.parent.as_ref() == Some(&page.id));
        let children = children.map(|it| format!("<page url=\"{}\">{}</page>", it.url(), it.title));
        let mut lines: Vec<_> = page
            .content
            .lines()
            .map(str::to_owned)
            .chain(children)
            .collect();
        if let Some(most) = self.switches.truncate_at.filter(|most| *most < lines.len()) {
            lines.splice(most.., [format!("<unknown url=\"{}\"/>", page.url())]);
        }
        let content = match lines.join("\n") {
            text if text.is_empty() => "<blank-page>This page is blank.</blank-page>".to_owned(),
            text if self.switches.bold_in_tags => {
                format!("<content>\n{}\n</content>", with_bold_in_tags(&text))
            }
            text => format!("<content>\n{text}\n</content>"),
        };
        let (mut properties, url, ancestors) = (
            page.properties.clone(),
            page.url(),
            ancestors.collect::<String>(),
        );
        properties["title"] = page.title.clone().into();
        let text = format!(
            "The page at {url}:\n<page \
             url=\"{url}\">\n<ancestor-path>\n{ancestors}</ancestor-path>\n<properties>\n{properties}\n</properties>\n{content}\n</page>"
        );
        json!({"metadata": {"type": page.kind}, "title": page.title, "url": url, "text": text})
    }

    fn create(&mut self, arguments: &Value, workspace: &'static str) -> Result<Value, Failure> {
        let parent = Some(
            self.find(&arguments["parent"]["page_id"], workspace)?
                .id
                .clone(),
        );
        let mut made = Vec::new();
        for given in arguments["pages"].as_array().ok_or(INVALID)? {
            let content = given["content"]
                .as_str()
                .filter(|it| it.len() <= MAX_CONTENT_BYTES)
                .ok_or(INVALID)?;
            let (id, title) = (
                format!("{:032x}", fastrand::u128(..)),
                given["properties"]["title"].as_str().ok_or(INVALID)?,
            );
            let page = Page {
                workspace,
                parent: parent.clone(),
                is_indexed: false,
                ..Page::new(&id, title, &stored(content))
            };
            made.push(json!({"id": page.dashed_id(), "url": page.url()}));
            self.pages.push(page);
        }
        match self.switches.fail_after_saving {
            true => Err((503, "service_unavailable")),
            false => Ok(json!({"pages": made})),
        }
    }
}
