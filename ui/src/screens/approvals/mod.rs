//! What waits for the owner, and what became of earlier requests.

mod deny;
mod editor;
mod queue;
mod receipts;
mod request;
mod sheet;

pub use receipts::outcome;

use crate::hooks::*;
use crate::parts::*;
use vestibule_protocol::{ListApprovals, Topic};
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
            { approvals.view(|list| html! { <queue::Queue {list} /> }) }
            if approvals.data.is_some() {
                { overview.operations.view(|list| receipts::view(list)) }
            }
        </Page>
    }
}
