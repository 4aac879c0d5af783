//! The pages of Google's console that the guides open.

use crate::parts::*;
use yew::prelude::*;

const CONSOLE: &str = "https://console.cloud.google.com";

/// A button to the page at `path`, in the client's project where that is known.
pub fn page(label: &str, path: &str, project: Option<&str>) -> Html {
    let query = project
        .map(|id| format!("?project={}", js_sys::encode_uri_component(id)))
        .unwrap_or_default();
    html! { <Link label={label.to_owned()} url={format!("{CONSOLE}/{path}{query}")} /> }
}

pub fn audience(project: Option<&str>) -> Html {
    page("Open Audience", "auth/audience", project)
}

/// A step of a guide, with its buttons.
pub fn task(title: &str, text: Html, pages: Html) -> Html {
    step(
        title,
        html! { <>{ text }<div class="actions">{ pages }</div></> },
    )
}
