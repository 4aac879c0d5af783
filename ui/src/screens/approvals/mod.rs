//! What waits for the owner, and what became of earlier requests.

mod receipts;
mod request;
mod sheet;

use crate::app::*;
use crate::hooks::*;
use crate::parts::*;
use std::rc::Rc;
use vestibule_protocol::window::Command;
use vestibule_protocol::{Approval, Approvals, ListApprovals, Status, Topic};
use yew::prelude::*;

#[component]
pub fn ApprovalsScreen() -> Html {
    let overview = use_overview();
    let approvals = use_call(ListApprovals {}, &[Topic::Approvals, Topic::Accounts]);
    let several = approvals
        .data
        .as_ref()
        .is_some_and(|list| list.approvals.len() > 1);
    html! {
        <Page title="Approvals" about="Nothing is written until you say yes in Vestibule's dialog."
            wide={several}>
            { approvals.view(|list| html! { <Queue {list} /> }) }
            if approvals.data.is_some() {
                { overview.operations.view(|list| receipts::view(list)) }
            }
        </Page>
    }
}

#[derive(PartialEq, Properties)]
struct QueueProps {
    list: Rc<Approvals>,
}

#[component]
fn Queue(QueueProps { list }: &QueueProps) -> Html {
    let (app, overview) = (use_app(), use_overview());
    let reviewing = app
        .shell
        .reviewing
        .as_ref()
        .filter(|it| it.body == app.shell.selected)
        .map(|it| it.id.clone());
    let wanted = use_state(|| reviewing.clone());
    let want = store(&wanted);
    use_effect_with(reviewing.clone(), move |id| {
        id.iter().for_each(|id| want.emit(Some(id.clone())))
    });
    use_effect_with(
        reviewing.is_some() && list.approvals.is_empty(),
        move |finished| {
            if *finished {
                app.tell(Command::EndReview);
            }
        },
    );

    let last_shown = use_mut_ref(|| None);
    let ids: Vec<_> = list
        .approvals
        .iter()
        .map(|approval| approval.id.as_str())
        .collect();
    let index = index_to_show(&ids, wanted.as_deref(), last_shown.borrow().as_ref());
    let Some(shown) = list.approvals.get(index) else {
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
        .replace(Some((shown.id.clone(), index)))
        .is_some();

    let row = |approval: &Approval| {
        let sheet = approval.sheet();
        html! {
            <li key={approval.id.clone()}>
                <button type="button" aria-current={(approval.id == shown.id).to_string()}
                    onclick={set(&wanted, Some(approval.id.clone()))}>
                    <span class="clipped"><strong>{ line(&sheet.title) }</strong></span>
                    <span class="clipped muted small">
                        { joined([&approval.agent, &sheet.verb], " · ") }
                    </span>
                </button>
            </li>
        }
    };
    html! {
        <div class="review">
            if ids.len() > 1 {
                <ul class="queue card" aria-label="Waiting requests">
                    { for list.approvals.iter().map(row) }
                </ul>
            }
            <>
                <request::Request key={shown.id.clone()} approval={shown.clone()}
                    focus={follows_another} />
            </>
        </div>
    }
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
