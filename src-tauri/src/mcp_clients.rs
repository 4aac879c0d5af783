//! Connecting an MCP client on this machine to an agent, and removing it.

use crate::{dialogs, program, shell::Shell};
use std::path::Path;
use vestibule_client::{AgentServer, find_clients};
use vestibule_protocol::{McpClient, Question, Result, check_agent_name};

/// A client that gets an agent gets all that the agent may read, so the page cannot do it alone.
pub async fn install_after_yes(
    shell: &'static Shell,
    body: &str,
    agent: &str,
    client: McpClient,
) -> Result<String> {
    check_agent_name(agent)?;
    if open_link(shell, agent, client)? {
        return Ok(agree_there(client));
    }
    let text = format!("Let {} work as the agent {agent}.", client.title());
    dialogs::confirm(
        shell,
        body,
        Question {
            action: "Connect".to_owned(),
            text,
        },
    )
    .await?;
    add_entry(shell, agent, client).await
}

/// The owner has said yes. Gives their next step.
pub async fn install(shell: &Shell, agent: &str, client: McpClient) -> Result<String> {
    if open_link(shell, agent, client)? {
        return Ok(agree_there(client));
    }
    add_entry(shell, agent, client).await
}

/// Says whether the client has a link and it was opened. Such a client asks for itself.
fn open_link(shell: &Shell, agent: &str, client: McpClient) -> Result<bool> {
    let link = server(shell, &program::locate()?, agent).link(client)?;
    Ok(link.is_some_and(|link| shell.open_browser(&link).is_ok()))
}

fn agree_there(client: McpClient) -> String {
    format!(
        "Now agree in {}, which asks before it adds the agent.",
        client.title()
    )
}

async fn add_entry(shell: &Shell, agent: &str, client: McpClient) -> Result<String> {
    let program = program::locate()?;
    server(shell, &program, agent).install(client).await?;
    Ok(format!("Now restart {}.", client.title()))
}

pub async fn uninstall(shell: &Shell, agent: &str, client: McpClient) -> Result<()> {
    let program = program::locate()?;
    server(shell, &program, agent).uninstall(client).await?;
    Ok(())
}

fn server<'a>(shell: &'a Shell, program: &'a Path, agent: &'a str) -> AgentServer<'a> {
    AgentServer {
        program,
        home: &shell.home,
        agent,
    }
}

/// A client would keep trying to start an agent that is gone.
pub async fn uninstall_everywhere(shell: &Shell, agent: &str) -> Result<()> {
    for found in find_clients(&shell.home)? {
        if found
            .agents
            .iter()
            .any(|name| name.eq_ignore_ascii_case(agent))
        {
            uninstall(shell, agent, found.client).await?;
        }
    }
    Ok(())
}
