//! The keys of agents on this machine. Each is a file in the local home, whichever body it opens.

use crate::{dialogs, links, mcp_clients, program, shell::Shell};
use tokio::task::block_in_place;
use vestibule_client::agent_setup;
use vestibule_envelope::{Client, Identity, KeyPair, PublicKey};
use vestibule_protocol::{
    AddAgent, AgentSetup, Allowance, Code, ListDevices, McpClient, RemoveAgent, Request, Result,
};

pub async fn add(
    shell: &'static Shell,
    body: &str,
    name: String,
    allowance: Allowance,
    mcp_client: Option<McpClient>,
) -> Result<AgentSetup> {
    let (target, program) = (links::state(shell, body)?, program::locate()?);
    check_free(shell, body, &name)?;
    let keys = KeyPair::generate()?;
    let request = AddAgent {
        name: name.clone(),
        allowance,
        public_key: keys.public.to_hex(),
    };
    links::check_understood(shell, body, &request.clone().into()).await?;
    let mut question = Request::from(request.clone()).question();
    question.add(mcp_client.map(|it| format!("{} will work as this agent.", it.title())));
    dialogs::confirm(shell, body, question).await?;
    check_free(shell, body, &name)?;

    let client = links::client(shell, body)?;
    let added = client.call(request).await?;
    let url = target.url.and_then(|url| url.parse().ok());
    let identity = PublicKey::from_hex(&added.body_key).map(|body_key| Identity {
        url,
        body_key,
        keys,
    });
    let save = |identity| block_in_place(|| shell.home.save_agent(&name, &identity));
    if let Err(problem) = identity.and_then(save) {
        // Without its key the agent would only hold the name.
        let _ = client.call(RemoveAgent { name }).await;
        return Err(problem);
    }
    let grants = &added.agent.allowance.grants;
    block_in_place(|| shell.home.note_grants(&name, grants));
    // The agent is added, whatever becomes of its client.
    if let Some(mcp_client) = mcp_client {
        shell.report(match mcp_clients::install(shell, &name, mcp_client).await {
            Ok(next_step) => Ok(format!("Added {name}. {next_step}")),
            Err(it) => Err(it.error.saying(format!(
                "Added {name}, but not to its client. {}",
                it.message
            ))),
        });
    }
    Ok(agent_setup(&program, &shell.home, &name))
}

pub fn setup(shell: &Shell, body: &str, name: &str) -> Result<Option<AgentSetup>> {
    Ok(if has_key(shell, body, name) {
        Some(agent_setup(&program::locate()?, &shell.home, name))
    } else {
        None
    })
}

/// The name of the agent that `request` would remove, if any.
pub async fn removed_by(client: &Client, request: &Request) -> Result<Option<String>> {
    Ok(match request {
        Request::RemoveAgent(remove) => Some(remove.name.clone()),
        Request::RevokeDevice(revoke) => {
            let mut devices = client.call(ListDevices {}).await?.devices.into_iter();
            devices
                .find(|device| device.agent && device.id == revoke.id)
                .map(|agent| agent.name)
        }
        _ => None,
    })
}

pub async fn forget_key(shell: &Shell, body: &str, name: &str) -> Result<()> {
    if has_key(shell, body, name) {
        shell.home.forget_agent(name)?;
        mcp_clients::uninstall_everywhere(shell, name).await
    } else {
        Ok(())
    }
}

fn has_key(shell: &Shell, body: &str, name: &str) -> bool {
    let (key, body) = (shell.home.load_agent(name), links::state(shell, body));
    matches!((key, body), (Ok(key), Ok(body)) if key.body_key.fingerprint() == body.fingerprint)
}

/// A key for the same body may be replaced: that body refuses the name while its agent exists.
fn check_free(shell: &Shell, body: &str, name: &str) -> Result<()> {
    let file = shell.home.agent_file(name)?;
    if file.exists() && !has_key(shell, body, name) {
        let file = file.display();
        return Err(Code::NameTaken.saying(format!(
            "On this computer, an agent of another server has that name. Choose another name, or \
             delete {file}."
        )));
    }
    Ok(())
}
