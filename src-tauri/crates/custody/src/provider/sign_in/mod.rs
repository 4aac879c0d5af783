//! The steps of a sign-in that touch a secret. Each ends in a [`Consent`], which only custody can
//! open.

mod code;
mod connect;
mod device;
mod sender;

pub use code::{AwaitedRedirect, CodeFlow, Expected};
pub use connect::{Consent, Intent};
pub use device::{DeviceFlow, DeviceOffer, Polling};
pub use sender::{Candidate, SignInSender, TokenCommand};

/// A provider's description of a sign-in.
pub enum Plan {
    Code(Box<CodeFlow>),
    Device(Box<DeviceFlow>),
}
