//! `doctor --live`: which of our assumptions hold on the owner's real accounts, and the shapes of
//! their answers.

use super::Doctor;
use crate::providers;
use futures::future::join_all;
use std::sync::Arc;
use vestibule_custody::{ConnectedAccount, Reader, Shapes, choose};
use vestibule_ledger::Requested;
use vestibule_protocol::{
    AccountReads, CheckLiveReads, Code, LiveReads, LiveReport, Operation, Result, StartLiveCheck,
    Status,
};
use vestibule_toolkit::WAIT_LIMIT;

impl Doctor {
    fn noting_shapes(&self, account: &ConnectedAccount) -> (Reader, Arc<Shapes>) {
        let (mut reader, shapes) = (self.custody.reader(account), Arc::<Shapes>::default());
        reader.shapes = Some(shapes.clone());
        (reader, shapes)
    }

    pub async fn check_live_reads(&self, request: &CheckLiveReads) -> Result<LiveReads> {
        let connected = self.custody.connected();
        let accounts = match request.account.as_deref() {
            None if !connected.accounts.is_empty() => connected.accounts.iter().collect(),
            name => vec![choose(&connected.accounts, name)?],
        };
        let check = async |account: &ConnectedAccount| {
            let (reader, shapes) = self.noting_shapes(account);
            let checks = providers::of(account.provider)
                .check_assumptions(&reader)
                .await;
            let (provider, method) = (account.provider, account.method());
            AccountReads {
                provider,
                account: account.name.clone(),
                method,
                checks,
                shapes: shapes.all(),
            }
        };
        Ok(LiveReads {
            accounts: join_all(accounts.into_iter().map(check).collect::<Vec<_>>()).await,
        })
    }

    pub async fn start_live_check(&self, request: &StartLiveCheck) -> Result<Operation> {
        let (connected, provider) = (
            self.custody.connected(),
            providers::for_test_write(request.project.as_deref())?,
        );
        let account = choose(connected.accounts_of(provider), request.account.as_deref())?;
        let reader = self.custody.reader(account);
        let proposal = providers::of(provider)
            .propose_test_write(&reader, request.project.as_deref())
            .await?;
        let requested = Requested::new(None, "doctor", account, &proposal.write)?;
        Ok(self
            .ledger
            .submit(&requested, proposal, None)?
            .receipt
            .clone())
    }

    pub async fn finish_live_check(&self, id: &str) -> Result<LiveReport> {
        if self.ledger.find(id)?.agent.is_some() {
            return Err(Code::NotFound.into());
        }
        let has_ended = |status| !matches!(status, Status::Pending | Status::Running);
        let record = self.ledger.wait(id, WAIT_LIMIT, has_ended).await?;
        let (reader, shapes) =
            self.noting_shapes(self.custody.connected().account(&record.account)?);
        let checks = match &record.receipt.id {
            Some(id) => {
                providers::of(record.receipt.provider)
                    .check_test_write(&reader, &record, id)
                    .await?
            }
            None => Vec::new(),
        };
        Ok(LiveReport {
            operation: record.receipt.clone(),
            checks,
            shapes: shapes.all(),
        })
    }
}
