//! The sidebar, banners and notices around a screen.

use crate::app::*;
use crate::browser::Timer;
use crate::hooks::*;
use crate::parts::*;
use crate::screens;
use crate::sidebar::Sidebar;
use vestibule_protocol::{ListAccounts, ListAgents, ListOperations, Topic};
use yew::prelude::*;

const GOOD_NEWS_MILLISECONDS: u32 = 12_000;

#[component]
pub fn Frame() -> Html {
    let app = use_app();
    let overview = Overview {
        accounts: use_call(
            ListAccounts {},
            &[Topic::Accounts, Topic::Settings, Topic::Agents],
        ),
        agents: use_call(ListAgents {}, &[Topic::Agents, Topic::Accounts]),
        operations: use_call(ListOperations {}, &[Topic::Approvals, Topic::Accounts]),
    };
    let first = app
        .state
        .screen
        .is_none()
        .then(|| first_screen(&overview))
        .flatten();
    let state = app.state.dispatcher();
    use_effect_with(first, move |first| {
        first
            .iter()
            .for_each(|screen| state.dispatch(Change::Go(*screen)))
    });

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
                            <span>
                                <strong>{ "Sandbox." }
                                </strong>{ " Every account here is a fake on this computer." }
                            </span>
                        </p>
                    }
                    if let Some(body) = offline {
                        <p class="banner bad" role="alert">
                            { Icon::Warning }
                            <span>
                                <strong>{ line(&body.name) }{ " is offline. " }</strong>
                                {
                                    body.problem.as_ref().map(
                                        |problem| line(&to_owner(&problem.message))
                                    )
                                }
                                { " Vestibule keeps trying." }
                            </span>
                        </p>
                    }
                    { app.state.screen.map_or_else(loading, screens::view) }
                    <MessageBar />
                    if app.state.dragging {
                        <p class="drop-veil">
                            { Icon::Import }{ "Drop to import your Google client" }
                        </p>
                    }
                </main>
            </div>
        </ContextProvider<Overview>>
    }
}

fn first_screen(overview: &Overview) -> Option<Screen> {
    let settled = overview.accounts.is_settled()
        && overview.agents.is_settled()
        && overview.operations.is_settled();
    let guiding = Progress::of(overview).is_some_and(|progress| progress.is_offered());
    settled.then_some(if guiding {
        Screen::FirstRun
    } else {
        Screen::Today
    })
}

/// The live region is always there, because screen readers announce only changes to one.
#[component]
fn MessageBar() -> Html {
    let app = use_app();
    let dismiss = callback!([app] move |()| app.state.dispatch(Change::Show(None)));
    let expire = dismiss.clone();
    use_effect_with(app.state.message.clone(), move |message| {
        let passing = message
            .as_ref()
            .is_some_and(|it| it.link.is_none() && matches!(it.tone, Tone::Good | Tone::Plain));
        let timer = passing.then(|| Timer::after(GOOD_NEWS_MILLISECONDS, move || expire.emit(())));
        move || drop(timer)
    });
    html! {
        <div role="status">
            if let Some(Message { tone, text, link }) = &app.state.message {
                <div class={classes!("notice", tone.class())}>
                    { tone.icon() }
                    <p class="grow">{ line(text) }</p>
                    {
                        link.as_ref().map(
                            |url| html! { <Link label="Open in browser" url={url.clone()} /> }
                        )
                    }
                    <Button label="Close" look={Look::Quiet} onpress={dismiss} />
                </div>
            }
        </div>
    }
}
