//! Where custody meets a provider's code: the trait that a provider implements, and the handles
//! that it is given.

mod disconnect;
mod read;
mod reader;
mod service;
mod sign_in;

pub use disconnect::Revoker;
pub use reader::{OwnerAsker, Reader, Requester};
pub use service::{Granted, Identified, Service};
pub use sign_in::*;
