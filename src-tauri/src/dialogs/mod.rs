//! Native dialogs, one at a time. A write is approved here and nowhere else.

#[cfg_attr(
    target_os = "linux",
    expect(
        dead_code,
        reason = "it is compiled and tested here, and used on other systems"
    )
)]
mod boxed_sheet;
mod native;
mod queue;
#[cfg(target_os = "linux")]
mod sheet;
mod text;
mod verdict;
mod wrap;

use crate::{links, shell::Shell};
#[cfg(not(target_os = "linux"))]
use boxed_sheet as sheet;
use native::Pressed;
use queue::{Item, Kind, Queue};
use std::collections::HashMap;
use std::time::{Duration, Instant};
use text::Asker;
use tokio::sync::{Mutex, MutexGuard, Semaphore, watch};
use verdict::{Asking, Verdict};
use vestibule_protocol::window::Reviewing;
use vestibule_protocol::{Answer, Approval, Code, Decide, Operation, Question, Result, Status};

/// How many things that the owner started may want the screen at once.
const OWN_QUESTIONS: usize = 2;
/// The page can hear of a new version of a request a moment before the queue does.
const CATCH_UP: Duration = Duration::from_secs(2);
/// After this many refusals in a row, the command line's next dialog offers [`QUIET`].
const INSISTENT: u32 = 3;
const QUIET: Duration = Duration::from_secs(60);

struct Dialogs {
    queue: watch::Sender<Queue>,
    /// Handed out in order, and the queue gives it up whenever it is wanted, so the owner's own
    /// questions come first.
    screen: Mutex<()>,
    own_questions: Semaphore,
}

impl Default for Dialogs {
    fn default() -> Self {
        Self {
            queue: Default::default(),
            screen: Mutex::new(()),
            own_questions: Semaphore::new(OWN_QUESTIONS),
        }
    }
}

impl Dialogs {
    async fn until(&self, condition: impl FnMut(&Queue) -> bool) {
        let _ = self.queue.subscribe().wait_for(condition).await;
    }
}

/// For something that the owner started in the window.
pub async fn take_screen(shell: &Shell) -> Result<MutexGuard<'_, ()>> {
    let dialogs = shell.part::<Dialogs>();
    let _place = dialogs
        .own_questions
        .try_acquire()
        .map_err(|_| Code::Busy)?;
    Ok(dialogs.screen.lock().await)
}

pub fn change_queue(shell: &Shell, change: impl FnOnce(&mut Queue)) {
    shell.part::<Dialogs>().queue.send_modify(|queue| {
        change(queue);
        if !queue.held_back {
            shell.update(|state| state.reviewing = None);
        }
    });
}

pub fn forget(shell: &Shell, body: &str) {
    change_queue(shell, |queue| queue.forget(body));
}

pub fn end_review(shell: &Shell) {
    change_queue(shell, Queue::end_review);
}

/// Holds dialogs back while the owner works on this request in the window.
pub fn begin_review(shell: &Shell, body: String, id: String) {
    change_queue(shell, |queue| {
        queue.held_back = true;
        shell.update(|state| {
            state.selected = body.clone();
            state.reviewing = Some(Reviewing { body, id });
        });
    });
}

/// Asks for the native yes that a request from the window needs.
pub async fn confirm(shell: &'static Shell, body: &str, question: Question) -> Result<()> {
    let dialog = text::question(
        &question,
        Asker::Window,
        links::remote_name(shell, body).as_deref(),
    )?;
    let _screen = take_screen(shell).await?;
    match native::ask(shell, &dialog, std::future::pending::<()>()).await {
        Some(Pressed::Yes) => Ok(()),
        _ => Err(Code::NotConfirmed.saying("Cancelled, so nothing was changed.")),
    }
}

/// Gives the next dialog to the request that the window shows.
pub async fn choose(shell: &Shell, body: &str, id: &str, digest: &str) -> Result<()> {
    let is_known = shell
        .part::<Dialogs>()
        .until(|queue| queue.find(body, id, digest).is_some());
    let _ = tokio::time::timeout(CATCH_UP, is_known).await;
    let mut waits = false;
    change_queue(shell, |queue| waits = queue.choose(body, id, digest));
    if waits {
        Ok(())
    } else {
        Err(Code::StaleApproval.into())
    }
}

/// Shows what waits, for as long as the app runs. The next dialog does not wait for the body, which
/// replies only when a write has ended.
pub async fn serve(shell: &'static Shell) {
    let (dialogs, mut patience) = (shell.part::<Dialogs>(), HashMap::<String, Patience>::new());
    while !shell.quitting.is_cancelled() {
        dialogs.until(|queue| queue.next().is_some()).await;
        let _screen = dialogs.screen.lock().await;
        while let Some((item, is_chosen)) = take_turn(shell) {
            match &item.kind {
                Kind::Approval(approval) => ask_approval(shell, &item, approval, is_chosen).await,
                Kind::Question(question) => {
                    sheet::close(shell);
                    let patience = patience.entry(item.body.clone()).or_default();
                    if let Some(yes) = patience.ask(shell, &item, question).await {
                        change_queue(shell, |queue| queue.remove_question(&item.body, &item.id));
                        tokio::spawn(async move {
                            links::client(shell, &item.body)?
                                .call(Answer { id: item.id, yes })
                                .await
                        });
                    }
                }
            }
            if shell.quitting.is_cancelled()
                || dialogs.own_questions.available_permits() < OWN_QUESTIONS
            {
                break;
            }
        }
        sheet::close(shell);
        change_queue(shell, Queue::rest);
    }
}

/// What is to be shown now, and whether the owner chose it.
fn take_turn(shell: &Shell) -> Option<(Item, bool)> {
    let mut turn = None;
    change_queue(shell, |queue| {
        turn = queue.next().cloned().map(|item| (item, queue.has_chosen()));
        turn.iter().for_each(|(item, _)| queue.mark_shown(item));
    });
    turn
}

async fn ask_approval(shell: &'static Shell, item: &Item, approval: &Approval, is_chosen: bool) {
    let asking = Asking {
        item: item.clone(),
        approval: approval.clone(),
        remote: links::remote_name(shell, &item.body),
        is_chosen,
        queue: shell.part::<Dialogs>().queue.subscribe(),
    };
    match sheet::ask(shell, asking).await {
        None => change_queue(shell, |queue| queue.put_back(item)),
        Some(Verdict::Later) => change_queue(shell, |queue| queue.note_later(item)),
        Some(Verdict::Review) => {
            sheet::close(shell);
            shell.show_window();
            begin_review(shell, item.body.clone(), item.id.clone());
            change_queue(shell, |queue| queue.put_off(item));
        }
        Some(verdict @ (Verdict::Yes | Verdict::Deny)) => {
            change_queue(shell, |queue| queue.note_answer(item));
            let (body, decision) = (
                item.body.clone(),
                Decide {
                    id: item.id.clone(),
                    digest: approval.digest.clone(),
                    approve: verdict == Verdict::Yes,
                    note: None,
                },
            );
            tokio::spawn(async move {
                let decided = async { links::client(shell, &body)?.call(decision).await };
                shell.report(outcome(decided.await));
            });
        }
    }
}

fn outcome(decided: Result<Operation>) -> Result<String> {
    match decided {
        Ok(ended) => {
            let words = ended.outcome_for_owner();
            if matches!(
                ended.status,
                Status::Denied | Status::Confirmed | Status::Running
            ) {
                return Ok(words);
            }
            let code = ended.problem.map_or(Code::ProviderRefused, |it| it.error);
            Err(vestibule_protocol::Problem {
                link: ended.link,
                ..code.saying(words)
            })
        }
        Err(problem) if problem.error == Code::StaleApproval => Ok(
            "That request had been answered or changed meanwhile, so this answer did nothing."
                .to_owned(),
        ),
        Err(problem) => Err(problem.for_owner()),
    }
}

/// Keeps a program that asks again and again from holding the screen.
#[derive(Default)]
struct Patience {
    refusals: u32,
    quiet_since: Option<Instant>,
}

impl Patience {
    async fn ask(
        &mut self,
        shell: &'static Shell,
        item: &Item,
        question: &Question,
    ) -> Option<bool> {
        let insistent = self.refusals >= INSISTENT;
        let remote = links::remote_name(shell, &item.body);
        let dialog = text::question(
            question,
            Asker::CommandLine { insistent },
            remote.as_deref(),
        )
        .ok();
        let Some(dialog) =
            dialog.filter(|_| self.quiet_since.is_none_or(|since| since.elapsed() > QUIET))
        else {
            return Some(false);
        };
        let has_ended = shell.part::<Dialogs>().until(|queue| !queue.holds(item));
        let pressed = native::ask(shell, &dialog, has_ended).await;
        self.refusals = if pressed == Some(Pressed::Yes) {
            0
        } else {
            self.refusals.saturating_add(1)
        };
        if insistent && pressed == Some(Pressed::First) {
            self.quiet_since = Some(Instant::now());
        }
        pressed.map(|pressed| pressed == Pressed::Yes)
    }
}
