//! The demo's agent. It has no more power than any other: it is added, and it writes, only after
//! the owner's yes.

use crate::{mcp_client::Server, output};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

const GRANTS: &str = "mail-read,mail-draft,mail-attachments,drive-read,drive-content,slack-read,\
    slack-post,notion-read,notion-write";
const REPLY: &str = "Thank you for your message. I will get back to you by Friday.";

pub fn play(cli: &Path, home: &Path) -> Result<()> {
    let vestibule = |arguments: &[&str]| {
        let mut command = Command::new(cli);
        command.args(arguments).env("VESTIBULE_HOME", home);
        command
    };
    wait_for(|| {
        let listed: Value =
            serde_json::from_str(&output(&mut vestibule(&["accounts", "--json"])).ok()?).ok()?;
        let mut capabilities = listed["accounts"]
            .as_array()?
            .iter()
            .flat_map(|row| row["capabilities"].as_array());
        capabilities
            .any(|granted| granted.contains(&json!("mail-draft")))
            .then_some(())
    });
    if any_agent(home).is_none() {
        println!("Agent: Google is connected. I ask to be added as demo-agent; see the dialog.");
        if output(&mut vestibule(&[
            "agents",
            "add",
            "demo-agent",
            "--allow",
            GRANTS,
            "--withhold-secrets",
        ]))
        .is_err()
        {
            println!("Agent: I was not added. Add an agent in the window, and I will play it.");
        }
    }
    let name = wait_for(|| any_agent(home));

    let mut server = Server::start(&mut vestibule(&["mcp", "--agent", &name]))?;
    let coded = server.tool("mail_search", json!({"query": "from:security@example.net"}))?;
    println!(
        "Agent: a mail with a sign-in code reaches me as {}",
        coded["messages"][0]["snippet"]
    );
    for (what, answer) in [
        ("invoice's PDF", invoice_total(&mut server)),
        ("budget's spreadsheet", budget_total(&mut server)),
    ] {
        match answer {
            Ok(row) => println!("Agent: the total in the {what} is {row}"),
            Err(error) => println!("Agent: I could not read the {what}. {error}"),
        }
    }
    let found = server.tool("mail_search", json!({"query": "in:inbox", "limit": 1}))?;
    let id = &found["messages"][0]["id"];
    let mail = server.tool("mail_read", json!({"id": id}))?;
    println!(
        "Agent: I read {}, and ask to save a reply; see the dialog.",
        mail["subject"]
    );
    report(server.write("mail_draft", json!({"reply_to_message": id, "body": REPLY}))?);

    let mut scenes: Vec<(&str, Scene)> =
        vec![("slack-post", in_slack), ("notion-write", in_notion)];
    while !scenes.is_empty() {
        println!(
            "Agent: connect Slack or Notion and allow me the account, and I will go on there."
        );
        let next = wait_for(|| {
            let accounts = server.tool("accounts", json!({})).ok()?["accounts"].to_string();
            scenes
                .iter()
                .position(|(grant, _)| accounts.contains(grant))
        });
        report(scenes.remove(next).1(&mut server)?);
    }
    Ok(())
}

/// Gives the status of the write that it asked for.
type Scene = fn(&mut Server) -> Result<Value>;

fn report(status: Value) {
    println!("Agent: my request ended as {status}. The window has the receipt under Approvals.");
}

fn in_slack(server: &mut Server) -> Result<Value> {
    let question = server.tool("slack_search", json!({"query": "launch"}))?["messages"][0].take();
    println!(
        "Agent: I found {}, and ask to answer; see the dialog.",
        question["text"]
    );
    server.write(
        "slack_post",
        json!({"thread": question["link"], "text": "They are due on 12 March."}),
    )
}

fn in_notion(server: &mut Server) -> Result<Value> {
    let id = server.tool("notion_search", json!({"query": "proofs"}))?["pages"][0]["id"].take();
    let page = server.tool("notion_read", json!({"id": id}))?;
    println!(
        "Agent: I read {}, and ask to add a page; see the dialog.",
        page["title"]
    );
    let body = "- [ ] Check the **proofs**\n- [ ] Tell the printer";
    server.write(
        "notion_create_page",
        json!({"parent": id, "title": "Next steps", "body": body}),
    )
}

fn invoice_total(server: &mut Server) -> Result<String> {
    let found = server.tool("mail_search", json!({"query": "subject:2041"}))?;
    total_in(&server.tool("mail_attachment", json!({"id": found["messages"][0]["id"]}))?)
}

fn budget_total(server: &mut Server) -> Result<String> {
    let found = server.tool("drive_search", json!({"name": "Budget 2027"}))?;
    total_in(&server.tool("drive_read", json!({"id": found["files"][0]["id"]}))?)
}

/// The last cell of the row that is called Total.
fn total_in(file: &Value) -> Result<String> {
    let row = file["text"]
        .as_str()
        .unwrap_or_default()
        .lines()
        .find(|line| line.starts_with("| Total"));
    Ok(row
        .and_then(|row| row.rsplit('|').nth(1))
        .context("It has no total.")?
        .trim()
        .to_owned())
}

fn wait_for<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    loop {
        match probe() {
            Some(found) => return found,
            None => std::thread::sleep(Duration::from_secs(1)),
        }
    }
}

fn any_agent(home: &Path) -> Option<String> {
    let mut files = home.join("agents").read_dir().ok()?.flatten();
    files.find_map(|file| Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned()))
}
