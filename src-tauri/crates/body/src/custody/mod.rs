//! The only code that can read a token. Providers describe requests; custody checks each against the provider's
//! list, attaches the token, and bounds time and size.

mod gh;
pub mod json;
pub mod oauth;
mod read;
mod refresh;
mod request;
mod response;
mod rules;
mod session;
mod shapes;
mod token;
mod traffic;
mod transport;
mod waits;
mod write;

pub use gh::gh_token;
pub use refresh::Refreshes;
pub use request::{ApiRequest, Field};
pub use response::Response;
pub use rules::{Purpose, Rule};
pub use session::{Errand, Session};
pub use shapes::Shapes;
pub use token::{Credential, Issuer, Token, Tokens, stored};
pub use traffic::Traffic;
pub use transport::{LARGE_ANSWER_BYTES, Transport};
pub use write::WriteError;
