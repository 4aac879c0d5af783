//! `vestibule accounts`.

mod apps;
mod connect;
mod sign_in;
mod status;

use crate::operator::Operator;
use crate::output::{Exit, note};
use crate::text::listed;
use crate::{Context, parsers};
use clap::builder::BoolishValueParser;
use std::io::Read;
use std::path::{Path, PathBuf};
use vestibule_protocol::*;

pub const EXAMPLES: &str = "Examples:
  vestibule accounts
  vestibule accounts import ~/Downloads/client_secret.json
  vestibule accounts connect google --allow mail-read,calendar-read
  vestibule accounts apps set --github-client-id Ov23liExample
  vestibule accounts options owner@example.com --signature on
  vestibule accounts disconnect google --account owner@example.com";

#[derive(clap::Subcommand)]
pub enum Action {
    /// Show each account's status (the default)
    List,
    /// Import the client file from Google's console
    Import { file: PathBuf },
    /// Sign in to an account
    #[command(after_help = connect::EXAMPLES)]
    Connect {
        #[command(subcommand)]
        provider: connect::Target,
    },
    /// Agree that a Web client's sign-in, which waits for that, is your own
    Confirm { account: String },
    /// Revoke an account's access, and erase what Vestibule holds of it
    Disconnect {
        #[arg(value_parser = parsers::provider())]
        provider: Provider,
        /// Needed when the provider has several
        #[arg(long)]
        account: Option<String>,
        /// Erase it even if the provider cannot be reached to revoke it
        #[arg(long)]
        forget: bool,
    },
    /// Show or change a Google account's options
    Options(OptionChanges),
    /// List a Google account's calendars, for `accounts options --calendar`
    Calendars {
        /// Needed when there are several
        account: Option<String>,
    },
    /// Let agents use an account that was connected after they were added
    Share {
        account: String,
        /// With none, the account stays private and Vestibule stops asking
        #[arg(value_name = "AGENT", value_delimiter = ',')]
        agents: Vec<String>,
    },
    /// Remove a Google client that no account uses
    RemoveClient { client: String },
    /// Show or change your own GitHub, Linear and Slack OAuth apps
    Apps {
        #[command(subcommand)]
        action: Option<apps::Action>,
    },
}

#[derive(clap::Args)]
pub struct OptionChanges {
    /// Needed when there are several
    account: Option<String>,
    /// Add the Gmail signature to drafts
    #[
        arg(
            long,
            value_name = "on|off",
            value_parser = BoolishValueParser::new(),
            hide_possible_values = true
        )
    ]
    signature: Option<bool>,
    /// Add it to replies too; Gmail tells only the one for new mail
    #[
        arg(
            long,
            value_name = "on|off",
            value_parser = BoolishValueParser::new(),
            hide_possible_values = true
        )
    ]
    sign_replies: Option<bool>,
    /// Quote the original in replies
    #[
        arg(
            long,
            value_name = "on|off",
            value_parser = BoolishValueParser::new(),
            hide_possible_values = true
        )
    ]
    quote: Option<bool>,
    /// The calendars to read beside the primary one; "" for none
    #[arg(long = "calendar", value_name = "ID", value_delimiter = ',')]
    calendars: Option<Vec<String>>,
}

pub async fn run(action: Option<Action>, context: &Context) -> Exit {
    let (operator, output) = (Operator::open(&context.home)?, context.output);
    match action.unwrap_or(Action::List) {
        Action::List => output.show(operator.accounts().await?, status::overview),
        Action::Import { file } => {
            let client = operator
                .call(ImportGoogleClient {
                    file: read_client_file(&file)?,
                })
                .await?;
            output.show(&client, |GoogleClient { id, kind, .. }| {
                format!("Imported the {kind} client {id}.\nNext: vestibule accounts connect google")
            })
        }
        Action::Connect { provider } => {
            output.show(&connect::run(provider, &operator).await?, status::connected)
        }
        Action::Confirm { account } => {
            let held = operator
                .accounts()
                .await?
                .held
                .iter()
                .find(|held| held.account.eq_ignore_ascii_case(&account));
            let HeldSignIn { flow, account, .. } = held.cloned().ok_or(Code::UnknownFlow)?;
            output.show(
                &operator.call(ConfirmSignIn { flow, account }).await?,
                status::connected,
            )
        }
        Action::Disconnect {
            provider,
            account,
            forget,
        } => {
            note(provider.facts().disconnect_warning);
            let request = Disconnect {
                provider,
                account,
                forget,
            };
            operator
                .accounts()
                .await?
                .unsettled_warning(&request)
                .into_iter()
                .for_each(note);
            let disconnected = operator.call(request).await;
            output.show(
                &disconnected.map_err(offer_to_forget)?,
                status::disconnected,
            )
        }
        Action::Options(changes) => {
            output.show(&change_options(changes, &operator).await?, status::options)
        }
        Action::Calendars { account } => {
            output.show(&operator.call(ListCalendars { account }).await?, |listed| {
                let row = |it: &Calendar| {
                    [
                        it.name.clone(),
                        if it.primary {
                            "(primary, always read)".to_owned()
                        } else {
                            it.id.clone()
                        },
                    ]
                };
                crate::text::table_or(
                    "No calendars.",
                    ["NAME", "ID"],
                    listed.calendars.iter().map(row),
                )
            })
        }
        Action::Share { account, agents } => {
            let done = format!(
                "{account} is shared with {}.",
                listed(&agents, "no further agent")
            );
            output.show(
                &operator.call(ShareAccount { account, agents }).await?,
                |_| done,
            )
        }
        Action::RemoveClient { client } => {
            let done = format!("Removed the Google client {client}.");
            output.show(&operator.call(RemoveGoogleClient { client }).await?, |_| {
                done
            })
        }
        Action::Apps { action } => {
            output.show(&apps::run(action, &operator).await?, apps::describe)
        }
    }
}

fn offer_to_forget(problem: Problem) -> Problem {
    if problem.error != Code::RevokeFailed {
        return problem;
    }
    Problem {
        message: format!("{} To forget it, add --forget.", problem.message),
        ..problem
    }
}

fn read_client_file(path: &Path) -> Result<Entered<Vec<u8>>> {
    let refuse = |what: String| {
        let advice = "Give the JSON file of an OAuth client, downloaded from Google's console.";
        Code::BadClientFile.saying(format!("{} {what}. {advice}", path.display()))
    };
    if path.is_dir() {
        return Err(refuse("is a folder".to_owned()));
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| {
            file.take(MAX_CLIENT_FILE_BYTES as u64 + 1)
                .read_to_end(&mut bytes)
        })
        .map_err(|error| refuse(format!("cannot be read: {}", error.kind())))?;
    if bytes.len() > MAX_CLIENT_FILE_BYTES {
        return Err(refuse(format!(
            "is too large for a client file: over {} KB",
            MAX_CLIENT_FILE_BYTES / 1024
        )));
    }
    Ok(Entered::new(bytes))
}

async fn change_options(changes: OptionChanges, operator: &Operator) -> Result<Account> {
    let OptionChanges {
        account: name,
        signature,
        sign_replies,
        quote,
        calendars,
    } = changes;
    let accounts = &operator.accounts().await?.accounts;
    let mut fitting = accounts
        .iter()
        .filter(|row| {
            Grant::MailDraft.applies_to(row.provider)
                && name.as_deref().is_none_or(|name| row.is_named(name))
        })
        .filter_map(|row| Some((row.account.clone()?, row)));
    let (account, row) = fitting.next().ok_or(Code::NotConnected)?;
    if fitting.next().is_some() {
        return Err(
            Code::AccountAmbiguous.saying("Several Google accounts are connected. Name one.")
        );
    }
    let old = &row.options;
    let options = AccountOptions {
        signature: signature.unwrap_or(old.signature),
        unsigned_replies: sign_replies.map_or(old.unsigned_replies, |on| !on),
        quote: quote.unwrap_or(old.quote),
        calendars: calendars
            .unwrap_or_else(|| old.calendars.clone())
            .into_iter()
            .filter(|id| !id.is_empty())
            .collect(),
    };
    if options == *old {
        Ok(row.clone())
    } else {
        operator.call(SetAccountOptions { account, options }).await
    }
}
