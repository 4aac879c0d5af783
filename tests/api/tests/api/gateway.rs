//! A body on a server behind real nginx, which sees only ciphertext.

use serde_json::json;
use vestibule_envelope::{Identity, KeyPair, PublicKey};
use vestibule_harness::{Device, Gateway, LOOPBACK_REDIRECT, Recorder, World, draft, eventually};
use vestibule_protocol::*;
use vestibule_sandbox::google::{DESKTOP_CLIENT, OWNER, WEB_CLIENT};
use vestibule_sandbox::{Consent, SecretKind, github, linear};

async fn behind_nginx() -> (World, Gateway, Identity) {
    let world = World::setup().listen().start().await;
    let gateway = Gateway::start(world.listen_address()).await;
    let laptop = world.pair(&gateway.url(), "laptop").await;
    (world, gateway, laptop)
}

fn mail_allowance() -> Allowance {
    Allowance {
        grants: [Grant::MailRead, Grant::MailDraft].into(),
        ..Allowance::default()
    }
}

async fn next_approval(device: &Device) -> Approval {
    eventually("an approval", || async {
        device.call(ListApprovals {}).await.unwrap().approvals.pop()
    })
    .await
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs nginx")]
async fn one_body_serves_a_server_agent_and_a_laptop_agent_and_the_gateway_learns_nothing() {
    let (world, gateway, laptop) = behind_nginx().await;
    let device = world.connect(&laptop).await.unwrap();
    let file = Entered::new(world.client_file(DESKTOP_CLIENT).into_bytes());
    device.call(ImportGoogleClient { file }).await.unwrap();
    let redirect_uri = Some(LOOPBACK_REDIRECT.to_owned());
    let start = StartGoogle {
        capabilities: [Grant::MailDraft].into(),
        redirect_uri,
        ..StartGoogle::default()
    };
    let redirect = world
        .consent(&device.call(start).await.unwrap(), Consent::allow())
        .await;
    device.call(CompleteGoogle(redirect.clone())).await.unwrap();

    let consent = Consent::allow().account(linear::STUDIO);
    let started = device.call(StartLinear::default()).await.unwrap();
    device
        .call(CompleteLinear(world.consent(&started, consent).await))
        .await
        .unwrap();
    world.sandbox.github(|github| github.switches.interval = 0);
    device
        .call(SetApps {
            github_client_id: Some(github::OAUTH_APP.into()),
            ..SetApps::default()
        })
        .await
        .unwrap();
    let DeviceCode {
        flow, user_code, ..
    } = device.call(StartGithub::default()).await.unwrap();
    world
        .sandbox
        .browser()
        .enter_github_code(&user_code, Consent::allow())
        .await
        .unwrap();
    assert!(matches!(
        device.call(PollGithub { flow }).await.unwrap(),
        Polled::Connected { .. }
    ));

    // The server's agent joins over TLS from a third home.
    let server = world
        .another_machine()
        .with_env("SSL_CERT_FILE", gateway.certificate());
    let agent = Some(UpdateAgent {
        name: "server-agent".into(),
        allowance: mail_allowance(),
    });
    let link = device
        .call(Pair {
            url: gateway.tls_url(),
            agent,
        })
        .await
        .unwrap()
        .link;
    assert_eq!(
        world
            .another_machine()
            .cli_json(&["join", &link])
            .await
            .unwrap_err()
            .error,
        Code::Unreachable
    );
    server.cli(&["join", &link]).await.success();

    // The laptop's is added as the window adds it: only the public half of its key travels.
    let (at_laptop, keys) = (world.another_machine(), KeyPair::generate().unwrap());
    let add = AddAgent {
        name: "laptop-agent".into(),
        allowance: mail_allowance(),
        public_key: keys.public.to_hex(),
    };
    let body_key = PublicKey::from_hex(&device.call(add).await.unwrap().body_key).unwrap();
    at_laptop
        .home()
        .save_agent(
            "laptop-agent",
            &Identity {
                url: laptop.url.clone(),
                body_key,
                keys,
            },
        )
        .unwrap();

    for agent in [
        server.agent("server-agent").await,
        at_laptop.agent("laptop-agent").await,
    ] {
        agent
            .call("mail_search", json!({"query": "subject:Lunch"}))
            .await
            .unwrap();
        let call = agent.start("mail_draft", draft(&format!("Invoice of {}", agent.name)));
        let approval = next_approval(&device).await;
        assert_eq!(approval.agent, agent.name);
        assert_eq!(
            device
                .decide(&approval, true)
                .await
                .unwrap()
                .decided_by
                .unwrap(),
            "laptop"
        );
        assert_eq!(call.await.unwrap().unwrap()["status"], "confirmed");
    }
    assert_eq!(world.sandbox.google(|google| google.drafts().len()), 2);

    let words = [
        OWNER,
        "billing@",
        "Invoice",
        "Thursday",
        "google",
        "Google",
        "gmail.",
        "laptop",
        "mail_draft",
    ];
    let mut hidden = [
        world.sandbox.secrets(),
        vec![link, user_code, redirect.state.expose().clone()],
    ]
    .concat();
    hidden.extend(
        words
            .into_iter()
            .chain(ROUTES.iter().map(|route| route.path))
            .map(str::to_owned),
    );
    hidden.extend([github::OWNER, "github", "linear"].map(str::to_owned));
    hidden.extend(
        [
            "ListApprovals",
            "CompleteGoogle",
            "\"request\"",
            "\"result\"",
        ]
        .map(str::to_owned),
    );
    let (seen, log) = (gateway.evidence(), world.stop().await);
    assert!(
        gateway.recorder.bytes_passed() > 5_000 && !seen.find(&["GET /v1/envelope"]).is_empty()
    );
    seen.with("the body's log", log.stdout + &log.stderr)
        .assert_free_of(&hidden);
    world.assert_no_leaks();
}

/// The control: a client masks its frames, so a plain search of the bytes would pass even without
/// encryption.
#[tokio::test]
async fn the_recording_would_show_plain_text_in_a_masked_frame() {
    use futures::{SinkExt, StreamExt};
    let world = World::setup().listen().start().await;
    let recorder = Recorder::start(world.listen_address()).await;
    let (mut socket, _) =
        tokio_tungstenite::connect_async(format!("ws://{}/v1/envelope", recorder.address))
            .await
            .unwrap();
    socket.send(OWNER.as_bytes().into()).await.unwrap();
    socket.next().await;
    let sources: Vec<_> = recorder
        .evidence()
        .find(&[OWNER])
        .into_iter()
        .map(|leak| leak.source)
        .collect();
    assert_eq!(sources, ["payloads"]);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs nginx")]
async fn what_waited_is_there_after_a_dropped_link_and_a_restart() {
    let (world, gateway, laptop) = behind_nginx().await;
    world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let (device, server) = (
        world.connect(&laptop).await.unwrap(),
        world.another_machine(),
    );
    let agent = UpdateAgent {
        name: "writer".into(),
        allowance: mail_allowance(),
    };
    server
        .cli(&[
            "join",
            &world
                .pairing_link(&gateway.url(), Some(agent))
                .await
                .expose(),
        ])
        .await
        .success();
    let agent = server.agent("writer").await;
    let asked = world.ask(&agent, "mail_draft", draft("Paid")).await;

    gateway.recorder.cut();
    device.closed().await;
    let device = world.connect(&laptop).await.unwrap();
    assert_eq!(
        device
            .decide(&next_approval(&device).await, true)
            .await
            .unwrap()
            .status,
        Status::Confirmed
    );
    assert_eq!(asked.result().await.unwrap()["status"], "confirmed");

    let waiting = world
        .ask(&agent, "mail_draft", draft("Later"))
        .await
        .approval;
    world.kill().await;
    assert_eq!(
        agent.call("accounts", json!({})).await.unwrap_err().error,
        Code::Unreachable
    );
    world.restart().await;
    let device = world.connect(&laptop).await.unwrap();
    assert_eq!(
        device.call(ListApprovals {}).await.unwrap().approvals,
        [waiting]
    );
    agent.call("accounts", json!({})).await.unwrap();
    assert_eq!(world.sandbox.google(|google| google.drafts().len()), 1);
}

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs nginx")]
async fn a_web_client_signs_in_through_the_gateway_which_logs_no_code() {
    let (world, gateway, laptop) = behind_nginx().await;
    let callback = format!("{}/oauth/google/callback", gateway.url());
    world
        .sandbox
        .google(|google| google.client(WEB_CLIENT).redirect_uris.push(callback));
    world.import_client(WEB_CLIENT).await;
    let device = world.connect(&laptop).await.unwrap();
    let start = StartGoogle {
        capabilities: [Grant::MailRead].into(),
        ..StartGoogle::default()
    };
    let Started {
        flow,
        authorize_url,
        ..
    } = device.call(start).await.unwrap();
    assert_eq!(
        world
            .sandbox
            .browser()
            .sign_in(&authorize_url, Consent::allow())
            .await
            .unwrap()
            .status,
        200
    );

    assert_eq!(
        world.account(Provider::Google).await.status,
        AccountStatus::NotConnected
    );
    device
        .call(ConfirmSignIn {
            flow,
            account: OWNER.into(),
        })
        .await
        .unwrap();
    let seen = gateway.evidence();
    seen.assert_free_of(&world.sandbox.secrets_except(&[SecretKind::Code]));
    seen.assert_free_of(&[OWNER]);
    // The code is the one thing that the gateway can read.
    let codes = seen.find(&world.sandbox.secrets());
    assert!(
        !codes.is_empty() && codes.iter().all(|leak| !leak.source.contains("logs")),
        "{codes:#?}"
    );
}
