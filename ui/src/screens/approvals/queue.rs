//! The list of requests beside the one that is open, and the keys that work through it.

use super::request::{Mode, Request};
use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::collections::BTreeSet;
use std::rc::Rc;
use vestibule_protocol::window::Command;
use vestibule_protocol::{Approval, Approvals, Status, reveal_line};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct QueueProps {
    pub list: Rc<Approvals>,
}

/// Requests go by their chain here, so that a revision stays open, and stays ticked.
#[component]
pub fn Queue(QueueProps { list }: &QueueProps) -> Html {
    let (app, overview) = (use_app(), use_overview());
    let approvals = &list.approvals;
    let reviewing = app
        .shell
        .reviewing
        .as_ref()
        .filter(|it| it.body == app.shell.selected);
    let reviewed = reviewing.and_then(|it| approvals.iter().find(|approval| approval.id == it.id));
    let reviewed = reviewed.map(|approval| approval.chain().to_owned());
    let wanted = use_state(|| reviewed.clone());
    let ticked = use_state(BTreeSet::<String>::new);
    // What the owner is doing, and to which request.
    let working = use_state(|| None::<(String, Mode)>);
    let want = store(&wanted);
    use_effect_with(reviewed, move |chain| {
        chain
            .iter()
            .for_each(|chain| want.emit(Some(chain.clone())))
    });
    let end_review = callback!([app] move |()| app.tell(Command::EndReview));
    use_effect_with(
        reviewing.is_some() && approvals.is_empty(),
        move |finished| {
            if *finished {
                end_review.emit(());
            }
        },
    );

    let last_shown = use_mut_ref(|| None);
    let chains: Vec<_> = approvals.iter().map(Approval::chain).collect();
    let index = index_to_show(&chains, wanted.as_deref(), last_shown.borrow().as_ref());
    let open = |index: usize| Some(set(&wanted, Some((*chains.get(index)?).to_owned())));
    let tick = |chain: &str| toggle(&ticked, chain.to_owned());
    let shown = chains.get(index).copied().unwrap_or_default();
    let mode = working
        .as_ref()
        .filter(|(chain, _)| chain == shown)
        .map_or(Mode::Reading, |(_, mode)| *mode);

    let (previous, next) = (index.checked_sub(1).and_then(open), open(index + 1));
    let is_ticked = ticked.contains(shown);
    let tick_shown = (chains.len() > 1).then(|| tick(shown).reform(move |()| !is_ticked));
    use_keys(move |key| match key.name.as_str() {
        _ if mode != Mode::Reading => None,
        "k" => previous.clone(),
        "j" => next.clone(),
        "arrowup" if key.is_within(".review") => previous.clone(),
        "arrowdown" if key.is_within(".review") => next.clone(),
        "x" => tick_shown.clone(),
        _ => None,
    });

    let Some(approval) = approvals.get(index) else {
        // An all-clear would stand above a write that needs checking.
        let mut operations = overview
            .operations
            .data
            .iter()
            .flat_map(|list| &list.operations);
        if operations.any(|operation| operation.status == Status::Unknown) {
            return nothing();
        }
        let text =
            "When an agent asks to save a draft or write an issue, it shows here and in a dialog.";
        return empty(Icon::Check, "Nothing is waiting", text);
    };
    let follows_another = last_shown
        .replace(Some((shown.to_owned(), index)))
        .is_some();

    let row = |(place, approval): (usize, &Approval)| {
        let (sheet, chain) = (approval.sheet(), approval.chain());
        // Leaving would lose what has been typed.
        let onclick = open(place)
            .filter(|_| mode != Mode::Editing)
            .map(|open| open.reform(drop));
        let is_ticked = ticked.contains(chain);
        html! {
            <li key={chain} class="choice">
                <input type="checkbox" checked={is_ticked}
                    aria-label={format!("Select {}", reveal_line(&sheet.title))}
                    onchange={tick(chain).reform(move |_| !is_ticked)} />
                <button type="button" aria-current={(place == index).to_string()}
                    aria-disabled={(mode == Mode::Editing).then_some("true")} {onclick}>
                    <span class="clipped"><strong>{ line(&sheet.title) }</strong></span>
                    <span class="clipped muted small">
                        { remark(approval) }{ joined([&approval.agent, &sheet.verb], " · ") }
                    </span>
                </button>
            </li>
        }
    };
    let ids = |is_meant: &dyn Fn(&Approval) -> bool| -> Vec<String> {
        approvals
            .iter()
            .filter(|it| is_meant(it))
            .map(|it| it.id.clone())
            .collect()
    };
    let chain = shown.to_owned();
    let onmode = store(&working).reform(move |mode| Some((chain.clone(), mode)));
    html! {
        <div class="review">
            if chains.len() > 1 {
                <div class="queue tight">
                    <ul class="card" aria-label="Waiting requests">
                        { for approvals.iter().enumerate().map(row) }
                    </ul>
                    { hint("`J` and `K` move, `X` selects") }
                </div>
            }
            <>
                <Request key={shown} approval={approval.clone()} {mode} {onmode}
                    ticked={ids(&|it| ticked.contains(it.chain()))}
                    of_agent={ids(&|it| it.agent == approval.agent)}
                    focus={follows_another || reviewing.is_some()} />
            </>
        </div>
    }
}

fn remark(approval: &Approval) -> Option<Html> {
    let background = &approval.background;
    let remarks = [
        (
            approval.warnings.iter().any(|warning| warning.severe),
            Tone::Bad,
            "Warning",
        ),
        (!background.edited.is_empty(), Tone::Info, "Edited"),
        (
            background.revises.is_some() && background.comparison.is_some(),
            Tone::Plain,
            "Revised",
        ),
    ];
    let (_, tone, text) = remarks.into_iter().find(|(applies, ..)| *applies)?;
    Some(html! { <>{ badge(tone, text) }{ " " }</> })
}

/// The request that the owner asked for; or the one already shown; or, once that is answered, the
/// one after it.
fn index_to_show(
    ids: &[&str],
    wanted: Option<&str>,
    last_shown: Option<&(String, usize)>,
) -> usize {
    let find = |id: &str| ids.iter().position(|other| *other == id);
    let staying = last_shown.map(|(id, index)| find(id).unwrap_or(*index));
    wanted
        .and_then(find)
        .or(staying)
        .filter(|index| *index < ids.len())
        .unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shown_request_stays_until_it_is_answered_and_then_the_next_follows() {
        let shown = ("b".to_owned(), 1);
        assert_eq!(index_to_show(&["a", "b", "c"], Some("c"), Some(&shown)), 2);
        assert_eq!(index_to_show(&["b", "c", "d"], None, Some(&shown)), 0);
        assert_eq!(index_to_show(&["a", "c"], Some("b"), Some(&shown)), 1);
        assert_eq!(index_to_show(&["a"], Some("b"), Some(&shown)), 0);
    }
}
