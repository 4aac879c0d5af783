//! `doctor --live`: which of our assumptions hold on the owner's real accounts, and the shapes of their answers.

use crate::accounts::{StoredAccount, choose};
use crate::core::Core;
use crate::custody::{Session, Shapes};
use crate::ledger::{self, Requested};
use crate::providers::google;
use crate::tools::WAIT_LIMIT;
use crate::tools::work::{self, ProjectName};
use futures::future::join_all;
use std::sync::Arc;
use vestibule_protocol::{
    AccountReads, CheckLiveReads, Code, Grant, LiveReads, LiveReport, Operation, Provider, Result, StartLiveCheck,
    Status, Write,
};

fn noting_shapes(core: &Arc<Core>, account: &StoredAccount) -> (Session, Arc<Shapes>) {
    let (mut session, shapes) = (Session::new(core, account), Arc::<Shapes>::default());
    session.shapes = Some(shapes.clone());
    (session, shapes)
}

pub async fn check_live_reads(core: &Arc<Core>, request: &CheckLiveReads) -> Result<LiveReads> {
    let state = core.store.state();
    let accounts = match request.account.as_deref() {
        None if !state.accounts.is_empty() => state.accounts.iter().collect(),
        name => vec![choose(&state.accounts, name)?],
    };
    let check = async |account: &StoredAccount| {
        let (session, shapes) = noting_shapes(core, account);
        let checks = session.service().check_assumptions(&session).await;
        let (provider, method) = (account.provider, account.credential.method());
        AccountReads { provider, account: account.name.clone(), method, checks, shapes: shapes.all() }
    };
    Ok(LiveReads { accounts: join_all(accounts.into_iter().map(check).collect::<Vec<_>>()).await })
}

pub async fn start_live_check(core: &Arc<Core>, request: &StartLiveCheck) -> Result<Operation> {
    let (state, project) = (core.store.state(), request.project.as_deref().map(ProjectName::parse).transpose()?);
    let provider = project.as_ref().map_or(Provider::Google, |project| project.provider);
    let account = choose(state.accounts_of(provider), request.account.as_deref())?;
    account.check_capability(if project.is_some() { Grant::WorkWrite } else { Grant::MailDraft })?;
    let session = Session::new(core, account);
    let proposal = match &project {
        Some(project) => work::propose_test_issue(&session, project).await?,
        None => google::propose_test_draft(&session).await?,
    };
    let requested = Requested::new(None, "doctor", account, &proposal.write)?;
    Ok(ledger::submit(core, &requested, proposal, None)?.receipt.clone())
}

pub async fn finish_live_check(core: &Arc<Core>, id: &str) -> Result<LiveReport> {
    if core.ledger.find(&core.store, id)?.agent.is_some() {
        return Err(Code::NotFound.into());
    }
    let has_ended = |status| !matches!(status, Status::Pending | Status::Running);
    let record = core.ledger.wait(&core.store, id, WAIT_LIMIT, has_ended).await?;
    let (session, shapes) = noting_shapes(core, core.store.state().account(&record.account)?);
    let checks = match (&record.proposal.write, &record.receipt.id, &record.attempt) {
        (Write::Draft(draft), Some(id), Some(attempt)) => {
            google::check_test_draft(&session, draft, attempt, id).await?
        }
        (Write::Work(_), Some(id), _) => work::check_test_issue(&session, &record.receipt, id).await?,
        _ => Vec::new(),
    };
    Ok(LiveReport { operation: record.receipt.clone(), checks, shapes: shapes.all() })
}
