//! Connecting an agent to the MCP clients on this machine.

use crate::with_agent;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use vestibule_desktop_tests::Desktop;
use vestibule_harness::program;

#[tokio::test]
async fn a_client_is_connected_after_a_yes_and_loses_an_agent_that_is_removed() {
    let desktop = Desktop::start("clients").await;
    let file = desktop.write(".codex/config.toml", "# Mine\nmodel = \"large\"\n");
    desktop.write(".cursor/mcp.json", "{ broken");
    let has_entry = || {
        std::fs::read_to_string(&file)
            .unwrap()
            .contains("claude-code")
    };
    let (app, _agent) = with_agent(&desktop).await;
    app.sees("is not valid JSON").await;

    app.click("Connect Codex").await;
    desktop.dialog().await.key("Escape").await;
    app.sees("Nothing was changed.").await;
    assert!(!has_entry());
    app.click("Connect Codex").await;
    desktop
        .dialog()
        .await
        .says(&["Codex", "claude-code"])
        .press("Connect")
        .await;
    app.sees("Remove from Codex").await;
    app.screenshot("connected").await;
    assert!(has_entry());

    app.click("Remove").await;
    app.click("Yes, remove").await;
    app.sees("Removed claude-code.").await;
    assert!(!has_entry());
    assert!(
        std::fs::read_to_string(&file)
            .unwrap()
            .starts_with("# Mine\n")
    );
}

fn query_of(link: &str) -> Vec<(String, String)> {
    let link: reqwest::Url = link.parse().unwrap();
    link.query_pairs().into_owned().collect()
}

#[tokio::test]
async fn cursor_and_vs_code_get_a_link_and_ask_for_themselves() {
    let desktop = Desktop::start("client-links").await;
    for (name, scheme) in [("cursor", "cursor"), ("code", "vscode")] {
        let stand_in = desktop.folder().join(format!(".local/bin/{name}"));
        std::fs::create_dir_all(stand_in.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink("/bin/false", stand_in).unwrap();
        let scheme = format!("x-scheme-handler/{scheme}");
        let set_handler = ["default", "browser.desktop", &scheme];
        desktop.tool("xdg-mime", &set_handler).await.unwrap();
    }
    let (app, _agent) = with_agent(&desktop).await;
    let (command, home) = (program("vestibule"), desktop.home());
    let args = json!(["mcp", "--agent", "claude-code", "--home", home.path()]);

    app.click("Connect Cursor").await;
    let link = desktop.opened_page().await;
    let start = "cursor://anysphere.cursor-deeplink/mcp/install?name=vestibule&config=";
    assert!(link.starts_with(start), "{link}");
    let entry = STANDARD.decode(&query_of(&link)[1].1).unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&entry).unwrap(),
        json!({"command": command, "args": args})
    );

    app.click("Connect VS Code").await;
    let link = desktop.opened_page().await;
    assert!(link.starts_with("vscode:mcp/install?"), "{link}");
    assert_eq!(
        serde_json::from_str::<Value>(&query_of(&link)[0].0).unwrap(),
        json!({"name": "vestibule", "command": command, "args": args})
    );
    app.sees("Now agree in VS Code").await;
    assert_eq!(desktop.count_dialogs().await, 0);
    for file in [".cursor/mcp.json", ".config/Code/User/mcp.json"] {
        assert!(!desktop.folder().join(file).exists(), "{file}");
    }
}
