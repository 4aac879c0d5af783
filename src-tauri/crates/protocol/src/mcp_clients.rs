//! The MCP clients that an agent can be connected to.

use crate::{Problem, names};
use serde::{Deserialize, Serialize};

/// How to tell an MCP client about an agent. Holds no secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentSetup {
    pub name: String,
    pub command: String,
    pub args: Vec<String>,
    pub clients: Vec<ClientSetup>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClientSetup {
    pub client: String,
    pub instruction: String,
    pub text: String,
}

names! {
    McpClient {
        ClaudeCode = "claude-code",
        ClaudeDesktop = "claude-desktop",
        Cursor = "cursor",
        Codex = "codex",
        VsCode = "vscode",
        Gemini = "gemini",
    }
}

impl McpClient {
    pub const fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Codex => "Codex",
            Self::VsCode => "VS Code",
            Self::Gemini => "Gemini CLI",
        }
    }
}

/// A client that is installed on this machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundClient {
    pub client: McpClient,
    /// The agents that its configuration starts.
    pub agents: Vec<String>,
    /// Why that cannot be read.
    pub problem: Option<Problem>,
}
