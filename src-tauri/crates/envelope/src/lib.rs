//! The encrypted channel to a body, its keys, and pairing.

mod channel;
mod client;
mod frames;
mod handshake;
mod identity;
mod keys;
mod link;
mod pairing;
mod wire;

pub use channel::{Receiver, Sender};
pub use client::{Client, Events, OperationSlot};
pub use frames::{
    FromBody, Hello, MAX_REPLY_BYTES, MAX_REQUEST_BYTES, SILENCE_LIMIT, ToBody, Welcome,
};
pub use handshake::{Accepted, Claim, accept};
pub use identity::Identity;
pub use keys::{KeyPair, PublicKey, SecretKey, keyed_hash, random_bytes};
pub use link::{LinkId, PairingLink};
pub use wire::{Broken, ENVELOPE_PATH, HANDSHAKE_LIMIT, MAX_FRAME_BYTES, Wire};

#[cfg(test)]
mod tests;
