//! Who read or wrote what, and when.

mod filters;

use crate::app::*;
use crate::browser::{day, time_of_day};
use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::window::Command;
use vestibule_protocol::{
    Activity, ActivityEntry, ActivityKind, ListActivity, RETENTION_DAYS, Status, Topic,
};
use yew::prelude::*;

const PAGE_SIZE: u32 = 50;
const MESSAGES_UNFOLDED: usize = 3;

#[component]
pub fn ActivityScreen() -> Html {
    let search = use_state(String::new);
    let query = Some(search.trim().to_owned()).filter(|query| !query.is_empty());
    let (app, exporting) = (use_app(), use_action());
    let filters = use_state(ListActivity::default);
    let is_filtered = query.is_some() || *filters != ListActivity::default();
    let wanted = ListActivity {
        query,
        one_per_write: true,
        ..(*filters).clone()
    };
    // Where each page so far starts. The trail belongs to one search.
    let trail = use_state(|| (wanted.clone(), Vec::new()));
    let starts: Vec<i64> = if trail.0 == wanted {
        trail.1.clone()
    } else {
        Vec::new()
    };
    let request = ListActivity {
        limit: Some(PAGE_SIZE),
        before: starts.last().copied(),
        ..wanted.clone()
    };
    let activity = use_call(request, &[Topic::Activity]);
    let days = activity
        .data
        .as_ref()
        .map_or(RETENTION_DAYS, |activity| activity.retention_days);
    let about = format!(
        "Who read or wrote what. Kept encrypted for {days} days, or until its account is \
         disconnected."
    );

    let top = use_node_ref();
    let turn_to = |starts: Vec<i64>| {
        callback!([trail, wanted, top] move |()| {
            trail.set((wanted.clone(), starts.clone()));
            focus(&top);
        })
    };
    let page = |activity: &Activity| {
        let newer = starts
            .split_last()
            .map(|(_, earlier)| turn_to(earlier.to_vec()));
        let older = activity
            .next
            .map(|next| turn_to([starts.as_slice(), &[next]].concat()));
        html! {
            <>
                if !activity.entries.is_empty() {
                    { by_day(&activity.entries) }
                } else if is_filtered {
                    {
                        empty(
                            Icon::Search,
                            "Nothing matches",
                            "An entry must fit every word and filter. Try fewer."
                        )
                    }
                } else {
                    {
                        empty(
                            Icon::Clock,
                            "No activity yet",
                            "All that your agents read or write will be listed here."
                        )
                    }
                }
                <div class="actions">
                    { newer.map(|onpress| html! { <Button label="Newer" {onpress} /> }) }
                    { older.map(|onpress| html! { <Button label="Older" {onpress} /> }) }
                </div>
            </>
        }
    };
    let exported = callback!([app] move |path: Option<String>| {
        if let Some(path) = path {
            app.show(Message::new(Tone::Good, format!("Saved {path}. It is not encrypted.")));
        }
    });
    let export = Command::ExportActivity {
        body: app.body_id(),
        request: wanted.clone(),
    };
    let action = html! {
        <Button label="Export CSV" busy={exporting.busy()}
            onpress={exporting.ask(export, exported)} />
    };
    html! {
        <Page title="Activity" {about} {action}>
            <div class="stack" role="search" ref={&top} tabindex="-1">
                <Field label="Search activity" entry={Entry::Search} value={&search}
                    placeholder="An agent, an address, a subject" />
                <filters::Filters filters={&filters} />
                { exporting.view() }
            </div>
            { activity.view(|activity| page(activity)) }
        </Page>
    }
}

fn by_day(entries: &[ActivityEntry]) -> Html {
    let dated: Vec<_> = entries.iter().map(|entry| (day(entry.at), entry)).collect();
    let group = |group: &[(String, &ActivityEntry)]| {
        html! {
            <div class="tight">
                <h2 class="muted small">{ group.first().map(|(day, _)| day.clone()) }</h2>
                <ul class="card">
                    {
                        for group.iter().map(
                            |(_, it)| html! { <li class="entry">{ entry(it) }</li> }
                        )
                    }
                </ul>
            </div>
        }
    };
    dated.chunk_by(|a, b| a.0 == b.0).map(group).collect()
}

fn entry(entry: &ActivityEntry) -> Html {
    let (tone, icon) = match entry.kind {
        ActivityKind::Read => (Tone::Plain, Icon::Eye),
        ActivityKind::Write => (Tone::Info, Icon::Pen),
        ActivityKind::Setup => (Tone::Plain, Icon::Sliders),
    };
    let time = time_of_day(entry.at);
    // A change of set-up is told in full by its summary.
    let action = (entry.kind != ActivityKind::Setup).then(|| entry.action_in_words().to_owned());
    let detail = joined(
        [&time, &entry.actor]
            .into_iter()
            .chain(&action)
            .chain(&entry.account)
            .chain(&entry.withheld_in_words()),
        " · ",
    );
    let status = |status: Status| badge(Tone::of(status), &entry.status_title(status));
    let end = html! {
        <>
            { entry.status.map(status) }
            {
                entry.link.as_ref().map(
                    |url| html! { <Link label="Open" look={Look::Quiet} url={url.clone()} /> }
                )
            }
        </>
    };
    let row = item(tile(tone, icon), line(&entry.summary), detail, end);
    let shown = |message: &String| html! { <li class="small">{ line(message) }</li> };
    html! {
        <>
            { row }
            if !entry.disclosed.is_empty() {
                <Fold title={format!("Messages that it saw: {}", entry.disclosed.len())}
                    open={entry.disclosed.len() <= MESSAGES_UNFOLDED}>
                    <ul>{ for entry.disclosed.iter().map(shown) }</ul>
                </Fold>
            }
        </>
    }
}
