//! Pages, sections and what folds away, and where the focus goes among them.

use super::Icon;
use crate::app::set;
use std::sync::atomic::{AtomicUsize, Ordering};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

/// What a component renders when it has nothing to show. Yew 0.23 places a new component before its
/// next sibling's first node, and panics if that sibling has none and what came after it was
/// removed in the same render.
pub fn nothing() -> Html {
    "".into()
}

/// An id that no other element has.
#[hook]
pub fn use_id() -> AttrValue {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    (*use_memo((), |()| {
        AttrValue::from(format!("part-{}", NEXT.fetch_add(1, Ordering::Relaxed)))
    }))
    .clone()
}

/// A reference whose element takes the focus, and so comes into view, when `wanted` becomes true.
#[hook]
pub fn use_focus(wanted: bool) -> NodeRef {
    let node = use_node_ref();
    use_effect_with((node.clone(), wanted), |(node, wanted)| {
        if *wanted {
            focus(node);
        }
    });
    node
}

pub fn focus(node: &NodeRef) {
    if let Some(element) = node.cast::<HtmlElement>() {
        let _ = element.focus();
    }
}

/// Gives the page a focus that was lost with its control, so that Tab goes on from the page's top.
pub fn catch_focus() -> Option<()> {
    let document = web_sys::window()?.document()?;
    document
        .active_element()
        .filter(|active| active.tag_name() == "BODY")?;
    document
        .query_selector(".page")
        .ok()??
        .dyn_into::<HtmlElement>()
        .ok()?
        .focus()
        .ok()
}

#[derive(PartialEq, Properties)]
pub struct PageProps {
    pub title: AttrValue,
    pub about: AttrValue,
    #[prop_or_default]
    pub action: Html,
    #[prop_or_default]
    pub wide: bool,
    pub children: Html,
}

#[component]
pub fn Page(
    PageProps {
        title,
        about,
        action,
        wide,
        children,
    }: &PageProps,
) -> Html {
    let heading = use_focus(true);
    html! {
        <div class={classes!("page", wide.then_some("wide"))} tabindex="-1">
            <div class="page-head row">
                <div class="grow">
                    <h1 ref={heading} tabindex="-1">{ title }</h1>
                    <p class="muted">{ about }</p>
                </div>
                { action.clone() }
            </div>
            <div class="sections">{ children.clone() }</div>
        </div>
    }
}

pub fn section(title: &'static str, about: &'static str, content: Html) -> Html {
    html! {
        <section class="stack" aria-label={title}>
            <div>
                <h2>{ title }</h2>
                if !about.is_empty() {
                    <p class="muted">{ about }</p>
                }
            </div>
            { content }
        </section>
    }
}

/// A row that leads with a tile, names something, and ends with what can be done to it.
pub fn item(tile: Html, title: Html, detail: Html, end: Html) -> Html {
    html! {
        <div class="row item">
            { tile }
            <div class="grow">
                <div class="title">{ title }</div>
                <p class="muted small">{ detail }</p>
            </div>
            <div class="actions">{ end }</div>
        </div>
    }
}

/// One step of a guide, for an `<ol class="steps">`.
pub fn step(title: &str, content: Html) -> Html {
    html! { <li class="tight"><strong>{ title }</strong>{ content }</li> }
}

#[derive(PartialEq, Properties)]
pub struct FoldProps {
    pub title: AttrValue,
    /// Whether it starts open.
    #[prop_or_default]
    pub open: bool,
    pub children: Html,
}

/// Its content exists only while it is open, so it asks the body for nothing before then.
#[component]
pub fn Fold(
    FoldProps {
        title,
        open,
        children,
    }: &FoldProps,
) -> Html {
    let open = use_state(|| *open);
    html! {
        <div class={classes!("fold", "stack", open.then_some("open"))}>
            <button type="button" aria-expanded={open.to_string()} onclick={set(&open, !*open)}>
                { Icon::Chevron }{ title }
            </button>
            if *open {
                { children.clone() }
            }
        </div>
    }
}
