use jsonwebtoken::{Algorithm, DecodingKey, Validation, jwk::JwkSet};
use vestibule_sandbox::{Consent, google::*};

use super::*;

const LOOPBACK: &str = "http://127.0.0.1:9/callback";
const TOKEN: &str = "https://oauth2.googleapis.com/token";
const READONLY: &str = "https://www.googleapis.com/auth/gmail.readonly";

fn authorize_url(client: &str, redirect: &str) -> String {
    format!(
        "https://accounts.google.com/o/oauth2/v2/auth?response_type=code&client_id={client}&\
         redirect_uri={redirect}&\
         scope=openid+email+{READONLY}+https://www.googleapis.com/auth/gmail.compose&state=s&\
         nonce=n&{CHALLENGE}"
    )
}

async fn sign_in(sandbox: &Sandbox, client: &str, redirect: &str, consent: Consent) -> Value {
    let back = sandbox
        .browser()
        .consent(&authorize_url(client, redirect), consent)
        .await
        .unwrap();
    assert!(
        back.url.contains("iss=https://accounts.google.com&code=4/"),
        "{}",
        back.url
    );
    let (code, secret) = (
        back.param("code"),
        sandbox.google(|google| google.client(client).secret().map(String::from)),
    );
    let form = serde_json::json!({
        "grant_type": "authorization_code", "code": code, "client_id": client,
        "client_secret": secret.unwrap_or_default(),
        "redirect_uri": redirect, "code_verifier": VERIFIER,
    });
    let (status, tokens) = send(post(sandbox, TOKEN).form(&form)).await;
    assert_eq!(status, 200, "{tokens}");
    let (_, replayed) = send(post(sandbox, TOKEN).form(&form)).await;
    assert_eq!(replayed["error"], "invalid_grant");
    assert!(text(&replayed, "error_description").contains(text(&form, "code")));
    tokens
}

async fn verified_claims(sandbox: &Sandbox, tokens: &Value) -> Option<Value> {
    let (_, keys) = send(get(sandbox, "https://www.googleapis.com/oauth2/v3/certs")).await;
    let (keys, token): (JwkSet, _) = (
        serde_json::from_value(keys).unwrap(),
        text(tokens, "id_token"),
    );
    let key = DecodingKey::from_jwk(keys.find(&jsonwebtoken::decode_header(token).unwrap().kid?)?)
        .unwrap();
    let mut validation = Validation::new(Algorithm::RS256);
    validation.set_audience(&[DESKTOP_CLIENT]);
    jsonwebtoken::decode(token, &key, &validation)
        .ok()
        .map(|decoded| decoded.claims)
}

#[tokio::test]
async fn partial_consent_gives_long_scope_names_and_a_signed_identity() {
    let sandbox = Sandbox::start().await;
    sandbox.google(Google::rotate_keys);
    let tokens = sign_in(
        &sandbox,
        DESKTOP_CLIENT,
        LOOPBACK,
        Consent::allow().account(WORK).without("compose"),
    )
    .await;
    assert_eq!(
        tokens["scope"],
        format!("{READONLY} https://www.googleapis.com/auth/userinfo.email openid")
    );
    let claims = verified_claims(&sandbox, &tokens).await.unwrap();
    assert_eq!(
        ["email", "hd", "nonce"].map(|name| text(&claims, name)),
        [WORK, "example.org", "n"]
    );
    let info = post(&sandbox, "https://oauth2.googleapis.com/tokeninfo")
        .bearer_auth(text(&tokens, "access_token"));
    assert_eq!(send(info).await.1["email_verified"], "true");
    for name in ["access_token", "refresh_token", "id_token"] {
        assert!(sandbox.secrets().contains(&text(&tokens, name).to_owned()));
    }
    for fault in [
        IdTokenFault::Signature,
        IdTokenFault::Audience,
        IdTokenFault::Expired,
    ] {
        sandbox.google(|google| google.switches.id_token_fault = Some(fault));
        let tokens = sign_in(&sandbox, DESKTOP_CLIENT, LOOPBACK, Consent::allow()).await;
        assert_eq!(verified_claims(&sandbox, &tokens).await, None);
    }
}

#[tokio::test]
async fn most_refusals_never_call_back() {
    let sandbox = Sandbox::start().await;
    for (client, redirect, error) in [
        (
            DESKTOP_CLIENT,
            "vestibule://oauth/google",
            "invalid_request",
        ),
        (IOS_CLIENT, LOOPBACK, "redirect_uri_mismatch"),
        (WEB_CLIENT, LOOPBACK, "redirect_uri_mismatch"),
        (WORK_CLIENT, LOOPBACK, "org_internal"),
    ] {
        let stopped = sandbox
            .browser()
            .consent(&authorize_url(client, redirect), Consent::allow())
            .await
            .unwrap_err();
        assert!(stopped.to_string().contains(error), "{stopped}");
    }
    let denied = sandbox
        .browser()
        .consent(&authorize_url(DESKTOP_CLIENT, LOOPBACK), Consent::deny())
        .await
        .unwrap();
    assert_eq!(denied.param("error").unwrap(), "access_denied");
}

#[tokio::test]
async fn revoking_ends_every_client_of_the_project() {
    let sandbox = Sandbox::start().await;
    let desktop = sign_in(&sandbox, DESKTOP_CLIENT, LOOPBACK, Consent::allow()).await;
    let ios = sign_in(
        &sandbox,
        IOS_CLIENT,
        "app.vestibule.desktop:/oauth/google",
        Consent::allow(),
    )
    .await;
    let form = [
        ("grant_type", "refresh_token"),
        ("client_id", IOS_CLIENT),
        ("refresh_token", text(&ios, "refresh_token")),
    ];
    let (status, refreshed) = send(post(&sandbox, TOKEN).form(&form)).await;
    assert_eq!((status, refreshed.get("refresh_token")), (200, None));
    for expected in [200, 400] {
        let revoke = post(&sandbox, "https://oauth2.googleapis.com/revoke");
        assert_eq!(
            send(revoke.form(&[("token", text(&desktop, "refresh_token"))]))
                .await
                .0,
            expected
        );
    }
    assert_eq!(
        send(post(&sandbox, TOKEN).form(&form)).await.1["error"],
        "invalid_grant"
    );
}
