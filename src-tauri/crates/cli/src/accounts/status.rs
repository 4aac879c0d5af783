//! Accounts in words.

use crate::text::{fields, lines, listed, local_time, or_dash, paragraphs, table, table_or};
use vestibule_protocol::*;

pub fn overview(all: &Accounts) -> String {
    let accounts = all.accounts.iter().map(|row| {
        let (provider, status) = (
            row.provider.title().to_owned(),
            row.status.as_str().replace('_', " "),
        );
        let since = or_dash(row.since.map(local_time));
        [
            provider,
            or_dash(row.account.as_ref()),
            status,
            listed(&row.capabilities, "-"),
            since,
        ]
    });
    let clients = all.google_clients.iter().map(|client| {
        [
            client.id.clone(),
            client.kind.to_string(),
            or_dash(client.project.as_ref()),
        ]
    });
    let held = all.held.iter().map(|HeldSignIn { account, .. }| {
        format!("A sign-in as {account} waits. If it is yours: vestibule accounts confirm ADDRESS")
    });
    let sandbox = all
        .body
        .sandbox
        .then(|| "This is a sandbox home: these are not real accounts.".to_owned());
    paragraphs([
        table(
            ["PROVIDER", "ACCOUNT", "STATUS", "ALLOWS", "SINCE"],
            accounts,
        ),
        table_or("", ["GOOGLE CLIENT", "TYPE", "PROJECT"], clients),
        lines(
            all.accounts
                .iter()
                .flat_map(advice)
                .chain(held)
                .chain(sandbox)
                .map(|line| reveal_line(&line)),
        ),
    ])
}

fn advice(row: &Account) -> Vec<String> {
    let provider = row.provider;
    let next_step = match (row.status, provider) {
        (AccountStatus::Unconfigured, Provider::Google) => Some("import FILE".to_owned()),
        (AccountStatus::Unconfigured, _) => Some(format!("apps set --{provider}-client-id ID")),
        (AccountStatus::NotConnected, _) => Some(format!("connect {provider}")),
        (AccountStatus::Reconnect, _) => Some(format!(
            "connect {provider} --account {}",
            or_dash(row.id.as_ref())
        )),
        _ => None,
    };
    let remarks = [
        row.problem.as_ref().map(Problem::to_string),
        (!row.route.is_default()).then(|| format!("It goes through the {}.", row.route.title())),
        row.ends
            .map(|ends| format!("This sign-in ends on {}.", local_time(ends))),
        row.ask_agents.then(|| {
            "No agent may use it until you run `vestibule accounts share ACCOUNT AGENT`.".to_owned()
        }),
        next_step.map(|command| format!("Next, run `vestibule accounts {command}`.")),
    ];
    let name = row.account.as_deref().unwrap_or(provider.title());
    remarks
        .into_iter()
        .flatten()
        .map(|remark| format!("{name}: {remark}"))
        .collect()
}

pub fn connected(account: &Account) -> String {
    let scopes = account
        .scopes
        .iter()
        .filter_map(|id| Scope::find(account.provider, id));
    paragraphs([
        format!(
            "Connected {} ({}).",
            account.provider.title(),
            reveal_line(&or_dash(account.account.as_ref()))
        ),
        disclosure(scopes),
        lines(advice(account)),
    ])
}

/// What the owner should know of the route that a Google sign-in is about to take.
pub fn routes(route: ApiRoute) -> String {
    let other = match route {
        ApiRoute::Rest => "To follow that rule, add `--route mcp`. What then differs:",
        ApiRoute::Mcp => "What differs from `--route rest`:",
    };
    format!(
        "This sign-in goes through Google's {}.\n{GOOGLE_AGENT_RULE} See \
         {GOOGLE_TERMS}\n{other}\n{}\n",
        route.title(),
        lines(
            GOOGLE_MCP_DIFFERENCES
                .iter()
                .map(|line| format!("- {line}"))
        )
    )
}

/// What each scope does and does not allow.
pub fn disclosure<'a>(scopes: impl IntoIterator<Item = &'a Scope>) -> String {
    lines(
        scopes
            .into_iter()
            .map(|scope| format!("- {}: {} {}", scope.title, scope.allows, scope.limits)),
    )
}

pub fn disconnected(reply: &Disconnected) -> String {
    let outcome = match (reply.revoked, &reply.manage_url) {
        (true, _) => "Disconnected, and its access is revoked.".to_owned(),
        (false, Some(page)) => format!("Disconnected here. To end its access, revoke it at {page}"),
        (false, None) => "Disconnected.".to_owned(),
    };
    let unsettled = reply.unsettled.iter().map(|write| {
        fields([
            ("May have been written", write.summary.clone()),
            ("Check at", or_dash(write.link.as_ref())),
        ])
    });
    crate::text::paragraphs([outcome].into_iter().chain(unsettled))
}

pub fn options(account: &Account) -> String {
    let state = |on| if on { "on" } else { "off" }.to_owned();
    fields([
        ("Account", or_dash(account.account.as_ref())),
        ("Signature", state(account.options.signature)),
        (
            "Also on replies",
            state(account.options.signature && !account.options.unsigned_replies),
        ),
        ("Quote", state(account.options.quote)),
        ("More calendars", listed(&account.options.calendars, "none")),
    ])
}
