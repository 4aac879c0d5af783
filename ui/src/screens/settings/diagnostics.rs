//! What the body holds, and whether it works.

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use crate::screens::accounts::key_file_warning;
use vestibule_protocol::{Check, Checks, HeldSecret, HomeFile, ListSecrets, RunChecks, Topic};
use yew::prelude::*;

#[component]
pub fn Holdings() -> Html {
    let overview = use_overview();
    let inventory = use_call(
        ListSecrets {},
        &[Topic::Accounts, Topic::Agents, Topic::Settings],
    );
    let key_file = overview
        .accounts
        .data
        .as_ref()
        .is_some_and(|accounts| accounts.body.key_file);
    html! {
        <>
            { key_file.then(key_file_warning) }
            { inventory.view(|inventory| html! {
                <div class="card">
                    <Fold title={format!("Secrets ({})", inventory.secrets.len())}>
                        <ul class="stack">{ for inventory.secrets.iter().map(secret) }</ul>
                    </Fold>
                    <Fold title={format!("Files ({})", inventory.files.len())}>
                        { hint("Put the secret ones on your agents' deny lists, and only in \
                            encrypted backups.") }
                        <ul class="stack">{ for inventory.files.iter().map(file) }</ul>
                    </Fold>
                </div>
            }) }
        </>
    }
}

fn secret(
    HeldSecret {
        name,
        purpose,
        protected_by,
    }: &HeldSecret,
) -> Html {
    let detail = html! { <>{ line(purpose) }<br />{ "Protected by: " }{ line(protected_by) }</> };
    let name = line(&to_owner(name));
    html! { <li>{ item(tile(Tone::Plain, Icon::Key), name, detail, Html::default()) }</li> }
}

fn file(
    HomeFile {
        path,
        holds,
        secret,
        back_up,
    }: &HomeFile,
) -> Html {
    let marks = html! {
        <>
            { secret.then(|| badge(Tone::Warn, "Secret")) }
            { back_up.then(|| badge(Tone::Info, "Back up")) }
        </>
    };
    let holds = line(&to_owner(holds));
    html! {
        <li>
            { item(Html::default(), html! { <code>{ line(path) }</code> }, holds, marks) }
        </li>
    }
}

#[component]
pub fn Doctor() -> Html {
    let action = use_action();
    let report = use_state(|| None::<Checks>);
    let checks = report.as_ref().map(|report| report.checks.as_slice());
    let summary = match checks.map(|checks| checks.iter().filter(|check| !check.ok).count()) {
        _ if action.busy() => "Checking…".to_owned(),
        None => {
            "See whether the store and each account's APIs answer. Nothing is written.".to_owned()
        }
        Some(0) => "Every check passed.".to_owned(),
        Some(failed) => format!("{failed} of the checks failed."),
    };
    html! {
        <div class="card">
            <div class="stack">
                <div class="row">
                    <p class="grow" role="status">{ summary }</p>
                    <Button label="Run checks" busy={action.busy()}
                        onpress={action.call(RunChecks {}, store(&report).reform(Some))} />
                </div>
                { action.view() }
            </div>
            <>{ for checks.into_iter().flatten().map(check) }</>
        </div>
    }
}

fn check(
    Check {
        name,
        ok,
        detail,
        problem,
    }: &Check,
) -> Html {
    let (tone, verdict) = if *ok {
        (Tone::Good, "Passed")
    } else {
        (Tone::Bad, "Failed")
    };
    let link = problem.as_ref().and_then(|problem| problem.link.clone());
    let end = html! {
        <>
            { link.map(|url| html! { <Link label="Open in browser" {url} /> }) }
            { badge(tone, verdict) }
        </>
    };
    let detail = to_owner(problem.as_ref().map_or(detail, |problem| &problem.message));
    html! {
        <div class="entry">{ item(tile(tone, tone.icon()), line(name), line(&detail), end) }</div>
    }
}
