//! What the server needs of each provider's fake.

use crate::wire::{Outcome, Reply, Request};

pub(crate) trait Fake: Send {
    fn handle(&mut self, request: &Request) -> Outcome;
    /// The provider's answer when it wants a short pause.
    fn too_many_requests(&self, request: &Request) -> Reply;
    fn expire_tokens(&mut self);
    /// Takes one of the user's places for concurrent requests. Each `true` is followed by one
    /// `leave`.
    fn enter(&mut self, _request: &Request) -> bool {
        true
    }
    fn leave(&mut self, _request: &Request) {}
}
