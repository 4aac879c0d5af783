//! A Web client's redirect comes to the body's own page, bound to one browser, and waits for the
//! owner's word.

use super::*;
use vestibule_harness::{HttpReply, free_port, redirect_of};
use vestibule_sandbox::google::{WEB_CLIENT, WORK};

async fn register(world: &World, redirects: &[&str]) {
    world.sandbox.google(|google| {
        google.client(WEB_CLIENT).redirect_uris = redirects.iter().map(|&uri| uri.into()).collect()
    });
    world.import_client(WEB_CLIENT).await;
}

fn by_default() -> StartGoogle {
    StartGoogle {
        redirect_uri: None,
        ..adding(MAIL)
    }
}

async fn started() -> (World, Started) {
    let (world, callback) = (
        World::start().await,
        format!("http://127.0.0.1:{}/oauth/callback", free_port()),
    );
    register(&world, &[&callback]).await;
    let started = world.call(by_default()).await.unwrap();
    assert!(started.authorize_url.starts_with(&callback), "{started:?}");
    (world, started)
}

async fn get(world: &World, url: &str, headers: &[(&str, &str)]) -> HttpReply {
    let request = headers
        .iter()
        .fold(world.http("GET", url), |request, (name, value)| {
            request.header(*name, *value)
        });
    world.send(request).await.unwrap()
}

fn header<'a>(reply: &'a HttpReply, name: &str) -> &'a str {
    reply.headers[name].to_str().unwrap()
}

async fn progress(world: &World, started: &Started) -> Result<SignInProgress> {
    world
        .call(CheckSignIn {
            flow: started.flow.clone(),
        })
        .await
}

async fn confirm(world: &World, started: &Started, account: &str) -> Result<Account> {
    world
        .call(ConfirmSignIn {
            flow: started.flow.clone(),
            account: account.to_owned(),
        })
        .await
}

#[tokio::test]
async fn the_account_is_held_until_the_owner_confirms_it() {
    let (world, started) = started().await;
    assert_eq!(
        code(confirm(&world, &started, OWNER).await),
        Code::UnknownFlow
    );
    let page = world
        .sandbox
        .browser()
        .sign_in(&started.authorize_url, Consent::allow())
        .await
        .unwrap();
    assert!(
        page.status == 200 && !page.body.contains(OWNER),
        "a gateway reads this: {page:?}"
    );

    let held = HeldSignIn {
        flow: started.flow.clone(),
        provider: Provider::Google,
        account: OWNER.to_owned(),
    };
    assert_eq!(
        progress(&world, &started).await.unwrap(),
        SignInProgress::Held(held)
    );
    assert_eq!(
        code(confirm(&world, &started, WORK).await),
        Code::WrongAccount
    );
    assert_eq!(status(&world).await, AccountStatus::NotConnected);

    assert_eq!(
        confirm(&world, &started, OWNER)
            .await
            .unwrap()
            .client
            .unwrap(),
        WEB_CLIENT
    );
    world.sandbox.google(|google| google.expire_access_tokens());
    read(&world.add_agent("reader", MAIL).await).await.unwrap();
    world.assert_no_leaks();
}

#[tokio::test]
async fn the_callback_needs_the_start_pages_cookie_and_the_registered_origin_and_path() {
    let (world, started) = started().await;
    let opened = get(&world, &started.authorize_url, &[]).await;
    let (cookie, attributes) = header(&opened, "set-cookie").split_once(';').unwrap();
    assert!(
        ["HttpOnly", "SameSite=Lax", "Path=/oauth/callback"]
            .iter()
            .all(|it| attributes.contains(it))
    );
    assert_eq!(
        get(&world, &started.authorize_url, &[]).await.status,
        404,
        "the start page opens once"
    );

    let ended = world
        .sandbox
        .browser()
        .consent(header(&opened, "location"), Consent::allow())
        .await
        .unwrap();
    let ours = ("cookie", cookie);
    for (url, headers) in [
        (ended.url.clone(), vec![]),
        (
            ended.url.clone(),
            vec![("cookie", "vestibule_sign_in=guessed")],
        ),
        (ended.url.clone(), vec![ours, ("host", "example.net")]),
        (ended.url.replace("/callback", "/callback/"), vec![ours]),
        (ended.url.replace("state=", "state=x"), vec![ours]),
    ] {
        assert_eq!(get(&world, &url, &headers).await.status, 404, "{headers:?}");
    }
    // As a deep link from any page would arrive.
    assert_eq!(
        code(world.call(CompleteGoogle(redirect_of(&ended))).await),
        Code::UnknownFlow
    );
    assert_eq!(
        progress(&world, &started).await.unwrap(),
        SignInProgress::Pending
    );
    assert!(token_requests(&world, "authorization_code").is_empty());

    let accepted = get(
        &world,
        &format!("{}&next=https://example.net/", ended.url),
        &[ours],
    )
    .await;
    assert_eq!(
        (accepted.status, accepted.headers.get("location")),
        (200, None)
    );
    assert_eq!(
        get(&world, &ended.url, &[ours]).await.status,
        404,
        "a replay"
    );
    confirm(&world, &started, OWNER).await.unwrap();
}

#[tokio::test]
async fn a_denial_and_a_refused_confirmation_connect_nothing() {
    let (world, denied) = started().await;
    let page = world
        .sandbox
        .browser()
        .sign_in(&denied.authorize_url, Consent::deny())
        .await
        .unwrap();
    assert!(page.body.contains("Nothing was connected"), "{page:?}");
    assert_eq!(code(progress(&world, &denied).await), Code::ConsentDenied);

    let strange = world.call(by_default()).await.unwrap();
    world
        .sandbox
        .browser()
        .sign_in(&strange.authorize_url, Consent::allow().account(WORK))
        .await
        .unwrap();
    world
        .call(CancelSignIn {
            flow: strange.flow.clone(),
        })
        .await
        .unwrap();
    assert_eq!(
        code(confirm(&world, &strange, WORK).await),
        Code::UnknownFlow
    );
    assert_eq!(status(&world).await, AccountStatus::NotConnected);
}

#[tokio::test]
async fn a_redirect_must_be_registered_and_a_remote_one_https() {
    let world = World::setup().listen().start().await;
    register(&world, &[]).await;
    assert!(
        world
            .call(by_default())
            .await
            .unwrap_err()
            .message
            .contains(GOOGLE_WEB_REDIRECT)
    );
    register(&world, &["http://body.example.com/callback"]).await;
    assert_eq!(code(world.call(by_default()).await), Code::RedirectRefused);
    register(&world, &["https://body.example.com/callback"]).await;
    assert_eq!(code(world.call(adding(MAIL)).await), Code::RedirectRefused);

    // As a gateway would pass the start page on.
    let start_page = world.call(by_default()).await.unwrap().authorize_url;
    let behind = start_page.replace("https://body.example.com", &world.envelope_url());
    assert_eq!(get(&world, &behind, &[]).await.status, 404);
    assert!(
        header(
            &get(&world, &behind, &[("host", "body.example.com")]).await,
            "set-cookie"
        )
        .contains("Secure")
    );
}
