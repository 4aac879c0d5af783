//! The top of the command line. Each command's own arguments stand in its module.

use crate::{accounts, activity, agents, approvals, devices, doctor, join, mcp, operations, serve};
use clap::{Parser, Subcommand};
use std::path::PathBuf;

const EXAMPLES: &str = "Examples:
  vestibule serve                                   Run a body without a screen
  vestibule accounts import client_secret.json      Import a Google OAuth client
  vestibule accounts connect google                 Sign in
  vestibule agents add claude --allow mail-read,mail-draft --withhold-secrets
  vestibule approvals                               Read what waits for you

While the desktop app hosts the body, all but showing accounts and pausing needs its dialog.";

/// Lets AI agents use your Google, GitHub and Linear accounts without holding a token
#[derive(Parser)]
#[command(name = "vestibule", version, after_help = EXAMPLES)]
pub struct Cli {
    /// The body's folder [default: `vestibule` in your data folder]
    #[arg(
        long,
        global = true,
        env = "VESTIBULE_HOME",
        value_name = "DIR",
        help_heading = "Global options"
    )]
    pub home: Option<PathBuf>,
    /// Print the reply, or the error, as JSON on stdout
    #[arg(long, global = true, help_heading = "Global options")]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a body without a screen
    #[command(after_help = serve::EXAMPLES)]
    Serve(serve::Args),
    /// Show, connect and disconnect accounts
    #[command(after_help = accounts::EXAMPLES)]
    Accounts {
        #[command(subcommand)]
        action: Option<accounts::Action>,
    },
    /// Add agents, and choose what each may use
    #[command(after_help = agents::EXAMPLES)]
    Agents {
        #[command(subcommand)]
        action: Option<agents::Action>,
    },
    /// Serve an agent's tools on stdin and stdout. MCP clients start this
    Mcp(mcp::Args),
    /// Read and answer the writes that wait for you
    #[command(after_help = approvals::EXAMPLES)]
    Approvals {
        #[command(subcommand)]
        action: Option<approvals::Action>,
    },
    /// Show recent writes, and look into those whose outcome is unknown
    Operations {
        #[command(subcommand)]
        action: Option<operations::Action>,
    },
    /// Pair, list and revoke other machines
    #[command(after_help = devices::EXAMPLES)]
    Devices {
        #[command(subcommand)]
        action: Option<devices::Action>,
    },
    /// Join an agent on this machine to a body elsewhere
    #[command(after_help = join::EXAMPLES)]
    Join(join::Args),
    /// Show who read or wrote what, and when
    #[command(after_help = activity::EXAMPLES)]
    Activity(activity::Args),
    /// List the secrets held and the files that hold them, never a value
    Secrets,
    /// Check the home, the keyring, the body and each account's APIs
    Doctor(doctor::Args),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  vestibule completions bash > \
            ~/.local/share/bash-completion/completions/vestibule")]
    Completions { shell: clap_complete::Shell },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_consistent() {
        <Cli as clap::CommandFactory>::command().debug_assert();
    }
}
