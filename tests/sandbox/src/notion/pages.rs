//! What the fake Notion holds.

use serde_json::{Value, json};

/// The ids of the workspaces.
pub const STUDIO: &str = "5d0c0000-0000-4000-8000-00000000000a";
pub const LABS: &str = "5d0c0000-0000-4000-8000-00000000000b";
pub(super) const WORKSPACES: [(&str, &str); 2] = [(STUDIO, "Studio Notes"), (LABS, "Labs Notes")];

pub const HANDBOOK: &str = "1a2b3c4d5e6f40718293a4b5c6d70001";
/// Below the handbook.
pub const LAUNCH: &str = "1a2b3c4d5e6f40718293a4b5c6d70002";
/// In the other workspace.
pub const RESEARCH: &str = "1a2b3c4d5e6f40718293a4b5c6d70003";
pub const DATABASE: &str = "1a2b3c4d5e6f40718293a4b5c6d70004";

#[derive(Clone, Debug)]
pub struct Page {
    pub id: String,
    pub workspace: &'static str,
    pub parent: Option<String>,
    pub title: String,
    /// In Notion's own Markdown.
    pub content: String,
    pub properties: Value,
    /// `page` or `database`.
    pub kind: &'static str,
    /// Search lags, and does not find a page that was just made.
    pub is_indexed: bool,
}

impl Page {
    pub fn new(id: &str, title: &str, content: &str) -> Self {
        Self {
            id: id.into(),
            workspace: STUDIO,
            parent: None,
            title: title.into(),
            content: content.into(),
            properties: json!({}),
            kind: "page",
            is_indexed: true,
        }
    }

    pub fn url(&self) -> String {
        format!("https://app.notion.com/p/{}", self.id)
    }

    pub(super) fn dashed_id(&self) -> String {
        [0..8, 8..12, 12..16, 16..20, 20..32]
            .map(|part| &self.id[part])
            .join("-")
    }
}

pub(super) fn samples() -> Vec<Page> {
    vec![
        Page::new(HANDBOOK, "Handbook", "How the studio works."),
        Page {
            parent: Some(HANDBOOK.into()),
            properties: json!({"Status": "In progress", "Tags": ["Print", "Spring"]}),
            ..Page::new(
                LAUNCH,
                "Launch plan",
                "## Dates\n- The **proofs** are due on 12 March.\n<empty-block/>",
            )
        },
        Page {
            workspace: LABS,
            ..Page::new(RESEARCH, "Research", "Notes on the launch of the study.")
        },
        Page {
            kind: "database",
            ..Page::new(DATABASE, "Launch tasks", "")
        },
    ]
}
