//! `vestibule`: a headless body, the agents' MCP server, and the owner's commands.

mod accounts;
mod activity;
mod agents;
mod approvals;
mod args;
mod devices;
mod doctor;
mod guard_flags;
mod input;
mod install;
mod join;
mod mcp;
mod operations;
mod operator;
mod output;
mod parsers;
mod secrets;
mod serve;
mod text;

use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use output::{Exit, Output};
use std::process::ExitCode;
use tokio::runtime::Builder;
use vestibule_home::Home;
use vestibule_protocol::{Code, Result};

/// What every command works with.
struct Context {
    home: Home,
    output: Output,
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return explain_usage(&error),
    };
    // The MCP server's stdout belongs to the protocol.
    let output = Output {
        json: cli.json && !matches!(cli.command, Command::Mcp(_)),
    };
    let outcome = vestibule_client::locate_home(cli.home)
        .and_then(|home| run(cli.command, &Context { home, output }));
    outcome.unwrap_or_else(|problem| {
        output.report(&problem);
        ExitCode::FAILURE
    })
}

fn explain_usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() || !std::env::args_os().any(|word| word == "--json") {
        error.exit();
    }
    Output { json: true }.report(
        &Code::BadRequest.saying(error.to_string().trim_start_matches("error: ").trim_end()),
    );
    ExitCode::from(2)
}

fn run(command: Command, context: &Context) -> Result<ExitCode> {
    let mut builder = if matches!(command, Command::Serve(_)) {
        Builder::new_multi_thread()
    } else {
        Builder::new_current_thread()
    };
    let runtime = builder.enable_all().build().map_err(|_| Code::Internal)?;
    let exit = runtime.block_on(dispatch(command, context));
    // A read of stdin cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    exit
}

async fn dispatch(command: Command, context: &Context) -> Exit {
    match command {
        Command::Serve(args) => serve::run(args, context).await,
        Command::Accounts { action } => accounts::run(action, context).await,
        Command::Agents { action } => agents::run(action, context).await,
        Command::Mcp(args) => mcp::run(args, context).await,
        Command::Approvals { action } => approvals::run(action, context).await,
        Command::Operations { action } => operations::run(action, context).await,
        Command::Devices { action } => devices::run(action, context).await,
        Command::Join(args) => join::run(args, context).await,
        Command::Activity(args) => activity::run(args, context).await,
        Command::Secrets => secrets::run(context).await,
        Command::Doctor(args) => doctor::run(args, context).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "vestibule", &mut script);
            let script = String::from_utf8_lossy(&script);
            context
                .output
                .show(&serde_json::json!({"script": script}), |_| {
                    script.to_string()
                })
        }
    }
}
