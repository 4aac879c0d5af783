//! The encrypted channel to a body, pairing, and what the shell and the CLI share to use them.

mod browser;
mod channel;
mod client;
mod frames;
mod handshake;
mod home;
mod identity;
mod keys;
mod link;
mod loopback;
mod page;
mod setup;
mod wire;

pub use browser::{Sandbox, browser_address};
pub use channel::{Broken, Receiver, Sender};
pub use client::{Client, Events, OperationSlot};
pub use frames::{FromBody, Hello, MAX_REPLY_BYTES, MAX_REQUEST_BYTES, SILENCE_LIMIT, ToBody, Welcome};
pub use handshake::{Accepted, Claim, HANDSHAKE_LIMIT, accept};
pub use home::{BearerFile, EnvelopeFile, Home, PROOF_PATH, write_private};
pub use identity::Identity;
pub use keys::{KeyPair, PublicKey, SecretKey, keyed_hash, random_bytes};
pub use link::{LinkId, PairingLink};
pub use loopback::Catcher;
pub use page::page;
pub use setup::agent_setup;
pub use wire::{ENVELOPE_PATH, MAX_FRAME_BYTES, Wire};

#[cfg(test)]
mod tests;
