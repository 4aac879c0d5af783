//! Badges, callouts, and the loading, empty and error states.

use super::{Button, Icon, Link, line, nothing, to_owner};
use crate::app::Tone;
use vestibule_protocol::{Problem, Status};
use yew::prelude::*;

impl Tone {
    pub const fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Info => "info",
            Self::Good => "good",
            Self::Warn => "warn",
            Self::Bad => "bad",
        }
    }

    pub const fn icon(self) -> Icon {
        match self {
            Self::Plain | Self::Info => Icon::Info,
            Self::Good => Icon::Check,
            Self::Warn | Self::Bad => Icon::Warning,
        }
    }

    pub const fn of(status: Status) -> Self {
        match status {
            Status::Pending | Status::Running => Self::Info,
            Status::Confirmed => Self::Good,
            Status::Differs | Status::Unknown => Self::Warn,
            Status::Failed => Self::Bad,
            Status::Denied | Status::Expired | Status::Withdrawn | Status::Dismissed => Self::Plain,
        }
    }
}

pub fn badge(tone: Tone, text: &str) -> Html {
    html! { <span class={classes!("badge", tone.class())}>{ text }</span> }
}

pub fn tile(tone: Tone, icon: Icon) -> Html {
    html! { <span class={classes!("tile", tone.class())}>{ icon }</span> }
}

pub fn callout(tone: Tone, content: Html) -> Html {
    html! {
        <div class={classes!("callout", tone.class())}>
            { tone.icon() }<div class="grow tight">{ content }
        </div>
        </div>
    }
}

pub fn loading() -> Html {
    html! { <p class="loading" role="status">{ "Loading…" }</p> }
}

pub fn empty(icon: Icon, title: &str, text: &str) -> Html {
    html! {
        <div class="empty">
            { tile(Tone::Info, icon) }<h2>{ title }</h2><p class="muted">{ text }</p>
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct ProblemNoteProps {
    pub problem: Option<Problem>,
    #[prop_or_default]
    pub retry: Option<Callback<()>>,
}

#[component]
pub fn ProblemNote(ProblemNoteProps { problem, retry }: &ProblemNoteProps) -> Html {
    let Some(Problem { message, link, .. }) = problem else {
        return nothing();
    };
    let content = html! {
        <>
            <p role="alert">{ line(&to_owner(message)) }</p>
            if link.is_some() || retry.is_some() {
                <div class="actions">
                    {
                        link.as_ref().map(
                            |url| html! { <Link label="Open in browser" url={url.clone()} /> }
                        )
                    }
                    {
                        retry.as_ref().map(
                            |retry| html! { <Button label="Try again" onpress={retry} /> }
                        )
                    }
                </div>
            }
        </>
    };
    callout(Tone::Bad, content)
}
