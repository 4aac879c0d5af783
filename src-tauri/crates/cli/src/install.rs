//! `vestibule agents install` and `uninstall`. They need no running body.

use crate::Context;
use crate::output::{Exit, note};
use crate::text::{lines, paragraphs, table_or, yes_no};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use std::path::PathBuf;
use vestibule_client::{AgentServer, find_clients};
use vestibule_protocol::{Code, McpClient, Result};

#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// Without it, the clients on this machine are listed
    #[arg(long, value_parser = client_parser())]
    client: Option<McpClient>,
}

fn client_parser() -> impl TypedValueParser<Value = McpClient> {
    PossibleValuesParser::new(McpClient::ALL.iter().map(|client| client.as_str()))
        .try_map(|name| name.parse::<McpClient>())
}

fn program() -> Result<PathBuf> {
    std::env::current_exe().map_err(|_| Code::Internal.into())
}

/// Changes nothing.
fn list_clients(agent: &str, Context { home, output }: &Context) -> Exit {
    let found = find_clients(home)?;
    output.show(&json!({"clients": found}), |_| {
        let rows = found.iter().map(|it| {
            let has_agent = it.agents.iter().any(|own| own.eq_ignore_ascii_case(agent));
            let state = match &it.problem {
                Some(problem) => problem.message.clone(),
                None => yes_no(has_agent),
            };
            [it.client.to_string(), it.client.title().to_owned(), state]
        });
        let none = format!(
            "No client was found on this machine. `vestibule agents setup \"{agent}\"` shows the \
             entry to add by hand."
        );
        let table = table_or(&none, ["CLIENT", "NAME", "HAS THE AGENT"], rows);
        let next_step = found
            .first()
            .map(|it| format!("Choose one with --client, such as --client {}", it.client));
        paragraphs([table, lines(next_step)])
    })
}

pub async fn install(Args { name, client }: Args, context: &Context) -> Exit {
    let Context { home, output } = context;
    home.load_agent(&name)?;
    let Some(client) = client else {
        return list_clients(&name, context);
    };
    if find_clients(home)?.iter().all(|it| it.client != client) {
        note(format!(
            "{} was not found on this machine. The entry is written for when it is installed.",
            client.title()
        ));
    }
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
pub async fn uninstall(Args { name, client }: Args, context: &Context) -> Exit {
    let Context { home, output } = context;
    let Some(client) = client else {
        return list_clients(&name, context);
    };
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
