//! Every route, as every kind of caller.

use super::desktop::Hosted;
use serde_json::{Value, json};
use vestibule_envelope::KeyPair;
use vestibule_harness::{Device, HttpReply, World, http_body};
use vestibule_protocol::*;

/// Who may use a route. Written out here, so that the table does not repeat the rules that it
/// checks.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Open {
    /// To devices and operators, with no dialog even on the desktop.
    Status,
    /// To devices and operators.
    Owner,
    Operator,
    Device,
    Agent,
}

struct Row {
    request: Request,
    open: Open,
    /// How it ends once it is let in, on a home with no accounts.
    outcome: Result<(), Code>,
}

#[rustfmt::skip]
fn table() -> Vec<Row> {
    use {Code::*, Open::*};
    let (flow, id, redirect) = (
        json!({"flow": "none"}), json!({"id": "none"}), json!({"state": "none", "code": "none"})
    );
    let agent = json!({
        "name": "added",
        "allowance": {"grants": ["mail-read"]},
        "public_key": KeyPair::generate().unwrap().public
    });
    let rows: Vec<(&str, Value, Open, Result<(), Code>)> = vec![
        ("GET /v1/accounts", json!({}), Status, Ok(())),
        ("POST /v1/accounts/google/client", json!({"file": b"{}"}), Owner, Err(BadClientFile)),
        ("POST /v1/accounts/google/client/remove", json!({"client": "none"}), Owner, Err(NotFound)),
        (
            "POST /v1/accounts/google/start",
            json!({"capabilities": ["mail-read"]}),
            Owner,
            Err(Unconfigured)
        ),
        ("POST /v1/accounts/google/complete", redirect.clone(), Owner, Err(UnknownFlow)),
        ("POST /v1/accounts/linear/start", json!({}), Owner, Ok(())),
        ("POST /v1/accounts/linear/complete", redirect, Owner, Err(UnknownFlow)),
        (
            "POST /v1/accounts/linear/key",
            json!({"key": "lin_api_none"}),
            Operator,
            Err(SignInFailed)
        ),
        ("POST /v1/accounts/github/start", json!({}), Owner, Err(Unconfigured)),
        ("POST /v1/accounts/github/poll", flow.clone(), Owner, Err(UnknownFlow)),
        ("POST /v1/accounts/github/gh", json!({}), Owner, Err(GhUnavailable)),
        ("POST /v1/accounts/sign-in/start", json!({"provider": "linear"}), Owner, Ok(())),
        (
            "POST /v1/accounts/sign-in/complete",
            json!({"provider": "linear", "state": "none", "code": "none"}),
            Owner,
            Err(UnknownFlow)
        ),
        ("POST /v1/accounts/sign-in/poll", flow.clone(), Owner, Err(UnknownFlow)),
        ("POST /v1/accounts/sign-in/check", flow.clone(), Owner, Err(UnknownFlow)),
        (
            "POST /v1/accounts/sign-in/confirm",
            json!({"flow": "none", "account": "none"}),
            Owner,
            Err(UnknownFlow)
        ),
        ("POST /v1/accounts/sign-in/cancel", flow, Owner, Ok(())),
        ("POST /v1/accounts/disconnect", json!({"provider": "google"}), Owner, Err(NotConnected)),
        (
            "POST /v1/accounts/options",
            json!({"account": "none", "options": {}}),
            Owner,
            Err(NotConnected)
        ),
        ("POST /v1/accounts/calendars", json!({}), Owner, Err(NotConnected)),
        ("POST /v1/accounts/places", json!({"accounts": ["none"]}), Owner, Err(NotConnected)),
        (
            "POST /v1/accounts/share",
            json!({"account": "none", "agents": []}),
            Owner,
            Err(NotConnected)
        ),
        ("GET /v1/accounts/apps", json!({}), Owner, Ok(())),
        ("POST /v1/accounts/apps", json!({}), Owner, Ok(())),
        ("GET /v1/approvals", json!({}), Owner, Ok(())),
        (
            "POST /v1/approvals/decide",
            json!({"id": "none", "digest": "00", "approve": false}),
            Owner,
            Err(NotFound)
        ),
        ("POST /v1/approvals/edit", json!({"id": "none", "digest": "", "changes": {}}), Owner,
            Err(NotFound)),
        ("POST /v1/approvals/deny", json!({"ids": ["none"]}), Owner, Err(StaleApproval)),
        ("POST /v1/operations/show", id.clone(), Owner, Err(NotFound)),
        ("POST /v1/operations/again", id.clone(), Owner, Err(NotFound)),
        ("GET /v1/operations", json!({}), Owner, Ok(())),
        ("POST /v1/operations/check", id.clone(), Owner, Err(NotFound)),
        ("POST /v1/operations/dismiss", id.clone(), Owner, Err(NotFound)),
        ("GET /v1/agents", json!({}), Owner, Ok(())),
        ("POST /v1/agents/add", agent.clone(), Owner, Ok(())),
        ("POST /v1/agents/update", agent.clone(), Owner, Ok(())),
        ("POST /v1/agents/restrict", agent.clone(), Owner, Ok(())),
        ("POST /v1/agents/withdrawals", agent, Owner, Ok(())),
        ("POST /v1/agents/remove", json!({"name": "added"}), Owner, Ok(())),
        ("POST /v1/agents/pause", json!({"all": true}), Status, Ok(())),
        ("POST /v1/agents/resume", json!({"all": true}), Owner, Ok(())),
        ("POST /v1/agents/preview", json!({"name": "none"}), Owner, Err(UnknownAgent)),
        ("GET /v1/labels", json!({}), Owner, Ok(())),
        ("GET /v1/devices", json!({}), Owner, Ok(())),
        ("POST /v1/devices/pair", json!({"url": "https://vestibule.example.com"}), Owner, Ok(())),
        ("POST /v1/devices/revoke", id, Owner, Err(NotFound)),
        ("POST /v1/activity", json!({}), Owner, Ok(())),
        ("POST /v1/today", json!({}), Owner, Ok(())),
        ("GET /v1/secrets", json!({}), Owner, Ok(())),
        ("POST /v1/doctor", json!({}), Owner, Ok(())),
        ("POST /v1/doctor/live/reads", json!({}), Owner, Err(NotConnected)),
        ("POST /v1/doctor/live/start", json!({}), Owner, Err(NotConnected)),
        ("POST /v1/doctor/live/finish", json!({"operation": "none"}), Owner, Err(NotFound)),
        ("POST /v1/answer", json!({"id": "none", "yes": true}), Device, Err(StaleApproval)),
        ("POST /v1/tool", json!({"tool": "accounts", "arguments": {}}), Agent, Ok(())),
    ];
    let row_of = |route: &Route| {
        let name = format!("{} {}", route.method, route.path);
        let (_, with, open, outcome) = rows.iter().find(|row| row.0 == name).unwrap_or_else(
            || panic!("no row for {name}")
        );
        Row {
            request: serde_json::from_value(json!({"call": route.call, "with": with})).unwrap(),
            open: *open,
            outcome: *outcome
        }
    };
    assert_eq!(rows.len(), ROUTES.len(), "the table and the routes differ");
    ROUTES.iter().map(row_of).collect()
}

impl Row {
    fn for_those(&self, let_in: &[Open]) -> Result<(), Code> {
        if let_in.contains(&self.open) {
            self.outcome
        } else {
            Err(Code::Forbidden)
        }
    }
}

const OPERATOR: &[Open] = &[Open::Status, Open::Owner, Open::Operator];
const DEVICE: &[Open] = &[Open::Status, Open::Owner, Open::Device];

/// Tries every route, and lists all that end otherwise than expected.
async fn check(
    expected: impl Fn(&Row) -> Result<(), Code>,
    attempt: impl AsyncFn(&Row) -> Result<Value>,
) {
    let mut wrong = Vec::new();
    for row in table() {
        let (outcome, expected) = (
            attempt(&row)
                .await
                .map(drop)
                .map_err(|problem| problem.error),
            expected(&row),
        );
        if outcome != expected {
            wrong.push(format!(
                "{}: {outcome:?} instead of {expected:?}",
                row.request.route().call
            ));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

async fn check_over(device: &Device, expected: impl Fn(&Row) -> Result<(), Code>) {
    check(expected, async |row| {
        device.request(row.request.clone()).await
    })
    .await;
}

async fn send_to(world: &World, base: &str, bearer: Option<&str>, request: &Request) -> HttpReply {
    let route = request.route();
    let mut http = world
        .http(route.method, &format!("{base}{}", route.path))
        .body(http_body(request));
    if let Some(bearer) = bearer {
        http = http.bearer_auth(bearer);
    }
    world.send(http).await.unwrap()
}

#[tokio::test]
async fn without_the_present_bearer() {
    let world = World::start().await;
    let earlier = world.home().read_bearer_file().unwrap().bearer;
    world.restart().await;
    let file = world.home().read_bearer_file().unwrap();
    for bearer in [
        None,
        Some(""),
        Some(earlier.expose()),
        Some(&file.bearer.expose()[1..]),
    ] {
        check(
            |_| Err(Code::Unauthorized),
            async |row| {
                send_to(&world, &file.url, bearer, &row.request)
                    .await
                    .result()
            },
        )
        .await;
    }
    assert!(world.sandbox.requests().is_empty());
}

#[tokio::test]
async fn with_the_bearer_at_the_gateways_listener() {
    let world = World::setup().listen().start().await;
    let (bearer, base) = (
        world.home().read_bearer_file().unwrap().bearer,
        world.envelope_url(),
    );
    for Row { request, .. } in table() {
        let reply = send_to(&world, &base, Some(bearer.expose()), &request).await;
        assert_eq!(reply.status, 404, "{request:?}");
    }
}

#[tokio::test]
async fn as_the_operator_of_a_headless_body() {
    let world = World::start().await;
    check(
        |row| row.for_those(OPERATOR),
        async |row| world.request(&row.request).await,
    )
    .await;
}

#[tokio::test]
async fn as_the_operator_of_a_desktop_body() {
    let hosted = Hosted::start().await;
    let needs_yes = |row: &Row| matches!(row.open, Open::Owner | Open::Operator);
    for yes in [false, true] {
        let expected = |row: &Row| {
            if needs_yes(row) && !yes {
                Err(Code::NotConfirmed)
            } else {
                row.for_those(OPERATOR)
            }
        };
        check(expected, async |row| {
            let (reply, questions) = hosted
                .answering(yes, hosted.world.request(&row.request))
                .await;
            let asked: Vec<_> = questions
                .iter()
                .map(|it| it.text.contains(&row.request.question().text))
                .collect();
            assert_eq!(
                asked,
                vec![true; needs_yes(row).into()],
                "{:?}: {questions:?}",
                row.request
            );
            reply
        })
        .await;
        assert_eq!(hosted.world.sandbox.requests().is_empty(), !yes);
    }
}

#[tokio::test]
async fn as_the_desktops_own_window() {
    check_over(&Hosted::start().await.window, |row| row.for_those(DEVICE)).await;
}

#[tokio::test]
async fn as_a_paired_device_and_once_it_is_revoked() {
    let world = World::start().await;
    let identity = world.pair(&world.envelope_url(), "laptop").await;
    let device = world.connect(&identity).await.unwrap();
    check_over(&device, |row| row.for_those(DEVICE)).await;

    let id = world
        .call(ListDevices {})
        .await
        .unwrap()
        .devices
        .remove(0)
        .id;
    world.call(RevokeDevice { id }).await.unwrap();
    device.closed().await;
    check_over(&device, |_| Err(Code::Unreachable)).await;
    check(
        |_| Err(Code::Refused),
        async |row| {
            world
                .connect(&identity)
                .await?
                .request(row.request.clone())
                .await
        },
    )
    .await;
}

#[tokio::test]
async fn as_an_agent_with_every_grant_and_once_it_is_removed() {
    let world = World::start().await;
    world.add_agent("coder", Grant::ALL).await;
    let identity = world.home().load_agent("coder").unwrap();
    let agent = world.connect(&identity).await.unwrap();
    check_over(&agent, |row| row.for_those(&[Open::Agent])).await;

    world
        .import_client(vestibule_sandbox::google::DESKTOP_CLIENT)
        .await;
    world
        .call(RemoveAgent {
            name: "coder".into(),
        })
        .await
        .unwrap();
    assert_eq!(agent.closed().await, [], "an agent gets no events");
    check_over(&agent, |_| Err(Code::NotRunning)).await;
    check(
        |_| Err(Code::Refused),
        async |row| {
            world
                .connect(&identity)
                .await?
                .request(row.request.clone())
                .await
        },
    )
    .await;
}
