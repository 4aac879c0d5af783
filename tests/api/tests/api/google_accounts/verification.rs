//! The signed ID token and the token info must both vouch for a grant.

use super::*;
use vestibule_sandbox::Fault;
use vestibule_sandbox::google::{IdTokenFault, Switches};

async fn sign_in_with(world: &World, switches: Switches) -> Result<Account> {
    world.sandbox.google(|google| google.switches = switches);
    world.sign_in_google(adding(MAIL), Consent::allow()).await
}

#[tokio::test]
async fn an_answer_that_cannot_be_verified_connects_nothing() {
    use IdTokenFault::*;
    let world = with_client().await;
    let id_tokens = [
        Audience,
        Issuer,
        Nonce,
        Signature,
        Expired,
        UnverifiedEmail,
        Missing,
    ]
    .map(|fault| Switches {
        id_token_fault: Some(fault),
        ..Switches::default()
    });
    let token_infos = [
        Switches {
            wrong_tokeninfo_aud: true,
            ..Switches::default()
        },
        Switches {
            wrong_tokeninfo_sub: true,
            ..Switches::default()
        },
    ];
    for switches in id_tokens.into_iter().chain(token_infos) {
        assert_eq!(
            code(sign_in_with(&world, switches.clone()).await),
            Code::NotVerified,
            "{switches:?}"
        );
    }
    assert_eq!(status(&world).await, AccountStatus::NotConnected);
    world.assert_no_leaks();
}

#[tokio::test]
async fn an_unsigned_id_token_is_refused() {
    use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
    let world = with_client().await;
    world.sandbox.on("POST", "/token").edit(|answer| {
        let parts: Vec<_> = answer["id_token"].as_str().unwrap().split('.').collect();
        let header = String::from_utf8(BASE64.decode(parts[0]).unwrap())
            .unwrap()
            .replace("RS256", "none");
        answer["id_token"] = format!("{}.{}.", BASE64.encode(header), parts[1]).into();
    });
    assert_eq!(
        code(sign_in_with(&world, Switches::default()).await),
        Code::NotVerified
    );
}

#[tokio::test]
async fn googles_valid_variations_and_a_new_key_are_accepted() {
    let world = with_client().await;
    sign_in_with(
        &world,
        Switches {
            bare_issuer: true,
            ..Switches::default()
        },
    )
    .await
    .unwrap();
    sign_in_with(
        &world,
        Switches {
            typed_tokeninfo: true,
            ..Switches::default()
        },
    )
    .await
    .unwrap();
    world.sandbox.google(|google| google.rotate_keys());
    sign_in_with(&world, Switches::default()).await.unwrap();
    assert_eq!(world.sandbox.requests_to("GET", "/certs").len(), 2);
}

#[tokio::test]
async fn a_scope_counts_only_if_the_token_info_has_it_too() {
    let world = with_client().await;
    let only_reading = |info: &mut Value| {
        info["scope"] = format!("openid {GOOGLE_SCOPE_PREFIX}gmail.readonly").into()
    };
    world.sandbox.on("POST", "/tokeninfo").edit(only_reading);
    assert_eq!(
        sign_in_with(&world, Switches::default())
            .await
            .unwrap()
            .capabilities,
        [Grant::MailRead].into()
    );
}

#[tokio::test]
async fn a_missing_or_empty_token_is_never_saved() {
    let world = with_client().await;
    let without_refresh = Switches {
        omit_refresh_token: true,
        ..Switches::default()
    };
    assert_eq!(
        code(sign_in_with(&world, without_refresh).await),
        Code::SignInFailed
    );
    for (field, expected) in [
        ("refresh_token", Code::SignInFailed),
        ("access_token", Code::BadProviderReply),
    ] {
        world
            .sandbox
            .on("POST", "/token")
            .edit(move |answer| answer[field] = "".into());
        assert_eq!(
            code(sign_in_with(&world, Switches::default()).await),
            expected,
            "{field}"
        );
    }
    assert_eq!(status(&world).await, AccountStatus::NotConnected);
}

#[tokio::test]
async fn an_outage_or_a_redirect_at_any_step_connects_nothing_and_repeats_none_of_googles_words() {
    let world = with_client().await;
    let elsewhere = world.sandbox.rewrite("https://example.net/elsewhere");
    for step in ["/certs", "/token", "/tokeninfo"] {
        let faults: [&dyn Fn(Fault); 3] = [&|it| it.fail(503), &|it| it.drop_connection(), &|it| {
            it.redirect(307, &elsewhere)
        }];
        for fault in faults {
            world.sandbox.clear_faults();
            fault(world.sandbox.on("*", step).always());
            assert_eq!(
                code(sign_in_with(&world, Switches::default()).await),
                Code::ProviderUnavailable,
                "{step}"
            );
        }
    }
    assert_eq!(status(&world).await, AccountStatus::NotConnected);
    assert!(world.sandbox.requests_to("*", "/elsewhere").is_empty());
    world.evidence().assert_free_of(&["Backend Error"]);
    world.assert_no_leaks();
}
