//! Drive's files: what is known of them, and their content.

use crate::api::{Api, File, FileId, Files, Wanted};
use http::HeaderName;
use vestibule_custody::{ApiRequest, Reader};
use vestibule_protocol::{Code, Problem, Result};
use vestibule_toolkit::files::MAX_FILE_BYTES;

const BASE: &str = "https://www.googleapis.com/drive/v3/files";
const FIELDS: &str = "id,name,mimeType,size,createdTime,modifiedTime,\
    owners(displayName,emailAddress),webViewLink,driveId,shared,trashed";
const FIELDS_FOR_READING: &str =
    "version,capabilities(canDownload),shortcutDetails(targetId,targetResourceKey)";

impl FileId {
    fn request(&self, more: Option<&str>) -> Result<ApiRequest> {
        let request = ApiRequest::get(
            BASE,
            &[self.checked()?]
                .into_iter()
                .chain(more)
                .collect::<Vec<_>>(),
        )?;
        Ok(
            match self
                .resource_key
                .as_ref()
                .filter(|key| FileId::is_plain(key))
            {
                Some(key) => request.header(
                    HeaderName::from_static("x-goog-drive-resource-keys"),
                    format!("{}/{key}", self.id),
                ),
                None => request,
            },
        )
    }
}

/// In every drive, without the trash. The newest change comes first, but for a search inside
/// files, which Google refuses to sort.
pub async fn files(
    reader: &Reader,
    wanted: Wanted<'_>,
    size: u32,
    page: Option<String>,
) -> Result<Files> {
    let request = ApiRequest::get(BASE, &[])?
        .query(
            "q",
            [wanted.terms("name"), vec!["trashed = false".to_owned()]]
                .concat()
                .join(" and "),
        )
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
    Code::ProviderRefused.saying(
        "Whoever shares this file has switched downloading off, so it \
        cannot be read here. The owner can open its link.",
    )
}
