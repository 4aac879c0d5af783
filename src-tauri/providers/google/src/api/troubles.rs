//! The APIs that do not work although their account is connected.

use super::Api;
use parking_lot::Mutex;
use std::collections::BTreeMap;
use vestibule_protocol::Problem;

#[derive(Default)]
pub struct Troubles(Mutex<BTreeMap<Api, Problem>>);

impl Troubles {
    pub fn first(&self) -> Option<Problem> {
        self.0.lock().values().next().cloned()
    }

    /// Says whether that is news.
    pub fn set(&self, api: Api, trouble: Option<&Problem>) -> bool {
        let mut troubles = self.0.lock();
        let before = match trouble {
            Some(problem) => troubles.insert(api, problem.clone()),
            None => troubles.remove(&api),
        };
        before.as_ref() != trouble
    }
}
