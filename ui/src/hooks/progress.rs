//! How far the first run has come. Each step counts as done when the body shows that it is.

use super::{Overview, connected};
use crate::browser;
use vestibule_protocol::Status;
use yew::prelude::*;

const STEPS: usize = 4;

#[derive(Clone)]
pub struct Progress {
    pub done: [bool; STEPS],
    /// The flag under which the window remembers that this body needs no more guiding.
    flag: String,
}

impl Progress {
    pub fn of(overview: &Overview) -> Option<Self> {
        let accounts = overview.accounts.data.as_ref()?;
        let agents = &overview.agents.data.as_ref()?.agents;
        let operations = &overview.operations.data.as_ref()?.operations;
        let done = [
            connected(accounts).next().is_some(),
            !agents.is_empty(),
            agents.iter().any(|agent| agent.first_connected.is_some()),
            operations
                .iter()
                .any(|operation| operation.status == Status::Confirmed),
        ];
        Some(Self {
            done,
            flag: format!("first-run-over:{}", accounts.body.fingerprint),
        })
    }

    /// The first step that is not done.
    pub fn current(&self) -> Option<usize> {
        self.done.iter().position(|done| !done)
    }

    pub fn is_offered(&self) -> bool {
        self.current().is_some() && !browser::remembers(&self.flag)
    }

    /// Receipts are not kept for ever, so a finished first run must be remembered here.
    pub fn remember_if_over(&self) {
        if self.current().is_none() {
            self.end();
        }
    }

    pub fn end(&self) {
        browser::remember(&self.flag);
    }

    pub fn view(&self) -> Html {
        let count = self.done.iter().filter(|done| **done).count();
        html! {
            <>
                <span class="progress" aria-hidden="true">
                    {
                        for (0..STEPS).map(
                            |step| html! { <span class={(step < count).then_some("done")} /> }
                        )
                    }
                </span>
                <span class="muted small">{ format!("{count} of {STEPS} steps done") }</span>
            </>
        }
    }
}
