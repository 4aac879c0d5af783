//! A client's configuration file. It is the owner's, so only one entry changes, and comments and
//! order stay.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use toml_edit::{DocumentMut, Item, TableLike};
use vestibule_protocol::{Code, McpClient, Problem, Result};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub command: String,
    pub args: Vec<String>,
}

pub struct Config {
    client: McpClient,
    file: PathBuf,
    /// As it was read.
    text: String,
}

enum Document {
    Json(CstRootNode),
    Toml(Box<DocumentMut>),
}

impl Config {
    /// A file that is not there yet is empty.
    pub fn open(client: McpClient, file: PathBuf) -> Result<Self> {
        let text = match std::fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| {
                unusable(&file, &format!("cannot be read as text ({})", error.kind()))
            })?,
        };
        let config = Self { client, file, text };
        config.parse().map(|_| ()).map(|()| config)
    }

    const fn key(&self) -> &'static str {
        match self.client {
            McpClient::Codex => "mcp_servers",
            McpClient::VsCode => "servers",
            _ => "mcpServers",
        }
    }

    fn parse(&self) -> Result<Document> {
        let text = self.text.trim_start_matches(BYTE_ORDER_MARK);
        if self.client == McpClient::Codex {
            let document = text
                .parse()
                .map_err(|_| unusable(&self.file, "is not valid TOML"))?;
            return Ok(Document::Toml(Box::new(document)));
        }
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let invalid = |error: jsonc_parser::errors::ParseError| {
            unusable(
                &self.file,
                &format!("is not valid JSON (line {})", error.line_display()),
            )
        };
        CstRootNode::parse(text, &options)
            .map(Document::Json)
            .map_err(invalid)
    }

    pub fn entries(&self) -> Vec<Entry> {
        match self.parse() {
            Ok(Document::Json(root)) => {
                let servers = root
                    .to_serde_value()
                    .and_then(|all| all.get(self.key())?.as_object().cloned());
                let entry = |(name, server): (String, Value)| Entry {
                    name,
                    command: server["command"].as_str().unwrap_or_default().to_owned(),
                    args: serde_json::from_value(server["args"].clone()).unwrap_or_default(),
                };
                servers.into_iter().flatten().map(entry).collect()
            }
            Ok(Document::Toml(document)) => {
                let entry = |(name, server): (&str, &Item)| {
                    let args = server
                        .get("args")
                        .and_then(Item::as_array)
                        .into_iter()
                        .flatten();
                    Entry {
                        name: name.to_owned(),
                        command: server
                            .get("command")
                            .and_then(Item::as_str)
                            .unwrap_or_default()
                            .to_owned(),
                        args: args
                            .filter_map(|word| Some(word.as_str()?.to_owned()))
                            .collect(),
                    }
                };
                let servers = document.get(self.key()).and_then(Item::as_table_like);
                servers
                    .into_iter()
                    .flat_map(|servers| servers.iter())
                    .map(entry)
                    .collect()
            }
            Err(_) => Vec::new(),
        }
    }

    /// An entry of that name keeps its other options.
    pub fn set(
        &self,
        Entry {
            name,
            command,
            args,
        }: &Entry,
    ) -> Result<()> {
        self.change(|document| {
            match document {
                Document::Json(root) => {
                    let servers = root
                        .object_value_or_create()?
                        .object_value_or_create(self.key())?;
                    let server = servers.object_value_or_create(name)?;
                    if matches!(self.client, McpClient::ClaudeCode | McpClient::VsCode) {
                        set_in(&server, "type", "stdio".into());
                    }
                    set_in(&server, "command", command.into());
                    set_in(&server, "args", args.clone().into());
                }
                Document::Toml(document) => {
                    let server = table_in(table_in(document.as_table_mut(), self.key())?, name)?;
                    server.insert("command", toml_edit::value(command));
                    server.insert(
                        "args",
                        toml_edit::value(args.iter().collect::<toml_edit::Array>()),
                    );
                }
            }
            Some(())
        })
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        self.change(|document| match document {
            Document::Json(root) => root
                .object_value()?
                .object_value(self.key())?
                .get(name)
                .map(|it| it.remove()),
            Document::Toml(document) => document
                .get_mut(self.key())?
                .as_table_like_mut()?
                .remove(name)
                .map(drop),
        })
    }

    fn change(&self, edit: impl FnOnce(&mut Document) -> Option<()>) -> Result<()> {
        let mut document = self.parse()?;
        edit(&mut document).ok_or_else(|| {
            unusable(
                &self.file,
                &format!("has no list of servers at `{}`", self.key()),
            )
        })?;
        let text = match document {
            Document::Json(root) => root.to_string(),
            // The library writes every line end as a line feed.
            Document::Toml(document) if self.text.contains("\r\n") => document
                .to_string()
                .replace("\r\n", "\n")
                .replace('\n', "\r\n"),
            Document::Toml(document) => document.to_string(),
        };
        let mark = if self.text.starts_with(BYTE_ORDER_MARK) {
            BYTE_ORDER_MARK
        } else {
            ""
        };
        replace(&self.file, &format!("{mark}{text}"))
            .map_err(|error| unusable(&self.file, &format!("cannot be written ({})", error.kind())))
    }
}

fn set_in(object: &CstObject, name: &str, value: CstInputValue) {
    match object.get(name) {
        Some(property) => property.set_value(value),
        None => drop(object.append(name, value)),
    }
}

fn table_in<'a>(parent: &'a mut dyn TableLike, name: &str) -> Option<&'a mut dyn TableLike> {
    if !parent.contains_key(name) {
        let mut table = toml_edit::Table::new();
        table.set_implicit(true);
        parent.insert(name, Item::Table(table));
    }
    parent.get_mut(name)?.as_table_like_mut()
}

/// At once or not at all. A link to the file stays a link, and its permissions stay.
fn replace(file: &Path, text: &str) -> std::io::Result<()> {
    let file = if file.is_symlink() {
        file.canonicalize()?
    } else {
        file.to_owned()
    };
    let folder = file.parent().ok_or(ErrorKind::NotFound)?;
    std::fs::create_dir_all(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    new.write_all(text.as_bytes())?;
    if let Ok(old) = file.metadata() {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(file).map(drop).map_err(|error| error.error)
}

fn unusable(file: &Path, cause: &str) -> Problem {
    Code::BadSettings.saying(format!(
        "{} {cause}, so it was left as it is. Correct it, and try again.",
        file.display()
    ))
}
