//! Telling the MCP clients on this machine to start an agent's server. A client's own command or
//! link comes first, and its file is edited only where there is none.

mod by_hand;
mod config;
mod places;

pub use by_hand::agent_setup;

use base64::{Engine, engine::general_purpose::STANDARD};
use config::{Config, Entry};
use places::Places;
use serde_json::json;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use tokio::task::spawn_blocking;
use vestibule_home::Home;
use vestibule_protocol::{Code, FoundClient, McpClient, Result};

const USUAL_NAME: &str = "vestibule";
const COMMAND_LIMIT: Duration = Duration::from_secs(60);

/// The server of one agent on this machine.
pub struct AgentServer<'a> {
    /// The absolute path of `vestibule`.
    pub program: &'a Path,
    pub home: &'a Home,
    pub agent: &'a str,
}

pub fn find_clients(home: &Home) -> Result<Vec<FoundClient>> {
    let places = Places::here()?;
    let describe = |client: &McpClient| {
        let entries = Config::open(*client, places.file(*client)).map(|config| config.entries());
        let agents = entries
            .iter()
            .flatten()
            .filter_map(|entry| agent_of(entry, home).map(str::to_owned));
        FoundClient {
            client: *client,
            agents: agents.collect(),
            problem: entries.err(),
        }
    };
    Ok(McpClient::ALL
        .iter()
        .filter(|it| places.is_installed(**it))
        .map(describe)
        .collect())
}

/// The agent of this home that an entry starts.
fn agent_of<'a>(entry: &'a Entry, home: &Home) -> Option<&'a str> {
    let value_of = |flag: &str| entry.args.iter().skip_while(|word| *word != flag).nth(1);
    value_of("--home").filter(|named| Path::new(named) == home.path())?;
    value_of("--agent").map(String::as_str)
}

impl AgentServer<'_> {
    fn command(&self) -> String {
        self.program.display().to_string()
    }

    /// The home is always named, because clients strip the environment.
    fn args(&self) -> Vec<String> {
        let home = self.home.path().display().to_string();
        ["mcp", "--agent", self.agent, "--home", &home]
            .map(str::to_owned)
            .into()
    }

    fn own_name(&self) -> String {
        format!("{USUAL_NAME}-{}", self.agent.replace(' ', "-"))
    }

    fn own_entries(&self, config: &Config) -> Vec<Entry> {
        let is_own = |entry: &Entry| {
            agent_of(entry, self.home).is_some_and(|it| it.eq_ignore_ascii_case(self.agent))
        };
        config.entries().into_iter().filter(is_own).collect()
    }

    /// A client takes each name once, and another server's entry is never replaced.
    fn new_entry(&self, config: &Config) -> Entry {
        let (taken, own) = (
            config.entries(),
            self.own_entries(config).into_iter().map(|it| it.name),
        );
        let numbered = (2..).map(|number| format!("{}-{number}", self.own_name()));
        let free = [USUAL_NAME.to_owned(), self.own_name()]
            .into_iter()
            .chain(numbered)
            .filter(|name| taken.iter().all(|it| it.name != *name));
        Entry {
            name: own.chain(free).next().unwrap_or_default(),
            command: self.command(),
            args: self.args(),
        }
    }

    /// The link with which an installed client adds the server itself, after asking its user.
    pub fn link(&self, client: McpClient) -> Result<Option<String>> {
        let places = Places::here()?;
        let Entry {
            name,
            command,
            args,
        } = self.new_entry(&Config::open(client, places.file(client))?);
        let encode = |text: &str| {
            url::form_urlencoded::byte_serialize(text.as_bytes())
                .collect::<String>()
                .replace('+', "%20")
        };
        let link = match client {
            McpClient::Cursor => {
                let config = STANDARD.encode(json!({"command": command, "args": args}).to_string());
                format!(
                    "cursor://anysphere.cursor-deeplink/mcp/install?name={name}&config={}",
                    encode(&config)
                )
            }
            McpClient::VsCode => format!(
                "vscode:mcp/install?{}",
                encode(&json!({"name": name, "command": command, "args": args}).to_string())
            ),
            _ => return Ok(None),
        };
        Ok(places.program(client).map(|_| link))
    }

    /// Gives the server's name in that client.
    pub async fn install(&self, client: McpClient) -> Result<String> {
        let places = Places::here()?;
        let config = Config::open(client, places.file(client))?;
        let (entry, own) = (self.new_entry(&config), self.own_entries(&config));
        let name = entry.name.clone();
        // A client's command would drop the options that the owner has added to an entry.
        match places
            .program(client)
            .zip(adding(client, &entry))
            .filter(|_| own.is_empty())
        {
            _ if own.contains(&entry) => {}
            Some((program, words)) => run(client, &program, &words).await?,
            None => edit_aside(move || config.set(&entry)).await?,
        }
        Ok(name)
    }

    /// Says whether the client had it.
    pub async fn uninstall(&self, client: McpClient) -> Result<bool> {
        let places = Places::here()?;
        let open = || Config::open(client, places.file(client));
        let own = self.own_entries(&open()?);
        for Entry { name, .. } in &own {
            match places.program(client).zip(removing(client, name)) {
                Some((program, words)) => run(client, &program, &words).await?,
                None => {
                    let (config, name) = (open()?, name.clone());
                    edit_aside(move || config.remove(&name)).await?
                }
            }
        }
        Ok(!own.is_empty())
    }
}

/// An edit waits for the disk, which no async worker may.
async fn edit_aside(edit: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
    spawn_blocking(edit).await.map_err(|_| Code::Internal)?
}

fn adding(
    client: McpClient,
    Entry {
        name,
        command,
        args,
    }: &Entry,
) -> Option<Vec<String>> {
    let for_vs_code = json!({"name": name, "command": command, "args": args}).to_string();
    let (first, rest): (Vec<&str>, &[String]) = match client {
        McpClient::ClaudeCode => (
            vec!["mcp", "add", "--scope", "user", name, "--", command],
            args,
        ),
        McpClient::Codex => (vec!["mcp", "add", name, "--", command], args),
        McpClient::Gemini => (
            vec!["mcp", "add", "--scope", "user", name, command, "--"],
            args,
        ),
        McpClient::VsCode => (vec!["--add-mcp", &for_vs_code], &[]),
        McpClient::ClaudeDesktop | McpClient::Cursor => return None,
    };
    Some(
        first
            .into_iter()
            .map(str::to_owned)
            .chain(rest.iter().cloned())
            .collect(),
    )
}

fn removing(client: McpClient, name: &str) -> Option<Vec<String>> {
    let words = match client {
        McpClient::ClaudeCode | McpClient::Gemini => vec!["mcp", "remove", "--scope", "user", name],
        McpClient::Codex => vec!["mcp", "remove", name],
        McpClient::ClaudeDesktop | McpClient::Cursor | McpClient::VsCode => return None,
    };
    Some(words.into_iter().map(str::to_owned).collect())
}

/// Without a shell, so every word stays one.
async fn run(client: McpClient, program: &Path, words: &[String]) -> Result<()> {
    let mut command = tokio::process::Command::from(vestibule_system::command(program));
    command.env("PATH", Places::here()?.search_path());
    command.args(words).stdin(Stdio::null()).kill_on_drop(true);
    match tokio::time::timeout(COMMAND_LIMIT, command.output()).await {
        Ok(Ok(output)) if output.status.success() => Ok(()),
        _ => Err(Code::BadSettings.saying(format!(
            "{}'s own command, {}, failed. Check that it runs, or set the client up by hand.",
            client.title(),
            program.display()
        ))),
    }
}
