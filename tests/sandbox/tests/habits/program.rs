use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};

use super::*;

#[tokio::test]
async fn the_program_writes_client_files_and_says_where_it_listens() {
    let dir = tempfile::tempdir().unwrap();
    let mut command = tokio::process::Command::new(env!("CARGO_BIN_EXE_vestibule-sandbox"));
    let mut child = command
        .arg("--dir")
        .arg(dir.path())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let line = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .next_line()
        .await
        .unwrap()
        .unwrap();
    let ready: Value = serde_json::from_str(&line).unwrap();
    assert!(
        std::fs::read_to_string(text(&ready["files"], "desktop"))
            .unwrap()
            .starts_with("{\"installed\":")
    );
    let front = Sandbox::start()
        .await
        .browser()
        .visit(text(&ready, "url"))
        .await
        .unwrap();
    assert!(front.body.contains("No drafts yet"), "{}", front.body);
}
