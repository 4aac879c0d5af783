//! A web page cannot reach the loopback API, even with the bearer.

use serde_json::json;
use tokio_tungstenite::tungstenite::{Error, client::IntoClientRequest};
use vestibule_harness::World;
use vestibule_protocol::{Code, GetApps};

#[tokio::test]
async fn a_foreign_host_or_any_origin_is_refused() {
    let world = World::start().await;
    let own = world.home().read_bearer_file().unwrap().url;
    let port = own.rsplit(':').next().unwrap();
    let headers = [
        ("host", format!("rebound.example.com:{port}")),
        ("host", format!("127.0.0.1.example.com:{port}")),
        ("host", format!("localhost.example.com:{port}")),
        ("origin", "https://example.com".to_owned()),
        ("origin", "null".to_owned()),
        ("origin", "http://127.0.0.1:8080".to_owned()),
    ];
    for (name, value) in headers {
        for (method, path) in [
            ("GET", "/v1/accounts"),
            ("POST", "/v1/accounts/apps"),
            ("OPTIONS", "/v1/accounts/apps"),
        ] {
            let request = world.authorized(method, path).unwrap().header(name, &value);
            let reply = world
                .send(request.body(json!({"github_client_id": "planted"}).to_string()))
                .await
                .unwrap();
            assert_eq!(
                reply.result().unwrap_err().error,
                Code::Forbidden,
                "{method} with {name}: {value}"
            );
            assert!(!reply.headers.contains_key("access-control-allow-origin"));
        }
    }
    assert_eq!(world.call(GetApps {}).await.unwrap().github_client_id, None);
}

#[tokio::test]
async fn a_web_page_cannot_open_the_envelope() {
    let world = World::start().await;
    let address = format!(
        "{}/v1/envelope",
        world
            .envelope_url()
            .trim_end_matches('/')
            .replace("http", "ws")
    );
    let mut request = address.into_client_request().unwrap();
    tokio_tungstenite::connect_async(request.clone())
        .await
        .unwrap();
    request
        .headers_mut()
        .insert("origin", "https://example.com".parse().unwrap());
    let refused = tokio_tungstenite::connect_async(request).await.map(drop);
    assert!(
        matches!(&refused, Err(Error::Http(reply)) if reply.status() == 403),
        "{refused:?}"
    );
}

#[tokio::test]
async fn bad_requests_get_closed_codes() {
    let world = World::start().await;
    let cases = [
        ("GET", "/v1/nothing", String::new(), Code::UnknownRoute),
        (
            "GET",
            "/v1/accounts/disconnect",
            String::new(),
            Code::UnknownRoute,
        ),
        (
            "POST",
            "/v1/accounts/disconnect",
            "{".to_owned(),
            Code::BadRequest,
        ),
        (
            "POST",
            "/v1/accounts/disconnect",
            json!({"provider": "other"}).to_string(),
            Code::BadRequest,
        ),
        (
            "POST",
            "/v1/activity",
            "[".repeat(100_000),
            Code::BadRequest,
        ),
        (
            "POST",
            "/v1/activity",
            " ".repeat(vestibule_envelope::MAX_REQUEST_BYTES + 1),
            Code::TooLarge,
        ),
    ];
    for (method, path, body, code) in cases {
        let reply = world
            .send(world.authorized(method, path).unwrap().body(body))
            .await
            .unwrap();
        assert_eq!(reply.result().unwrap_err().error, code, "{method} {path}");
    }
}
