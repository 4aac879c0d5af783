//! Drive's file metadata.

use serde_json::{Value, json};

use super::{api::Call, drive_query, fields::Mask};
use crate::{
    secrets::random,
    wire::{Outcome, now, sparse, timestamp},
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

#[derive(Clone, Debug, Default)]
pub struct DriveFile {
    pub id: String,
    pub name: String,
    pub mime: String,
    /// What `fullText` searches, beside the name.
    pub content: String,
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

    fn render(&self, call: &Call) -> Value {
        let sizeless = matches!(
            self.mime.strip_prefix(GOOGLE_TYPE),
            Some("folder" | "shortcut")
        );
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
            "size": (!sizeless).then(|| (1024 + self.content.len()).to_string()),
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
        ("GET", ["drives"] | ["files", _, "export"]) => {
            return call.needs("drive.readonly").and(Err(call.not_found()));
        }
        _ => return Err(call.not_found()),
    };
    if let Some(mask) = Mask::parse(&usual).filter(|_| call.request.param("fields").is_none()) {
        mask.apply(&mut body);
    }
    Ok(body)
}

fn get(call: &Call, id: &str) -> Outcome<Value> {
    call.needs(if call.request.param("alt") == Some("media") {
        "drive.readonly"
    } else {
        SCOPES
    })?;
    call.has_fields(FILE_FIELDS)?;
    let reachable =
        |file: &&DriveFile| file.shared_drive.is_none() || call.request.flag("supportsAllDrives");
    let file = call
        .user
        .files
        .iter()
        .find(|file| file.id == id)
        .filter(reachable);
    Ok(file.ok_or_else(|| call.not_found())?.render(call))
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
        DriveFile::new("Catalogue proofs.pdf", "application/pdf"),
        DriveFile::new("会議資料.pdf", "application/pdf"),
        folder,
    ];
    files
        .iter_mut()
        .zip(1..)
        .for_each(|(file, days)| file.modified -= days * 86_400);
    files
}
