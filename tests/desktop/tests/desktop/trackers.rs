//! GitHub and Linear, from the sign-in to an agent's approved writes.

use crate::{call, receipt};
use serde_json::{Value, json};
use vestibule_desktop_tests::{App, Desktop};
use vestibule_harness::{Agent, free_port};
use vestibule_protocol::{LINEAR_DEEP_LINK, SetApps};
use vestibule_sandbox::{Consent, github, linear};

#[tokio::test]
async fn an_agent_works_on_issues_in_github_and_linear() {
    let desktop = Desktop::start("trackers").await;
    desktop.sandbox.be_awkward();
    desktop
        .sandbox
        .github(|github| github.switches.interval = 1);
    let app = desktop.launch().await;
    app.click("Accounts").await;
    app.click("GitHub").await;
    app.fill("GitHub client id", github::OAUTH_APP).await;
    app.click("Save GitHub app").await;
    app.click("Connect GitHub").await;
    assert_eq!(
        desktop.opened_page().await,
        desktop.sandbox.rewrite("https://github.com/login/device")
    );
    let code = desktop
        .sandbox
        .github(|github| github.last_user_code())
        .unwrap();
    app.sees(&code).await;
    app.screenshot("github-code").await;
    desktop
        .sandbox
        .browser()
        .enter_github_code(&code, Consent::allow())
        .await
        .unwrap();
    app.sees_connected(github::OWNER).await;

    app.click("Add account").await;
    app.click("Linear").await;
    app.click("Connect Linear").await;
    let link = desktop.consent().await;
    assert!(link.starts_with(LINEAR_DEEP_LINK));
    desktop.open_link(&link).await;
    app.sees_connected("Example Studio").await;
    app.screenshot("connected").await;

    let agent = app.add_agent("claude-code").await;
    let id = list_create_move_comment(
        &app,
        &agent,
        &format!("github:{}", github::PUBLIC_REPO),
        "public",
    )
    .await;
    let number = id.rsplit('#').next().unwrap().parse().unwrap();
    desktop.sandbox.github(|github| {
        let issue = github.repo(github::PUBLIC_REPO).issue(number);
        assert_eq!(
            (&*issue.title, issue.open, issue.comments.len()),
            ("Mend the footer", false, 1)
        );
    });
    let id = list_create_move_comment(&app, &agent, "linear:ENG", "Linear").await;
    desktop.sandbox.linear(|fake| {
        let issue = fake.workspace(linear::STUDIO).issue(&id);
        assert_eq!(
            (&*issue.title, &*issue.state, issue.comments.len()),
            ("Mend the footer", "Done", 1)
        );
    });
    desktop
        .transcript
        .evidence()
        .with_files(desktop.folder())
        .assert_free_of(&desktop.sandbox.secrets());
}

/// Gives the new issue's id. The first dialog must say `mark`.
async fn list_create_move_comment(
    app: &App<'_>,
    agent: &Agent,
    project: &str,
    mark: &str,
) -> String {
    let listed = agent
        .call("work_list", json!({"project": project}))
        .await
        .unwrap();
    assert!(!listed["items"].as_array().unwrap().is_empty());
    let approved = async |tool: &str, arguments: Value, says: &[&str], button: &str| {
        let write = agent.start(tool, arguments);
        app.desktop
            .dialog()
            .await
            .says(says)
            .screenshot(tool)
            .await
            .press(button)
            .await;
        let receipt = receipt(agent, write).await;
        assert_eq!(receipt["status"], "confirmed", "{receipt}");
        receipt
    };
    let issue =
        json!({"project": project, "title": "Mend the footer", "body": "Its links are dead."});
    let created = approved(
        "work_create",
        issue,
        &[project, mark, "Its links are dead."],
        "Create issue",
    )
    .await;
    let id = created["id"].as_str().unwrap();
    approved(
        "work_update",
        json!({"project": project, "id": id, "status": "done"}),
        &["→"],
        "Update issue",
    )
    .await;
    approved(
        "work_comment",
        json!({"project": project, "id": id, "body": "Mended."}),
        &["Mended."],
        "Post comment",
    )
    .await;
    id.to_owned()
}

#[tokio::test]
async fn linear_comes_back_by_loopback_when_it_refuses_the_scheme() {
    for at_registration in [true, false] {
        let desktop = Desktop::start("linear-loopback").await;
        desktop.sandbox.linear(|linear| {
            linear.switches.refuse_custom_schemes_at_registration = at_registration;
            linear.switches.refuse_custom_schemes_at_consent = !at_registration;
        });
        let app = desktop.launch().await;
        app.click("Accounts").await;
        app.click("Linear").await;
        app.click("Connect Linear").await;
        if !at_registration {
            let stopped = desktop
                .sandbox
                .browser()
                .consent(&desktop.opened_page().await, Consent::allow())
                .await;
            assert!(stopped.unwrap_err().to_string().contains("redirect"));
            app.sees("Waiting for Linear").await;
            app.click("Try another way").await;
        }
        let redirect = desktop.consent().await;
        assert!(redirect.starts_with("http://127.0.0.1:"));
        desktop.sandbox.browser().visit(&redirect).await.unwrap();
        app.sees_connected("Example Studio").await;
    }
}

#[tokio::test]
async fn an_owners_linear_app_comes_back_on_its_fixed_port_also_at_a_second_try() {
    let desktop = Desktop::start("linear-app").await;
    let registered = format!("http://localhost:{}/oauth/linear", free_port());
    desktop
        .sandbox
        .linear(|linear| linear.allow_own_app_redirect(&registered));
    let app = desktop.launch().await;
    app.click("Accounts").await;
    let (linear_client_id, linear_redirect_uri) = (Some(linear::OWN_APP.into()), Some(registered));
    call(
        &app,
        SetApps {
            linear_client_id,
            linear_redirect_uri,
            ..SetApps::default()
        },
    )
    .await
    .unwrap();
    app.click("Linear").await;
    app.click("Connect Linear").await;
    desktop.opened_page().await;
    app.sees("Waiting for Linear").await;
    app.click("Try another way").await;
    desktop
        .sandbox
        .browser()
        .visit(&desktop.consent().await)
        .await
        .unwrap();
    app.sees_connected("Example Studio").await;
}
