//! Activity and receipts are kept for 90 days.

use crate::google_accounts::writer;
use serde_json::json;
use vestibule_harness::{World, draft, eventually};
use vestibule_protocol::{ListActivity, ListOperations};

const DAY: i64 = 24 * 3600;

#[tokio::test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs libfaketime")]
async fn what_is_older_than_ninety_days_is_erased_and_the_rest_is_kept() {
    let world = World::with_clock().await;
    let agent = writer(&world).await;
    let mut operations = Vec::new();
    for (day, word) in [(0, "older"), (2, "newer")] {
        world.shift_clock(day * DAY);
        agent
            .call("mail_search", json!({"query": word}))
            .await
            .unwrap();
        operations
            .push(world.approved(&agent, "mail_draft", draft(word)).await["operation"].clone());
    }

    // A fast clock shortens the body's timeouts too, so any call may fail.
    let mentions = async |word: &str| {
        let search = ListActivity {
            query: Some(word.into()),
            ..ListActivity::default()
        };
        world
            .call(search)
            .await
            .ok()
            .map(|activity| activity.entries.len())
    };
    let newer = mentions("newer").await.unwrap();
    assert!(newer > 0 && mentions("older").await == Some(newer));

    // A clock that no provider bears out is not believed. This is over 20 minutes on it.
    world.restart_with_fast_clocks(100 * DAY).await;
    let _ = agent.call("mail_search", json!({"query": "unheard"})).await;
    tokio::time::sleep(std::time::Duration::from_secs(13)).await;
    assert_eq!(
        eventually("the older activity", || mentions("older")).await,
        newer
    );

    world.sandbox.shift_date(91 * DAY);
    world.restart_with_fast_clocks(91 * DAY).await;
    let gone = || async {
        let _ = agent
            .call("mail_search", json!({"query": "subject:absent"}))
            .await;
        mentions("older").await.filter(|count| *count == 0)
    };
    eventually("the older activity to go", gone).await;
    assert_eq!(
        eventually("the newer activity", || mentions("newer")).await,
        newer
    );
    let kept = eventually("the receipts", || async {
        world.call(ListOperations {}).await.ok()
    })
    .await
    .operations;
    assert_eq!(
        kept.iter()
            .map(|kept| json!(kept.operation))
            .collect::<Vec<_>>(),
        operations[1..]
    );
}
