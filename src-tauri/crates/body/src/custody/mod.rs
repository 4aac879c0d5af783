//! The only code that can read a token. Providers describe requests; custody checks each against the provider's
//! list, attaches the token, and bounds time and size.

mod gh;
pub mod oauth;
mod refresh;
mod request;
mod rules;
mod session;
mod token;
mod transport;

pub use gh::gh_token;
pub use refresh::Refreshes;
pub use request::{ApiRequest, Field, Response};
pub use rules::{Purpose, Rule};
pub use session::{Session, WriteError};
pub use token::{Credential, Issuer, Token, Tokens, stored};
pub use transport::Transport;
