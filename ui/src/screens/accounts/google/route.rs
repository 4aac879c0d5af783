//! The choice between Google's REST APIs and its MCP servers.

use crate::parts::*;
use vestibule_protocol::{ApiRoute, GOOGLE_AGENT_RULE, GOOGLE_MCP_DIFFERENCES, GOOGLE_TERMS};
use yew::prelude::*;

#[derive(PartialEq, Properties)]
pub struct RouteChoiceProps {
    pub route: UseStateHandle<ApiRoute>,
}

#[component]
pub fn RouteChoice(RouteChoiceProps { route }: &RouteChoiceProps) -> Html {
    let group = use_id();
    let option = |(option, hint): (ApiRoute, &'static str)| {
        let choose = callback!([route] move |_| route.set(option));
        html! {
            <Choice label={option.title()} {hint} group={group.clone()} checked={**route == option}
                onchange={choose} />
        }
    };
    let options = [
        (ApiRoute::Rest, "Every tool, and exact receipts"),
        (ApiRoute::Mcp, "Follows Google's rule for agents"),
    ];
    let by_mcp = **route == ApiRoute::Mcp;
    html! {
        <>
            { choices("Which way to Google?", options.map(option)) }
            <div class="stack">
                { hint(GOOGLE_AGENT_RULE) }
                <div class="actions">
                    <Link label="Read Google's terms" look={Look::Quiet} url={GOOGLE_TERMS} />
                </div>
                <Fold key={by_mcp.to_string()} title="What differs with the MCP servers"
                    open={by_mcp}>
                    { bullets(GOOGLE_MCP_DIFFERENCES) }
                </Fold>
            </div>
        </>
    }
}
