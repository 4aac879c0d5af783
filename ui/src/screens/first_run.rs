//! Leads from nothing to a first approved draft.

use super::accounts::{SigningIn, connect_form};
use super::agents::{ClientSetups, NewAgent};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::rc::Rc;
use vestibule_protocol::{Accounts, Agent, Grant, Provider};
use yew::prelude::*;

#[component]
pub fn FirstRun() -> Html {
    let (app, overview) = (use_app(), use_overview());
    let progress = Progress::of(&overview);
    let hide = progress
        .as_ref()
        .filter(|progress| progress.is_offered())
        .map(|progress| {
            let leave = app.go(Screen::Today);
            let onpress = callback!([progress] move |()| {
                progress.end();
                leave.emit(());
            });
            html! { <Button label="Skip the guide" look={Look::Quiet} {onpress} /> }
        });
    let steps = |accounts: &_, agents: &[Agent]| {
        progress
            .as_ref()
            .map(|it| steps(&app, it, accounts, agents))
    };
    let content = overview.accounts.view(|accounts| {
        overview.agents.view(|list| {
            overview
                .operations
                .view(|_| steps(accounts, &list.agents).unwrap_or_default())
        })
    });
    html! {
        <Page title="Welcome to Vestibule" action={hide.unwrap_or_default()}
            about="Your agents never hold a token, and nothing is written until you say yes.">
            { content }
        </Page>
    }
}

fn steps(app: &App, progress: &Progress, accounts: &Rc<Accounts>, agents: &[Agent]) -> Html {
    let agent = agents
        .iter()
        .find(|agent| agent.first_connected.is_some())
        .or(agents.last());
    let labels = joined(
        connected(accounts).filter_map(|account| account.account.as_ref()),
        ", ",
    );
    let names = joined(agents.iter().map(|agent| &agent.name), ", ");
    let name = agent.map(|agent| line(&agent.name));
    let connect = html! {
        <>
            <SigningIn />
            { connect_form(app, Provider::Google, accounts) }
            <div class="actions">
                <span class="muted">{ "Only need GitHub, Linear, Slack or Notion?" }</span>
                <Button label="Connect one of those" look={Look::Quiet}
                    onpress={app.go(Screen::Accounts)} />
            </div>
        </>
    };
    let set_up = agent.map(|agent| {
        html! {
            <div class="card"><div class="stack"><ClientSetups agent={agent.clone()} />
            </div></div>
        }
    });
    let milestones = [
        (
            "Connect your Google account",
            html! { <>{ "Connected: " }{ labels }</> },
            connect,
        ),
        (
            "Add an agent",
            html! { <>{ "Added: " }{ names }</> },
            html! { <NewAgent {accounts} /> },
        ),
        (
            "Let the agent connect",
            html! { <>{ name }{ " has connected." }</> },
            set_up.unwrap_or_default(),
        ),
        (
            "Approve a first draft",
            "Saved, exactly as you approved it.".into(),
            first_request(app, accounts, agent),
        ),
    ];
    let milestone = |(index, ((title, outcome, content), done)): (
        usize,
        ((&'static str, Html, Html), bool),
    )| {
        html! {
            <Milestone number={index + 1} {title} {done} current={progress.current() == Some(index)}
                {outcome}>
                { content }
            </Milestone>
        }
    };
    html! {
        <>
            if progress.current() != Some(0) {
                <SigningIn />
            }
            <ol class="milestones">
                { for milestones.into_iter().zip(progress.done).enumerate().map(milestone) }
            </ol>
            if progress.current().is_none() {
                { callout(Tone::Good, html! {
                    <>
                        { paragraph("*You are all set.* Each write will ask you in the same way, \
                            and leave a receipt.") }
                        <div class="actions">
                            <Button label="Go to Today" onpress={app.go(Screen::Today)} />
                            <Button label="See the receipt" onpress={app.go(Screen::Approvals)} />
                        </div>
                    </>
                }) }
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct MilestoneProps {
    number: usize,
    title: &'static str,
    done: bool,
    current: bool,
    outcome: Html,
    children: Html,
}

#[component]
fn Milestone(
    MilestoneProps {
        number,
        title,
        done,
        current,
        outcome,
        children,
    }: &MilestoneProps,
) -> Html {
    let current_at_first = *use_state(|| *current);
    let heading = use_focus(*current && !current_at_first);
    let tone = match (done, current) {
        (true, _) => Tone::Good,
        (_, true) => Tone::Info,
        _ => Tone::Plain,
    };
    html! {
        <li class="milestone" aria-current={current.then_some("step")}>
            <span class={classes!("tile", tone.class())} aria-hidden="true">
                if *done { { Icon::Check } } else { { number } }
            </span>
            <h2 ref={heading} tabindex="-1" class={(!done && !current).then_some("muted")}>
                { title }
            </h2>
            if *done {
                <p class="muted">{ outcome.clone() }</p>
            } else if *current {
                <div class="stack">{ children.clone() }</div>
            }
        </li>
    }
}

fn first_request(app: &App, accounts: &Accounts, agent: Option<&Agent>) -> Html {
    let may = |grant| agent.is_some_and(|agent| agent.allowance.grants.contains(&grant));
    let mailbox =
        connected(accounts).find(|account| account.capabilities.contains(&Grant::MailDraft));
    let prompt = match mailbox.and_then(|account| account.account.as_ref()) {
        Some(address) if may(Grant::MailDraft) => {
            format!(
                "Use Vestibule to draft a short mail to {address} that says hello from my agent."
            )
        }
        _ if may(Grant::WorkWrite) => {
            "Use Vestibule to list my projects, then create a test issue in one.".to_owned()
        }
        _ => {
            let text = "Your agent can only read so far. To try a draft, allow *Ask to save \
                drafts* under Agents.";
            return callout(Tone::Info, paragraph(text));
        }
    };
    html! {
        <div class="card">
            <div class="stack">
                { paragraph("Give your agent this prompt:") }
                <Copyable text={prompt} label="Copy prompt" />
                { hint("A dialog will show you exactly what it wants to write. Only your yes there \
                    writes it, and mail is never sent.") }
                if app.body().is_some_and(|body| body.waiting > 0) {
                    <div class="actions">
                        <Button label="See the request" look={Look::Primary}
                            onpress={app.go(Screen::Approvals)} />
                    </div>
                }
            </div>
        </div>
    }
}
