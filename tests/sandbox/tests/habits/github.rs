use serde_json::json;
use vestibule_sandbox::{Consent, github::*};

use super::*;

const API: &str = "https://api.github.com";

async fn oauth(sandbox: &Sandbox, path: &str, form: &[(&str, &str)]) -> Value {
    let request = post(sandbox, &format!("https://github.com/login/{path}"))
        .header("accept", "application/json");
    let (status, body) = send(request.form(&[form, &[("client_id", OAUTH_APP)]].concat())).await;
    assert_eq!(status, 200);
    body
}

#[tokio::test]
async fn the_device_flow_reports_errors_with_200_and_a_refresh_kills_the_old_pair() {
    let sandbox = Sandbox::start().await;
    sandbox.github(|github| github.switches.interval = 600);
    for hasty in [true, false] {
        let device = oauth(&sandbox, "device/code", &[("scope", "repo gist")]).await;
        let poll = [
            ("grant_type", "urn:ietf:params:oauth:grant-type:device_code"),
            ("device_code", text(&device, "device_code")),
        ];
        if hasty {
            assert_eq!(
                oauth(&sandbox, "oauth/access_token", &poll).await["error"],
                "authorization_pending"
            );
            assert_eq!(
                oauth(&sandbox, "oauth/access_token", &poll).await["interval"],
                605
            );
            continue;
        }
        sandbox
            .browser()
            .enter_github_code(text(&device, "user_code"), Consent::allow())
            .await
            .unwrap();
        let first = oauth(&sandbox, "oauth/access_token", &poll).await;
        assert_eq!(first["scope"], "repo,gist");
        let refresh = [
            ("grant_type", "refresh_token"),
            ("refresh_token", text(&first, "refresh_token")),
        ];
        let second = oauth(&sandbox, "oauth/access_token", &refresh).await;
        assert_eq!(
            oauth(&sandbox, "oauth/access_token", &refresh).await["error"],
            "bad_refresh_token"
        );
        for (tokens, status) in [(&first, 401), (&second, 200)] {
            assert_eq!(
                send(
                    get(&sandbox, &format!("{API}/user")).bearer_auth(text(tokens, "access_token"))
                )
                .await
                .0,
                status
            );
        }
        let revoke = request(
            &sandbox,
            Method::DELETE,
            &format!("{API}/applications/{OAUTH_APP}/grant"),
        );
        let revoke = revoke.basic_auth(
            OAUTH_APP,
            sandbox.github(|github| github.app_secret(OAUTH_APP)),
        );
        assert_eq!(send(revoke.json(&second)).await.0, 204);
        assert_eq!(sandbox.github(|github| github.live_grants(OWNER)), 0);
    }
}

#[tokio::test]
async fn lists_mix_in_pull_requests_and_link_by_repository_id() {
    let sandbox = Sandbox::start().await;
    let token = sandbox.github(|github| github.personal_token(OWNER));
    let issues = format!("{API}/repos/{PUBLIC_REPO}/issues");
    let first = get(&sandbox, &issues)
        .query(&[("per_page", 2)])
        .bearer_auth(&token)
        .send()
        .await
        .unwrap();
    let link = first.headers()["link"]
        .to_str()
        .unwrap()
        .split(['<', '>'])
        .nth(1)
        .unwrap()
        .to_owned();
    assert!(
        link.starts_with("https://api.github.com/repositories/7001/issues?")
            && link.contains("after="),
        "{link}"
    );
    assert!(
        first.json::<Value>().await.unwrap()[0]
            .get("pull_request")
            .is_some()
    );
    assert_eq!(
        send(get(&sandbox, &link).bearer_auth(&token)).await.1[0]["number"],
        1
    );

    let query = format!("repo:{PUBLIC_REPO} is:issue is:open \"form\" -label:\"good first issue\"");
    let search = get(&sandbox, &format!("{API}/search/issues")).query(&[("q", query)]);
    assert_eq!(send(search.bearer_auth(&token)).await.1["total_count"], 1);

    sandbox.github(|github| github.repo(PUBLIC_REPO).rename("example-owner/site"));
    for (method, status) in [(Method::GET, 301), (Method::POST, 307)] {
        let (got, moved) = send(request(&sandbox, method, &issues).bearer_auth(&token)).await;
        assert_eq!(
            (got, text(&moved, "url")),
            (status, "https://api.github.com/repositories/7001/issues")
        );
    }
}

#[tokio::test]
async fn labels_are_silently_dropped_without_push_access() {
    let sandbox = Sandbox::start().await;
    let token = sandbox.github(|github| github.personal_token(OWNER));
    let create = |repo| {
        let issue = json!({"title": "Typo", "labels": ["BUG"]});
        send(
            post(&sandbox, &format!("{API}/repos/{repo}/issues"))
                .bearer_auth(&token)
                .json(&issue),
        )
    };
    for (repo, label) in [(PRIVATE_REPO, json!("bug")), (READ_ONLY_REPO, Value::Null)] {
        let (status, issue) = create(repo).await;
        assert_eq!((status, &issue["labels"][0]["name"]), (201, &label));
    }
    sandbox.github(|github| github.repo(PRIVATE_REPO).has_issues = false);
    assert_eq!(create(PRIVATE_REPO).await.0, 410);
}
