//! What a sign-in asks for, and what may and may not finish it.

use super::*;
use std::collections::HashMap;
use vestibule_sandbox::google::WORK;

fn parameters(started: &Started) -> HashMap<String, String> {
    url::Url::parse(&started.authorize_url)
        .unwrap()
        .query_pairs()
        .into_owned()
        .collect()
}

/// Short, sorted, and without the three that only say who signs in.
async fn scopes_asked(world: &World, start: StartGoogle) -> String {
    let all =
        parameters(&world.call(start).await.unwrap())["scope"].replace(GOOGLE_SCOPE_PREFIX, "");
    let (identity, mut others): (Vec<_>, Vec<_>) = all
        .split(' ')
        .partition(|scope| ["openid", "email", "profile"].contains(scope));
    assert_eq!(identity.len(), 3, "{all}");
    others.sort();
    others.join(" ")
}

#[tokio::test]
async fn only_the_chosen_jobs_scopes_are_asked_for() {
    let world = World::start().await;
    assert_eq!(code(world.call(adding(MAIL)).await), Code::Unconfigured);
    world.import_client(DESKTOP_CLIENT).await;
    for (start, scopes) in [
        (adding(&[Grant::MailRead]), "gmail.readonly"),
        (adding(&[Grant::MailDraft]), "gmail.compose gmail.readonly"),
        (
            StartGoogle {
                draft_only: true,
                ..adding(MAIL)
            },
            "gmail.drafts.create gmail.readonly",
        ),
        (adding(&[Grant::CalendarRead]), "calendar.events.readonly"),
        (adding(&[Grant::DriveRead]), "drive.metadata.readonly"),
    ] {
        assert_eq!(scopes_asked(&world, start).await, scopes);
    }
    for jobs in [&[][..], &[Grant::WorkRead]] {
        assert_eq!(code(world.call(adding(jobs)).await), Code::BadRequest);
    }
}

#[tokio::test]
async fn each_sign_in_has_its_own_state_nonce_and_challenge() {
    let world = with_client().await;
    let first = parameters(&world.call(adding(MAIL)).await.unwrap());
    let second = parameters(&world.call(adding(MAIL)).await.unwrap());
    for name in ["state", "nonce", "code_challenge"] {
        assert!(
            first[name] != second[name] && first[name].len() >= 43,
            "{name} has 256 bits"
        );
    }
    let fixed = ["code_challenge_method", "access_type", "prompt"].map(|name| &first[name]);
    assert_eq!(fixed, ["S256", "offline", "select_account consent"]);
}

#[tokio::test]
async fn capabilities_come_from_what_was_granted() {
    let world = with_client().await;
    let jobs = [Grant::MailRead, Grant::MailDraft, Grant::DriveRead];
    for consent in [Consent::deny(), Consent::allow().only(&[])] {
        assert_eq!(
            code(world.sign_in_google(adding(&jobs), consent).await),
            Code::ConsentDenied
        );
    }
    assert_eq!(status(&world).await, AccountStatus::NotConnected);

    let account = world
        .sign_in_google(adding(&jobs), Consent::allow().without("gmail.compose"))
        .await
        .unwrap();
    assert_eq!(
        account.capabilities,
        [Grant::MailRead, Grant::DriveRead].into()
    );
    assert!(
        account.scopes.contains(&"email".to_owned()) && account.scopes.len() == 5,
        "{:?}",
        account.scopes
    );
    let agent = world.add_agent("writer", MAIL).await;
    assert_eq!(
        code(
            agent
                .call("mail_draft", vestibule_harness::draft("No scope"))
                .await
        ),
        Code::ScopeMissing
    );

    world.restart().await;
    assert_eq!(
        world.account(Provider::Google).await,
        Account {
            ask_agents: false,
            ..account
        }
    );
}

#[tokio::test]
async fn a_reconnect_asks_for_old_and_new_scopes_and_keeps_the_narrow_one() {
    let world = with_client().await;
    world
        .sign_in_google(
            StartGoogle {
                draft_only: true,
                ..adding(MAIL)
            },
            Consent::allow(),
        )
        .await
        .unwrap();
    for (job, scopes) in [
        (None, "gmail.drafts.create gmail.readonly"),
        (
            Some(Grant::DriveRead),
            "drive.metadata.readonly gmail.drafts.create gmail.readonly",
        ),
        (Some(Grant::MailDraft), "gmail.compose gmail.readonly"),
    ] {
        let start = StartGoogle {
            capabilities: job.into_iter().collect(),
            ..reconnecting(OWNER)
        };
        assert_eq!(scopes_asked(&world, start).await, scopes);
    }
}

#[tokio::test]
async fn a_refused_draft_only_scope_says_what_to_do() {
    let world = with_client().await;
    world
        .sandbox
        .google(|google| google.switches.refuse_draft_scope = true);
    let refused = world
        .sign_in_google(
            StartGoogle {
                draft_only: true,
                ..adding(MAIL)
            },
            Consent::allow(),
        )
        .await;
    assert!(
        refused
            .unwrap_err()
            .message
            .contains("connect again without it")
    );
}

#[tokio::test]
async fn another_account_during_a_reconnect_is_rejected_and_can_be_added() {
    let world = World::start().await;
    let before = world.connect_google(OWNER, MAIL).await;
    let switched = world
        .sign_in_google(reconnecting(OWNER), Consent::allow().account(WORK))
        .await;
    assert_eq!(code(switched), Code::WrongAccount);
    assert_eq!(
        (
            world.account(Provider::Google).await,
            connected(&world).await.len()
        ),
        (before, 1)
    );
    assert_eq!(
        code(world.call(reconnecting(WORK)).await),
        Code::NotConnected
    );

    world
        .sign_in_google(adding(MAIL), Consent::allow().account(WORK))
        .await
        .unwrap();
    assert_eq!(connected(&world).await, [OWNER, WORK]);
    assert!(
        world.sandbox.requests_to("POST", "/revoke").is_empty(),
        "that would end the good grant too"
    );
}

#[tokio::test]
async fn an_account_is_known_by_its_subject_and_not_by_its_address() {
    let world = World::start().await;
    let agent = writer(&world).await;
    let renamed = "renamed@example.com";
    world
        .sandbox
        .google(|google| google.user(OWNER).email = renamed.to_owned());
    world
        .sign_in_google(reconnecting(OWNER), Consent::allow().account(renamed))
        .await
        .unwrap();
    assert_eq!(connected(&world).await, [renamed]);
    read(&agent).await.unwrap();

    world
        .sandbox
        .google(|google| google.user(renamed).sub = "100000000000000000077".to_owned());
    assert_eq!(
        code(
            world
                .sign_in_google(reconnecting(renamed), Consent::allow())
                .await
        ),
        Code::WrongAccount
    );
}

#[tokio::test]
async fn a_forged_redirect_spends_nothing_and_a_true_one_works_once() {
    let world = with_client().await;
    let CompleteGoogle(real) = consented(&world, adding(MAIL)).await;
    for (forged, expected) in [
        (
            Redirect {
                state: Entered::new("guessed".to_owned()),
                ..real.clone()
            },
            Code::UnknownFlow,
        ),
        (
            Redirect {
                state: Entered::new(String::new()),
                ..real.clone()
            },
            Code::UnknownFlow,
        ),
        (
            Redirect {
                iss: Some("https://example.net".to_owned()),
                ..real.clone()
            },
            Code::BadRedirect,
        ),
        (
            Redirect {
                code: None,
                ..real.clone()
            },
            Code::BadRedirect,
        ),
    ] {
        assert_eq!(code(world.call(CompleteGoogle(forged)).await), expected);
    }
    assert_eq!(
        code(world.call(CompleteLinear(real.clone())).await),
        Code::UnknownFlow
    );
    assert!(token_requests(&world, "authorization_code").is_empty());

    let (first, second) = tokio::join!(
        world.call(CompleteGoogle(real.clone())),
        world.call(CompleteGoogle(real.clone()))
    );
    assert!(first.is_ok() != second.is_ok(), "{first:?} {second:?}");
    assert_eq!(first.and(second).unwrap_err().error, Code::UnknownFlow);
    assert_eq!(
        code(world.call(CompleteGoogle(real)).await),
        Code::UnknownFlow
    );
    assert_eq!(token_requests(&world, "authorization_code").len(), 1);
    world.assert_no_leaks();
}

#[tokio::test]
async fn the_code_of_another_sign_in_fails_on_pkce() {
    let world = with_client().await;
    let (ours, theirs) = (
        consented(&world, adding(MAIL)).await,
        consented(&world, adding(MAIL)).await,
    );
    let crossed = Redirect {
        code: theirs.0.code,
        ..ours.0
    };
    assert_eq!(
        code(world.call(CompleteGoogle(crossed)).await),
        Code::SignInFailed
    );
    assert_eq!(status(&world).await, AccountStatus::NotConnected);
}

#[tokio::test]
async fn a_sign_in_that_never_calls_back_blocks_no_other() {
    let world = with_client().await;
    world
        .sandbox
        .google(|google| google.client(DESKTOP_CLIENT).testing = true);
    let stuck = world.call(adding(MAIL)).await.unwrap();
    let stopped = world
        .sandbox
        .browser()
        .consent(&stuck.authorize_url, Consent::allow())
        .await
        .unwrap_err();
    assert!(stopped.to_string().contains("access_denied"), "{stopped}");
    world
        .sandbox
        .google(|google| google.client(DESKTOP_CLIENT).test_users = vec![OWNER.into()]);
    world
        .sign_in_google(adding(MAIL), Consent::allow())
        .await
        .unwrap();
    assert_eq!(
        world.call(CheckSignIn { flow: stuck.flow }).await.unwrap(),
        SignInProgress::Pending
    );
}

#[tokio::test]
async fn two_terminals_sign_in_at_once_each_on_a_port_of_its_own() {
    let world = with_client().await;
    let mut waiting = Vec::new();
    for account in [OWNER, WORK] {
        let command = world.spawn(&["accounts", "connect", "google"]);
        waiting.push((
            command.stderr_line(|line| line.starts_with("http")).await,
            command,
            account,
        ));
    }
    for (link, command, account) in waiting {
        world
            .sandbox
            .browser()
            .sign_in(&link, Consent::allow().account(account))
            .await
            .unwrap();
        assert!(command.finish().await.success().contains(account));
    }
    assert_eq!(connected(&world).await, [OWNER, WORK]);
}

#[tokio::test]
async fn cancelling_and_restarting_each_end_a_sign_in() {
    let world = with_client().await;
    let started = world.call(adding(MAIL)).await.unwrap();
    let redirect = world.consent(&started, Consent::allow()).await;
    let exchange = world.sandbox.on("POST", "/token").hold_after();
    let cancel = async {
        exchange.arrived().await;
        world
            .call(CancelSignIn { flow: started.flow })
            .await
            .unwrap();
        exchange.release().await;
    };
    assert_eq!(
        code(tokio::join!(world.call(CompleteGoogle(redirect)), cancel).0),
        Code::UnknownFlow
    );

    let before_restart = consented(&world, adding(MAIL)).await;
    world.restart().await;
    assert_eq!(code(world.call(before_restart).await), Code::UnknownFlow);
    assert_eq!(status(&world).await, AccountStatus::NotConnected);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn a_sign_in_lasts_ten_minutes() {
    let world = World::with_clock().await;
    world.import_client(DESKTOP_CLIENT).await;
    let (late, in_time) = (
        consented(&world, adding(MAIL)).await,
        consented(&world, adding(MAIL)).await,
    );
    world.shift_clock(8 * 60);
    world.call(in_time).await.unwrap();
    world.shift_clock(10 * 60);
    assert_eq!(code(world.call(late.clone()).await), Code::FlowExpired);
    world.shift_clock(0);
    assert_eq!(
        code(world.call(late).await),
        Code::UnknownFlow,
        "setting the clock back revives nothing"
    );
    assert_eq!(token_requests(&world, "authorization_code").len(), 1);
}
