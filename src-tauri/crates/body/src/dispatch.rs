//! From a request to the code that serves it. The envelope and the bearer API both end here.

use crate::access::{self, Caller};
use crate::core::Core;
use crate::providers::{github, google, linear};
use crate::{accounts, activity, doctor, inventory, ledger, settings, sign_in, tools};
use serde_json::Value;
use std::sync::Arc;
use vestibule_protocol::{self as protocol, ActivityKind, Call, Code, Done, Provider, Request, Result};

/// Reads a request without echoing it: its text may hold a secret.
pub fn parse(request: Value) -> Result<Request> {
    let known = protocol::ROUTES.iter().any(|route| request.get("call").is_some_and(|call| call == route.call));
    serde_json::from_value(request).map_err(|error| {
        let error = error.to_string();
        match error.strip_prefix("missing field ") {
            _ if !known => Code::UnknownRoute.into(),
            Some(field) => Code::BadRequest.saying(format!("The request lacks {field}. Add it and try again.")),
            None => Code::BadRequest
                .saying("A field of the request is unknown, or its value is not valid. Check it against docs/api.md."),
        }
    })
}

pub async fn handle(core: Arc<Core>, caller: Caller, request: Request, on_waiting: tools::OnWaiting) -> Result<Value> {
    access::admit(&core, &caller, &request).await?;
    if let (true, Request::Decide(decide @ protocol::Decide { approve: true, .. })) =
        (caller.needs_native_yes(&core), &request)
    {
        return reply::<protocol::Decide>(ledger::await_answer(&core, &decide.id).await?);
    }
    let turn = caller.peer_id().map(|peer| core.presence.begin_call(peer)).transpose()?;
    // Once admitted it runs to its end, even if the caller hangs up.
    let serving = tokio::spawn(async move {
        let _turn = turn;
        let change = describe_change(&request);
        let action = request.route().call;
        let reply = serve(&core, &caller, request, &on_waiting).await?;
        if let Some(summary) = change {
            // The change is made; a full disk must not report it as failed.
            let _ = activity::record(
                &core,
                activity::entry(ActivityKind::Setup, caller.name(), action, &summary),
                None,
                None,
            );
        }
        Ok(reply)
    });
    serving.await.map_err(|_| Code::Internal)?
}

fn reply<C: Call>(reply: C::Reply) -> Result<Value> {
    serde_json::to_value(reply).map_err(|_| Code::Internal.into())
}

async fn serve(core: &Arc<Core>, caller: &Caller, request: Request, on_waiting: &tools::OnWaiting) -> Result<Value> {
    // Each arm's value must have the type that the protocol declares for that request.
    macro_rules! arms {
        ($($name:ident($pattern:pat) => $value:expr,)*) => {
            match request { $(Request::$name($pattern) => reply::<protocol::$name>($value),)* Request::Tool(tool) => tools::call(core, caller, tool, on_waiting).await }
        };
    }
    let done = |()| Done {};
    arms! {
        ListAccounts(_) => accounts::list(core),
        ImportGoogleClient(it) => google::import_client(core, it.file.expose())?,
        RemoveGoogleClient(it) => google::remove_client(core, &it.client).map(done)?,
        StartGoogle(it) => sign_in::begin(core, google::sign_in(core, caller, &it)?).await?,
        CompleteGoogle(it) => sign_in::complete(core, Provider::Google, &it.0).await?,
        StartLinear(it) => sign_in::begin(core, linear::sign_in(core, caller, &it).await?).await?,
        CompleteLinear(it) => sign_in::complete(core, Provider::Linear, &it.0).await?,
        AddLinearKey(it) => linear::add_key(core, caller, &it).await?,
        StartGithub(it) => sign_in::begin_device(core, github::sign_in(core, caller, &it)?).await?,
        PollGithub(it) => sign_in::poll(core, &it.flow).await?,
        UseGhLogin(_) => github::use_gh_login(core, caller).await?,
        CheckSignIn(it) => sign_in::check(core, &it.flow)?,
        ConfirmSignIn(it) => sign_in::confirm(core, &it).await?,
        CancelSignIn(it) => sign_in::cancel(core, &it.flow),
        Disconnect(it) => accounts::disconnect(core, &it).await?,
        SetAccountOptions(it) => accounts::set_options(core, it)?,
        ShareAccount(it) => access::share_account(core, &it).map(done)?,
        GetApps(_) => settings::apps(core)?,
        SetApps(it) => settings::set_apps(core, &it)?,
        ListApprovals(_) => ledger::list_approvals(core)?,
        Decide(it) => ledger::decide(core, caller.name(), it).await?,
        ListOperations(_) => core.ledger.list(&core.store)?,
        CheckOperation(it) => ledger::check(core, &it.id).await?.receipt.clone(),
        DismissOperation(it) => ledger::dismiss(core, &it.id)?,
        ListAgents(_) => access::list_agents(core),
        AddAgent(it) => access::add_agent(core, &it)?,
        UpdateAgent(it) => access::update_agent(core, &it, true)?,
        RestrictAgent(it) => access::update_agent(core, &it.0, false)?,
        RemoveAgent(it) => access::remove_agent(core, &it.name).map(done)?,
        ListDevices(_) => access::list_devices(core),
        Pair(it) => access::pair(core, caller, &it)?,
        RevokeDevice(it) => access::revoke(core, &it.id).map(done)?,
        ListActivity(it) => activity::list(core, it).await?,
        ListSecrets(_) => inventory::list(core),
        RunChecks(_) => doctor::run_checks(core).await,
        CheckLiveReads(it) => doctor::check_live_reads(core, &it).await?,
        StartLiveCheck(it) => doctor::start_live_check(core, &it).await?,
        FinishLiveCheck(it) => doctor::finish_live_check(core, &it.operation).await?,
        Answer(it) => core.questions.answer(&it).map(done)?,
    }
}

/// The activity log's words for a change of setup. They name no account, so they can outlive one.
fn describe_change(request: &Request) -> Option<String> {
    let grants = |allowance: &protocol::Allowance| {
        allowance.grants.iter().map(|grant| grant.as_str()).collect::<Vec<_>>().join(", ")
    };
    Some(match request {
        Request::ImportGoogleClient(_) => "Imported a Google client.".to_owned(),
        Request::RemoveGoogleClient(_) => "Removed a Google client.".to_owned(),
        Request::Disconnect(it) => format!("Disconnected a {} account.", it.provider.title()),
        Request::SetAccountOptions(_) => "Changed an account's settings.".to_owned(),
        Request::ShareAccount(it) if !it.agents.is_empty() => {
            format!("Let {} use another account.", it.agents.join(", "))
        }
        Request::SetApps(_) => "Changed the OAuth app settings.".to_owned(),
        Request::AddAgent(it) => format!("Added the agent {}: {}.", it.name, grants(&it.allowance)),
        Request::UpdateAgent(it) | Request::RestrictAgent(protocol::RestrictAgent(it)) => {
            format!("Changed the agent {}: {}.", it.name, grants(&it.allowance))
        }
        Request::RemoveAgent(it) => format!("Removed the agent {}.", it.name),
        Request::Pair(_) => "Made a pairing link.".to_owned(),
        Request::RevokeDevice(it) => format!("Revoked the device {}.", it.id),
        _ => return None,
    })
}
