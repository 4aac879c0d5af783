//! One table of tests, which every provider must pass.

mod case;

use case::{Case, connect};
use futures::future::join_all;
use serde_json::json;
use vestibule_harness::{Evidence, written_at_fakes};
use vestibule_protocol::{AccountStatus, Code, Disconnect, Provider, ROUTES};

macro_rules! on_every_provider {
    ($($test:ident),* $(,)?) => {
        $(mod $test {
            on_every_provider!(
                $test: google Google, github Github, linear Linear, slack Slack, notion Notion
            );
        })*
    };
    ($test:ident: $($name:ident $provider:ident),*) => {$(
        #[tokio::test]
        async fn $name() {
            super::$test(super::Case::start(super::Provider::$provider).await).await;
        }
    )*};
}

on_every_provider!(
    a_sign_in_outlasts_a_restart_and_one_that_was_revoked_is_reconnected,
    racing_calls_refresh_once_and_the_new_tokens_survive_a_kill,
    a_disconnect_ends_the_access_and_what_waited,
    a_write_whose_reply_is_lost_is_made_once_and_reported_truly,
    no_token_is_anywhere_even_when_errors_echo_it,
);

async fn a_sign_in_outlasts_a_restart_and_one_that_was_revoked_is_reconnected(case: Case) {
    let Case {
        world, provider, ..
    } = &case;
    world.restart().await;
    assert!(case.read().await.unwrap() > 0);
    // PKCE's verifier, and a device flow's code, go from the body to the provider and nowhere else.
    let requests = world.sandbox.requests();
    let proofs: Vec<_> = requests
        .iter()
        .filter_map(|it| it.field("code_verifier").or(it.field("device_code")))
        .collect();
    assert!(!proofs.is_empty());
    world.evidence().assert_free_of(&proofs);

    case.revoke();
    assert_eq!(case.read().await.unwrap_err().error, Code::Reconnect);
    assert_eq!(
        world.account(*provider).await.status,
        AccountStatus::Reconnect
    );
    connect(world, *provider).await;
    assert!(case.read().await.unwrap() > 0);
}

async fn racing_calls_refresh_once_and_the_new_tokens_survive_a_kill(case: Case) {
    for round in 1..=3 {
        case.expire_access_tokens();
        let rows = join_all((0..8).map(|_| case.read())).await;
        assert!(rows.into_iter().all(|rows| rows.unwrap() > 0));
        assert_eq!(case.refreshes(), round);
        case.world.restart().await;
    }
}

async fn a_disconnect_ends_the_access_and_what_waited(case: Case) {
    let (
        Case {
            world,
            agent,
            provider,
        },
        (tool, arguments),
    ) = (&case, case.write("Never"));
    world.ask(agent, tool, arguments).await;
    assert!(case.has_access());
    let request = Disconnect {
        provider: *provider,
        account: None,
        forget: false,
    };
    assert!(world.call(request).await.unwrap().revoked && !case.has_access());
    assert_eq!(world.approvals().await, []);
    assert_eq!(case.read().await.unwrap_err().error, Code::NotConnected);
}

async fn a_write_whose_reply_is_lost_is_made_once_and_reported_truly(case: Case) {
    let Case { world, agent, .. } = &case;
    for (tag, arrives) in [("Arrived", true), ("Never arrived", false)] {
        let (tool, arguments) = case.write(tag);
        match arrives {
            true => case.on_write().act_then_drop(),
            false => case.on_write().drop_connection(),
        }
        let first = world.approved(agent, tool, arguments.clone()).await;
        let is_proved = arrives && case.has_markers();
        assert_eq!(
            first["status"],
            if is_proved { "confirmed" } else { "unknown" },
            "{tag}"
        );
        world.restart().await;
        assert_eq!(
            agent.call(tool, arguments).await.unwrap()["operation"],
            first["operation"]
        );
        assert_eq!(
            written_at_fakes(world)
                .iter()
                .filter(|it| *it == tag)
                .count(),
            usize::from(arrives)
        );
    }
}

async fn no_token_is_anywhere_even_when_errors_echo_it(case: Case) {
    let Case { world, agent, .. } = &case;
    let device = world.pair_device("laptop").await;
    case.expire_access_tokens();
    let (tool, arguments) = case.write("Quarterly figures");
    assert_eq!(
        world.approved(agent, tool, arguments).await["status"],
        "confirmed"
    );
    let echo = r#"{"ok": false, "error": "{secrets}", "message": "{secrets}"}"#;
    for status in [400, 403, 500] {
        world.sandbox.on("*", "").always().answer(status, echo);
        let error = case.read().await.unwrap_err().error;
        let expected: &[Code] = match status {
            500 => &[Code::ProviderUnavailable],
            // To an MCP server, 400 means that the session is over.
            400 => &[
                Code::BadRequest,
                Code::BadProviderReply,
                Code::ProviderRefused,
            ],
            _ => &[Code::ProviderRefused],
        };
        assert!(expected.contains(&error), "{status} gave {error}");
        world.sandbox.clear_faults();
    }
    let (tool, arguments) = case.write("Refused");
    case.on_write().answer(400, echo);
    assert_eq!(
        world.approved(agent, tool, arguments).await["status"],
        "failed"
    );
    for route in ROUTES.iter().filter(|route| route.method == "GET") {
        let request = serde_json::from_value(json!({"call": route.call, "with": {}})).unwrap();
        device.request(request).await.unwrap();
    }
    for command in ["accounts", "activity", "secrets", "doctor"] {
        world.cli(&[command]).await.success();
    }
    world.assert_no_leaks();
    Evidence::default()
        .with_files(world.home().path())
        .assert_free_of(&["Quarterly figures"]);
}
