//! `vestibule join`: an agent's pairing link becomes its key on this machine.

use crate::agents::{held_key, show_setup};
use crate::output::{Exit, Spinner};
use crate::{Context, input};
use serde_json::json;
use vestibule_envelope::{Identity, PairingLink};
use vestibule_home::Home;
use vestibule_protocol::{Code, Entered, Result};

pub const EXAMPLES: &str = "Examples:
  vestibule join vestibule-agent:…
  vestibule join - < link.txt       Keeps the link out of the process list";

const FOR_A_DEVICE: &str = "That link pairs a device that can approve writes, so paste it into the \
    Vestibule app. For an agent, run `vestibule devices pair` with --agent and --allow.";

#[derive(clap::Args)]
pub struct Args {
    /// From `vestibule devices pair --agent`, or - to read it from a hidden prompt or stdin
    link: String,
}

pub async fn run(Args { link }: Args, context: &Context) -> Exit {
    let link = if link == "-" {
        input::secret("Pairing link")?
    } else {
        Entered::new(link)
    };
    let link = PairingLink::parse(link.expose())?;
    if !link.for_agent {
        return Err(Code::BadLink.saying(FOR_A_DEVICE));
    }
    context.home.create()?;
    let (identity, welcome) = {
        let _spinner = Spinner::start("Joining");
        Identity::pair(&link, "vestibule join").await?
    };
    if !welcome.agent {
        return Err(Code::BadLink.saying(FOR_A_DEVICE));
    }
    let name = free_name(&context.home, &welcome.name, &identity)?;
    context.home.save_agent(&name, &identity)?;
    welcome
        .grants
        .iter()
        .for_each(|grants| context.home.note_grants(&name, grants));

    let (url, fingerprint) = (link.url, link.body_key.fingerprint());
    let mut headline = format!(
        "Joined {url} (fingerprint {fingerprint}) as {}.",
        welcome.name
    );
    if name != welcome.name {
        headline +=
            &format!(" Another body's agent has that name here, so on this machine it is {name}.");
    }
    show_setup(
        context,
        &name,
        json!({"name": name, "url": url, "fingerprint": fingerprint}),
        headline,
    )
}

/// The name is learnt only by spending the link, so a clash gives another name rather than an
/// error. An older key for the same body is replaced: that body has one agent of each name.
fn free_name(home: &Home, wanted: &str, identity: &Identity) -> Result<String> {
    if held_key(home, wanted)?.is_none_or(|held| held.body_key == identity.body_key) {
        return Ok(wanted.to_owned());
    }
    for number in 2..100 {
        let name = format!("{wanted:.37}-{number}");
        if held_key(home, &name)?.is_none() {
            return Ok(name);
        }
    }
    Err(Code::NameTaken.into())
}
