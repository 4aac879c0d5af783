//! `notion_create_page`, and a new page as a kind of write.

use crate::ids::{given_page, link, page_id};
use crate::markdown::{refuse_what_acts, visible_words, without_tags};
use crate::page::{self, Page};
use crate::{SERVER, read};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use vestibule_custody::{ApiRequest, ConnectedAccount, Reader, Response, WriteError};
use vestibule_ledger::{Attempt, Finding, Needs, Proposal, WriteKind};
use vestibule_protocol::tools::NotionCreatePage;
use vestibule_protocol::{
    Changes, Code, EditableField, FieldValue, Grant, Provider, Result, Sheet, SheetField, Write,
};
use vestibule_toolkit::text::{one_line, required, several_lines};
use vestibule_toolkit::{Context, given};

const MAX_TITLE_CHARS: usize = 500;
const MAX_BODY_CHARS: usize = 50_000;

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename = "notion_page")]
pub struct NewPage {
    pub parent: String,
    /// The parent's title, after those of the pages above it.
    parent_path: String,
    title: String,
    body: String,
}

pub async fn notion_create_page(
    context: &Context<'_>,
    request: &NotionCreatePage,
) -> Result<Value> {
    let parent = given_page("parent", &request.parent)?;
    let reader = match &context.readers(&[Provider::Notion], given(&request.account))?[..] {
        [only] => only.clone(),
        _ => read::locate(context, &request.account, &parent).await?.0,
    };
    let resolve = propose(
        &reader,
        &parent,
        &request.title,
        request.body.as_deref().unwrap_or_default(),
    );
    context.request_write(&reader, None, resolve).await
}

pub async fn propose(reader: &Reader, parent: &str, title: &str, body: &str) -> Result<Proposal> {
    let title = one_line("title", required("title", title)?, MAX_TITLE_CHARS)?.to_owned();
    let body = several_lines("body", body, MAX_BODY_CHARS)?;
    refuse_what_acts(&body)?;
    let parent_path = page::fetch(reader, parent).await?.path();
    let page = NewPage {
        parent: parent.to_owned(),
        parent_path,
        title,
        body,
    };
    Ok(Proposal::new(Write::other(&page), page.parent))
}

/// A title is Markdown to Notion too.
fn literal(title: &str) -> String {
    title
        .chars()
        .flat_map(|c| {
            "\\*_~`$[]<>{}|^"
                .contains(c)
                .then_some('\\')
                .into_iter()
                .chain([c])
        })
        .collect()
}

impl NewPage {
    fn has_title(&self, title: &str) -> bool {
        title == self.title || visible_words(title) == visible_words(&literal(&self.title))
    }

    /// The ids of the pages below `parent` that have this one's title.
    fn namesakes(&self, parent: &Page) -> Vec<String> {
        parent
            .children()
            .filter(|(_, title)| self.has_title(title))
            .map(|(id, _)| id)
            .collect()
    }
}

#[async_trait]
impl WriteKind for NewPage {
    fn sheet(&self) -> Sheet {
        Sheet {
            title: self.title.clone(),
            verb: "Create page".to_owned(),
            intent: "create a page in Notion".to_owned(),
            summary: format!("New page: {}", self.title),
            fields: vec![
                SheetField {
                    link: Some(link(&self.parent)),
                    ..SheetField::new("Under", &self.parent_path)
                },
                SheetField::new("Audience", "Everyone who can see that page"),
                SheetField::content("Title", &self.title),
            ],
            text: Some(self.body.clone()),
            editable: vec![
                EditableField::new("title", "Title", FieldValue::Text(self.title.clone())),
                EditableField::long_text(&self.body),
            ],
            ..Sheet::default()
        }
    }

    fn needs(&self) -> Needs<'_> {
        Needs {
            to_write: Grant::NotionWrite,
            to_read: None,
            project: None,
            channel: None,
        }
    }

    fn essence(&self) -> Value {
        json!([self.parent, self.title, self.body])
    }

    fn quotes_others(&self) -> bool {
        false
    }

    async fn resolve_again(&self, reader: &Reader, changes: &Changes) -> Result<Proposal> {
        let value = |name, own: &String| {
            changes
                .get(name)
                .map_or_else(|| own.clone(), FieldValue::to_text)
        };
        propose(
            reader,
            &self.parent,
            &value("title", &self.title),
            &value("body", &self.body),
        )
        .await
    }

    async fn check_target(&self, reader: &Reader) -> Result<Vec<String>> {
        let parent = page::fetch(reader, &self.parent).await?;
        // Where a page stands decides who can see it.
        if parent.path() != self.parent_path {
            return Err(Code::TargetChanged
                .saying("The parent was moved or renamed, so nothing was created. Ask afresh."));
        }
        Ok(self.namesakes(&parent))
    }

    /// A page has no place for a marker.
    async fn request(&self, reader: &Reader, _marker: &str) -> Result<ApiRequest> {
        let page = json!({
            "properties": {"title": literal(&self.title)},
            "content": without_tags(&self.body),
        });
        let arguments =
            json!({"parent": {"page_id": self.parent}, "pages": [page], "allow_async": false});
        SERVER
            .request_for_call(reader, "notion-create-pages", arguments)
            .await
    }

    async fn written_id(&self, reader: &Reader, response: &Response) -> Result<String, WriteError> {
        let answer = SERVER.result_of_call(reader, response).await?;
        let id = ["id", "url"]
            .iter()
            .find_map(|name| page_id(answer["pages"][0][name].as_str()?));
        id.ok_or(WriteError::Unknown)
    }

    async fn find(&self, reader: &Reader, attempt: &Attempt) -> Result<Finding> {
        // Search lags behind, and the parent does not.
        let Some(id) = &attempt.id else {
            let namesakes = self.namesakes(&page::fetch(reader, &self.parent).await?);
            let new = namesakes
                .iter()
                .filter(|id| !attempt.ruled_out.contains(id));
            return Ok(Finding::NotFound {
                candidates: new.map(|id| link(id)).collect(),
                ruled_out: Vec::new(),
            });
        };
        let page = page::fetch(reader, id).await?;
        let checks = [
            (
                "parent",
                page.ancestors
                    .first()
                    .is_some_and(|(id, _)| id.as_ref() == Some(&self.parent)),
            ),
            ("title", self.has_title(&page.title)),
            (
                "body",
                visible_words(&page.content) == visible_words(&without_tags(&self.body)),
            ),
        ];
        Ok(Finding::checked(id, link(id), &checks))
    }

    fn where_to_look(&self, _: &ConnectedAccount) -> String {
        link(&self.parent)
    }
}
