//! The demo's agent. It has no more power than any other: it is added, and it writes, only after
//! the owner's yes.

use crate::{demo::Running, output};
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};
use std::time::Duration;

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
            "mail-read,mail-draft,mail-attachments,drive-read,drive-content",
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
    let mut write = server.tool("mail_draft", json!({"reply_to_message": id, "body": REPLY}))?;
    while write["status"] == "pending" || write["status"] == "running" {
        write = server.tool("operation_status", json!({"operation": write["operation"]}))?;
    }
    println!(
        "Agent: my request ended as {}. The window has the receipt under Approvals.",
        write["status"]
    );
    Ok(())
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

/// `vestibule mcp`, asked one thing at a time.
struct Server {
    process: Running,
    replies: Lines<BufReader<ChildStdout>>,
    last_id: u64,
}

impl Server {
    fn start(command: &mut Command) -> Result<Self> {
        let mut process = Running(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()?,
        );
        let replies = BufReader::new(process.0.stdout.take().context("no pipe")?).lines();
        let mut server = Self {
            process,
            replies,
            last_id: 0,
        };
        let client = json!({"name": "vestibule-demo", "version": env!("CARGO_PKG_VERSION")});
        server.ask(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        )?;
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(server)
    }

    fn send(&mut self, message: Value) -> Result<()> {
        Ok(writeln!(
            self.process.0.stdin.as_mut().context("no pipe")?,
            "{message}"
        )?)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        )?;
        for line in &mut self.replies {
            let mut reply: Value = serde_json::from_str(&line?)?;
            if reply["id"] == self.last_id {
                return reply
                    .get_mut("result")
                    .map(Value::take)
                    .with_context(|| format!("{method} failed: {reply}"));
            }
        }
        bail!("`vestibule mcp` has ended")
    }

    fn tool(&mut self, name: &str, arguments: Value) -> Result<Value> {
        let mut result = self.ask("tools/call", json!({"name": name, "arguments": arguments}))?;
        if result["isError"] == true {
            bail!(
                "{name} answered: {}",
                result["structuredContent"]["message"]
            );
        }
        Ok(result["structuredContent"].take())
    }
}
