//! A wait that a provider asks for is obeyed: nothing is sent until it ends, whichever API or
//! endpoint named it.

use crate::work::{GITHUB, LINEAR};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use vestibule_harness::{Agent, World, draft};
use vestibule_protocol::{AccountStatus, Code, Grant, ListAccounts, Status};
use vestibule_sandbox::google::{OWNER, WORK};
use vestibule_sandbox::{github, linear};

const GOOGLE: &[Grant] = &[
    Grant::MailRead,
    Grant::MailDraft,
    Grant::CalendarRead,
    Grant::DriveRead,
];
const WAIT: i64 = 900;

async fn everything_connected() -> (World, Agent) {
    let world = World::with_clock().await;
    world.connect_google(OWNER, GOOGLE).await;
    world.connect_github(github::OWNER).await;
    world.connect_linear(linear::STUDIO).await;
    let agent = world.add_agent("all", Grant::ALL).await;
    (world, agent)
}

fn expire_access_tokens(world: &World) {
    world.sandbox.google(|google| google.expire_access_tokens());
    world.sandbox.github(|github| github.expire_access_tokens());
    world.sandbox.linear(|linear| linear.expire_access_tokens());
}

/// The call meets the wait, is refused again without a request to `place`, and works once the wait
/// is over.
async fn assert_obeyed(world: &World, agent: &Agent, place: &str, tool: &str, arguments: Value) {
    world.sandbox.clear_requests();
    for _ in 0..2 {
        let problem = agent.call(tool, arguments.clone()).await.unwrap_err();
        let is_about_the_wait = problem
            .retry_after
            .is_some_and(|left| (WAIT - 60..=WAIT + 1).contains(&(left as i64)));
        assert!(
            is_about_the_wait && problem.message.contains("Retry in"),
            "{place}: {problem:?}"
        );
        assert_eq!(world.sandbox.requests_to("*", place).len(), 1, "{place}");
    }
    world.shift_clock(WAIT + 2);
    agent.call(tool, arguments).await.unwrap();
    world.shift_clock(0);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn retry_after_holds_back_every_api_and_token_endpoint() {
    let (world, agent) = everything_connected().await;
    let lunch = world
        .sandbox
        .google(|google| google.mailbox(OWNER).find("Lunch"))
        .id;
    let date = (Timestamp::now() + SignedDuration::from_secs(WAIT))
        .strftime("%a, %d %b %Y %H:%M:%S GMT")
        .to_string();
    let (seconds, [github, linear]) = (
        WAIT.to_string(),
        [GITHUB, LINEAR].map(|it| json!({"id": it.issue})),
    );
    for (place, status, wait, tool, arguments) in [
        ("/calendar/v3/", 429, &date, "calendar_events", json!({})),
        (
            "gmail.googleapis.com",
            429,
            &seconds,
            "mail_read",
            json!({"id": lunch}),
        ),
        ("/drive/v3/", 503, &seconds, "drive_search", json!({})),
        ("api.github.com", 403, &seconds, "work_show", github.clone()),
        (
            "mcp.linear.app/mcp",
            429,
            &seconds,
            "work_show",
            linear.clone(),
        ),
        (
            "oauth2.googleapis.com/token",
            429,
            &seconds,
            "drive_search",
            json!({}),
        ),
        (
            "github.com/login/oauth/access_token",
            429,
            &seconds,
            "work_show",
            github,
        ),
        ("mcp.linear.app/token", 503, &seconds, "work_show", linear),
    ] {
        if place.ends_with("token") {
            expire_access_tokens(&world);
        }
        world.sandbox.on("*", place).answer_with(
            status,
            &[("retry-after", wait)],
            json!({"message": "Slow down"}),
        );
        assert_obeyed(&world, &agent, place, tool, arguments).await;
    }
    let accounts = world.call(ListAccounts {}).await.unwrap().accounts;
    assert!(
        accounts
            .iter()
            .filter(|account| account.id.is_some())
            .all(|account| account.status == AccountStatus::Connected),
        "{accounts:?}"
    );
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn gmails_time_is_read_from_its_message_and_holds_back_only_that_mailbox() {
    let (world, agent) = everything_connected().await;
    world.connect_google(WORK, GOOGLE).await;
    let other = world
        .add_agent_with("other", GOOGLE, &["--account", WORK])
        .await;
    let asked = world.ask(&agent, "mail_draft", draft("Waiting")).await;
    let shut_out_until = |time| {
        world
            .sandbox
            .google(|google| google.user(OWNER).usage.shut_out_until = time)
    };
    shut_out_until(Timestamp::now().as_second() + WAIT);
    let problem = agent.call("mail_search", json!({})).await.unwrap_err();
    assert!(
        problem.error == Code::RateLimited && problem.retry_after > Some(800),
        "{problem:?}"
    );

    world.sandbox.clear_requests();
    assert!(
        agent
            .call("mail_search", json!({"query": "other"}))
            .await
            .unwrap_err()
            .retry_after
            > Some(800)
    );
    assert!(
        asked
            .approve()
            .await
            .unwrap_err()
            .message
            .contains("still waits")
    );
    assert!(world.sandbox.requests().is_empty());
    agent.call("calendar_events", json!({})).await.unwrap();
    other.call("mail_search", json!({})).await.unwrap();

    shut_out_until(0);
    world.shift_clock(WAIT + 2);
    assert_eq!(asked.approve().await.unwrap().status, Status::Confirmed);
}

#[tokio::test]
async fn a_short_wait_and_a_rate_limit_that_names_none_are_sat_out() {
    let (world, agent) = everything_connected().await;
    for tool in ["calendar_events", "drive_search"] {
        world
            .sandbox
            .google(|google| google.switches.crowded_calls = 1);
        agent.call(tool, json!({})).await.unwrap();
    }
    world
        .sandbox
        .on("GET", "api.github.com")
        .answer_with(429, &[("retry-after", "1")], "{}");
    agent
        .call("work_show", json!({"id": GITHUB.issue}))
        .await
        .unwrap();
}
