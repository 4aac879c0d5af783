//! The operator of a body that the desktop app hosts. Agents can run the CLI, so the bearer alone
//! is not the owner.

use vestibule_body::{Body, Options};
use vestibule_harness::{Device, World, draft};
use vestibule_protocol::*;
use vestibule_sandbox::Consent;
use vestibule_sandbox::google::{DESKTOP_CLIENT, OWNER};

/// A body started as the app starts it, and the connection on which its dialogs are answered.
pub struct Hosted {
    pub window: Device,
    body: Body,
    pub world: World,
}

async fn host(world: &World) -> Result<Body> {
    let (key_file, sandbox) = (Some(world.key_file()), world.sandbox.url().parse().ok());
    Body::start(Options {
        home: world.home(),
        host: Host::Desktop,
        key_file,
        listen: None,
        sandbox,
    })
    .await
}

impl Hosted {
    pub async fn start() -> Self {
        let world = World::setup().stopped().await;
        let body = host(&world).await.unwrap();
        Self {
            window: Device::new(body.connect().await.unwrap(), &world.transcript),
            body,
            world,
        }
    }

    async fn next_question(&self) -> (String, Question) {
        self.window
            .event(|event| {
                if let Event::Ask { id, question } = event {
                    Some((id, question))
                } else {
                    None
                }
            })
            .await
    }

    /// Gives the same answer to every dialog that `work` raises, and returns them.
    pub async fn answering<T>(
        &self,
        yes: bool,
        work: impl Future<Output = T>,
    ) -> (T, Vec<Question>) {
        let (mut work, mut questions) = (std::pin::pin!(work), Vec::new());
        loop {
            tokio::select! {
                done = &mut work => return (done, questions),
                (id, question) = self.next_question() => {
                    questions.push(question);
                    self.window.call(Answer { id, yes }).await.unwrap();
                }
            }
        }
    }
}

#[tokio::test]
async fn the_bearer_alone_never_approves() {
    let hosted = Hosted::start().await;
    let Hosted { world, window, .. } = &hosted;
    let (asked, _) = hosted
        .answering(true, async {
            world.connect_google(OWNER, &[Grant::MailDraft]).await;
            world
                .ask(
                    &world.add_agent("writer", &[Grant::MailDraft]).await,
                    "mail_draft",
                    draft("Paid"),
                )
                .await
        })
        .await;
    let raised = async || {
        let pick = |event| match event {
            Event::Raise { approval } => Some(approval),
            Event::Ask { .. } => panic!("a general dialog must not stand in for the write's own"),
            _ => None,
        };
        assert_eq!(window.event(pick).await, asked.approval.id);
        assert_eq!(
            window.call(ListApprovals {}).await.unwrap().approvals.len(),
            1
        );
        assert!(world.sandbox.requests_to("POST", "/drafts").is_empty());
    };

    // The right digest makes no difference.
    tokio::select! {
        decided = asked.approve() => panic!("{decided:?}"),
        () = raised() => {}
    }
    let approving = world.spawn(&["approvals", "approve", &asked.approval.id]);
    raised().await;
    approving
        .stderr_line(|line| line.contains("yes in Vestibule's dialog"))
        .await;
    window.decide(&asked.approval, true).await.unwrap();
    assert!(approving.finish().await.success().contains("confirmed"));
    assert_eq!(world.sandbox.google(|google| google.drafts().len()), 1);
}

#[tokio::test]
async fn a_command_raises_one_dialog_and_does_nothing_without_a_yes() {
    let hosted = Hosted::start().await;
    let Hosted { world, window, .. } = &hosted;
    let add = ["agents", "add", "writer", "--allow", "mail-read"];
    let (refused, questions) = hosted.answering(false, world.cli_json(&add)).await;
    assert_eq!(refused.unwrap_err().error, Code::NotConfirmed);
    assert!(matches!(
        &questions[..], [one] if one.text.contains("writer") && one.text.contains("Read mail")
    ));
    assert_eq!(window.call(ListAgents {}).await.unwrap().agents, []);
    assert!(!world.home().agent_file("writer").unwrap().exists());

    world.write("client.json", world.client_file(DESKTOP_CLIENT));
    let commands = [
        &add[..],
        &["accounts", "import", "client.json"],
        &["approvals"],
        &["agents", "remove", "writer"],
    ];
    for command in commands {
        let (run, questions) = hosted.answering(true, world.cli(command)).await;
        run.success();
        assert_eq!(questions.len(), 1, "{command:?}: {questions:?}");
    }
    for provider in ["google", "linear"] {
        let signing_in = async {
            let connecting = world.spawn(&["accounts", "connect", provider]);
            let link = connecting
                .stderr_line(|line| line.starts_with("http"))
                .await;
            world
                .sandbox
                .browser()
                .sign_in(&link, Consent::allow())
                .await
                .unwrap();
            connecting.finish().await.success();
        };
        assert_eq!(
            hosted.answering(true, signing_in).await.1.len(),
            1,
            "{provider}"
        );
    }
}

#[tokio::test]
async fn a_sign_in_that_the_window_started_is_not_the_operators_to_finish() {
    let hosted = Hosted::start().await;
    let started = hosted.window.call(StartLinear::default()).await.unwrap();
    let redirect = hosted.world.consent(&started, Consent::allow()).await;
    let (finished, _) = hosted
        .answering(false, hosted.world.call(CompleteLinear(redirect.clone())))
        .await;
    assert_eq!(finished.unwrap_err().error, Code::NotConfirmed);
    hosted.window.call(CompleteLinear(redirect)).await.unwrap();
}

#[tokio::test]
async fn a_question_is_withdrawn_when_its_command_ends_and_a_late_yes_does_nothing() {
    let hosted = Hosted::start().await;
    let adding = hosted
        .world
        .spawn(&["agents", "add", "writer", "--allow", "mail-read"]);
    let (id, _) = hosted.next_question().await;
    adding.kill().await;
    hosted
        .window
        .event(|event| (event == Event::Answered { id: id.clone() }).then_some(()))
        .await;
    let _ = hosted.window.call(Answer { id, yes: true }).await;
    assert_eq!(hosted.window.call(ListAgents {}).await.unwrap().agents, []);
}

#[tokio::test]
async fn a_flood_of_operator_requests_is_turned_away() {
    let hosted = Hosted::start().await;
    let flood = (0..40).map(|_| Box::pin(hosted.world.call(ListAgents {})));
    let (first, _, _still_waiting) = futures::future::select_all(flood).await;
    assert_eq!(first.unwrap_err().error, Code::Busy);
    hosted.world.call(ListAccounts {}).await.unwrap();
}

#[cfg(target_os = "linux")]
#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs xdg-utils")]
async fn doctor_checks_that_links_open_the_app() {
    let hosted = Hosted::start().await;
    for (handler, registered) in [
        ("", false),
        ("other.desktop", false),
        ("vestibule-desktop.desktop", true),
    ] {
        hosted.world.install("xdg-mime", &format!("echo {handler}"));
        let (run, questions) = hosted.answering(true, hosted.world.cli(&["doctor"])).await;
        assert_eq!(
            (run.status.success(), questions.len()),
            (registered, 1),
            "{run:?}"
        );
        assert_eq!(run.stdout.contains("do not open Vestibule"), !registered);
    }
}

#[tokio::test]
async fn neither_host_opens_the_others_home() {
    let Hosted {
        world,
        body,
        window,
    } = Hosted::start().await;
    body.stop().await;
    drop((body, window));
    assert_eq!(
        world.try_restart().await.unwrap_err().error,
        Code::WrongHost
    );

    let headless = World::start().await;
    headless.stop().await;
    assert_eq!(host(&headless).await.err().unwrap().error, Code::WrongHost);
}
