//! What the body needs of a provider, beyond what custody does.

use async_trait::async_trait;
use vestibule_custody::{Clients, ConnectedAccount, Plan, Reader, Service, SignInSender};
use vestibule_ledger::{Proposal, Record, WriteKind};
use vestibule_protocol::{ApiRoute, Apps, Check, Result, StartSignIn};

/// What one provider's sign-in is made from.
pub struct Setup {
    pub sender: SignInSender,
    pub clients: Clients,
    /// An error if the settings file is broken, which stops only those who need it.
    pub apps: Result<Apps>,
}

#[async_trait]
pub trait Integration: Service {
    /// Whether a sign-in could start.
    fn is_configured(&self, setup: &Setup) -> Result<bool>;

    /// `known` is the account that is being reconnected.
    async fn plan_sign_in(
        &self,
        setup: &Setup,
        start: &StartSignIn,
        known: Option<&ConnectedAccount>,
    ) -> Result<Plan>;

    /// `None` where the sign-in does not choose one.
    fn route_for(&self, _start: &StartSignIn) -> Option<ApiRoute> {
        None
    }

    /// Where the owner can end the grant by hand.
    fn manage_url(&self, account: &ConnectedAccount) -> Option<String>;

    /// `None` for a write that is not of this provider's kinds.
    fn write_kind<'a>(&'a self, proposal: &'a Proposal) -> Option<Box<dyn WriteKind + 'a>>;

    /// Each label's id and name, where the provider has mail.
    async fn mail_labels(&self, _reader: &Reader) -> Result<Vec<(String, String)>> {
        Ok(Vec::new())
    }

    /// The projects or channels to which an agent can be limited, as its allowance names them.
    async fn places(&self, _reader: &Reader) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Reads a little of everything that the tools read, and says which of our assumptions held.
    /// The checks' names and details hold nothing of the account.
    async fn check_assumptions(&self, reader: &Reader) -> Vec<Check>;

    /// A harmless write for the live check, in the place that the owner named as `PROVIDER:NAME`.
    async fn propose_test_write(&self, reader: &Reader, project: Option<&str>) -> Result<Proposal>;

    /// Which of our assumptions held for that write, which the provider gave this `id`.
    async fn check_test_write(
        &self,
        reader: &Reader,
        record: &Record,
        id: &str,
    ) -> Result<Vec<Check>>;
}
