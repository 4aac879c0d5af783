//! `vestibule devices`.

use crate::Context;
use crate::agents::Allowed;
use crate::operator::Operator;
use crate::output::Exit;
use crate::text::{local_time, table_or, yes_no};
use vestibule_protocol::*;

pub const EXAMPLES: &str = "Examples:
  vestibule devices pair --url https://vestibule.example.com
  vestibule devices pair --url http://127.0.0.1:47800 --agent coder --allow work-read
  vestibule devices revoke ID";

#[derive(clap::Subcommand)]
pub enum Action {
    /// Print a link that pairs the desktop app, or an agent, once and within five minutes
    // Without --agent these would be dropped, and the link would give full control.
    #[command(mut_arg("allow", |arg| arg.requires("agent")))]
    #[command(mut_arg("accounts", |arg| arg.requires("agent")))]
    #[command(mut_arg("projects", |arg| arg.requires("agent")))]
    Pair {
        /// Where the other machine reaches this body
        #[arg(long)]
        url: String,
        /// Make the link for an agent of this name
        #[arg(long, value_name = "NAME", requires = "allow")]
        agent: Option<String>,
        #[command(flatten)]
        allowed: Box<Allowed>,
    },
    /// Show the paired devices and agents (the default)
    List,
    /// Cut one off, at once and for good
    Revoke { id: String },
}

pub async fn run(action: Option<Action>, Context { home, output }: &Context) -> Exit {
    let operator = Operator::open(home)?;
    match action.unwrap_or(Action::List) {
        Action::Pair {
            url,
            agent,
            allowed,
        } => {
            if agent.is_none() && allowed.has_guards() {
                return Err(Code::BadRequest
                    .saying("Guards are for an agent. Add --agent NAME and --allow."));
            }
            let next_step = match agent {
                Some(_) => "On the agent's machine, run `vestibule join -` and paste this link.",
                None => {
                    "Paste this link into the Vestibule app. Whoever holds it can do all that you \
                     can."
                }
            };
            let agent = agent.map(|name| UpdateAgent {
                name,
                allowance: allowed.to_allowance(),
            });
            output.show(
                &operator.call(Pair { url, agent }).await?,
                |Pairing {
                     link,
                     fingerprint,
                     expires,
                 }| {
                    let expires = local_time(*expires);
                    format!(
                        "{next_step}\n\n{link}\n\nIt works once, until {expires}. This body's \
                         fingerprint is {fingerprint}."
                    )
                },
            )
        }
        Action::List => output.show(&operator.call(ListDevices {}).await?, describe),
        Action::Revoke { id } => output.show(&operator.call(RevokeDevice { id }).await?, |_| {
            "Removed.".to_owned()
        }),
    }
}

fn describe(Devices { devices }: &Devices) -> String {
    let rows = devices.iter().map(|it| {
        let kind = if it.agent { "agent" } else { "device" }.to_owned();
        [
            it.id.clone(),
            it.name.clone(),
            kind,
            it.fingerprint.clone(),
            local_time(it.added),
            yes_no(it.online),
        ]
    });
    let empty = "Nothing is paired. Make a link with `vestibule devices pair --url URL`.";
    table_or(
        empty,
        ["ID", "NAME", "KIND", "FINGERPRINT", "ADDED", "ONLINE"],
        rows,
    )
}
