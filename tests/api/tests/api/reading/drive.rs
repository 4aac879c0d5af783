use super::*;
use vestibule_sandbox::google::DriveFile;

impl Reader {
    async fn files(&self, name: &str) -> Value {
        self.call("drive_search", json!({"name": name})).await
    }
}

#[tokio::test]
async fn shared_drives_are_searched_and_the_trash_is_not() {
    let reader = Reader::start().await;
    let found = reader.files("budget").await;
    assert_eq!(
        column(&found["files"], "name"),
        ["Budget 2027", "Budget for the studio"]
    );
    assert!(text(&found["note"]).starts_with("Metadata only") && found["incomplete"].is_null());

    let file = reader
        .call("drive_file", json!({"id": found["files"][1]["id"]}))
        .await;
    assert_has(&file, found["files"][1].clone());
    assert_has(
        &file,
        json!({"shared_drive": "0AStudioSharedDrive", "size": 1024, "note": found["note"]}),
    );
    assert!(text(&file["link"]).ends_with("&authuser=owner%40example.com"));

    reader
        .world
        .sandbox
        .google(|google| google.switches.incomplete_search = true);
    assert!(text(&reader.files("budget").await["incomplete"]).contains("files may be missing"));
}

pub async fn a_name_stays_text(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    assert_eq!(
        column(&reader.files("Owner's notes \\ d").await["files"], "name"),
        ["Owner's notes \\ drafts.txt"]
    );
    assert_eq!(
        column(&reader.files("会議").await["files"], "name"),
        ["会議資料.pdf"]
    );
    for name in [
        "x' or name contains 'Budget",
        "x\\' or trashed = true or name = '",
        "x\\",
    ] {
        assert_eq!(reader.files(name).await["files"], json!([]), "{name}");
    }
}

pub async fn a_wrong_or_trashed_file_is_explained(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    let trashed = reader.user(OWNER, |user| {
        user.files
            .iter()
            .find(|file| file.trashed)
            .unwrap()
            .id
            .clone()
    });
    for (id, advice) in [
        (&*trashed, "trash"),
        ("1missing", "drive_search"),
        ("", "drive_search"),
        ("1/export", "drive_search"),
    ] {
        assert!(
            reader
                .refused("drive_file", json!({"id": id}), Code::NotFound)
                .await
                .message
                .contains(advice),
            "{id}"
        );
    }
}

pub async fn many_files_with_huge_names_come_in_bounded_pages(route: ApiRoute) {
    let reader = Reader::by(route, &[OWNER]).await;
    // An MCP answer has each name twice, and escaped twice.
    let quotes = if route == ApiRoute::Rest {
        30_000
    } else {
        8_000
    };
    let name = format!("Scan\u{200b} {}", "\"".repeat(quotes));
    let files: Vec<_> = (0..120)
        .map(|age| DriveFile {
            modified: -age,
            ..DriveFile::new(&name, "image/png")
        })
        .collect();
    let ids: Vec<_> = files.iter().map(|file| file.id.clone()).collect();
    reader.user(OWNER, |user| user.files = files);
    let pages = reader.pages("drive_search", json!({"limit": 50})).await;
    assert_eq!(column_of_pages(&pages, "files", "id"), ids);
    assert_eq!(
        reader.call("drive_file", json!({"id": ids[0]})).await["hidden_text_dropped"],
        true
    );
}
