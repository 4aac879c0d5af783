//! Drive's metadata.

use super::{Api, answers};
use vestibule_custody::json::Rows;
use vestibule_custody::{ApiRequest, Reader};
use vestibule_protocol::{Code, Result};

const BASE: &str = "https://www.googleapis.com/drive/v3/files";
const FIELDS: &str = "id,name,mimeType,size,createdTime,modifiedTime,\
    owners(displayName,emailAddress),webViewLink,driveId,shared,trashed";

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
            web_view_link: String, drive_id: Option<String>, shared: bool, trashed: bool
        }
        lists { owners: Owner }
    }
    Owner { odd { display_name: Option<String>, email_address: String } }
}

/// In every drive, newest change first, without the trash.
pub async fn files(
    reader: &Reader,
    name: Option<&str>,
    size: u32,
    page: Option<String>,
) -> Result<Files> {
    let named = name.map(|name| {
        format!(
            "name contains '{}' and ",
            name.replace('\\', "\\\\").replace('\'', "\\'")
        )
    });
    let request = ApiRequest::get(BASE, &[])?
        .query("q", format!("{}trashed = false", named.unwrap_or_default()))
        .query("corpora", "allDrives")
        .query("supportsAllDrives", true)
        .query("includeItemsFromAllDrives", true)
        .query("orderBy", "modifiedTime desc")
        .query(
            "fields",
            format!("nextPageToken,incompleteSearch,files({FIELDS})"),
        )
        .query("pageSize", size)
        .query_if("pageToken", page);
    Api::Drive.get(reader, request, 0).await
}

pub async fn file(reader: &Reader, id: &str) -> Result<File> {
    let request = ApiRequest::get(BASE, &[id])?
        .query("supportsAllDrives", true)
        .query("fields", FIELDS);
    let file: File = Api::Drive.get(reader, request, 0).await?;
    if file.id.is_empty() {
        Err(Code::BadProviderReply.into())
    } else {
        Ok(file)
    }
}
