//! Start-up: hears the shell, and shows the frame once the body runs.

use crate::app::*;
use crate::frame::Frame;
use crate::hooks::*;
use crate::parts::*;
use crate::shell;
use vestibule_protocol::window::{Command, Notice, Phase, ShellState};
use vestibule_protocol::{Code, Problem};
use yew::platform::spawn_local;
use yew::prelude::*;

#[component]
pub fn Root() -> Html {
    let state = use_reducer(State::default);
    let heard = state.dispatcher();
    use_effect_with((), move |()| {
        let hear = callback!([heard] move |notice| heard.dispatch(Change::Heard(notice)));
        spawn_local(async move {
            // Listening comes first, so that no change falls between the two.
            let first = async {
                shell::hear(move |notice| hear.emit(notice)).await?;
                shell::send::<Box<ShellState>>(&Command::State).await
            };
            let failed = |problem| Change::Heard(Notice::Failed { problem });
            heard.dispatch(first.await.map_or_else(failed, Change::Asked));
        });
    });

    let Some(shell) = state.shell.clone() else {
        let failure = state
            .message
            .as_ref()
            .map(|message| callout(Tone::Bad, line(&message.text)));
        return splash("Starting Vestibule", failure.unwrap_or_else(loading));
    };
    let content = match &shell.phase {
        Phase::Starting => {
            let hint = html! {
                <p class="muted">{ "If your keyring asks to be unlocked, unlock it to go on." }</p>
            };
            splash("Starting Vestibule", html! { <>{ hint }{ loading() }</> })
        }
        Phase::Failed { problem } => html! { <Failure problem={problem.clone()} /> },
        // Nothing of one body may linger when another is shown.
        Phase::Ready => html! { <><Frame key={shell.selected.clone()} /></> },
    };
    html! {
        <ContextProvider<App> context={App { state, shell }}>
            { content }
            <FollowReview />
        </ContextProvider<App>>
    }
}

fn splash(title: &str, content: Html) -> Html {
    html! { <main class="splash">{ mark() }<h1>{ title }</h1>{ content }</main> }
}

#[derive(PartialEq, Properties)]
struct FailureProps {
    problem: Problem,
}

#[component]
fn Failure(FailureProps { problem }: &FailureProps) -> Html {
    let action = use_action();
    let content = html! {
        <>
            <ProblemNote problem={action.problem().unwrap_or(problem).clone()} />
            <div class="actions">
                <Button label="Try again" look={Look::Primary} busy={action.busy()}
                    onpress={action.send(Command::Restart)} />
                if problem.error == Code::NoKeyring {
                    <Button label="Use a key file" busy={action.busy()}
                        onpress={action.send(Command::UseKeyFile)} />
                }
            </div>
            if problem.error == Code::NoKeyring {
                { hint("A key file is weaker than a keyring: an agent that can read your files \
                    could take your tokens.") }
            }
        </>
    };
    splash("Vestibule could not start", content)
}

/// Shows the body whose request is under review, and ends the review when the owner leaves the
/// approvals.
#[component]
fn FollowReview() -> Html {
    let app = use_app();
    let left = app.state.screen != Some(Screen::Approvals);
    use_effect_with(
        (app.shell.reviewing.clone(), left),
        move |(reviewing, left)| match reviewing {
            Some(_) if *left => app.tell(Command::EndReview),
            Some(item) if item.body != app.shell.selected => app.tell(Command::SelectBody {
                body: item.body.clone(),
            }),
            _ => {}
        },
    );
    nothing()
}
