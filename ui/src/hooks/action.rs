//! Something that the owner does: one at a time, with its error shown beside its button.

use crate::app::{App, Change, Message, Tone, use_app};
use crate::parts::{ProblemNote, catch_focus};
use crate::shell;
use serde::de::DeserializeOwned;
use std::cell::Cell;
use std::rc::Rc;
use vestibule_protocol::window::Command;
use vestibule_protocol::{Call, Code, Problem};
use yew::platform::spawn_local;
use yew::prelude::*;

#[derive(Clone)]
pub struct Action {
    app: App,
    progress: UseStateHandle<Progress>,
    on_screen: Rc<Cell<bool>>,
}

enum Progress {
    Idle,
    Busy,
    Failed(Problem),
}

#[hook]
pub fn use_action() -> Action {
    let on_screen = use_memo((), |()| Cell::new(true));
    let left = on_screen.clone();
    use_effect_with((), move |()| {
        move || {
            left.set(false);
            // The control is still in the page at this moment.
            spawn_local(async { catch_focus().unwrap_or_default() });
        }
    });
    Action {
        app: use_app(),
        progress: use_state(|| Progress::Idle),
        on_screen,
    }
}

impl Action {
    pub fn busy(&self) -> bool {
        matches!(*self.progress, Progress::Busy)
    }

    pub fn problem(&self) -> Option<&Problem> {
        match &*self.progress {
            Progress::Failed(problem) => Some(problem),
            _ => None,
        }
    }

    /// The error, if there is one. The button that caused it is the way to try again.
    pub fn view(&self) -> Html {
        html! { <ProblemNote problem={self.problem().cloned()} /> }
    }

    /// A callback that makes this request of the shown body, and hands `done` its reply.
    pub fn call<C: Call + 'static>(&self, call: C, done: Callback<C::Reply>) -> Callback<()> {
        self.ask(self.app.call(call), done)
    }

    /// A callback that sends a command whose outcome shows in the shell's state.
    pub fn send(&self, command: Command) -> Callback<()> {
        self.ask::<()>(command, Callback::noop())
    }

    /// A callback that sends this command, and hands `done` its reply.
    pub fn ask<T: DeserializeOwned + 'static>(
        &self,
        command: Command,
        done: Callback<T>,
    ) -> Callback<()> {
        let action = self.clone();
        Callback::from(move |()| {
            if !action.busy() {
                spawn_local(action.clone().run(command.clone(), done.clone()));
            }
        })
    }

    async fn run<T: DeserializeOwned>(self, command: Command, done: Callback<T>) {
        self.progress.set(Progress::Busy);
        self.app.state.dispatch(Change::Show(None));
        let outcome = shell::send(&command).await;
        self.progress.set(Progress::Idle);
        self.app.state.dispatch(Change::Acted);
        match outcome {
            Ok(reply) => done.emit(reply),
            Err(problem) if problem.error == Code::NotConfirmed => {
                self.app
                    .show(Message::new(Tone::Plain, "Nothing was changed."));
            }
            Err(problem) if self.on_screen.get() && problem.error != Code::StaleApproval => {
                self.progress.set(Progress::Failed(problem));
            }
            // The button has gone or is about to, and the error must not go with it.
            Err(problem) => self.app.show(problem.into()),
        }
    }
}
