use super::*;
use std::collections::BTreeSet;
use vestibule_sandbox::google::{DriveFile, Event};
use vestibule_sandbox::{github, linear, notion, slack};

const TOKEN: &str = "q8Zr41LmXw7TbKe09sVd2HyN";
const PASSWORD: &str = "t7#Qm!x2Lp";
const HIDDEN: &str = "Zebrafinch";

/// Gives the ids of a message with secrets, and of one outside the rules in the same thread.
fn plant(world: &World) -> (String, String) {
    let title = format!("Login code {CODE}");
    let link = format!("https://example.com/reset?token={TOKEN}");
    let text = format!(
        "Your verification code is {CODE}.\n\nTemporary password: {PASSWORD}\n\nReset: {link}\n\n\
         ghp_{TOKEN}{TOKEN}"
    );
    let html = format!(
        "<p>Fine.</p><a href='{link}'>Reset</a><blockquote type=cite><pre>{text}</pre></blockquote>"
    );
    world.sandbox.github(|github| {
        let issue = github.repo(github::PUBLIC_REPO).issue(1);
        (issue.title, issue.body) = (title.clone(), Some(text.clone()));
        issue.add_comment(github::COLLEAGUE, &text);
    });
    world.sandbox.linear(|linear| {
        let issue = linear.workspace(linear::STUDIO).issue("ENG-1");
        (issue.title, issue.description) = (title.clone(), text.clone());
    });
    world.sandbox.slack(|it| {
        it.workspace(slack::STUDIO)
            .channel(slack::GENERAL)
            .say(slack::COLLEAGUE, &text);
    });
    world.sandbox.notion(|it| {
        let page = it.page(notion::LAUNCH);
        (page.title, page.content) = (title.clone(), text.clone());
        page.properties = json!({"Notes": text});
    });
    world.sandbox.google(|google| {
        google.user(OWNER).calendars[0].events =
            vec![Event::at(&title, "2030-01-01T09:00", 30).with("description", &*text)];
        google.user(OWNER).files = vec![DriveFile {
            content: text.clone(),
            ..DriveFile::new(&title, "application/vnd.google-apps.document")
        }];
        let mailbox = google.mailbox(OWNER);
        let mail = Mail::new("a@example.org", CODE).html(&html).attach(
            &format!("{CODE}.txt"),
            "text/plain",
            &*text,
        );
        let shown = mailbox.deliver(mail);
        let hidden = mailbox.deliver(
            Mail::new("a@example.net", HIDDEN)
                .text(HIDDEN)
                .attach("hidden.txt", "text/plain", HIDDEN)
                .answering(&shown),
        );
        (shown.id, hidden.id)
    })
}

pub async fn no_tool_gives_a_planted_secret_or_a_message_outside_the_rules(route: ApiRoute) {
    let world = World::start().await;
    world.sandbox.lift_limits();
    let mut grants = vec![
        Grant::MailDraft,
        Grant::CalendarRead,
        Grant::DriveContent,
        Grant::CalendarFree,
    ];
    grants.retain(|grant| route.serves(*grant));
    world.connect_google_by(Some(route), OWNER, &grants).await;
    world.connect_github(github::OWNER).await;
    world.connect_linear(linear::STUDIO).await;
    world
        .connect_slack(slack::STUDIO, &[Grant::SlackPost])
        .await;
    world.connect_notion(notion::STUDIO).await;
    let (shown, hidden) = plant(&world);
    let guarded = world
        .add_agent_with(
            "guarded",
            Grant::ALL,
            &["--withhold-secrets", "--never-from", "example.net"],
        )
        .await;
    let free = world.add_agent("free", Grant::ALL).await;
    let file = free.call("drive_search", json!({})).await.unwrap()["files"][0]["id"].take();
    let (project, issue) = (
        format!("github:{}", github::PUBLIC_REPO),
        format!("{}#1", github::PUBLIC_REPO),
    );
    let writes = [
        ("work_create", json!({"project": project, "title": "New"})),
        ("work_update", json!({"id": issue, "status": "done"})),
        ("work_comment", json!({"id": "ENG-1", "body": "Seen."})),
        ("slack_post", json!({"channel": "general", "text": "Seen."})),
        (
            "notion_create_page",
            json!({"parent": notion::LAUNCH, "title": "New"}),
        ),
    ];
    let others = [
        ("accounts", json!({})),
        ("mail_search", json!({})),
        ("mail_read", json!({"id": shown, "quoted": true})),
        ("mail_read", json!({"id": shown})),
        ("mail_read", json!({"id": hidden})),
        ("mail_thread", json!({"id": shown, "quoted": true})),
        ("calendar_events", json!({"start": "2030-01-01"})),
        ("drive_search", json!({})),
        ("drive_file", json!({"id": file})),
        ("drive_read", json!({"id": file})),
        ("mail_attachment", json!({"id": shown})),
        ("mail_attachment", json!({"id": hidden})),
        ("calendar_free", json!({"start": "2030-01-01"})),
        ("work_projects", json!({})),
        ("work_list", json!({"project": project, "status": "all"})),
        ("work_show", json!({"id": issue})),
        ("work_show", json!({"id": "ENG-1"})),
        ("slack_search", json!({"query": "verification"})),
        ("slack_read", json!({"channel": "general"})),
        ("notion_search", json!({"query": "Login"})),
        ("notion_read", json!({"id": notion::LAUNCH})),
        ("operation_status", json!({})),
        (
            "secret_request",
            json!({"ref": "none", "reason": "To try."}),
        ),
    ];
    let replies =
        [&shown, &hidden].map(|id| ("mail_draft", json!({"reply_to_message": id, "body": "Hi"})));
    let called: BTreeSet<_> = writes
        .iter()
        .chain(&others)
        .chain(&replies)
        .map(|(tool, _)| tool.to_string())
        .collect();
    assert_eq!(
        called,
        guarded
            .tools()
            .await
            .iter()
            .map(|tool| tool.name.to_string())
            .collect()
    );

    let (mut received, mut unguarded) = (String::new(), String::new());
    for (tool, arguments) in writes {
        received += &world.approved(&guarded, tool, arguments).await.to_string();
    }
    for (tool, arguments) in replies {
        received += &json!(guarded.call_raw(tool, arguments).await).to_string();
    }
    for (tool, arguments) in others {
        received += &json!(guarded.call_raw(tool, arguments.clone()).await).to_string();
        unguarded += &json!(free.call_raw(tool, arguments).await).to_string();
    }
    for planted in [CODE, TOKEN, PASSWORD, HIDDEN] {
        assert!(unguarded.contains(planted), "{planted} was not planted");
        let place = received
            .find(planted)
            .map(|at| &received[received.floor_char_boundary(at.saturating_sub(200))..at]);
        assert_eq!(place, None, "{planted}");
    }
    assert!(received.contains("Temporary password: [withheld:password:"));
}
