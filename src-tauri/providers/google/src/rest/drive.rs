//! Drive's files: what is known of them, and their content.

use super::{Api, answers};
use http::HeaderName;
use vestibule_custody::json::Rows;
use vestibule_custody::{ApiRequest, Reader};
use vestibule_protocol::{Code, Problem, Result};
use vestibule_toolkit::files::MAX_FILE_BYTES;

const BASE: &str = "https://www.googleapis.com/drive/v3/files";
const FIELDS: &str = "id,name,mimeType,size,createdTime,modifiedTime,\
    owners(displayName,emailAddress),webViewLink,driveId,shared,trashed";
const FIELDS_FOR_READING: &str =
    "version,capabilities(canDownload),shortcutDetails(targetId,targetResourceKey)";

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
    fn request(&self, more: Option<&str>) -> Result<ApiRequest> {
        let is_plain = |text: &String| {
            text.len() <= 200
                && text
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
        };
        if !is_plain(&self.id) {
            return Err(Code::NotFound.into());
        }
        let request = ApiRequest::get(
            BASE,
            &[self.id.as_str()]
                .into_iter()
                .chain(more)
                .collect::<Vec<_>>(),
        )?;
        Ok(
            match self.resource_key.as_ref().filter(|key| is_plain(key)) {
                Some(key) => request.header(
                    HeaderName::from_static("x-goog-drive-resource-keys"),
                    format!("{}/{key}", self.id),
                ),
                None => request,
            },
        )
    }
}

#[derive(Clone, Copy, Default)]
pub struct Wanted<'a> {
    pub name: Option<&'a str>,
    /// Words inside the file.
    pub text: Option<&'a str>,
}

/// In every drive, without the trash. The newest change comes first, but for a search inside
/// files, which Google refuses to sort.
pub async fn files(
    reader: &Reader,
    wanted: Wanted<'_>,
    size: u32,
    page: Option<String>,
) -> Result<Files> {
    let term = |field, words: &str| {
        format!(
            "{field} contains '{}' and ",
            words.replace('\\', "\\\\").replace('\'', "\\'")
        )
    };
    let terms = [("name", wanted.name), ("fullText", wanted.text)]
        .into_iter()
        .filter_map(|(field, words)| Some(term(field, words?)));
    let request = ApiRequest::get(BASE, &[])?
        .query("q", format!("{}trashed = false", terms.collect::<String>()))
        .query("corpora", "allDrives")
        .query("supportsAllDrives", true)
        .query("includeItemsFromAllDrives", true)
        .query_if(
            "orderBy",
            wanted.text.is_none().then_some("modifiedTime desc"),
        )
        .query(
            "fields",
            format!("nextPageToken,incompleteSearch,files({FIELDS})"),
        )
        .query("pageSize", size)
        .query_if("pageToken", page);
    Api::Drive.get(reader, request, 0).await
}

pub async fn file(reader: &Reader, id: &FileId) -> Result<File> {
    let request = id
        .request(None)?
        .query("supportsAllDrives", true)
        .query("fields", format!("{FIELDS},{FIELDS_FOR_READING}"));
    let file: File = Api::Drive.get(reader, request, 0).await?;
    if file.id.is_empty() {
        Err(Code::BadProviderReply.into())
    } else {
        Ok(file)
    }
}

/// Of a file that was uploaded.
pub async fn download(reader: &Reader, id: &FileId) -> Result<Vec<u8>> {
    content(
        reader,
        id.request(None)?
            .query("alt", "media")
            .query("supportsAllDrives", true),
    )
    .await
}

/// Of one of Google's own documents.
pub async fn export(reader: &Reader, id: &FileId, media_type: &str) -> Result<Vec<u8>> {
    content(
        reader,
        id.request(Some("export"))?.query("mimeType", media_type),
    )
    .await
}

async fn content(reader: &Reader, request: ApiRequest) -> Result<Vec<u8>> {
    Api::Drive
        .send(
            reader,
            &request.allow_response_of(MAX_FILE_BYTES),
            0,
            |response| Ok(response.body.into()),
        )
        .await
}

pub fn no_download() -> Problem {
    Code::ProviderRefused.saying("Whoever shares this file has switched downloading off, so it cannot be read here. The owner can open its link.")
}
