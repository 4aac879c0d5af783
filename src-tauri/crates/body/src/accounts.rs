//! Accounts as the owner sees them, and how one comes and goes.

use crate::options::Options;
use crate::providers;
use crate::roster::Roster;
use crate::settings::Settings;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;
use vestibule_activity::ActivityLog;
use vestibule_custody::{ConnectedAccount, Consent, Custody, Intent, choose};
use vestibule_ledger::Ledger;
use vestibule_protocol::{
    self as protocol, Account, AccountStatus, BodyInfo, Code, Disconnect, Disconnected, Grant,
    ListPlaces, Places, Problem, Provider, Result, SetAccountOptions, Topic,
};
use vestibule_store::{KeySource, Store};
use vestibule_support::Announcer;

const MAX_CALENDARS: usize = 20;
const PROBE_WAIT: Duration = Duration::from_secs(5);

pub struct Accounts {
    pub options: Options,
    pub store: Arc<Store>,
    pub custody: Arc<Custody>,
    pub activity: Arc<ActivityLog>,
    pub ledger: Arc<Ledger>,
    pub roster: Arc<Roster>,
    pub settings: Arc<Settings>,
    pub announcer: Announcer,
}

impl Accounts {
    /// Without the sign-ins that wait for confirmation.
    pub fn list(&self) -> protocol::Accounts {
        let (connected, apps) = (
            self.custody.connected(),
            self.settings.apps().unwrap_or_default(),
        );
        let rows_of = |&provider: &Provider| {
            let rows: Vec<_> = connected
                .accounts_of(provider)
                .map(|account| self.view(account))
                .collect();
            if rows.is_empty() {
                vec![self.placeholder(provider)]
            } else {
                rows
            }
        };
        protocol::Accounts {
            accounts: Provider::ALL.iter().flat_map(rows_of).collect(),
            google_clients: self.custody.clients(Provider::Google).list(),
            held: Vec::new(),
            gh_offered: self.options.offers_gh_login(),
            linear_redirect_uri: apps.fixed_linear_redirect(),
            has_linear_app: apps.linear_client_id.is_some(),
            body: BodyInfo {
                revision: protocol::NAMES_REVISION,
                host: self.options.host,
                sandbox: self.options.sandbox.is_some(),
                sandbox_url: self.options.sandbox.as_ref().map(ToString::to_string),
                version: env!("CARGO_PKG_VERSION").to_owned(),
                fingerprint: self.roster.get().keys.public.fingerprint(),
                key_file: matches!(self.store.key_source, KeySource::File(_)),
            },
        }
    }

    /// The last step of every sign-in.
    pub async fn connect(
        &self,
        intent: &Intent,
        consent: Consent,
        started_by: &str,
    ) -> Result<Account> {
        let peers = self.roster.get();
        let ask_agents = peers
            .agents()
            .flat_map(|(_, it)| &it.grants)
            .any(|grant| grant.applies_to(intent.provider));
        let account = self.custody.connect(intent, consent, ask_agents)?;
        let summary = format!("Connected {}.", account.provider.title());
        self.activity
            .note_setup(started_by, "Connect", &summary, Some(&account));
        // What waits under the old consent now has a new digest, and is asked afresh.
        self.announcer.changed(Topic::Approvals);
        // Consent succeeds even with an API switched off, and now is the time to say so.
        let _ = tokio::time::timeout(PROBE_WAIT, self.custody.reader(&account).probe()).await;
        self.announcer.changed(Topic::Accounts);
        Ok(self.view(&account))
    }

    /// Lets running writes end, revokes the grant, and then erases the account.
    pub async fn disconnect(&self, request: &Disconnect) -> Result<Disconnected> {
        let connected = self.custody.connected();
        let key = &choose(
            connected.accounts_of(request.provider),
            request.account.as_deref(),
        )?
        .key;
        let _no_new_writes = self.ledger.wind_up(key).await;
        // The owner may have reconnected it meanwhile.
        let account = &self.custody.connected().account(key)?.clone();
        let manage_url = providers::of(account.provider).manage_url(account);
        let revoked = match self.custody.revoke(account).await {
            Ok(revoked) => revoked,
            Err(_) if request.forget => false,
            Err(_) => {
                return Err(Problem {
                    link: manage_url,
                    ..Code::RevokeFailed.into()
                });
            }
        };

        let unsettled = self
            .ledger
            .unsettled(key)
            .iter()
            .map(|record| record.receipt.clone())
            .collect();
        self.custody.erase(account, |database| {
            vestibule_ledger::erase_account(database, key)
                .and_then(|()| vestibule_activity::erase_account(database, key))
        })?;
        self.ledger.forget_account(key);
        // A key that stays in an allowance means nothing, since no account gets it again.
        let _ = self.roster.commit(|peers| {
            peers
                .peers
                .iter_mut()
                .filter_map(|it| it.allowed.as_mut())
                .for_each(|it| _ = it.accounts.remove(key));
            Ok(())
        });
        for topic in [
            Topic::Accounts,
            Topic::Approvals,
            Topic::Agents,
            Topic::Activity,
        ] {
            self.announcer.changed(topic);
        }
        // The account is gone either way, and the next checkpoint finishes this.
        let _ = self.store.flush_deleted();
        Ok(Disconnected {
            revoked,
            manage_url: manage_url.filter(|_| !revoked),
            unsettled,
        })
    }

    pub async fn calendars(&self, name: Option<&str>) -> Result<protocol::Calendars> {
        let connected = self.custody.connected();
        let account = choose(connected.accounts_of(Provider::Google), name)?;
        vestibule_google::list_calendars(&self.custody.reader(account)).await
    }

    pub async fn places(&self, request: &ListPlaces) -> Result<Places> {
        let (connected, mut places) = (self.custody.connected(), BTreeSet::new());
        for name in &request.accounts {
            let account = choose(&connected.accounts, Some(name))?;
            places.extend(
                providers::of(account.provider)
                    .places(&self.custody.reader(account))
                    .await?,
            );
        }
        Ok(Places { places })
    }

    pub fn set_options(
        &self,
        SetAccountOptions {
            account,
            mut options,
        }: SetAccountOptions,
    ) -> Result<Account> {
        options.calendars = options
            .calendars
            .iter()
            .map(|id| protocol::unwrap_pasted(id))
            .collect();
        options.calendars.sort();
        options.calendars.dedup();
        let is_id = |id: &String| id.contains('@') && !id.contains('/') && id.len() <= 255;
        if options.calendars.len() > MAX_CALENDARS || !options.calendars.iter().all(is_id) {
            return Err(Code::BadRequest.saying(format!(
                "Give at most {MAX_CALENDARS} calendar ids. An id looks like an email address, and \
                 stands in the calendar's settings under \"Integrate calendar\"."
            )));
        }
        let connected = self.custody.connected();
        let with_options = connected
            .accounts
            .iter()
            .filter(|it| Grant::MailDraft.applies_to(it.provider));
        let account = self
            .custody
            .set_choices(&choose(with_options, Some(&account))?.key, |own, _| {
                *own = options
            })?;
        self.announcer.changed(Topic::Accounts);
        Ok(self.view(&account))
    }

    fn view(&self, account: &ConnectedAccount) -> Account {
        let (status, problem) = self.custody.health(account);
        Account {
            provider: account.provider,
            status,
            id: Some(account.id()),
            account: Some(account.name.clone()),
            scopes: account.scopes.clone(),
            capabilities: account.capabilities.clone(),
            since: Some(account.since),
            method: Some(account.method()),
            client: account.issuer().map(|issuer| issuer.client_id.clone()),
            ends: account.ends,
            problem,
            options: account.options.clone(),
            ask_agents: account.ask_agents,
            route: account.route,
            failing_since: self.custody.failing_since(account),
            unsettled: self.ledger.unsettled(&account.key).len(),
        }
    }

    fn placeholder(&self, provider: Provider) -> Account {
        let configured = providers::of(provider).is_configured(&self.settings.setup(provider));
        let status = if configured == Ok(true) {
            AccountStatus::NotConnected
        } else {
            AccountStatus::Unconfigured
        };
        Account {
            problem: configured.err(),
            ..Account::placeholder(provider, status)
        }
    }
}
