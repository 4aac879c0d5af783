//! What a script in the page can and cannot do.

use crate::{call, drafts, with_agent};
use serde_json::json;
use vestibule_desktop_tests::Desktop;
use vestibule_harness::draft;
use vestibule_protocol::window::{BUILT_IN, Command};
use vestibule_protocol::{AddAgent, Allowance, Answer, Code, Decide, ListApprovals};

#[tokio::test]
async fn the_page_can_neither_approve_nor_reach_past_its_one_command() {
    let desktop = Desktop::start("page-limits").await;
    let (app, agent) = with_agent(&desktop).await;
    agent.start("mail_draft", draft("<img src=x onerror=alert(1)>"));
    desktop.dialog().await.press("Review").await;
    app.sees("<img src=x onerror=alert(1)>").await;

    let approval = call(&app, ListApprovals {})
        .await
        .unwrap()
        .approvals
        .remove(0);
    let decide = Decide {
        id: approval.id.clone(),
        digest: approval.digest,
        approve: true,
        note: None,
    };
    let add = AddAgent {
        name: "other".into(),
        allowance: Allowance::default(),
        public_key: "11".repeat(32),
    };
    assert_eq!(call(&app, decide).await.unwrap_err().error, Code::Forbidden);
    assert_eq!(call(&app, add).await.unwrap_err().error, Code::Forbidden);
    assert_eq!(
        call(
            &app,
            Answer {
                id: "1".into(),
                yes: true
            }
        )
        .await
        .unwrap_err()
        .error,
        Code::Forbidden
    );
    let stale = Command::Decide {
        body: BUILT_IN.into(),
        id: approval.id,
        digest: "another".into(),
    };
    assert_eq!(
        app.command(stale).await.unwrap_err().error,
        Code::StaleApproval
    );

    let elsewhere = format!("{}/elsewhere", desktop.sandbox.url());
    assert_eq!(
        app.command(Command::Open {
            url: elsewhere.clone()
        })
        .await
        .unwrap_err()
        .error,
        Code::Forbidden
    );
    for command in [
        "dialog|message",
        "opener|open_url",
        "event|emit",
        "autostart|enable",
        "deep-link|get_current",
        "window|close",
    ] {
        let refusal = app
            .invoke(&format!("plugin:{command}"), json!({}))
            .await
            .unwrap_err();
        assert!(
            refusal.to_string().contains("not allowed"),
            "{command}: {refusal}"
        );
    }

    let leave = "
        const [address] = arguments;
        document.head.append(Object.assign(document.createElement('script'), { text: 'window.ran \
        = true' }));
        new Image().src = address;
        window.open(address);
        return fetch(address, { mode: 'no-cors' }).then(() => 'fetched', () => 'blocked');";
    assert_eq!(
        app.try_run(leave, json!([elsewhere])).await.unwrap(),
        "blocked"
    );
    app.try_run("location.href = arguments[0]", json!([elsewhere]))
        .await
        .unwrap();
    app.click("Deny").await;
    app.click("Deny this one").await;
    app.sees("Nothing is waiting").await;
    assert_eq!(
        app.run("return [location.protocol, window.ran ?? false]")
            .await,
        json!(["tauri:", false])
    );
    assert!(desktop.sandbox.requests_to("*", "elsewhere").is_empty());
    assert!(drafts(&desktop).is_empty());
}

#[tokio::test]
async fn disconnecting_needs_a_native_yes() {
    let desktop = Desktop::start("disconnect").await;
    let app = desktop.launch().await;
    app.connect_google().await;
    let live_grants = || {
        desktop
            .sandbox
            .google(|google| google.live_grants(vestibule_sandbox::google::OWNER))
    };
    app.click("Accounts").await;
    app.click("Details").await;
    for key in ["Return", "space", "Escape"] {
        app.click("Disconnect").await;
        desktop.dialog().await.key(key).await;
    }
    app.click("Disconnect").await;
    let dialog = desktop
        .dialog()
        .await
        .says(&["Disconnect Google"])
        .screenshot("question")
        .await;
    assert_eq!(live_grants(), 1);
    dialog.press("Disconnect").await;
    app.sees("Disconnected").await;
    assert_eq!(live_grants(), 0);
}
