//! Native dialogs, one at a time. A write is approved here and nowhere else.

mod native;
mod queue;
mod text;
mod wrap;

use crate::{links, shell::Shell};
use native::Pressed;
use queue::{Item, Kind, Queue};
use std::collections::HashMap;
use std::time::{Duration, Instant};
use text::{ApprovalDialog, Asker};
use tokio::sync::{Mutex, MutexGuard, Semaphore, watch};
use vestibule_protocol::window::Reviewing;
use vestibule_protocol::{Answer, Approval, Code, Decide, Operation, Question, Result, Status};

/// After this many refusals in a row, the command line's next dialog offers [`QUIET`].
const INSISTENT: u32 = 3;
const QUIET: Duration = Duration::from_secs(60);

struct Dialogs {
    queue: watch::Sender<Queue>,
    /// Handed out in order, and the queue asks for one turn at a time, so the owner's own questions
    /// come first.
    screen: Mutex<()>,
    own_questions: Semaphore,
}

impl Default for Dialogs {
    fn default() -> Self {
        Self {
            queue: Default::default(),
            screen: Mutex::new(()),
            own_questions: Semaphore::new(2),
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
    change_queue(shell, |queue| queue.held_back = false);
}

/// Asks for the native yes that a request from the window needs.
pub async fn confirm(shell: &Shell, body: &str, question: Question) -> Result<()> {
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

/// Raises the dialog of a request that the window has shown whole.
pub async fn decide(
    shell: &'static Shell,
    body: &str,
    id: &str,
    digest: &str,
) -> Result<Option<Operation>> {
    let screen = take_screen(shell).await?;
    let item = shell
        .part::<Dialogs>()
        .queue
        .borrow()
        .find(body, id, digest)
        .cloned();
    let Some(
        item @ Item {
            kind: Kind::Approval(approval),
            ..
        },
    ) = &item
    else {
        return Err(Code::StaleApproval.into());
    };
    change_queue(shell, |queue| queue.mark_shown(item));
    let decision = ask_approval(shell, item, approval, true).await?;
    drop(screen);
    match decision {
        Some(decision) => links::client(shell, body)?.call(decision).await.map(Some),
        None => Ok(None),
    }
}

/// Shows what waits, for as long as the app runs.
pub async fn serve(shell: &'static Shell) {
    let (dialogs, mut patience) = (shell.part::<Dialogs>(), HashMap::<String, Patience>::new());
    while !shell.quitting.is_cancelled() {
        dialogs.until(|queue| queue.next().is_some()).await;
        let _screen = dialogs.screen.lock().await;
        let Some(item) = dialogs.queue.borrow().next().cloned() else {
            continue;
        };
        change_queue(shell, |queue| queue.mark_shown(&item));
        // The next dialog does not wait for the body, which replies only when a write has ended.
        match &item.kind {
            Kind::Approval(approval) => {
                if let Ok(Some(decision)) = ask_approval(shell, &item, approval, false).await {
                    tokio::spawn(async move {
                        let decided =
                            async { links::client(shell, &item.body)?.call(decision).await };
                        shell.report(outcome(decided.await));
                    });
                }
            }
            Kind::Question(question) => {
                if let Some(yes) = patience
                    .entry(item.body.clone())
                    .or_default()
                    .ask(shell, &item, question)
                    .await
                {
                    change_queue(shell, |queue| queue.remove_question(&item.body, &item.id));
                    tokio::spawn(async move {
                        links::client(shell, &item.body)?
                            .call(Answer { id: item.id, yes })
                            .await
                    });
                }
            }
        }
    }
}

async fn ask(shell: &Shell, item: &Item, dialog: &text::Dialog) -> Option<Pressed> {
    native::ask(
        shell,
        dialog,
        shell.part::<Dialogs>().until(|queue| !queue.holds(item)),
    )
    .await
}

/// `None` if the owner is to review it first.
async fn ask_approval(
    shell: &'static Shell,
    item: &Item,
    approval: &Approval,
    reviewed: bool,
) -> Result<Option<Decide>> {
    let remote = links::remote_name(shell, &item.body);
    let ApprovalDialog { dialog, whole } = text::approval(approval, remote.as_deref(), reviewed);
    let decide = |approve| Decide {
        id: item.id.clone(),
        digest: approval.digest.clone(),
        approve,
        note: None,
    };
    match ask(shell, item, &dialog).await.ok_or(Code::StaleApproval)? {
        Pressed::Yes if whole || reviewed => Ok(Some(decide(true))),
        Pressed::Last => Ok(Some(decide(false))),
        pressed => {
            shell.show_window();
            change_queue(shell, |queue| {
                queue.put_off(item);
                shell.update(|state| {
                    state.selected = item.body.clone();
                    state.reviewing = Some(Reviewing {
                        body: item.body.clone(),
                        id: item.id.clone(),
                    });
                });
            });
            if pressed == Pressed::Yes {
                let advice = "Nothing is written yet: that was too long for the dialog. Read it \
                    here, then choose Decide.";
                shell.report(Err(Code::NotConfirmed.saying(advice)));
            }
            Ok(None)
        }
    }
}

fn outcome(decided: Result<Operation>) -> Result<String> {
    match decided {
        Ok(Operation {
            status: Status::Denied,
            ..
        }) => Ok("Denied. Nothing was written.".to_owned()),
        Ok(
            done @ Operation {
                status: Status::Confirmed | Status::Running,
                ..
            },
        ) => Ok(done.meaning().to_owned()),
        Ok(Operation {
            status,
            problem,
            link,
            ..
        }) => {
            let (code, why) = problem.map_or((Code::ProviderRefused, String::new()), |it| {
                (it.error, it.message)
            });
            let problem = code.saying(format!("{} {why}", status.meaning()).trim_end());
            Err(vestibule_protocol::Problem { link, ..problem })
        }
        Err(problem) if problem.error == Code::StaleApproval => Ok(
            "That request had been answered or changed meanwhile, so this answer did nothing."
                .to_owned(),
        ),
        Err(problem) => Err(problem),
    }
}

/// Keeps a program that asks again and again from holding the screen.
#[derive(Default)]
struct Patience {
    refusals: u32,
    quiet_since: Option<Instant>,
}

impl Patience {
    async fn ask(&mut self, shell: &Shell, item: &Item, question: &Question) -> Option<bool> {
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
        let pressed = ask(shell, item, &dialog).await;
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
