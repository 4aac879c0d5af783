//! What every screen shares: the window's state, and the way to the shell.

mod state;

pub use state::{Change, Message, Screen, State, Tone};

use crate::shell;
use serde::de::IgnoredAny;
use std::rc::Rc;
use vestibule_protocol::window::{BodyState, Command, ShellState, SignInState};
use vestibule_protocol::{Approval, Request};
use yew::platform::spawn_local;
use yew::prelude::*;

#[derive(Clone, PartialEq)]
pub struct App {
    pub state: UseReducerHandle<State>,
    pub shell: Rc<ShellState>,
}

#[hook]
pub fn use_app() -> App {
    use_context().expect("the root provides the app")
}

impl App {
    /// The id of the body that the window shows.
    pub fn body_id(&self) -> String {
        self.shell.selected.clone()
    }

    pub fn body(&self) -> Option<&BodyState> {
        self.shell
            .bodies
            .iter()
            .find(|body| body.id == self.shell.selected)
    }

    pub fn sign_in(&self) -> Option<&SignInState> {
        self.shell
            .sign_in
            .as_ref()
            .filter(|sign_in| sign_in.body == self.shell.selected)
    }

    pub fn call(&self, request: impl Into<Request>) -> Command {
        Command::Call {
            body: self.body_id(),
            request: Box::new(request.into()),
        }
    }

    /// Raises the dialog for this version of a request.
    pub fn decide(&self, approval: &Approval) -> Command {
        Command::Decide {
            body: self.body_id(),
            id: approval.id.clone(),
            digest: approval.digest.clone(),
        }
    }

    /// Sends a command that has no place of its own for an error.
    pub fn tell(&self, command: Command) {
        let app = self.clone();
        spawn_local(async move {
            if let Err(problem) = shell::send::<IgnoredAny>(&command).await {
                app.show(problem.into());
            }
        });
    }

    pub fn show(&self, message: Message) {
        self.state.dispatch(Change::Show(Some(message)));
    }

    pub fn say<T>(&self, text: impl Into<String>) -> Callback<T> {
        let (app, message) = (self.clone(), Message::new(Tone::Good, text));
        Callback::from(move |_| app.show(message.clone()))
    }

    pub fn go<T>(&self, screen: Screen) -> Callback<T> {
        let state = self.state.dispatcher();
        Callback::from(move |_| state.dispatch(Change::Go(screen)))
    }

    /// Shows another body. That ends a review, which belongs to one body.
    pub fn select(&self, body: String) {
        if self.shell.reviewing.is_some() {
            self.tell(Command::EndReview);
        }
        self.tell(Command::SelectBody { body });
    }
}

/// A callback that puts `value` into `state`.
pub fn set<T: Clone + 'static, In>(state: &UseStateHandle<T>, value: T) -> Callback<In> {
    callback!([state] move |_| state.set(value.clone()))
}

/// A callback that puts what it is given into `state`.
pub fn store<T: 'static>(state: &UseStateHandle<T>) -> Callback<T> {
    callback!([state] move |value| state.set(value))
}
