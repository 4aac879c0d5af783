//! `drive_read`: a file's text. Google's own documents are exported in Office's formats, which keep
//! what tells hidden text from visible.

use super::{find, shown};
use crate::api::{File, FileId};
use crate::links;
use crate::rest::drive;
use crate::route::require_rest;
use serde_json::Value;
use vestibule_custody::Reader;
use vestibule_protocol::tools::DriveRead;
use vestibule_protocol::{Code, Provider, Result};
use vestibule_toolkit::files::{self, Declared, Download, MAX_FILE_BYTES, Unreadable};
use vestibule_toolkit::{Context, Origin};

const GOOGLES_OWN: &str = "application/vnd.google-apps.";
const OFFICE: &str = "application/vnd.openxmlformats-officedocument.";
const AS_PLAIN_TEXT: &str = "The file was too large for Google to export whole, so this is its \
    plain text, in which hidden text may remain.";

pub async fn drive_read(context: &Context<'_>, request: &DriveRead) -> Result<Value> {
    let reader = context.reader(Provider::Google, request.account.as_deref())?;
    require_rest(&reader, "give the text of a file")?;
    let (id, resource_key) = links::file_id(request.id.trim());
    // Asked for every page, so that a file which is no longer shared is not read from memory.
    let (id, file) = find_target(&reader, FileId { id, resource_key }).await?;
    if file.capabilities.can_download == Some(false) && !file.mime_type.ends_with(".folder") {
        return Err(drive::no_download());
    }
    let mut result = shown(reader.account(), &file);
    let origin = Origin {
        account: reader.account().key.clone(),
        id: file.id.clone(),
        sender: result["owners"][0]
            .as_str()
            .unwrap_or("Google Drive")
            .to_owned(),
        subject: file.name.clone(),
    };
    let key = format!(
        "drive {} {} {}",
        file.id,
        file.version,
        file.modified_time.as_deref().unwrap_or_default()
    );
    context
        .add_page(
            &mut result,
            &reader,
            files::File {
                key,
                origin,
                cover: "",
            },
            request.cursor.as_deref(),
            download(&reader, &id, &file),
        )
        .await?;
    context.note_read(
        reader.account(),
        &format!("Text of the Drive file “{}”", file.name),
        result["link"].as_str(),
    )?;
    Ok(result)
}

/// The file, or the one that it is a shortcut to.
async fn find_target(reader: &Reader, id: FileId) -> Result<(FileId, File)> {
    let file = find(reader, &id).await?;
    let Some(shortcut) = file.shortcut_details.clone() else {
        return Ok((id, file));
    };
    let id = FileId {
        id: shortcut.target_id,
        resource_key: shortcut.target_resource_key,
    };
    match find(reader, &id).await {
        Err(problem) if problem.error == Code::NotFound => Err(Code::NotFound.saying(
            "That is a shortcut to a file that was deleted, or that this account may not open. \
             Tell the owner.",
        )),
        target => Ok((id, target?)),
    }
}

async fn download(reader: &Reader, id: &FileId, file: &File) -> Result<Download> {
    let declared = |media_type: &str| Declared {
        name: file.name.clone(),
        media_type: media_type.to_owned(),
    };
    let Some(kind) = file.mime_type.strip_prefix(GOOGLES_OWN) else {
        return match file
            .size
            .as_ref()
            .and_then(|size| size.parse::<usize>().ok())
        {
            Some(0) => Err(Unreadable::Empty.into()),
            Some(size) if size > MAX_FILE_BYTES => Err(Unreadable::TooLarge.into()),
            _ => Ok(Download {
                bytes: drive::download(reader, id).await?,
                declared: declared(&file.mime_type),
                caveat: None,
            }),
        };
    };
    let office = match kind {
        "document" => format!("{OFFICE}wordprocessingml.document"),
        "spreadsheet" => format!("{OFFICE}spreadsheetml.sheet"),
        "presentation" => format!("{OFFICE}presentationml.presentation"),
        "folder" => return Err(Code::BadRequest.saying("That is a folder. Give the id of a file.")),
        _ => {
            return Err(Code::BadRequest.saying(
                "Of Google's own kinds of file, only Docs, Sheets \
            and Slides can be read. The owner can open this one's link.",
            ));
        }
    };
    match drive::export(reader, id, &office).await {
        // Pictures make the size. A sheet as plain text would be its first sheet only.
        Err(problem) if problem.error == Code::TooLarge && kind != "spreadsheet" => Ok(Download {
            bytes: drive::export(reader, id, "text/plain").await?,
            declared: Declared::default(),
            caveat: Some(AS_PLAIN_TEXT),
        }),
        bytes => Ok(Download {
            bytes: bytes?,
            declared: declared(&office),
            caveat: None,
        }),
    }
}
