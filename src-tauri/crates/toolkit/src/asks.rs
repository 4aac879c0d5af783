//! What agents ask of the owner that is no write: to see a secret, or to read on. The owner gets
//! each as they get a write, with a sheet and a digest. They are in memory only, so after a restart
//! the agent asks again.

use parking_lot::Mutex;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::watch;
use vestibule_activity::ActivityLog;
use vestibule_custody::{ConnectedAccount, ConnectedAccounts};
use vestibule_protocol::{
    ActivityKind, Approval, Code, Decide, Operation, Result, Sheet, Status, Topic, Write, shorten,
};
use vestibule_support::{Announcer, clock, ids, lock_aside};

/// Of the ask to read on. Every other topic names a secret.
pub(crate) const PACE_TOPIC: &str = "pace";
const WAITS_SECONDS: i64 = 3600;
/// For this long an equal request gets the same answer, so that an agent can neither miss a yes nor
/// nag after a no.
const ANSWER_LASTS_SECONDS: i64 = 600;
const MAX_WAITING: usize = 5;
const MAX_NOTE_CHARS: usize = 2000;

pub struct Asks {
    all: Mutex<Vec<Ask>>,
    changes: watch::Sender<()>,
    activity: Arc<ActivityLog>,
    announcer: Announcer,
}

struct Ask {
    agent: String,
    /// Tells it from the agent's other asks.
    topic: String,
    account: ConnectedAccount,
    approval: Approval,
    receipt: Operation,
}

/// Who asks, and about what.
pub struct Asking<'a> {
    pub agent_id: &'a str,
    pub agent_name: &'a str,
    pub topic: &'a str,
    pub account: &'a ConnectedAccount,
}

impl Asks {
    pub fn new(activity: Arc<ActivityLog>, announcer: Announcer) -> Self {
        Self {
            all: Mutex::default(),
            changes: watch::Sender::new(()),
            activity,
            announcer,
        }
    }

    /// A yes holds this lock while it goes on record, so others must not wait for it on a worker.
    fn current(&self) -> parking_lot::MutexGuard<'_, Vec<Ask>> {
        let (mut all, now) = (lock_aside(&self.all), clock::now());
        all.retain(|ask| ask.approval.expires > now);
        all
    }

    pub fn waiting(&self, connected: &ConnectedAccounts) -> Vec<Approval> {
        let waits = |ask: &&Ask| {
            ask.receipt.status == Status::Pending && connected.account(&ask.account.key).is_ok()
        };
        self.current()
            .iter()
            .filter(waits)
            .map(|ask| ask.approval.clone())
            .collect()
    }

    pub(crate) fn waiting_of(&self, agent: &str, is_meant: fn(&str) -> bool) -> Vec<Operation> {
        let all = self.current();
        all.iter()
            .filter(|ask| ask.agent == agent && is_meant(&ask.topic))
            .filter(|ask| ask.receipt.status == Status::Pending)
            .map(|ask| ask.receipt.clone())
            .collect()
    }

    pub fn find(&self, id: &str) -> Option<Operation> {
        self.current()
            .iter()
            .find(|ask| ask.approval.id == id)
            .map(|ask| ask.receipt.clone())
    }

    /// Gives the id of the ask that stands for this one: an equal one from before, or else a new
    /// one.
    pub(crate) fn submit(&self, asking: &Asking, sheet: Sheet) -> Result<String> {
        let mut all = self.current();
        let own = || all.iter().filter(|ask| ask.agent == asking.agent_id);
        if let Some(earlier) = own().find(|ask| ask.topic == asking.topic) {
            return Ok(earlier.approval.id.clone());
        }
        if own()
            .filter(|ask| ask.receipt.status == Status::Pending)
            .count()
            >= MAX_WAITING
        {
            return Err(Code::TooManyPending.saying(format!(
                "{MAX_WAITING} such requests of this \
                agent are waiting already. Wait for the owner's answers."
            )));
        }
        let ask = Ask::new(asking, sheet)?;
        let id = ask.approval.id.clone();
        all.push(ask);
        drop(all);
        self.announce();
        Ok(id)
    }

    /// Waits until it is answered, or until `deadline`. `None` if it has expired or was withdrawn.
    pub async fn outcome(&self, id: &str, deadline: Instant) -> Option<Operation> {
        let mut changes = self.changes.subscribe();
        loop {
            let receipt = self.find(id)?;
            if receipt.status != Status::Pending
                || tokio::time::timeout_at(deadline.into(), changes.changed())
                    .await
                    .is_err()
            {
                return Some(receipt);
            }
        }
    }

    /// A yes counts only once it is on record.
    pub fn decide(&self, decider: &str, answer: Decide) -> Result<Operation> {
        let mut all = self.current();
        let fits = |ask: &&mut Ask| {
            ask.approval.id == answer.id
                && ask.receipt.status == Status::Pending
                && (ask.approval.digest == answer.digest
                    || !answer.approve && answer.digest.is_empty())
        };
        let ask = all.iter_mut().find(fits).ok_or(Code::StaleApproval)?;
        let (status, word) = if answer.approve {
            (Status::Confirmed, "Allowed")
        } else {
            (Status::Denied, "Denied")
        };
        let summary = format!("{word} by {decider}: {}", ask.receipt.summary);
        let entry = vestibule_activity::entry(
            ActivityKind::Read,
            &ask.receipt.agent,
            &ask.approval.sheet().verb,
            &summary,
        );
        let recorded = self.activity.record(entry, Some(&ask.account), None);
        if answer.approve {
            recorded?;
        }
        let note = answer
            .note
            .filter(|_| !answer.approve)
            .map(|note| shorten(&note, MAX_NOTE_CHARS));
        ask.receipt = Operation {
            status,
            note,
            updated: clock::now(),
            decided_by: Some(decider.to_owned()),
            ..ask.receipt.clone()
        };
        ask.approval.expires = clock::from_now(ANSWER_LASTS_SECONDS);
        let receipt = ask.receipt.clone();
        drop(all);
        self.announce();
        Ok(receipt)
    }

    /// Spends an answer, so that an equal request is asked anew. False if another call has spent
    /// it.
    pub(crate) fn take(&self, id: &str) -> bool {
        let mut all = self.current();
        let ask = all.iter_mut().find(|ask| ask.approval.id == id);
        ask.is_some_and(|ask| !std::mem::take(&mut ask.topic).is_empty())
    }

    pub(crate) fn withdraw_of(&self, agent: &str, is_meant: impl Fn(&str) -> bool) {
        if self
            .current()
            .extract_if(.., |ask| ask.agent == agent && is_meant(&ask.topic))
            .count()
            > 0
        {
            self.announce();
        }
    }

    fn announce(&self) {
        self.changes.send_replace(());
        self.announcer.changed(Topic::Approvals);
    }
}

impl Ask {
    fn new(asking: &Asking, sheet: Sheet) -> Result<Self> {
        let (id, now, account) = (ids::short()?, clock::now(), asking.account);
        let receipt = Operation::pending(
            id.clone(),
            asking.agent_name,
            account.provider,
            &account.name,
            sheet.summary.clone(),
            now,
        );
        let approval = Approval {
            id,
            // An ask never changes, so a random value binds an answer to its sheet as well as a
            // hash.
            digest: ids::short()? + &ids::short()?,
            agent: receipt.agent.clone(),
            provider: account.provider,
            account: account.name.clone(),
            created: now,
            expires: clock::from_now(WAITS_SECONDS),
            write: Write::Other(serde_json::json!({"kind": "read"})),
            warnings: sheet.warnings.clone(),
            sheet: Some(sheet),
            source: None,
            new_recipients: Vec::new(),
            recent_reads: Vec::new(),
            replaces_link: None,
            background: Default::default(),
        };
        let (agent, topic) = (asking.agent_id.to_owned(), asking.topic.to_owned());
        Ok(Self {
            agent,
            topic,
            account: account.clone(),
            approval,
            receipt,
        })
    }
}
