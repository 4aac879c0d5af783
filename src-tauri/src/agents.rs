//! The keys of agents on this machine. Each is a file in the local home, whichever body it opens.

use crate::{dialogs, links, shell::Shell};
use std::path::PathBuf;
use vestibule_client::agent_setup;
use vestibule_envelope::{Client, Identity, KeyPair, PublicKey};
use vestibule_protocol::{
    AddAgent, AgentSetup, Allowance, Code, ListDevices, RemoveAgent, Request, Result,
};

pub async fn add(
    shell: &'static Shell,
    body: &str,
    name: String,
    allowance: Allowance,
) -> Result<AgentSetup> {
    let (target, program) = (links::state(shell, body)?, program()?);
    check_free(shell, body, &name)?;
    let keys = KeyPair::generate()?;
    let request = AddAgent {
        name: name.clone(),
        allowance,
        public_key: keys.public.to_hex(),
    };
    dialogs::confirm(shell, body, Request::from(request.clone()).question()).await?;
    check_free(shell, body, &name)?;

    let client = links::client(shell, body)?;
    let added = client.call(request).await?;
    let url = target.url.and_then(|url| url.parse().ok());
    let identity = PublicKey::from_hex(&added.body_key).map(|body_key| Identity {
        url,
        body_key,
        keys,
    });
    let save = |identity| tokio::task::block_in_place(|| shell.home.save_agent(&name, &identity));
    if let Err(problem) = identity.and_then(save) {
        // Without its key the agent would only hold the name.
        let _ = client.call(RemoveAgent { name }).await;
        return Err(problem);
    }
    shell.home.note_grants(&name, &added.agent.allowance.grants);
    Ok(agent_setup(&program, &shell.home, &name))
}

pub fn setup(shell: &Shell, body: &str, name: &str) -> Result<Option<AgentSetup>> {
    Ok(if has_key(shell, body, name) {
        Some(agent_setup(&program()?, &shell.home, name))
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

pub fn forget_key(shell: &Shell, body: &str, name: &str) -> Result<()> {
    if has_key(shell, body, name) {
        shell.home.forget_agent(name)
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
            "On this computer, an agent of another body has that name. Choose another name, or \
             delete {file}."
        )));
    }
    Ok(())
}

/// `vestibule`, beside this program or else on the `PATH`.
fn program() -> Result<PathBuf> {
    let name = format!("vestibule{}", std::env::consts::EXE_SUFFIX);
    let beside = std::env::current_exe()
        .ok()
        .map(|own| own.with_file_name(&name));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let on_path = std::env::split_paths(&path).map(|folder| folder.join(&name));
    beside
        .into_iter()
        .chain(on_path)
        .find(|program| program.is_absolute() && program.is_file())
        .ok_or_else(|| {
            Code::NotFound.saying(
                "Agents need the `vestibule` program. Install it beside this app or on the PATH.",
            )
        })
}
