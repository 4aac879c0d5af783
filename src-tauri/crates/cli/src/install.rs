//! `vestibule agents install` and `uninstall`. They need no running body.

use crate::Context;
use crate::output::Exit;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use std::path::PathBuf;
use vestibule_client::AgentServer;
use vestibule_protocol::{Code, McpClient, Result};

#[derive(clap::Args)]
pub struct Args {
    name: String,
    #[arg(long, value_parser = client_parser())]
    client: McpClient,
}

fn client_parser() -> impl TypedValueParser<Value = McpClient> {
    PossibleValuesParser::new(McpClient::ALL.iter().map(|client| client.as_str()))
        .try_map(|name| name.parse::<McpClient>())
}

fn program() -> Result<PathBuf> {
    std::env::current_exe().map_err(|_| Code::Internal.into())
}

pub async fn install(Args { name, client }: Args, Context { home, output }: &Context) -> Exit {
    home.load_agent(&name)?;
    let server = AgentServer {
        program: &program()?,
        home,
        agent: &name,
    }
    .install(client)
    .await?;
    output.show(&json!({"client": client, "server": server}), |_| {
        format!(
            "{} now has {name} as the server {server}. Restart it, then ask it which accounts \
            Vestibule offers.",
            client.title()
        )
    })
}

/// It also works for an agent that has been removed.
pub async fn uninstall(Args { name, client }: Args, Context { home, output }: &Context) -> Exit {
    let removed = AgentServer {
        program: &program()?,
        home,
        agent: &name,
    }
    .uninstall(client)
    .await?;
    output.show(
        &json!({"client": client, "removed": removed}),
        |_| match removed {
            true => format!("Removed {name} from {}.", client.title()),
            false => format!(
                "{} does not have {name}, so nothing was changed.",
                client.title()
            ),
        },
    )
}
