use super::*;
use vestibule_protocol::StartGoogle;
use vestibule_sandbox::google::DriveFile;
use vestibule_sandbox::{Consent, files};

const GRANTS: [Grant; 2] = [Grant::DriveRead, Grant::DriveContent];

fn native(kind: &str, content: &str) -> DriveFile {
    DriveFile {
        content: content.into(),
        ..DriveFile::new("Plan", &format!("application/vnd.google-apps.{kind}"))
    }
}

impl Reader {
    fn store(&self, file: DriveFile) -> String {
        let id = file.id.clone();
        self.user(OWNER, |user| user.files.push(file));
        id
    }
}

#[tokio::test]
async fn the_wider_scope_comes_only_with_its_grant_and_the_account_keeps_its_agents() {
    let reader = Reader::allowed(&[OWNER], &[Grant::DriveRead]).await;
    let (world, read) = (
        &reader.world,
        json!({"id": reader.store(native("document", "Agenda"))}),
    );
    assert!(
        !world
            .cli_json(&["accounts"])
            .await
            .unwrap()
            .to_string()
            .contains("drive.readonly")
    );
    reader
        .refused("drive_read", read.clone(), Code::NotGranted)
        .await;
    reader
        .refused("drive_search", json!({"text": "Agenda"}), Code::NotGranted)
        .await;
    world
        .cli(&[
            "agents",
            "edit",
            "reader",
            "--allow",
            "drive-read,drive-content",
        ])
        .await
        .success();
    assert!(
        reader
            .refused("drive_read", read.clone(), Code::ScopeMissing)
            .await
            .message
            .contains("--allow drive-content")
    );
    let start = StartGoogle {
        capabilities: [Grant::DriveContent].into(),
        account: Some(OWNER.into()),
        redirect_uri: Some(vestibule_harness::LOOPBACK_REDIRECT.into()),
        ..StartGoogle::default()
    };
    world.sign_in_google(start, Consent::allow()).await.unwrap();
    assert_eq!(reader.call("drive_read", read).await["text"], "Agenda");
}

#[tokio::test]
async fn googles_own_files_uploads_shortcuts_and_links_are_read() {
    let reader = Reader::allowed(&[OWNER], &GRANTS).await;
    let sheets = reader.store(DriveFile {
        bytes: Some(files::xlsx(&[("Income", "a,1"), ("Costs", "b,2")])),
        ..native("spreadsheet", "")
    });
    let shared = reader.store(DriveFile {
        content: "Shared notes".into(),
        shared_drive: Some("0AShared".into()),
        resource_key: Some("0-key".into()),
        ..DriveFile::new("notes.txt", "text/plain")
    });
    let shortcut = reader.store(DriveFile {
        target: Some(shared.clone()),
        ..native("shortcut", "")
    });
    for (id, expected) in [
        (
            reader.store(native("presentation", "One\nTwo")),
            "## Slide 2\n\nTwo",
        ),
        (
            format!("https://docs.google.com/spreadsheets/u/0/d/{sheets}/edit#gid=0"),
            "## Sheet: Costs\n\n| b | 2 |",
        ),
        (
            format!("drive.google.com/file/d/{shared}/view?resourcekey=0-key"),
            "Shared notes",
        ),
        (shortcut, "Shared notes"),
    ] {
        let read = reader.call("drive_read", json!({"id": id})).await;
        assert!(text(&read["text"]).contains(expected), "{read:#}");
    }
    let with_pictures = reader.store(DriveFile {
        bytes: Some(vec![0; 10_000_001]),
        ..native("presentation", "Its words")
    });
    let read = reader
        .call("drive_read", json!({"id": with_pictures}))
        .await;
    assert!(
        read["text"] == "Its words"
            && text(&read["problems"][0]).contains("hidden text may remain")
    );
}

#[tokio::test]
async fn each_refusal_has_its_own_words() {
    let reader = Reader::allowed(&[OWNER], &GRANTS).await;
    let upload = || DriveFile {
        content: "Words".into(),
        ..DriveFile::new("file.txt", "text/plain")
    };
    for (file, code, words) in [
        (native("folder", ""), Code::BadRequest, "folder"),
        (
            native("form", ""),
            Code::BadRequest,
            "only Docs, Sheets and Slides",
        ),
        (
            DriveFile {
                target: Some("1gone".into()),
                ..native("shortcut", "")
            },
            Code::NotFound,
            "shortcut",
        ),
        (
            DriveFile {
                forbids_download: true,
                ..upload()
            },
            Code::ProviderRefused,
            "downloading off",
        ),
        (
            DriveFile {
                is_abusive: true,
                ..upload()
            },
            Code::ProviderRefused,
            "malware",
        ),
        (
            DriveFile {
                bytes: Some(Vec::new()),
                ..upload()
            },
            Code::BadRequest,
            "no text",
        ),
        (
            DriveFile {
                bytes: Some(vec![b'a'; 33 << 20]),
                ..upload()
            },
            Code::TooLarge,
            "32 MiB",
        ),
        (
            DriveFile {
                bytes: Some(vec![0; 10_000_001]),
                ..native("spreadsheet", "")
            },
            Code::TooLarge,
            "10 MB",
        ),
    ] {
        let problem = reader
            .refused("drive_read", json!({"id": reader.store(file)}), code)
            .await;
        assert!(problem.message.contains(words), "{problem}");
    }
}

#[tokio::test]
async fn pages_come_from_one_export_and_a_changed_file_is_read_afresh() {
    let reader = Reader::allowed(&[OWNER], &GRANTS).await;
    let id = reader.store(native("document", &"A line of the plan.\n".repeat(3000)));
    let pages = reader.pages("drive_read", json!({"id": id})).await;
    assert!(pages.len() > 2 && reader.world.sandbox.requests_to("GET", "/export").len() == 1);
    reader.user(OWNER, |user| {
        let file = user.files.last_mut().unwrap();
        (file.content, file.modified) = ("Rewritten".into(), file.modified + 1);
    });
    assert!(
        reader
            .refused(
                "drive_read",
                json!({"id": id, "cursor": pages[0]["cursor"]}),
                Code::BadCursor
            )
            .await
            .message
            .contains("changed")
    );
    assert_eq!(
        reader.call("drive_read", json!({"id": id})).await["text"],
        "Rewritten"
    );
}

#[tokio::test]
async fn a_search_looks_inside_files_but_cannot_test_a_guess_at_a_code() {
    let reader = Reader::allowed(&[OWNER], &GRANTS).await;
    let found = reader
        .call("drive_search", json!({"text": "supplies"}))
        .await;
    assert!(column(&found["files"], "name") == ["Workshop plan"] && found["note"].is_null());
    assert_eq!(
        reader
            .call(
                "drive_search",
                json!({"text": "x' or name contains 'Budget"})
            )
            .await["files"],
        json!([])
    );
    let careful = reader
        .world
        .add_agent_with("careful", &GRANTS, &["--withhold-secrets"])
        .await;
    assert_eq!(
        careful
            .call("drive_search", json!({"text": "code 730418"}))
            .await
            .unwrap_err()
            .error,
        Code::BadRequest
    );
}
