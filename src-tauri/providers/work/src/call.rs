//! One call of a work tool, and the trackers that can serve it.

use crate::Tracker;
use vestibule_protocol::Provider;
use vestibule_toolkit::Context;

/// `None` for a provider that has no issues.
pub type Trackers = fn(Provider) -> Option<&'static dyn Tracker>;

/// The toolkit's context, with the trackers added.
pub struct WorkContext<'a> {
    pub context: &'a Context<'a>,
    pub trackers: Trackers,
}

impl<'a> std::ops::Deref for WorkContext<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Self::Target {
        self.context
    }
}

impl WorkContext<'_> {
    pub fn providers(&self) -> Vec<Provider> {
        Provider::ALL
            .iter()
            .copied()
            .filter(|provider| (self.trackers)(*provider).is_some())
            .collect()
    }
}
