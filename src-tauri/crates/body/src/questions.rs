//! Asking the owner, through a device's native dialog, whether an operator's request may run.

use parking_lot::Mutex;
use std::collections::HashMap;
use std::time::Duration;
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};
use vestibule_protocol::{Answer, Code, Event, Question, Result};
use vestibule_support::{Announcer, ids};

/// More would let a script bury the owner in dialogs.
const MAX_OPEN: usize = 3;
const ANSWER_LIMIT: Duration = Duration::from_secs(120);
/// What a dialog can show whole.
const MAX_QUESTION_CHARS: usize = 900;

pub struct Questions {
    open: Mutex<HashMap<String, (Question, oneshot::Sender<bool>)>>,
    turns: Semaphore,
    announcer: Announcer,
}

impl Questions {
    pub fn new(announcer: Announcer) -> Self {
        Self {
            open: Mutex::default(),
            turns: Semaphore::new(MAX_OPEN),
            announcer,
        }
    }

    /// Has devices show a write's own dialog. It counts as an open question while the permit is
    /// held.
    pub fn raise(&self, approval: &str) -> Result<SemaphorePermit<'_>> {
        self.take_turn().inspect(|_| {
            self.announcer.emit(Event::Raise {
                approval: approval.to_owned(),
            })
        })
    }

    fn take_turn(&self) -> Result<SemaphorePermit<'_>> {
        self.turns.try_acquire().map_err(|_| Code::Busy.into())
    }

    /// For a device that has just connected.
    pub fn open(&self) -> Vec<Event> {
        self.open
            .lock()
            .iter()
            .map(|(id, (question, _))| Event::Ask {
                id: id.clone(),
                question: question.clone(),
            })
            .collect()
    }

    pub fn answer(&self, answer: &Answer) -> Result<()> {
        let (_, asker) = self
            .open
            .lock()
            .remove(&answer.id)
            .ok_or(Code::StaleApproval)?;
        asker
            .send(answer.yes)
            .map_err(|_| Code::StaleApproval.into())
    }

    /// Dropping this future, as a caller that hangs up does, takes the question back.
    pub async fn ask(&self, question: Question) -> Result<()> {
        if question.text.chars().count() > MAX_QUESTION_CHARS {
            return Err(Code::TooLarge.saying(
                "That is too much to show in one dialog. Do it in smaller steps, or in the window.",
            ));
        }
        let _turn = self.take_turn()?;
        let (asker, answer) = oneshot::channel();
        let asked = Asked {
            questions: self,
            id: ids::unguessable()?,
        };
        self.open
            .lock()
            .insert(asked.id.clone(), (question.clone(), asker));
        self.announcer.emit(Event::Ask {
            id: asked.id.clone(),
            question,
        });
        match tokio::time::timeout(ANSWER_LIMIT, answer).await {
            Ok(Ok(true)) => Ok(()),
            _ => Err(Code::NotConfirmed.into()),
        }
    }
}

struct Asked<'a> {
    questions: &'a Questions,
    id: String,
}

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        self.questions.open.lock().remove(&self.id);
        self.questions.announcer.emit(Event::Answered {
            id: self.id.clone(),
        });
    }
}
