//! The window as a whole: start-up, then the sidebar, banners and notices around a screen.

use crate::app::*;
use crate::browser::Timer;
use crate::parts::*;
use crate::screens::{self, Progress};
use crate::shell;
use crate::sidebar::Sidebar;
use vestibule_protocol::window::{Command, Notice, Phase, ShellState};
use vestibule_protocol::{Code, ListAccounts, ListAgents, ListOperations, Problem, Topic};
use yew::platform::spawn_local;
use yew::prelude::*;

const GOOD_NEWS_MILLISECONDS: u32 = 12_000;

#[component]
pub fn Root() -> Html {
    let state = use_reducer(State::default);
    let heard = state.dispatcher();
    use_effect_with((), move |()| {
        let hear = move |notice| heard.dispatch(Change::Heard(notice));
        spawn_local(async move {
            // Listening comes first, so that no change falls between the two.
            let first = async {
                shell::hear(hear.clone()).await?;
                shell::send::<Box<ShellState>>(&Command::State).await
            };
            hear(first.await.map_or_else(|problem| Notice::Failed { problem }, |state| Notice::State { state }));
        });
    });

    let Some(shell) = state.shell.clone() else {
        let failure = state.message.as_ref().map(|message| callout(Tone::Bad, line(&message.text)));
        return splash("Starting Vestibule", failure.unwrap_or_else(loading));
    };
    let content = match &shell.phase {
        Phase::Starting => {
            let hint = html! { <p class="muted">{ "If your keyring asks to be unlocked, unlock it to go on." }</p> };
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
                    <Button label="Use a key file" busy={action.busy()} onpress={action.send(Command::UseKeyFile)} />
                }
            </div>
            if problem.error == Code::NoKeyring {
                { hint("A key file is weaker than a keyring: an agent that can read your files could take your tokens.") }
            }
        </>
    };
    splash("Vestibule could not start", content)
}

/// Shows the body whose request is under review, and ends the review when the owner leaves the approvals.
#[component]
fn FollowReview() -> Html {
    let app = use_app();
    let left = app.state.screen != Some(Screen::Approvals);
    use_effect_with((app.shell.reviewing.clone(), left), move |(reviewing, left)| match reviewing {
        Some(_) if *left => app.tell(Command::EndReview),
        Some(item) if item.body != app.shell.selected => app.tell(Command::SelectBody { body: item.body.clone() }),
        _ => {}
    });
    nothing()
}

#[component]
fn Frame() -> Html {
    let app = use_app();
    let overview = Overview {
        accounts: use_call(ListAccounts {}, &[Topic::Accounts, Topic::Settings, Topic::Agents]),
        agents: use_call(ListAgents {}, &[Topic::Agents, Topic::Accounts]),
        operations: use_call(ListOperations {}, &[Topic::Approvals, Topic::Accounts]),
    };
    let first = app.state.screen.is_none().then(|| first_screen(&app, &overview)).flatten();
    let state = app.state.dispatcher();
    use_effect_with(first, move |first| first.iter().for_each(|screen| state.dispatch(Change::Go(*screen))));

    if let Some(progress) = Progress::of(&overview) {
        progress.remember_if_over();
    }

    let offline = app.body().filter(|body| !body.online);
    html! {
        <ContextProvider<Overview> context={overview}>
            <div class="window">
                <Sidebar />
                <main>
                    if app.shell.sandbox {
                        <p class="banner warn">
                            { Icon::Flask }
                            <span><strong>{ "Sandbox." }</strong>{ " Every account here is a fake on this computer." }</span>
                        </p>
                    }
                    if let Some(body) = offline {
                        <p class="banner bad" role="alert">
                            { Icon::Warning }
                            <span>
                                <strong>{ line(&body.name) }{ " is offline. " }</strong>
                                { body.problem.as_ref().map(|problem| line(&problem.message)) }
                                { " Vestibule keeps trying." }
                            </span>
                        </p>
                    }
                    { app.state.screen.map_or_else(loading, screens::view) }
                    <MessageBar />
                    if app.state.dragging {
                        <p class="drop-veil">{ Icon::Import }{ "Drop to import your Google client" }</p>
                    }
                </main>
            </div>
        </ContextProvider<Overview>>
    }
}

fn first_screen(app: &App, overview: &Overview) -> Option<Screen> {
    if app.body().is_some_and(|body| body.waiting > 0) {
        return Some(Screen::Approvals);
    }
    let settled = overview.accounts.is_settled() && overview.agents.is_settled() && overview.operations.is_settled();
    let guiding = Progress::of(overview).is_some_and(|progress| progress.is_offered());
    settled.then_some(if guiding { Screen::FirstRun } else { Screen::Accounts })
}

/// The live region is always there, because screen readers announce only changes to one.
#[component]
fn MessageBar() -> Html {
    let app = use_app();
    let dismiss = callback!([app] move |()| app.state.dispatch(Change::Show(None)));
    let expire = dismiss.clone();
    use_effect_with(app.state.message.clone(), move |message| {
        let passing =
            message.as_ref().is_some_and(|it| it.link.is_none() && matches!(it.tone, Tone::Good | Tone::Plain));
        let timer = passing.then(|| Timer::after(GOOD_NEWS_MILLISECONDS, move || expire.emit(())));
        move || drop(timer)
    });
    html! {
        <div role="status">
            if let Some(Message { tone, text, link }) = &app.state.message {
                <div class={classes!("notice", tone.class())}>
                    { tone.icon() }
                    <p class="grow">{ line(text) }</p>
                    { link.as_ref().map(|url| html! { <Link label="Open in browser" url={url.clone()} /> }) }
                    <Button label="Close" look={Look::Quiet} onpress={dismiss} />
                </div>
            }
        </div>
    }
}
