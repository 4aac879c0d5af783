//! `vestibule accounts connect`: each provider's options.

use super::sign_in;
use crate::operator::Operator;
use crate::output::note;
use crate::{input, parsers};
use vestibule_protocol::*;

pub const EXAMPLES: &str = "Examples:
  vestibule accounts connect google --allow mail-read,mail-draft,calendar-read
  vestibule accounts connect google --account owner@example.com    Reconnect
  vestibule accounts connect github
  vestibule accounts connect linear --api-key < key.txt
  vestibule accounts connect slack --allow slack-read,slack-post

With the browser on another machine, open the link there and paste the address at which it ends.";

#[derive(clap::Subcommand)]
pub enum Target {
    /// Gmail, Calendar and Drive, through an imported client
    Google {
        #[command(flatten)]
        shared: Shared,
        /// What the account is for [default: mail-read,mail-draft; on a reconnect, what it had]
        #[arg(long, value_name = "GRANT,…", value_delimiter = ',')]
        #[arg(value_parser = parsers::grant_among(|grant| grant.applies_to(Provider::Google)))]
        allow: Vec<Grant>,
        /// Needed when several clients are imported
        #[arg(long, value_name = "ID")]
        client: Option<String>,
        /// Ask for the new scope that can only create drafts. Google may refuse it
        #[arg(long)]
        draft_only: bool,
        /// Also ask for the list of your calendars, for `accounts calendars`
        #[arg(long)]
        list_calendars: bool,
        /// Google's REST APIs, or its MCP servers [default: rest; on a reconnect, what it had]
        #[arg(long, value_name = "rest|mcp")]
        route: Option<ApiRoute>,
        /// A fixed loopback address, or one of a Web client's registered redirects
        #[arg(long, value_name = "URI")]
        redirect_uri: Option<String>,
    },
    /// Issues, by entering a code on GitHub
    Github {
        #[command(flatten)]
        shared: Shared,
        /// Use your gh login. Only the desktop app's body does
        #[arg(long, conflicts_with = "account")]
        gh: bool,
    },
    /// Issues, in the browser or with a personal API key
    Linear {
        #[command(flatten)]
        shared: Shared,
        /// Read a personal API key from a hidden prompt or stdin
        #[arg(long, conflicts_with_all = ["account", "redirect_uri"])]
        api_key: bool,
        /// A fixed loopback address
        #[arg(long, value_name = "URI")]
        redirect_uri: Option<String>,
    },
    /// Messages, through an app of your own
    Slack {
        #[command(flatten)]
        shared: Shared,
        /// What it is for, beside public channels and what it had
        #[arg(long, value_name = "GRANT,…", value_delimiter = ',')]
        #[arg(value_parser = parsers::grant_among(|grant| grant.applies_to(Provider::Slack)))]
        allow: Vec<Grant>,
        /// The client id of this workspace's app [default: the one that it had, or the one set]
        #[arg(long, value_name = "ID")]
        client: Option<String>,
    },
    /// Pages, in the browser
    Notion {
        #[command(flatten)]
        shared: Shared,
    },
}

#[derive(clap::Args)]
pub struct Shared {
    /// The account to reconnect. Without it, an account is added
    #[arg(long)]
    account: Option<String>,
    /// Print the link without opening it
    #[arg(long)]
    no_browser: bool,
}

pub async fn run(target: Target, operator: &Operator) -> Result<Account> {
    let begin = |provider,
                 Shared {
                     account,
                     no_browser,
                 }| (StartSignIn::new(provider, account), no_browser);
    let (start, no_browser) = match target {
        Target::Github { gh: true, .. } => return operator.call(UseGhLogin {}).await,
        Target::Linear { api_key: true, .. } => {
            return operator
                .call(AddLinearKey {
                    key: input::secret("Linear API key")?,
                })
                .await;
        }
        Target::Google {
            shared,
            mut allow,
            client,
            draft_only,
            list_calendars,
            route,
            redirect_uri,
        } => {
            if allow.is_empty() && shared.account.is_none() {
                allow = vec![Grant::MailRead, Grant::MailDraft];
            }
            let accounts = &operator.accounts().await?.accounts;
            let known = accounts.iter().find(|row| {
                shared
                    .account
                    .as_ref()
                    .is_some_and(|name| row.is_named(name))
            });
            let route = route.or(known
                .map(|row| row.route)
                .filter(|route| !route.is_default()));
            note(super::status::routes(route.unwrap_or_default()));
            let ((start, no_browser), capabilities) =
                (begin(Provider::Google, shared), allow.into_iter().collect());
            (
                StartSignIn {
                    capabilities,
                    redirect_uri,
                    client,
                    draft_only,
                    list_calendars,
                    route,
                    ..start
                },
                no_browser,
            )
        }
        Target::Slack {
            shared,
            allow,
            client,
        } => {
            let (start, no_browser) = begin(Provider::Slack, shared);
            let capabilities = allow.into_iter().collect();
            (
                StartSignIn {
                    capabilities,
                    client,
                    ..start
                },
                no_browser,
            )
        }
        Target::Notion { shared } => begin(Provider::Notion, shared),
        Target::Github { shared, .. } => begin(Provider::Github, shared),
        Target::Linear {
            shared,
            redirect_uri,
            ..
        } => {
            let (start, no_browser) = begin(Provider::Linear, shared);
            (
                StartSignIn {
                    redirect_uri,
                    ..start
                },
                no_browser,
            )
        }
    };
    sign_in::run(operator, &start, !no_browser).await
}
