//! The window's state, and how each notice changes it.

use std::collections::BTreeMap;
use std::rc::Rc;
use vestibule_protocol::window::{Notice, ShellState};
use vestibule_protocol::{Event, Problem, Topic, to_owner};
use yew::Reducible;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    FirstRun,
    Today,
    Accounts,
    Approvals,
    Agents,
    Activity,
    Settings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Info,
    Good,
    Warn,
    Bad,
}

/// The outcome of something, shown at the foot of the window.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub tone: Tone,
    pub text: String,
    pub link: Option<String>,
}

impl Message {
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self {
            tone,
            text: text.into(),
            link: None,
        }
    }
}

impl From<Problem> for Message {
    fn from(problem: Problem) -> Self {
        Self {
            tone: Tone::Bad,
            text: to_owner(&problem.message),
            link: problem.link,
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct State {
    pub shell: Option<Rc<ShellState>>,
    /// `None` until enough is known to choose the first screen.
    pub screen: Option<Screen>,
    pub message: Option<Message>,
    pub dragging: bool,
    revisions: BTreeMap<Topic, u64>,
}

pub enum Change {
    Heard(Notice),
    /// The reply to the first question. It travels apart from notices, so a newer one may have
    /// overtaken it.
    Asked(Box<ShellState>),
    Go(Screen),
    Show(Option<Message>),
    /// The owner changed something, so all that is shown may be out of date.
    Acted,
}

impl State {
    /// Grows whenever one of these topics changes.
    pub fn revision(&self, topics: &[Topic]) -> u64 {
        topics
            .iter()
            .filter_map(|topic| self.revisions.get(topic))
            .sum()
    }

    fn outdate(&mut self, topics: &[Topic]) {
        topics
            .iter()
            .for_each(|topic| *self.revisions.entry(*topic).or_default() += 1);
    }

    fn hear(&mut self, notice: Notice) {
        match notice {
            Notice::State { state } => {
                let reviewed = self
                    .shell
                    .as_ref()
                    .and_then(|shell| shell.reviewing.as_ref());
                if state.reviewing.is_some() && state.reviewing.as_ref() != reviewed {
                    self.screen = Some(Screen::Approvals);
                    // It belongs to an earlier request.
                    self.message = None;
                }
                let waiting =
                    |it: &ShellState| it.bodies.iter().map(|it| it.waiting).sum::<usize>();
                if self
                    .shell
                    .as_ref()
                    .is_some_and(|old| waiting(old) < waiting(&state))
                {
                    self.message = None;
                }
                self.shell = Some(state.into());
            }
            Notice::Body {
                body,
                event: Event::Changed { topic },
            } => {
                if self
                    .shell
                    .as_ref()
                    .is_some_and(|shell| shell.selected == body)
                {
                    self.outdate(&[topic]);
                }
            }
            Notice::Body { .. } => {}
            Notice::Dragging { over } => self.dragging = over,
            Notice::Succeeded { message } => self.end_with(Message::new(Tone::Good, message)),
            Notice::Failed { problem } => self.end_with(Message {
                tone: Tone::Bad,
                text: problem.message,
                link: problem.link,
            }),
        }
    }

    fn end_with(&mut self, message: Message) {
        self.dragging = false;
        self.message = Some(message);
    }
}

impl Reducible for State {
    type Action = Change;

    fn reduce(self: Rc<Self>, change: Change) -> Rc<Self> {
        let mut state = Rc::unwrap_or_clone(self);
        match change {
            Change::Heard(notice) => state.hear(notice),
            Change::Asked(shell) if state.shell.is_none() => {
                state.hear(Notice::State { state: shell })
            }
            Change::Asked(_) => {}
            Change::Go(screen) => {
                if state.screen.replace(screen).is_some() {
                    state.message = None;
                }
            }
            Change::Show(message) => state.message = message,
            Change::Acted => state.outdate(Topic::ALL),
        }
        state.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use vestibule_protocol::window::{BUILT_IN, Phase, Reviewing};

    fn shell_reviewing(id: Option<&str>) -> Change {
        let state = ShellState {
            phase: Phase::Ready,
            bodies: Vec::new(),
            selected: BUILT_IN.into(),
            sandbox: false,
            sign_in: None,
            reviewing: id.map(|id| Reviewing {
                body: BUILT_IN.into(),
                id: id.into(),
            }),
            autostart: false,
            tray: true,
            home: String::new(),
            quiet_hours: None,
            is_quiet: false,
        };
        Change::Heard(Notice::State {
            state: state.into(),
        })
    }

    fn after(changes: impl IntoIterator<Item = Change>) -> Rc<State> {
        changes.into_iter().fold(Rc::default(), Reducible::reduce)
    }

    #[test]
    fn a_review_opens_the_approvals_once() {
        let left = || [shell_reviewing(Some("a")), Change::Go(Screen::Agents)].into_iter();
        assert_eq!(
            after([shell_reviewing(Some("a"))]).screen,
            Some(Screen::Approvals)
        );
        assert_eq!(
            after(left().chain([shell_reviewing(Some("a"))])).screen,
            Some(Screen::Agents)
        );
        assert_eq!(
            after(left().chain([shell_reviewing(Some("b"))])).screen,
            Some(Screen::Approvals)
        );
    }

    #[test]
    fn only_the_shown_body_outdates_its_topic() {
        let changed = |body: &str, topic| {
            Change::Heard(Notice::Body {
                body: body.into(),
                event: Event::Changed { topic },
            })
        };
        let state = after([
            shell_reviewing(None),
            changed(BUILT_IN, Topic::Agents),
            changed("other", Topic::Accounts),
        ]);
        assert_eq!(
            (
                state.revision(&[Topic::Agents]),
                state.revision(&[Topic::Accounts])
            ),
            (1, 0)
        );
    }

    #[test]
    fn a_failure_at_start_outlasts_the_choice_of_the_first_screen() {
        let problem = vestibule_protocol::Code::UnknownFlow.into();
        let state = after([
            Change::Heard(Notice::Failed { problem }),
            Change::Go(Screen::Accounts),
        ]);
        assert!(state.message.is_some());
        assert!(state.reduce(Change::Go(Screen::Agents)).message.is_none());
    }
}
