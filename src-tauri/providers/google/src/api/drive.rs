//! Drive's files, and searches for them.

use super::answers;
use vestibule_custody::json::Rows;
use vestibule_protocol::{Code, Result};

answers! {
    Files {
        strict {
            files: Rows<File>,
            next_page_token: Option<String>
        } odd { incomplete_search: bool }
    }
    File {
        strict { id: String }
        odd {
            name: String, mime_type: String, size: Option<String>, created_time: Option<String>,
            modified_time: Option<String>,
            web_view_link: String, drive_id: Option<String>, shared: bool, trashed: bool,
            version: String, capabilities: Capabilities, shortcut_details: Option<Shortcut>
        }
        lists { owners: Owner }
    }
    Capabilities { odd { can_download: Option<bool> } }
    Shortcut { odd { target_id: String, target_resource_key: Option<String> } }
    Owner { odd { display_name: Option<String>, email_address: String } }
}

/// A file's id, with the key that some files need which are shared by link.
#[derive(Clone)]
pub struct FileId {
    pub id: String,
    pub resource_key: Option<String>,
}

impl FileId {
    pub fn is_plain(text: &str) -> bool {
        text.len() <= 200
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
    }

    pub fn checked(&self) -> Result<&str> {
        Self::is_plain(&self.id)
            .then_some(&*self.id)
            .ok_or_else(|| Code::NotFound.into())
    }
}

#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    pub name: Option<&'a str>,
    /// Words inside the file.
    pub text: Option<&'a str>,
}

impl Wanted<'_> {
    /// The terms of Drive's query language, in which the routes call a file's name differently.
    pub fn terms(self, name_field: &str) -> Vec<String> {
        let term = |field, words: &str| {
            format!(
                "{field} contains '{}'",
                words.replace('\\', "\\\\").replace('\'', "\\'")
            )
        };
        [(name_field, self.name), ("fullText", self.text)]
            .into_iter()
            .filter_map(|(field, words)| Some(term(field, words?)))
            .collect()
    }
}
