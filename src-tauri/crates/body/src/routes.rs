//! From a request to the code that serves it. The envelope and the bearer API both end here.

use crate::access::Access;
use crate::accounts::Accounts;
use crate::doctor::Doctor;
use crate::gate::Gate;
use crate::inventory::Secrets;
use crate::pairing::Pairings;
use crate::presence::Presence;
use crate::questions::Questions;
use crate::roster::{Caller, Roster};
use crate::settings::Settings;
use crate::setup_log;
use crate::sign_in::SignIns;
use crate::tool_calls::ToolCalls;
use crate::waiting::Waiting;
use serde_json::{Value, json};
use std::sync::Arc;
use vestibule_activity::ActivityLog;
use vestibule_ledger::Ledger;
use vestibule_protocol::{
    self as protocol, Account, Call, Code, DeviceCode, Done, Provider, Request, Result, StartGithub,
};
use vestibule_support::blocking;
use vestibule_toolkit::OnWaiting;

/// Reads a request without echoing it: its text may hold a secret.
pub fn parse(request: Value) -> Result<Request> {
    let known = protocol::ROUTES
        .iter()
        .any(|route| request.get("call").is_some_and(|call| call == route.call));
    serde_json::from_value(request).map_err(|error| {
        let error = error.to_string();
        match error.strip_prefix("missing field ") {
            _ if !known => Code::UnknownRoute.into(),
            Some(field) => {
                Code::BadRequest.saying(format!("The request lacks {field}. Add it and try again."))
            }
            None => Code::BadRequest.saying(
                "A field of the request is unknown, or its value is not valid. Check it against \
                 docs/api.md.",
            ),
        }
    })
}

/// What serves each request. Only the listeners hold this, and no part is handed more than it is
/// built with.
pub struct Routes {
    pub gate: Gate,
    pub roster: Arc<Roster>,
    pub presence: Arc<Presence>,
    pub accounts: Arc<Accounts>,
    pub sign_ins: Arc<SignIns>,
    pub settings: Arc<Settings>,
    pub access: Access,
    pub pairings: Arc<Pairings>,
    pub questions: Arc<Questions>,
    pub ledger: Arc<Ledger>,
    pub activity: Arc<ActivityLog>,
    pub secrets: Secrets,
    pub doctor: Arc<Doctor>,
    pub tool_calls: ToolCalls,
    pub waiting: Arc<Waiting>,
}

impl Routes {
    pub async fn handle(
        self: Arc<Self>,
        caller: Caller,
        request: Request,
        on_waiting: OnWaiting,
    ) -> Result<Value> {
        self.gate
            .check(&caller, &request, || self.consequences(&request))
            .await?;
        if let Request::Decide(decide @ protocol::Decide { approve: true, .. }) = &request
            && self.gate.needs_native_yes(&caller)
        {
            return reply::<protocol::Decide>(self.gate.raise_dialog(&decide.id).await?);
        }
        let turn = caller
            .peer_id()
            .map(|peer| self.presence.begin_call(peer))
            .transpose()?;
        // Once it has passed the gate it runs to its end, even if the caller hangs up.
        let serving = tokio::spawn(async move {
            let _turn = turn;
            let change = setup_log::describe(&request, &self.roster.get());
            let action = request.route().call;
            let reply = self.serve(&caller, request, &on_waiting).await?;
            change.iter().for_each(|summary| {
                self.activity
                    .note_setup(caller.name(), action, summary, None)
            });
            Ok(reply)
        });
        serving.await.map_err(|_| Code::Internal)?
    }

    async fn serve(
        &self,
        caller: &Caller,
        request: Request,
        on_waiting: &OnWaiting,
    ) -> Result<Value> {
        // Each arm's value must have the type that the protocol declares for that request.
        macro_rules! arms {
            ($($name:ident($pattern:pat) => $value:expr,)*) => {
                match request {
                    Request::Tool(tool) => self.tool_calls.call(caller, &tool, on_waiting).await,
                    Request::ListApprovals(_) => self.list_approvals(caller),
                    $(Request::$name($pattern) => reply::<protocol::$name>($value),)*
                }
            };
        }
        let Self {
            accounts,
            sign_ins,
            settings,
            access,
            ledger,
            doctor,
            ..
        } = self;
        let done = |()| Done {};
        let google_clients = || settings.setup(Provider::Google).clients;
        let complete = async |provider, redirect| {
            sign_ins
                .complete(&protocol::CompleteSignIn { provider, redirect })
                .await
        };
        arms! {
            ListAccounts(_) => protocol::Accounts { held: sign_ins.held(), ..accounts.list() },
            StartSignIn(it) => sign_ins.start(caller, &it).await?,
            CompleteSignIn(it) => sign_ins.complete(&it).await?,
            PollSignIn(it) => sign_ins.poll(&it.flow).await?,
            CheckSignIn(it) => sign_ins.check(&it.flow)?,
            ConfirmSignIn(it) => sign_ins.confirm(&it).await?,
            CancelSignIn(it) => {
                sign_ins.cancel(&it.flow);
                Done {}
            },
            StartGoogle(it) => sign_ins.start(caller, &it.into()).await?,
            CompleteGoogle(it) => complete(Provider::Google, it.0).await?,
            StartLinear(it) => sign_ins.start(caller, &it.into()).await?,
            CompleteLinear(it) => complete(Provider::Linear, it.0).await?,
            StartGithub(it) => self.start_github(caller, it).await?,
            PollGithub(it) => sign_ins.poll(&it.flow).await?,
            ImportGoogleClient(it) => {
                vestibule_google::import_client(&google_clients(), it.file.expose())?
            },
            RemoveGoogleClient(it) => google_clients().remove(&it.client).map(done)?,
            AddLinearKey(it) => {
                let consent = |sender| vestibule_linear::api_key(sender, &it.key);
                sign_ins.connect_at_once(caller, Provider::Linear, consent).await?
            },
            UseGhLogin(_) => self.use_gh_login(caller).await?,
            Disconnect(it) => accounts.disconnect(&it).await?,
            SetAccountOptions(it) => accounts.set_options(it)?,
            ListCalendars(it) => accounts.calendars(it.account.as_deref()).await?,
            ListPlaces(it) => accounts.places(&it).await?,
            ShareAccount(it) => access.share_account(&it).map(done)?,
            GetApps(_) => settings.apps()?,
            SetApps(it) => settings.set_apps(&it)?,
            Decide(it) => self.waiting.decide(caller.name(), it).await?,
            EditApproval(it) => self.waiting.edit(caller.name(), it).await?,
            DenyMany(it) => self.waiting.deny_many(caller.name(), it).await?,
            AskAgain(it) => self.waiting.ask_again(&it.id).await?,
            ShowOperation(it) => ledger.sheet_of(&it.id)?,
            ListOperations(_) => ledger.list()?,
            CheckOperation(it) => ledger.check(&it.id).await?.receipt.clone(),
            DismissOperation(it) => ledger.dismiss(&it.id)?,
            ListAgents(_) => access.list_agents(),
            AddAgent(it) => access.add_agent(it).await?,
            UpdateAgent(it) => access.update_agent(it, true).await?,
            RestrictAgent(it) => access.update_agent(it.0, false).await?,
            ListWithdrawals(it) => access.withdrawals(&it.0)?,
            PauseAgents(it) => access.set_paused(&it.0, true).map(done)?,
            ResumeAgents(it) => access.set_paused(&it.0, false).map(done)?,
            PreviewAgent(it) => self.tool_calls.preview(it).await?,
            ListMailLabels(_) => access.mail_labels().await?,
            RemoveAgent(it) => access.remove_agent(&it.name).map(done)?,
            ListDevices(_) => access.list_devices(),
            Pair(it) => self.pair(caller, it).await?,
            RevokeDevice(it) => access.revoke(&it.id).map(done)?,
            ListActivity(it) => self.search_activity(&it)?,
            ShowToday(it) => self.today(&it)?,
            ListSecrets(_) => self.secrets.list(),
            RunChecks(_) => doctor.run_checks().await,
            CheckLiveReads(it) => doctor.check_live_reads(&it).await?,
            StartLiveCheck(it) => doctor.start_live_check(&it).await?,
            FinishLiveCheck(it) => doctor.finish_live_check(&it.operation).await?,
            Answer(it) => self.questions.answer(&it).map(done)?,
        }
    }

    /// What the owner should know before they agree to a request.
    fn consequences(&self, request: &Request) -> Option<String> {
        match request {
            Request::Disconnect(it) => self.accounts.list().unsettled_warning(it),
            Request::UpdateAgent(it) | Request::RestrictAgent(protocol::RestrictAgent(it)) => {
                self.access.withdrawals(it).ok()?.withdrawal_warning()
            }
            _ => None,
        }
    }

    fn search_activity(&self, request: &protocol::ListActivity) -> Result<protocol::Activity> {
        let status_of = |operation: &str| Some(self.ledger.find(operation).ok()?.status());
        blocking(|| self.activity.search(request, status_of))
    }

    fn today(&self, request: &protocol::ShowToday) -> Result<protocol::Today> {
        let peers = self.roster.get();
        let agents = peers
            .agents()
            .map(|(peer, _)| (peer.id.as_str(), peer.name.as_str()));
        blocking(|| self.activity.today(agents, &request.days))
    }

    fn list_approvals(&self, caller: &Caller) -> Result<Value> {
        let approvals = self.waiting.list()?;
        Ok(match caller {
            Caller::Device { .. } => json!(protocol::SentApprovals::from(approvals)),
            _ => json!(approvals),
        })
    }

    async fn pair(
        &self,
        caller: &Caller,
        mut request: protocol::Pair,
    ) -> Result<protocol::Pairing> {
        if let Some(agent) = &mut request.agent {
            self.access
                .resolve_guards(&agent.name, &mut agent.allowance)
                .await?;
        }
        self.pairings.pair(caller, &request)
    }

    /// This alias has a reply of its own.
    async fn start_github(&self, caller: &Caller, request: StartGithub) -> Result<DeviceCode> {
        let started = self.sign_ins.start(caller, &request.into()).await?;
        let (user_code, interval) = started
            .user_code
            .zip(started.interval)
            .ok_or(Code::Internal)?;
        Ok(DeviceCode {
            flow: started.flow,
            user_code,
            verification_uri: started.authorize_url,
            interval,
        })
    }

    async fn use_gh_login(&self, caller: &Caller) -> Result<Account> {
        if !self.accounts.options.offers_gh_login() {
            return Err(Code::GhUnavailable.saying(
                "A headless body or a sandbox home never uses the gh login. Instead, connect \
                 GitHub to Vestibule.",
            ));
        }
        self.sign_ins
            .connect_at_once(caller, Provider::Github, vestibule_github::gh_login)
            .await
    }
}

fn reply<C: Call>(reply: C::Reply) -> Result<Value> {
    serde_json::to_value(reply).map_err(|_| Code::Internal.into())
}
