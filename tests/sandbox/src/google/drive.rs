//! Drive's files: their metadata, downloads and exports.

use serde_json::{Value, json};

use super::{api::Call, drive_query, fields::Mask};
use crate::{
    files,
    secrets::random,
    wire::{Outcome, Reply, now, sparse, timestamp},
};

const SCOPES: &str = "drive.metadata.readonly drive.readonly";
const USUAL_FIELDS: &str = "kind,id,name,mimeType,resourceKey";
const LIST_FIELDS: &str = "kind nextPageToken incompleteSearch files";
const FILE_FIELDS: &str = "kind id name mimeType resourceKey description starred trashed \
    explicitlyTrashed trashedTime parents driveId size quotaBytesUsed owners ownedByMe shared \
    sharingUser sharedWithMeTime createdTime modifiedTime modifiedByMe modifiedByMeTime viewedByMe \
    viewedByMeTime lastModifyingUser webViewLink webContentLink iconLink thumbnailLink \
    hasThumbnail fileExtension fullFileExtension originalFilename md5Checksum sha1Checksum \
    sha256Checksum shortcutDetails capabilities permissions permissionIds version spaces \
    properties exportLinks";
const ORDERS: &str = "createdTime folder modifiedByMeTime modifiedTime name name_natural \
    quotaBytesUsed recency sharedWithMeTime starred viewedByMeTime";
const GOOGLE_TYPE: &str = "application/vnd.google-apps.";
const OFFICE_TYPE: &str = "application/vnd.openxmlformats-officedocument.";
const MAX_EXPORT_BYTES: usize = 10_000_000;

#[derive(Clone, Debug, Default)]
pub struct DriveFile {
    pub id: String,
    pub name: String,
    pub mime: String,
    /// What `fullText` searches, beside the name. It is also the content, unless there are `bytes`.
    pub content: String,
    /// What was uploaded or, for one of Google's own documents, its export in Office's format.
    pub bytes: Option<Vec<u8>>,
    /// The id of the file that it is a shortcut to.
    pub target: Option<String>,
    /// Without this in a header, the file is not found.
    pub resource_key: Option<String>,
    pub forbids_download: bool,
    pub is_abusive: bool,
    pub description: Option<String>,
    pub parent: Option<String>,
    /// The id of the shared drive that holds it.
    pub shared_drive: Option<String>,
    pub trashed: bool,
    /// Seconds since the epoch.
    pub modified: i64,
}

impl DriveFile {
    pub fn new(name: &str, mime: &str) -> Self {
        Self {
            id: format!("1{}", random(32)),
            name: name.into(),
            mime: mime.into(),
            modified: now(),
            ..Self::default()
        }
    }

    fn uploaded(&self) -> Vec<u8> {
        self.bytes
            .clone()
            .unwrap_or_else(|| self.content.clone().into())
    }

    fn render(&self, call: &Call) -> Value {
        let sizeless = matches!(
            self.mime.strip_prefix(GOOGLE_TYPE),
            Some("folder" | "shortcut")
        );
        let size = if self.mime.starts_with(GOOGLE_TYPE) {
            1024 + self.content.len()
        } else {
            self.uploaded().len()
        };
        let person = json!({
            "kind": "drive#user",
            "displayName": call.user.name,
            "emailAddress": call.user.email,
            "me": true
        });
        let time = |second| format!("{:.3}", timestamp(second));
        sparse(json!({
            "kind": "drive#file",
            "id": self.id,
            "name": self.name,
            "mimeType": self.mime,
            "description": self.description,
            "starred": false,
            "trashed": self.trashed,
            "parents": [
                self.parent.as_deref().or(self.shared_drive.as_deref()).unwrap_or("0AMyDriveRoot")
            ],
            "driveId": self.shared_drive,
            "size": (!sizeless).then(|| size.to_string()),
            "version": self.modified.to_string(),
            "capabilities": {"canDownload": !self.forbids_download},
            "shortcutDetails": self.target.as_ref().map(|id| {
                let target = call.user.files.iter().find(|file| file.id == *id);
                sparse(json!({
                    "targetId": id,
                    "targetResourceKey": target.map(|it| &it.resource_key),
                }))
            }),
            "owners": self.shared_drive.is_none().then_some([&person]),
            "shared": self.shared_drive.is_none().then_some(false),
            "lastModifyingUser": person,
            "createdTime": time(self.modified - 86_400),
            "modifiedTime": time(self.modified),
            "webViewLink": format!("https://drive.google.com/file/d/{}/view?usp=drivesdk", self.id),
        }))
    }
}

pub(super) fn route(call: &Call, path: &[&str]) -> Outcome<Value> {
    let (mut body, usual) = match (&*call.request.method, path) {
        ("GET", ["files"]) => (
            list(call)?,
            format!("kind,nextPageToken,incompleteSearch,files({USUAL_FIELDS})"),
        ),
        ("GET", ["files", id]) => (get(call, id)?, USUAL_FIELDS.into()),
        ("GET", ["drives"]) => {
            return call.needs("drive.readonly").and(Err(call.not_found()));
        }
        _ => return Err(call.not_found()),
    };
    if let Some(mask) = Mask::parse(&usual).filter(|_| call.request.param("fields").is_none()) {
        mask.apply(&mut body);
    }
    Ok(body)
}

/// An export has no `supportsAllDrives`, and needs none.
fn find<'a>(call: &'a Call, id: &str, is_export: bool) -> Outcome<&'a DriveFile> {
    let reachable = |file: &&DriveFile| {
        let has_key = file.resource_key.as_ref().is_none_or(|key| {
            call.request.header("x-goog-drive-resource-keys") == Some(&format!("{id}/{key}"))
        });
        has_key
            && (file.shared_drive.is_none() || is_export || call.request.flag("supportsAllDrives"))
    };
    call.user
        .files
        .iter()
        .find(|file| file.id == id)
        .filter(reachable)
        .ok_or_else(|| call.not_found())
}

fn get(call: &Call, id: &str) -> Outcome<Value> {
    call.needs(SCOPES)?;
    call.has_fields(&format!(
        "{FILE_FIELDS} canDownload targetId targetResourceKey"
    ))?;
    Ok(find(call, id, false)?.render(call))
}

/// `None` unless a file's content is asked for.
pub(super) fn content(call: &Call, path: &[&str]) -> Option<Outcome> {
    match path {
        ["files", id] if call.request.param("alt") == Some("media") => {
            Some(download(call, id, None))
        }
        ["files", id, "export"] => Some(download(
            call,
            id,
            call.request.param("mimeType").or(Some("")),
        )),
        _ => None,
    }
}

fn download(call: &Call, id: &str, export_as: Option<&str>) -> Outcome {
    call.needs("drive.readonly")?;
    let file = find(call, id, export_as.is_some())?;
    let refused = |reason, message| Err(call.error(403, reason, message));
    let or_made =
        |make: fn(&str) -> Vec<u8>| file.bytes.clone().unwrap_or_else(|| make(&file.content));
    let bytes = match (
        file.mime.strip_prefix(GOOGLE_TYPE),
        export_as.map(|it| it.trim_start_matches(OFFICE_TYPE)),
    ) {
        _ if file.forbids_download => {
            return refused(
                "cannotDownloadFile",
                "This file cannot be downloaded by the user.",
            );
        }
        _ if file.is_abusive => {
            return refused(
                "cannotDownloadAbusiveFile",
                "This file has been identified as malware or spam.",
            );
        }
        (None, None) => file.uploaded(),
        (None, Some(_)) => {
            return refused(
                "fileNotExportable",
                "Export only supports Docs Editors files.",
            );
        }
        (Some(_), None) => {
            return refused(
                "fileNotDownloadable",
                "Only files with binary content can be downloaded.",
            );
        }
        (Some("document" | "presentation"), Some("text/plain")) => {
            format!("\u{feff}{}", file.content).into()
        }
        (Some("document"), Some("wordprocessingml.document")) => or_made(files::docx),
        (Some("presentation"), Some("presentationml.presentation")) => or_made(files::pptx),
        (Some("spreadsheet"), Some("spreadsheetml.sheet")) => {
            or_made(|rows| files::xlsx(&[("Sheet1", rows)]))
        }
        _ => {
            return Err(call.error(
                400,
                "badRequest",
                "The requested conversion is not supported.",
            ));
        }
    };
    if export_as.is_some() && bytes.len() > MAX_EXPORT_BYTES {
        return refused(
            "exportSizeLimitExceeded",
            "This file is too large to be exported.",
        );
    }
    Ok(Reply::new(200, export_as.unwrap_or(&file.mime), bytes))
}

fn list(call: &Call) -> Outcome<Value> {
    call.needs(SCOPES)?;
    call.has_fields(&format!("{LIST_FIELDS} {FILE_FIELDS}"))?;
    let request = call.request;
    let query = drive_query::parse(request.param("q").unwrap_or_default());
    let query = query.ok_or_else(|| call.error_at(400, "invalid", "Invalid Value", "q"))?;
    if query.uses_full_text() && request.param("orderBy").is_some() {
        return Err(call.error_at(
            403,
            "forbidden",
            "Sorting is not supported for queries with fullText terms.",
            "orderBy",
        ));
    } else if query.uses_full_text() && call.switches.refuse_full_text {
        call.needs("drive.readonly")?;
    }
    let everywhere = request.param("corpora") == Some("allDrives");
    if everywhere
        && !(request.flag("supportsAllDrives") && request.flag("includeItemsFromAllDrives"))
    {
        return Err(call.error(
            403,
            "includeTeamDriveItemsRequired",
            "Shared drive items must be included.",
        ));
    } else if request.number("pageSize").is_some_and(|size| size > 1000) {
        return Err(call.invalid("pageSize"));
    }
    let in_reach = call
        .user
        .files
        .iter()
        .filter(|file| everywhere || file.shared_drive.is_none());
    let mut found: Vec<_> = in_reach.filter(|file| query.matches(file)).collect();
    for order in request
        .param("orderBy")
        .into_iter()
        .flat_map(|orders| orders.rsplit(','))
        .map(str::trim)
    {
        let key = order.trim_end_matches(" desc");
        if !ORDERS.split_whitespace().any(|known| known == key) {
            return Err(call.error_at(400, "invalid", "Invalid Value", "orderBy"));
        }
        found.sort_by(|a, b| {
            let rising = if key.starts_with("name") {
                a.name.cmp(&b.name)
            } else {
                a.modified.cmp(&b.modified)
            };
            if key == order {
                rising
            } else {
                rising.reverse()
            }
        });
    }
    let (files, next) = call.page(found, "pageSize", 100, 1000)?;
    let incomplete = everywhere && call.switches.incomplete_search;
    let mut body = sparse(
        json!({"kind": "drive#fileList", "nextPageToken": next, "incompleteSearch": incomplete}),
    );
    body["files"] = files.iter().map(|file| file.render(call)).collect();
    Ok(body)
}

pub(super) fn samples() -> Vec<DriveFile> {
    let native = |name, kind| DriveFile::new(name, &format!("{GOOGLE_TYPE}{kind}"));
    let folder = native("Workshop", "folder");
    let mut files = vec![
        DriveFile {
            parent: Some(folder.id.clone()),
            content: "Agenda and supplies".into(),
            ..native("Workshop plan", "document")
        },
        DriveFile {
            description: Some("Income and costs by month".into()),
            bytes: Some(files::xlsx(&[
                ("Income", "Month,Sales\nJanuary,4200\nFebruary,3900"),
                ("Costs", "Item,Amount\nRent,1500\nPaper,640\nTotal,2140"),
            ])),
            ..native("Budget 2027", "spreadsheet")
        },
        DriveFile {
            trashed: true,
            ..native("Budget 2025 (old)", "spreadsheet")
        },
        DriveFile {
            shared_drive: Some("0AStudioSharedDrive".into()),
            ..native("Budget for the studio", "spreadsheet")
        },
        DriveFile::new("Owner's notes \\ drafts.txt", "text/plain"),
        DriveFile {
            bytes: Some(files::pdf_table(&[&["Autumn catalogue, second proofs"]])),
            ..DriveFile::new("Catalogue proofs.pdf", "application/pdf")
        },
        DriveFile::new("会議資料.pdf", "application/pdf"),
        folder,
    ];
    files
        .iter_mut()
        .zip(1..)
        .for_each(|(file, days)| file.modified -= days * 86_400);
    files
}
