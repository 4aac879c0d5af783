//! Seeded random faults for a soak.

use std::time::Duration;

use parking_lot::Mutex;

use crate::{
    fake::Fake,
    faults::{Effect, server_error},
    wire::Request,
};

/// The chance of each fault, for each request that carries a bearer token.
///
/// Token endpoints are spared: no client can survive losing the answer that rotates a GitHub
/// refresh token.
#[derive(Clone, Debug)]
pub struct Chaos {
    /// Act, then close the connection.
    pub drop_reply: f64,
    /// Act, then answer 500.
    pub fail_after_acting: f64,
    pub stall: f64,
    pub stall_for: Duration,
    /// The provider's own short rate limit, without acting.
    pub rate_limit: f64,
    /// End the provider's refreshable access tokens. The refresh that follows rotates at GitHub and
    /// Linear.
    pub expire_tokens: f64,
    dice: fastrand::Rng,
}

impl Chaos {
    pub fn seeded(seed: u64) -> Self {
        Self {
            drop_reply: 0.03,
            fail_after_acting: 0.02,
            stall: 0.03,
            stall_for: Duration::from_millis(200),
            rate_limit: 0.02,
            expire_tokens: 0.02,
            dice: fastrand::Rng::with_seed(seed),
        }
    }

    pub(crate) fn strike(&mut self, fake: &Mutex<dyn Fake>, request: &Request) -> Option<Effect> {
        request.bearer()?;
        let mut roll = self.dice.f64();
        let mut hits = |chance: f64| {
            roll -= chance;
            roll < 0.0
        };
        if hits(self.drop_reply) {
            Some(Effect::ActThenDrop)
        } else if hits(self.fail_after_acting) {
            Some(Effect::ActThenAnswer(server_error(500)))
        } else if hits(self.stall) {
            Some(Effect::Delay(self.stall_for))
        } else if hits(self.rate_limit) {
            Some(Effect::Answer(fake.lock().too_many_requests(request)))
        } else {
            if hits(self.expire_tokens) {
                fake.lock().expire_tokens();
            }
            None
        }
    }
}
