//! Asking the owner, through a device's native dialog, whether an operator's request may run.

use crate::core::Core;
use crate::ids;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::time::Duration;
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};
use vestibule_protocol::{Answer, Code, Event, Question, Result};

/// More would let a script bury the owner in dialogs.
const MAX_OPEN: usize = 3;
const ANSWER_LIMIT: Duration = Duration::from_secs(120);
/// What a dialog can show whole.
const MAX_QUESTION_CHARS: usize = 900;

pub struct Questions {
    open: Mutex<HashMap<String, (Question, oneshot::Sender<bool>)>>,
    turns: Semaphore,
}

impl Default for Questions {
    fn default() -> Self {
        Self { open: Mutex::default(), turns: Semaphore::new(MAX_OPEN) }
    }
}

impl Questions {
    pub fn take_turn(&self) -> Result<SemaphorePermit<'_>> {
        self.turns.try_acquire().map_err(|_| Code::Busy.into())
    }

    /// For a device that has just connected.
    pub fn open(&self) -> Vec<Event> {
        self.open
            .lock()
            .iter()
            .map(|(id, (question, _))| Event::Ask { id: id.clone(), question: question.clone() })
            .collect()
    }

    pub fn answer(&self, answer: &Answer) -> Result<()> {
        let (_, asker) = self.open.lock().remove(&answer.id).ok_or(Code::StaleApproval)?;
        asker.send(answer.yes).map_err(|_| Code::StaleApproval.into())
    }
}

/// Dropping this future, as a caller that hangs up does, takes the question back.
pub(super) async fn ask(core: &Core, question: Question) -> Result<()> {
    if question.text.chars().count() > MAX_QUESTION_CHARS {
        return Err(
            Code::TooLarge.saying("That is too much to show in one dialog. Do it in smaller steps, or in the window.")
        );
    }
    let _turn = core.questions.take_turn()?;
    let (asker, answer) = oneshot::channel();
    let asked = Asked { core, id: ids::unguessable()? };
    core.questions.open.lock().insert(asked.id.clone(), (question.clone(), asker));
    core.emit(Event::Ask { id: asked.id.clone(), question });
    match tokio::time::timeout(ANSWER_LIMIT, answer).await {
        Ok(Ok(true)) => Ok(()),
        _ => Err(Code::NotConfirmed.into()),
    }
}

struct Asked<'a> {
    core: &'a Core,
    id: String,
}

impl Drop for Asked<'_> {
    fn drop(&mut self) {
        self.core.questions.open.lock().remove(&self.id);
        self.core.emit(Event::Answered { id: self.id.clone() });
    }
}
