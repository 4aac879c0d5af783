//! Pairing with a body on another machine, and forgetting one.

use crate::{bodies, dialogs, links, shell::Shell};
use vestibule_envelope::{Identity, PairingLink};
use vestibule_protocol::window::BUILT_IN;
use vestibule_protocol::{Code, ListDevices, Question, Result, RevokeDevice};

pub async fn pair(shell: &'static Shell, link: &str) -> Result<()> {
    let link = PairingLink::parse(link)?;
    let fingerprint = link.body_key.fingerprint();
    if link.for_agent {
        return Err(Code::BadLink.saying(
            "That link is for an agent. Run `vestibule join LINK` on the agent's machine.",
        ));
    }
    if fingerprint == shell.body()?.fingerprint() {
        return Err(Code::BadLink
            .saying("That link is for this computer itself. Paste it on the other device."));
    }
    let text = format!(
        "Pair with the server at this address.\n\nAddress: {}\nFingerprint: {fingerprint}\n\nGo on \
         only if you made this link yourself, and the fingerprint is the one printed with it. That \
         server will hold the tokens of the accounts that you connect to it.",
        link.url
    );
    dialogs::confirm(
        shell,
        BUILT_IN,
        Question {
            action: "Pair".to_owned(),
            text,
        },
    )
    .await?;

    let (identity, _) =
        Identity::pair(&link, &format!("Vestibule app ({})", std::env::consts::OS)).await?;
    store(shell, &fingerprint, Some(identity.clone()))?;
    let _ = bodies::attach_remote(shell, identity).await;
    shell.update(|state| state.selected = fingerprint);
    Ok(())
}

pub async fn forget(shell: &'static Shell, id: &str) -> Result<()> {
    let remote = shell
        .body()?
        .remotes()
        .into_iter()
        .find(|remote| remote.body_key.fingerprint() == id);
    let remote =
        remote.ok_or_else(|| Code::BadRequest.saying("Only a paired server can be removed."))?;
    let text = "Remove this server. Its accounts and agents stay there, but its requests no longer \
        reach this computer.";
    dialogs::confirm(
        shell,
        id,
        Question {
            action: "Remove".to_owned(),
            text: text.to_owned(),
        },
    )
    .await?;

    let client = links::client(shell, id);
    store(shell, id, None)?;
    bodies::detach(shell, id);
    // The key is gone, so the body need not list it. If the body is out of reach, it stays listed
    // and harmless.
    tokio::spawn(async move {
        let (client, own) = (client?, remote.keys.public.fingerprint());
        let listed = client
            .call(ListDevices {})
            .await?
            .devices
            .into_iter()
            .find(|device| device.fingerprint == own);
        client
            .call(RevokeDevice {
                id: listed.ok_or(Code::NotFound)?.id,
            })
            .await
    });
    Ok(())
}

fn store(shell: &Shell, fingerprint: &str, identity: Option<Identity>) -> Result<()> {
    let body = shell.body()?;
    let others = body
        .remotes()
        .into_iter()
        .filter(|remote| remote.body_key.fingerprint() != fingerprint);
    body.set_remotes(others.chain(identity).collect())
}
