//! Something that the window shows and keeps up to date.

use crate::app::{set, use_app};
use crate::parts::{ProblemNote, loading};
use crate::shell;
use serde::de::DeserializeOwned;
use std::rc::Rc;
use vestibule_protocol::window::Command;
use vestibule_protocol::{Call, Problem, Result, Topic};
use yew::platform::spawn_local;
use yew::prelude::*;

#[derive(Clone, PartialEq)]
pub struct Query<T> {
    /// The last good answer. It stays through a refetch and a failure, and so do the forms that
    /// show it.
    pub data: Option<Rc<T>>,
    problem: Option<Problem>,
    retry: Callback<()>,
}

impl<T> Query<T> {
    pub fn is_settled(&self) -> bool {
        self.data.is_some() || self.problem.is_some()
    }

    /// The loading, error and loaded states.
    pub fn view(&self, loaded: impl FnOnce(&Rc<T>) -> Html) -> Html {
        html! {
            <>
                <ProblemNote problem={self.problem.clone()} retry={&self.retry} />
                if let Some(data) = &self.data {
                    { loaded(data) }
                } else if self.problem.is_none() {
                    { loading() }
                }
            </>
        }
    }
}

struct Answers<T> {
    turn: u64,
    data: Option<Rc<T>>,
    problem: Option<Problem>,
}

impl<T> Reducible for Answers<T> {
    type Action = (u64, Result<T>);

    fn reduce(self: Rc<Self>, (turn, answer): Self::Action) -> Rc<Self> {
        match answer {
            _ if turn < self.turn => self,
            Ok(data) => Self {
                turn,
                data: Some(data.into()),
                problem: None,
            }
            .into(),
            Err(problem) => Self {
                turn,
                data: self.data.clone(),
                problem: Some(problem),
            }
            .into(),
        }
    }
}

/// Sends `command` now, and again when it or one of `topics` changes, or the body comes back
/// online.
#[hook]
pub fn use_query<T>(command: Command, topics: &'static [Topic]) -> Query<T>
where
    T: DeserializeOwned + 'static,
{
    let app = use_app();
    let answers = use_reducer(|| Answers {
        turn: 0,
        data: None,
        problem: None,
    });
    let turns = use_mut_ref(|| 0);
    let retries = use_state(|| 0_u32);
    let online = app.body().is_some_and(|body| body.online);

    let answered = answers.dispatcher();
    use_effect_with(
        (command, app.state.revision(topics), online, *retries),
        move |(command, ..)| {
            *turns.borrow_mut() += 1;
            let (turn, command) = (*turns.borrow(), command.clone());
            spawn_local(async move { answered.dispatch((turn, shell::send(&command).await)) });
        },
    );
    // While the body is offline the frame says so once, above what was last known.
    let problem = answers
        .problem
        .clone()
        .filter(|_| online || answers.data.is_none());
    Query {
        data: answers.data.clone(),
        problem,
        retry: set(&retries, *retries + 1),
    }
}

/// Asks the body that the window shows.
#[hook]
pub fn use_call<C>(call: C, topics: &'static [Topic]) -> Query<C::Reply>
where
    C: Call + 'static,
{
    let command = use_app().call(call);
    use_query(command, topics)
}

#[cfg(test)]
mod tests {
    use super::*;
    use vestibule_protocol::Code;

    #[test]
    fn neither_a_late_answer_nor_a_failure_replaces_newer_data() {
        let empty = Rc::new(Answers {
            turn: 0,
            data: None,
            problem: None,
        });
        let answers = empty
            .reduce((2, Ok("new")))
            .reduce((1, Ok("old")))
            .reduce((3, Err(Code::Busy.into())));
        assert_eq!(answers.data.as_deref(), Some(&"new"));
        assert_eq!(answers.problem, Some(Code::Busy.into()));
    }
}
