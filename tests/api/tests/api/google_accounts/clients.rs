//! Client files, good and bad, and several clients side by side.

use super::*;
use vestibule_harness::draft;
use vestibule_sandbox::google::{IOS_CLIENT, WORK, WORK_CLIENT};

#[tokio::test]
async fn a_bad_file_is_named_never_echoed_and_changes_nothing() {
    let world = World::start().await;
    let agent = writer(&world).await;
    let before = world.call(ListAccounts {}).await.unwrap();
    let (good, secret) = (world.client_file(DESKTOP_CLIENT), "never-to-be-repeated");
    let files = [
        (
            json!({"type": "service_account", "private_key": secret}).to_string(),
            "a service-account key",
        ),
        (
            json!({"type": "authorized_user", "refresh_token": secret}).to_string(),
            "a token file",
        ),
        (
            json!({"token": secret, "client_id": DESKTOP_CLIENT}).to_string(),
            "a token file",
        ),
        (
            json!({"type": "external_account", "audience": secret}).to_string(),
            "external account",
        ),
        (
            json!({"installed": {"client_id": DESKTOP_CLIENT}}).to_string(),
            "Add secret",
        ),
        (
            json!({"installed": {"client_id": "a b", "client_secret": secret}}).to_string(),
            "client id",
        ),
        (json!({"name": secret}).to_string(), "other JSON"),
        (json!([secret]).to_string(), "other JSON"),
        (
            format!("-----BEGIN PRIVATE KEY-----\n{secret}"),
            "a key or certificate",
        ),
        (format!("<html>{secret}</html>"), "a web page"),
        (format!("%PDF-1.7\0{secret}"), "not JSON"),
        (good[..good.len() - 3].to_owned(), "broken JSON"),
        (
            good.replace("installed", "web"),
            "already imported as a desktop client",
        ),
        (
            world
                .client_file(IOS_CLIENT)
                .replace(GOOGLE_IOS_BUNDLE_ID, "org.example.other"),
            "for another app",
        ),
        (" \n".to_owned(), "an empty file"),
        (" ".repeat(MAX_CLIENT_FILE_BYTES + 1), "too large"),
    ];
    for (file, named) in files {
        let problem = import(&world, file).await.unwrap_err();
        assert!(problem.message.contains(named), "{named}: {problem:?}");
        assert!(
            matches!(problem.error, Code::BadClientFile | Code::TooLarge),
            "{problem:?}"
        );
    }
    assert_eq!(world.call(ListAccounts {}).await.unwrap(), before);
    world.sandbox.google(|google| google.expire_access_tokens());
    read(&agent)
        .await
        .expect("the stored secret to refresh the token");
    world.evidence().assert_free_of(&[secret]);
    world.assert_no_leaks();
}

#[tokio::test]
async fn a_files_own_endpoints_are_ignored() {
    let world = World::start().await;
    let file = world
        .client_file(DESKTOP_CLIENT)
        .replace("googleapis.com", "example.net");
    import(&world, file.replace("accounts.google.com", "example.net"))
        .await
        .unwrap();
    world
        .sign_in_google(adding(MAIL), Consent::allow())
        .await
        .unwrap();
    assert!(
        world
            .sandbox
            .requests()
            .iter()
            .all(|request| !request.host.contains("example.net"))
    );
}

#[tokio::test]
async fn the_same_id_again_replaces_only_the_secret() {
    let world = World::start().await;
    let agent = writer(&world).await;
    let before = world.call(ListAccounts {}).await.unwrap();
    world.sandbox.google(|google| {
        (
            google.reset_client_secret(DESKTOP_CLIENT),
            google.expire_access_tokens(),
        )
    });
    assert_eq!(code(read(&agent).await), Code::ClientRejected);
    assert_eq!(status(&world).await, AccountStatus::Blocked);

    world.import_client(DESKTOP_CLIENT).await;
    assert_eq!(world.call(ListAccounts {}).await.unwrap(), before);
    read(&agent).await.unwrap();
    world.assert_no_leaks();
}

#[tokio::test]
async fn a_work_and_a_personal_account_each_keep_their_own_client() {
    let world = World::start().await;
    world.connect_google(OWNER, MAIL).await;
    world.import_client(WORK_CLIENT).await;
    assert_eq!(code(world.call(adding(MAIL)).await), Code::ClientAmbiguous);

    let at_work = StartGoogle {
        client: Some(WORK_CLIENT.to_owned()),
        ..adding(MAIL)
    };
    let started = world.call(at_work.clone()).await.unwrap();
    let stopped = world
        .sandbox
        .browser()
        .consent(&started.authorize_url, Consent::allow().account(OWNER))
        .await;
    assert!(stopped.unwrap_err().to_string().contains("org_internal"));
    world
        .sign_in_google(at_work, Consent::allow().account(WORK))
        .await
        .unwrap();
    assert_eq!(connected(&world).await, [OWNER, WORK]);
    for (account, client) in [(OWNER, DESKTOP_CLIENT), (WORK, WORK_CLIENT)] {
        let again = world
            .sign_in_google(reconnecting(account), Consent::allow())
            .await
            .unwrap();
        assert_eq!(again.client.unwrap(), client);
        assert_eq!(
            code(
                world
                    .call(RemoveGoogleClient {
                        client: client.to_owned()
                    })
                    .await
            ),
            Code::ClientInUse
        );
    }

    let agent = world
        .add_agent_with("writer", MAIL, &["--account", OWNER, "--account", WORK])
        .await;
    assert_eq!(
        code(agent.call("mail_draft", draft("Whose?")).await),
        Code::AccountAmbiguous
    );
    world.sandbox.google(|google| google.expire_access_tokens());
    for account in [OWNER, WORK] {
        let mut arguments = draft("The same in both");
        arguments["account"] = account.into();
        let asked = world.ask(&agent, "mail_draft", arguments).await;
        assert_eq!(asked.approval.account, account);
        asked.approve().await.unwrap();
        assert_eq!(asked.result().await.unwrap()["account"], account);
    }
    let saved = world.sandbox.google(|google| google.drafts());
    assert_eq!(
        saved
            .iter()
            .map(|draft| (&*draft.account, &*draft.from))
            .collect::<Vec<_>>(),
        [(OWNER, OWNER), (WORK, WORK)]
    );

    disconnect(&world, false).await.unwrap();
    world
        .call(RemoveGoogleClient {
            client: DESKTOP_CLIENT.to_owned(),
        })
        .await
        .unwrap();
    assert_eq!(connected(&world).await, [WORK]);
    read(&agent).await.unwrap();
}

#[tokio::test]
async fn an_ios_client_comes_back_by_deep_link_and_needs_no_secret() {
    let world = World::start().await;
    assert_eq!(world.import_client(IOS_CLIENT).await.kind, ClientKind::Ios);
    assert_eq!(code(world.call(adding(MAIL)).await), Code::RedirectRefused);

    let started = world
        .call(StartGoogle {
            redirect_uri: None,
            ..adding(MAIL)
        })
        .await
        .unwrap();
    let link = world
        .sandbox
        .browser()
        .consent(&started.authorize_url, Consent::allow())
        .await
        .unwrap()
        .url;
    assert!(
        link.starts_with("app.vestibule.desktop:/oauth/google?"),
        "{link}"
    );
    world
        .call(CompleteGoogle(Redirect::parse(&link).unwrap()))
        .await
        .unwrap();

    world.sandbox.google(|google| google.expire_access_tokens());
    read(&world.add_agent("reader", MAIL).await).await.unwrap();
    assert_eq!(
        token_requests(&world, "refresh_token")[0].field("client_secret"),
        None
    );
}

#[tokio::test]
async fn a_desktop_client_redirects_only_to_loopback_even_if_google_would_take_more() {
    let world = with_client().await;
    world
        .sandbox
        .google(|google| google.switches.desktop_custom_scheme = true);
    let to = |uri: Option<&str>| StartGoogle {
        redirect_uri: uri.map(str::to_owned),
        ..adding(MAIL)
    };
    for uri in [
        None,
        Some(GOOGLE_DEEP_LINK),
        Some("https://example.net/"),
        Some("http://localhost.example.net:80/"),
    ] {
        assert_eq!(
            code(world.call(to(uri)).await),
            Code::RedirectRefused,
            "{uri:?}"
        );
    }
    for uri in [
        "http://127.0.0.1:50001",
        "http://localhost:50002/",
        "http://[::1]:50003/oauth",
    ] {
        world
            .sign_in_google(to(Some(uri)), Consent::allow())
            .await
            .expect(uri);
    }
}
