//! Connecting accounts through the fakes' real consent pages.

use crate::World;
use serde_json::json;
use vestibule_protocol::*;
use vestibule_sandbox::{Consent, github::OAUTH_APP, google::DESKTOP_CLIENT, slack};

/// A loopback redirect that is read from the consent page's answer, and never fetched.
pub const LOOPBACK_REDIRECT: &str = "http://127.0.0.1:49152";

/// What the body's `complete` step takes from the address at which a consent ended.
pub fn redirect_of(ended: &vestibule_sandbox::Redirect) -> Redirect {
    Redirect::parse(&ended.url).expect("a redirect with a state")
}

impl World {
    /// The file that Google's console gives for one of the fake's clients.
    pub fn client_file(&self, client: &str) -> String {
        self.sandbox.google(|google| google.client(client).file())
    }

    pub async fn import_client(&self, client: &str) -> GoogleClient {
        let file = Entered::new(self.client_file(client).into_bytes());
        self.call(ImportGoogleClient { file })
            .await
            .expect("the client to be imported")
    }

    /// Answers a sign-in's consent page.
    pub async fn consent(&self, started: &Started, consent: Consent) -> Redirect {
        redirect_of(
            &self
                .sandbox
                .browser()
                .consent(&started.authorize_url, consent)
                .await
                .expect("a redirect"),
        )
    }

    /// Imports the Desktop client, and signs `user` in with it.
    pub async fn connect_google(&self, user: &str, grants: &[Grant]) -> Account {
        self.connect_google_by(None, user, grants).await
    }

    pub async fn connect_google_by(
        &self,
        route: Option<ApiRoute>,
        user: &str,
        grants: &[Grant],
    ) -> Account {
        let start = StartGoogle {
            route,
            capabilities: grants.iter().copied().collect(),
            redirect_uri: Some(LOOPBACK_REDIRECT.to_owned()),
            client: Some(self.import_client(DESKTOP_CLIENT).await.id),
            ..StartGoogle::default()
        };
        self.sign_in_google(start, Consent::allow().account(user))
            .await
            .expect("Google to connect")
    }

    /// Sets the OAuth app's client id, shortens the fake's polling interval, and signs `login` in.
    pub async fn connect_github(&self, login: &str) -> Account {
        self.sandbox.github(|github| github.switches.interval = 0);
        let apps = SetApps {
            github_client_id: Some(OAUTH_APP.to_owned()),
            ..SetApps::default()
        };
        self.call(apps).await.expect("the client id to be set");
        self.sign_in_github(StartGithub::default(), Consent::allow().account(login))
            .await
            .expect("GitHub to connect")
    }

    pub async fn connect_linear(&self, workspace: &str) -> Account {
        let consent = Consent::allow().account(workspace);
        self.sign_in_linear(StartLinear::default(), consent)
            .await
            .expect("Linear to connect")
    }

    /// Sets the app's client id, and signs in for public channels and these grants.
    pub async fn connect_slack(&self, workspace: &str, grants: &[Grant]) -> Account {
        let apps = SetApps {
            slack_client_id: Some(slack::APP.to_owned()),
            ..SetApps::default()
        };
        self.call(apps).await.expect("the client id to be set");
        let start = json!({"capabilities": grants});
        self.sign_in(Provider::Slack, start, Consent::allow().account(workspace))
            .await
            .expect("Slack to connect")
    }

    pub async fn connect_notion(&self, workspace: &str) -> Account {
        self.sign_in(
            Provider::Notion,
            json!({}),
            Consent::allow().account(workspace),
        )
        .await
        .expect("Notion to connect")
    }

    /// By that provider's own two routes.
    pub async fn sign_in(
        &self,
        provider: Provider,
        start: serde_json::Value,
        consent: Consent,
    ) -> Result<Account> {
        let started = self
            .post(&format!("/v1/accounts/{provider}/start"), start)
            .await?;
        let redirect = self
            .consent(&serde_json::from_value(started).expect("a flow"), consent)
            .await;
        let account = self
            .post(
                &format!("/v1/accounts/{provider}/complete"),
                json!(redirect),
            )
            .await?;
        Ok(serde_json::from_value(account).expect("an account"))
    }

    pub async fn sign_in_google(&self, start: StartGoogle, consent: Consent) -> Result<Account> {
        let started = self.call(start).await?;
        self.call(CompleteGoogle(self.consent(&started, consent).await))
            .await
    }

    pub async fn sign_in_linear(&self, start: StartLinear, consent: Consent) -> Result<Account> {
        let started = self.call(start).await?;
        self.call(CompleteLinear(self.consent(&started, consent).await))
            .await
    }

    /// Needs a client id to be set.
    pub async fn sign_in_github(&self, start: StartGithub, consent: Consent) -> Result<Account> {
        let DeviceCode {
            flow, user_code, ..
        } = self.call(start).await?;
        self.sandbox
            .browser()
            .enter_github_code(&user_code, consent)
            .await
            .expect("GitHub to take the code");
        crate::eventually("GitHub's sign-in", || async {
            match self.call(PollGithub { flow: flow.clone() }).await {
                Ok(Polled::Pending { .. }) => None,
                Ok(Polled::Connected { account }) => Some(Ok(*account)),
                Err(problem) => Some(Err(problem)),
            }
        })
        .await
    }

    /// The first row of a provider, which has one even with no account.
    pub async fn account(&self, provider: Provider) -> Account {
        let accounts = self
            .call(ListAccounts {})
            .await
            .expect("the accounts")
            .accounts;
        accounts
            .into_iter()
            .find(|row| row.provider == provider)
            .expect("a row for each provider")
    }
}
