//! Several devices on one body.

use vestibule_harness::{World, draft};
use vestibule_protocol::*;
use vestibule_sandbox::google::OWNER;

#[tokio::test]
async fn both_devices_hear_of_a_write_and_the_first_answer_wins() {
    let world = World::start().await;
    world.connect_google(OWNER, &[Grant::MailDraft]).await;
    let agent = world.add_agent("writer", &[Grant::MailDraft]).await;
    let (laptop, desk) = (
        world.pair_device("laptop").await,
        world.pair_device("desk").await,
    );
    let drafts = || world.sandbox.google(|google| google.drafts().len());

    let denied = world
        .ask(&agent, "mail_draft", draft("Denied"))
        .await
        .approval;
    for device in [&laptop, &desk] {
        device
            .event(|event| {
                (event
                    == Event::Changed {
                        topic: Topic::Approvals,
                    })
                .then_some(())
            })
            .await;
    }
    assert_eq!(
        desk.decide(&denied, false)
            .await
            .unwrap()
            .decided_by
            .unwrap(),
        "desk"
    );
    assert_eq!(
        laptop.decide(&denied, true).await.unwrap_err().error,
        Code::StaleApproval
    );
    assert_eq!(drafts(), 0);

    for round in 1..=5 {
        let approval = world
            .ask(&agent, "mail_draft", draft(&format!("Round {round}")))
            .await
            .approval;
        let answers = tokio::join!(
            laptop.decide(&approval, true),
            desk.decide(&approval, true),
            world.approve(&approval)
        );
        let mut outcomes =
            <[_; 3]>::from(answers).map(|answer| answer.map(|it| it.status).map_err(|it| it.error));
        outcomes.sort();
        assert_eq!(
            outcomes,
            [
                Ok(Status::Confirmed),
                Err(Code::StaleApproval),
                Err(Code::StaleApproval)
            ]
        );
        assert_eq!(drafts(), round);
    }
}

#[tokio::test]
async fn revoking_cuts_off_each_connection_of_one_device_and_lasts() {
    let world = World::setup().listen().start().await;
    let (lost, kept) = (
        world.pair(&world.envelope_url(), "lost").await,
        world.pair_device("kept").await,
    );
    let connections = [
        world.connect(&lost).await.unwrap(),
        world.connect(&lost).await.unwrap(),
    ];
    let listed = kept.call(ListDevices {}).await.unwrap().devices;
    let entry = listed
        .into_iter()
        .find(|device| device.name == "lost")
        .unwrap();
    assert!(entry.online && entry.fingerprint == lost.keys.public.fingerprint());

    kept.call(RevokeDevice { id: entry.id }).await.unwrap();
    for connection in connections {
        // The body refuses the key, unless it has closed the connection first.
        let error = connection.call(ListAccounts {}).await.unwrap_err().error;
        assert!(
            matches!(error, Code::Refused | Code::Unreachable),
            "{error}"
        );
        connection.closed().await;
    }
    kept.call(ListAccounts {}).await.unwrap();
    world.restart().await;
    assert_eq!(
        world.connect(&lost).await.err().unwrap().error,
        Code::Refused
    );
}
