//! Where each client keeps its program and its configuration.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use vestibule_protocol::{Code, McpClient, Result};

pub struct Places {
    user: PathBuf,
    /// Where the system's apps keep their settings.
    apps: PathBuf,
}

fn moved_by(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|path| !path.is_empty())
        .map(PathBuf::from)
}

impl Places {
    pub fn here() -> Result<Self> {
        let (user, apps) = dirs::home_dir().zip(dirs::config_dir()).ok_or_else(|| {
            Code::NotFound
                .saying("This user has no home folder, so no client can be found. Set HOME.")
        })?;
        Ok(Self { user, apps })
    }

    pub fn file(&self, client: McpClient) -> PathBuf {
        let user = || self.user.clone();
        match client {
            McpClient::ClaudeCode => moved_by("CLAUDE_CONFIG_DIR")
                .unwrap_or_else(user)
                .join(".claude.json"),
            McpClient::ClaudeDesktop => packaged_claude()
                .unwrap_or_else(|| self.apps.clone())
                .join("Claude/claude_desktop_config.json"),
            McpClient::Cursor => user().join(".cursor/mcp.json"),
            McpClient::Codex => moved_by("CODEX_HOME")
                .unwrap_or_else(|| user().join(".codex"))
                .join("config.toml"),
            McpClient::VsCode => self.apps.join("Code/User/mcp.json"),
            McpClient::Gemini => moved_by("GEMINI_CLI_HOME")
                .unwrap_or_else(user)
                .join(".gemini/settings.json"),
        }
    }

    pub fn program(&self, client: McpClient) -> Option<PathBuf> {
        let name = match client {
            McpClient::ClaudeCode => "claude",
            McpClient::ClaudeDesktop => return None,
            McpClient::Cursor => "cursor",
            McpClient::Codex => "codex",
            McpClient::VsCode => "code",
            McpClient::Gemini => "gemini",
        };
        which::which_in(name, Some(self.search_path()), &self.user).ok()
    }

    /// An app that is started from the desktop has a shorter `PATH` than a terminal.
    pub fn search_path(&self) -> OsString {
        let own =
            [".local/bin", ".claude/local", ".npm-global/bin"].map(|folder| self.user.join(folder));
        let path = vestibule_system::HERE.search_path(env::var_os("PATH").unwrap_or_default());
        let folders = env::split_paths(&path)
            .chain(own)
            .filter(|it| it.is_absolute());
        env::join_paths(folders).unwrap_or(path)
    }

    pub fn is_installed(&self, client: McpClient) -> bool {
        let file = self.file(client);
        let has_folder = file
            .parent()
            .is_some_and(|folder| folder != self.user && folder.is_dir());
        has_folder || file.exists() || self.program(client).is_some()
    }
}

/// On Windows the usual package of Claude Desktop has a copy of that folder for itself.
fn packaged_claude() -> Option<PathBuf> {
    let mut packages = dirs::data_local_dir()?
        .join("Packages")
        .read_dir()
        .ok()?
        .flatten();
    let package = packages.find(|it| it.file_name().to_string_lossy().starts_with("Claude_"))?;
    Some(package.path().join("LocalCache/Roaming"))
}
