//! `vestibule accounts connect`: starting each provider's sign-in.

use super::redirect::SignIn;
use super::status::disclosure;
use crate::operator::Operator;
use crate::output::{Spinner, note};
use crate::{args, input};
use std::time::Duration;
use url::Url;
use vestibule_envelope::{Catcher, Sandbox, browser_address};
use vestibule_protocol::*;

pub const EXAMPLES: &str = "Examples:
  vestibule accounts connect google --allow mail-read,mail-draft,calendar-read
  vestibule accounts connect google --account owner@example.com    Reconnect
  vestibule accounts connect github
  vestibule accounts connect linear --api-key < key.txt

With the browser on another machine, open the link there and paste the address at which it ends.";

const LINEAR_LOOPBACK_PATH: &str = "/oauth/linear";

#[derive(clap::Subcommand)]
pub enum Target {
    /// Gmail, Calendar and Drive, through an imported client
    Google {
        #[command(flatten)]
        shared: Shared,
        /// What the account is for [default: mail-read,mail-draft; on a reconnect, what it had]
        #[arg(long, value_name = "GRANT,…", value_delimiter = ',')]
        #[arg(value_parser = args::grant_among(|grant| grant.applies_to(Provider::Google)))]
        allow: Vec<Grant>,
        /// Needed when several clients are imported
        #[arg(long, value_name = "ID")]
        client: Option<String>,
        /// Ask for the new scope that can only create drafts. Google may refuse it
        #[arg(long)]
        draft_only: bool,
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
    let no_browser = match &target {
        Target::Google { shared, .. } | Target::Github { shared, .. } | Target::Linear { shared, .. } => {
            shared.no_browser
        }
    };
    let sandbox = operator.accounts().await?.body.sandbox_url.as_deref().map(str::parse).transpose();
    let browser = Browser { open: !no_browser, sandbox: sandbox.map_err(|_| Code::Internal)? };
    match target {
        Target::Google { shared: Shared { account, .. }, mut allow, client, draft_only, redirect_uri } => {
            if allow.is_empty() && account.is_none() {
                allow = vec![Grant::MailRead, Grant::MailDraft];
            }
            let capabilities = allow.into_iter().collect();
            google(StartGoogle { capabilities, redirect_uri, account, client, draft_only }, operator, &browser).await
        }
        Target::Github { gh: true, .. } => operator.call(UseGhLogin {}).await,
        Target::Github { shared, .. } => github(StartGithub { account: shared.account }, operator, &browser).await,
        Target::Linear { api_key: true, .. } => {
            operator.call(AddLinearKey { key: input::secret("Linear API key")? }).await
        }
        Target::Linear { shared, redirect_uri, .. } => {
            linear(StartLinear { redirect_uri, account: shared.account }, operator, &browser).await
        }
    }
}

async fn google(mut start: StartGoogle, operator: &Operator, browser: &Browser) -> Result<Account> {
    let client = operator.accounts().await?.google_client_for(&start)?;
    let catcher = match client.kind {
        ClientKind::Desktop => listen(&mut start.redirect_uri, "").await?,
        ClientKind::Ios | ClientKind::Web => None,
    };
    disclose(Scope::for_google(&start.capabilities, start.draft_only));
    let started = operator.call(start).await?;
    browser.lead_to(&started.authorize_url, &client.redirect_uris)?;
    let complete = |redirect| operator.call_quietly(CompleteGoogle(redirect));
    let sign_in = SignIn { operator, started: &started, catcher };
    unless_interrupted(operator, &started.flow, sign_in.finish(complete)).await
}

async fn linear(mut start: StartLinear, operator: &Operator, browser: &Browser) -> Result<Account> {
    start.redirect_uri = start.redirect_uri.or(operator.accounts().await?.linear_redirect_uri.clone());
    let catcher = listen(&mut start.redirect_uri, LINEAR_LOOPBACK_PATH).await?;
    disclose(SCOPES.iter().filter(|scope| scope.provider == Provider::Linear));
    let started = operator.call(start).await?;
    browser.lead_to(&started.authorize_url, &[])?;
    let complete = |redirect| operator.call_quietly(CompleteLinear(redirect));
    let sign_in = SignIn { operator, started: &started, catcher };
    unless_interrupted(operator, &started.flow, sign_in.finish(complete)).await
}

async fn github(start: StartGithub, operator: &Operator, browser: &Browser) -> Result<Account> {
    let DeviceCode { flow, user_code, verification_uri, mut interval } = operator.call(start).await?;
    disclose(SCOPES.iter().filter(|scope| scope.provider == Provider::Github));
    note(format!("Your code is {user_code}"));
    browser.lead_to(&verification_uri, &[])?;
    let polling = async {
        let _spinner = Spinner::start("Waiting for you to enter the code on GitHub");
        loop {
            tokio::time::sleep(Duration::from_secs(interval.max(1))).await;
            match operator.call_quietly(PollGithub { flow: flow.clone() }).await? {
                Polled::Connected { account } => return Ok(*account),
                Polled::Pending { interval: next } => interval = next,
            }
        }
    };
    unless_interrupted(operator, &flow, polling).await
}

/// Listens at `redirect_uri` if that is on this machine. Where there is none, it takes a free port and fills it in.
async fn listen(redirect_uri: &mut Option<String>, path: &str) -> Result<Option<Catcher>> {
    if let Some(fixed) = redirect_uri {
        return Catcher::at(fixed).await;
    }
    let catcher = Catcher::on_any_port(path).await?;
    *redirect_uri = Some(catcher.redirect_uri().to_owned());
    Ok(Some(catcher))
}

fn disclose<'a>(scopes: impl IntoIterator<Item = &'a Scope>) {
    note(format!("Vestibule asks to:\n{}\n", disclosure(scopes)));
}

/// Ctrl-C cancels the flow, so that a browser tab left open can connect nothing later.
async fn unless_interrupted(
    operator: &Operator,
    flow: &str,
    finishing: impl Future<Output = Result<Account>>,
) -> Result<Account> {
    tokio::select! {
        account = finishing => account,
        Ok(()) = tokio::signal::ctrl_c() => {
            operator.call_quietly(CancelSignIn { flow: flow.to_owned() }).await?;
            Err(Code::ConsentDenied.saying("The sign-in was cancelled. Run the command again to connect."))
        }
    }
}

struct Browser {
    open: bool,
    sandbox: Option<Sandbox>,
}

impl Browser {
    /// `own_pages` are a Web client's registered redirects, on whose origin the body has its start page.
    fn lead_to(&self, address: &str, own_pages: &[String]) -> Result<()> {
        let origin = Url::parse(address).ok().map(|url| url.origin());
        let own_page =
            own_pages.iter().filter_map(|page| Url::parse(page).ok()).find(|page| Some(page.origin()) == origin);
        let address = browser_address(address, own_page.as_ref(), self.sandbox.as_ref())?;
        note(format!("Open this link in your browser:\n\n{address}\n"));
        if self.open {
            // The printed link serves where there is no browser.
            let _ = open::that_detached(address);
        }
        Ok(())
    }
}
