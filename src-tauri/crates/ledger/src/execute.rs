//! Making an approved write once, and finding out what became of it.

use crate::book::Unsaved;
use crate::{Attempt, Finding, Ledger, Record};
use std::sync::Arc;
use std::time::Duration;
use vestibule_custody::{ConnectedAccount, Reader, WriteError};
use vestibule_protocol::{Code, Operation, Problem, Result, Status};

/// Listings lag behind writes, so an unknown one is looked for again after each of these pauses.
const LOOK_AGAIN_SECONDS: [u64; 6] = [1, 3, 10, 30, 120, 600];
/// How often a write is sent that the provider refuses in passing, and the pause before it is
/// looked for and sent again.
const MAX_SENDS: usize = 3;
const SEND_AGAIN_AFTER: Duration = Duration::from_secs(1);
const MAX_CANDIDATES: usize = 5;

impl Ledger {
    pub(crate) async fn execute(
        self: &Arc<Self>,
        account: &ConnectedAccount,
        record: &Record,
    ) -> Result<Operation> {
        let (reader, id) = (self.custody.reader(account), record.id());
        let record = match self.begin(&reader, record).await {
            Err(problem) if problem.can_be_outwaited_or_mended() => {
                return Err(self.put_back(id, &problem));
            }
            Err(problem) => self.fail(id, problem)?,
            Ok(attempt) => match self.post(&reader, record, attempt).await {
                Ok(record) => self.read_back(&reader, &record).await?,
                Err(WriteError::Unknown) => self.read_back(&reader, &*self.find(id)?).await?,
                Err(WriteError::NotWritten(problem) | WriteError::RefusedInPassing(problem)) => {
                    self.fail(id, problem)?
                }
            },
        };
        if record.status() == Status::Unknown {
            self.keep_looking(record.id());
        }
        Ok(record.receipt.clone())
    }

    /// Checks the target a last time, and puts the attempt on disk.
    async fn begin(&self, reader: &Reader, record: &Record) -> Result<Attempt> {
        let ruled_out = self.kind(record)?.check_target(reader).await?;
        let attempt = Attempt::new(ruled_out)?;
        self.change(record.id(), Unsaved::Refuse, |record| {
            if record.attempt.replace(attempt.clone()).is_some() {
                Err(Code::Internal.into())
            } else {
                Ok(())
            }
        })?;
        Ok(attempt)
    }

    /// For a write without an attempt, of which nothing was sent. It needs a new yes.
    fn put_back(&self, id: &str, problem: &Problem) -> Problem {
        let waiting = self.change(id, Unsaved::Keep, |record| {
            record.receipt.decided_by = None;
            record.move_to(Status::Pending)
        });
        // The agent may have lost its grant while this ran.
        self.withdraw_disallowed();
        waiting.map_or_else(|other| other, |_| still_waits(problem))
    }

    async fn post(
        &self,
        reader: &Reader,
        record: &Record,
        attempt: Attempt,
    ) -> Result<Arc<Record>, WriteError> {
        let kind = self.kind(record).map_err(WriteError::NotWritten)?;
        let mut sends = 0;
        let id = loop {
            sends += 1;
            let request = kind
                .request(reader, &attempt.marker)
                .await
                .map_err(WriteError::NotWritten)?;
            let refusal = match self.writer.send(reader, request).await {
                Err(WriteError::RefusedInPassing(problem)) if sends < MAX_SENDS => problem,
                outcome => break kind.written_id(reader, &outcome?).await?,
            };
            // The refusal says that nothing was written. A look must bear that out before anything
            // is sent again.
            tokio::time::sleep(SEND_AGAIN_AFTER).await;
            match kind.find(reader, &attempt).await {
                Ok(Finding::Found { id, .. }) => break id,
                Ok(Finding::NotFound { candidates, .. }) if candidates.is_empty() => {}
                Ok(Finding::NotFound { .. }) => return Err(WriteError::Unknown),
                Err(_) => return Err(WriteError::NotWritten(refusal)),
            }
        };
        // The proof that it was written, so it is stored before anything else is tried.
        let stored = self.change(record.id(), Unsaved::Keep, |record| {
            record.receipt.id = Some(id.clone());
            record.attempt = Some(Attempt {
                id: Some(id),
                ..attempt
            });
            Ok(())
        });
        stored.map_err(|_| WriteError::Unknown)
    }

    pub(crate) fn fail(&self, id: &str, problem: Problem) -> Result<Arc<Record>> {
        self.change(id, Unsaved::Keep, |record| {
            record.receipt.problem = Some(problem);
            record.move_to(Status::Failed)
        })
    }

    async fn read_back(&self, reader: &Reader, record: &Record) -> Result<Arc<Record>> {
        let attempt = record.attempt.as_ref().ok_or(Code::Internal)?;
        let finding = self.kind(record)?.find(reader, attempt).await;
        self.settle(reader, record.id(), finding)
    }

    pub(crate) fn settle(
        &self,
        reader: &Reader,
        id: &str,
        finding: Result<Finding>,
    ) -> Result<Arc<Record>> {
        let settled = self.change(id, Unsaved::Keep, |record| {
            if record.status() != Status::Unknown {
                let place = self
                    .kind(record)
                    .ok()
                    .map(|kind| kind.where_to_look(reader.account()));
                record.receipt.link = place;
            }
            let receipt = &mut record.receipt;
            receipt.problem = finding.as_ref().err().cloned();
            match finding {
                Ok(Finding::Found {
                    id,
                    link,
                    differences,
                    allowed_for,
                }) => {
                    receipt.allowed_for = allowed_for;
                    let status = if differences.is_empty() {
                        Status::Confirmed
                    } else {
                        Status::Differs
                    };
                    (
                        receipt.id,
                        receipt.link,
                        receipt.differences,
                        receipt.candidates,
                    ) = (Some(id), link, differences, Vec::new());
                    return record.move_to(status);
                }
                Ok(Finding::NotFound {
                    candidates,
                    ruled_out,
                }) => {
                    for link in candidates {
                        if receipt.candidates.len() < MAX_CANDIDATES
                            && !receipt.candidates.contains(&link)
                        {
                            receipt.candidates.push(link);
                        }
                    }
                    record
                        .attempt
                        .iter_mut()
                        .for_each(|attempt| attempt.ruled_out.extend(ruled_out.iter().cloned()));
                }
                Err(_) => {}
            }
            if record.status() == Status::Unknown {
                Ok(())
            } else {
                record.move_to(Status::Unknown)
            }
        });
        // Another look, or the owner, may have settled it meanwhile.
        settled.or_else(|_| self.find(id))
    }

    /// Looks for an unknown write again. It only reads.
    pub async fn check(self: &Arc<Self>, id: &str) -> Result<Arc<Record>> {
        self.expire();
        let record = self.find(id)?;
        if record.status() != Status::Unknown {
            return Ok(record);
        }
        self.read_back(
            &self
                .custody
                .reader(self.custody.connected().account(&record.account)?),
            &record,
        )
        .await
    }

    pub(crate) fn keep_looking(self: &Arc<Self>, id: &str) {
        let (looker, id) = (self.clone(), id.to_owned());
        self.tasks.spawn(async move {
            let mut record = looker.find(&id)?;
            for seconds in LOOK_AGAIN_SECONDS {
                // A look during the provider's wait would be wasted.
                let wait = record
                    .receipt
                    .problem
                    .as_ref()
                    .and_then(|problem| problem.retry_after)
                    .unwrap_or(0);
                tokio::time::sleep(Duration::from_secs(seconds.max(wait))).await;
                record = looker.check(&id).await?;
                if record.status() != Status::Unknown {
                    break;
                }
            }
            Result::<_>::Ok(())
        });
    }

    pub fn dismiss(&self, id: &str) -> Result<Operation> {
        self.find(id)?;
        Ok(self
            .change(id, Unsaved::Refuse, |record| {
                record.move_to(Status::Dismissed)
            })?
            .receipt
            .clone())
    }
}

pub(crate) fn still_waits(cause: &Problem) -> Problem {
    let message = format!(
        "Nothing was written, and the request still waits. {} Then approve it again.",
        cause.message
    );
    Problem {
        message,
        ..cause.clone()
    }
}
