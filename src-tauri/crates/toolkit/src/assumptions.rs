//! The results of a live check. They are meant to be sent to us, so they hold only our own words.

use vestibule_protocol::{Check, Code, Result};

#[derive(Default)]
pub struct Assumptions(Vec<Check>);

impl Assumptions {
    /// Gives the value on, for the checks that build on it.
    pub fn note<T>(
        &mut self,
        name: &'static str,
        outcome: Result<T>,
        holds: impl FnOnce(&T) -> bool,
    ) -> Option<T> {
        match outcome.as_ref().map(holds) {
            Ok(true) => self.add(name, true, "Held."),
            Ok(false) => self.add(name, false, "Did not hold."),
            Err(problem) => self.add(name, false, &format!("Did not hold: {}.", problem.error)),
        }
        outcome.ok()
    }

    pub fn note_error<T>(&mut self, name: &'static str, outcome: Result<T>, expected: Code) {
        let as_expected = match outcome {
            Err(problem) if problem.error == expected => Ok(true),
            other => other.map(|_| false),
        };
        self.note(name, as_expected, |held| *held);
    }

    pub fn skip(&mut self, name: &'static str, why: &'static str) {
        self.add(name, true, &format!("Not tried. {why}"));
    }

    fn add(&mut self, name: &str, ok: bool, detail: &str) {
        self.0.push(Check {
            name: name.to_owned(),
            ok,
            detail: detail.to_owned(),
            problem: None,
        });
    }
}

impl From<Assumptions> for Vec<Check> {
    fn from(assumptions: Assumptions) -> Self {
        assumptions.0
    }
}
