//! The ledger's states, under any order of requests, answers, outcomes and restarts.

use super::rig::Rig;
use crate::book::Unsaved;
use proptest::prelude::*;
use std::collections::HashMap;
use vestibule_protocol::Status;

#[derive(Clone, Debug)]
enum Step {
    /// One of a few requests, so that many are repeats.
    Request {
        text: u8,
        replaces: Option<prop::sample::Index>,
    },
    Move(prop::sample::Index, Status),
    Restart,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let request = (
        0..3u8,
        prop::option::weighted(0.2, any::<prop::sample::Index>()),
    )
        .prop_map(|(text, replaces)| Step::Request { text, replaces });
    let moved = (
        any::<prop::sample::Index>(),
        prop::sample::select(Status::ALL),
    )
        .prop_map(|(which, status)| Step::Move(which, status));
    prop::collection::vec(
        prop_oneof![3 => request, 12 => moved, 1 => Just(Step::Restart)],
        1..80,
    )
}

/// The design's diagram, written apart from the code that enforces it.
fn follows(status: Status) -> &'static [Status] {
    use Status::*;
    match status {
        Pending => &[Denied, Expired, Withdrawn, Running],
        Running => &[Confirmed, Differs, Failed, Unknown, Pending],
        Unknown => &[Confirmed, Differs, Dismissed],
        _ => &[],
    }
}

proptest! {
    #![
        proptest_config(
            ProptestConfig {
                cases: 40,
                rng_seed: proptest::test_runner::RngSeed::Fixed(11),
                failure_persistence: None,
                ..Default::default()
            }
        )
    ]

    #[test]
    fn operations_follow_the_diagram_and_an_open_one_is_never_doubled(steps in steps()) {
        let folder = tempfile::tempdir().unwrap();
        let mut rig = Rig::open(folder.path(), None);
        let (mut ids, mut model) = (Vec::<String>::new(), HashMap::<String, (u8, Status)>::new());
        let mut firsts = HashMap::<String, String>::new();

        for step in steps {
            match step {
                Step::Request { text, replaces } => {
                    let replaces = replaces.filter(|_| !ids.is_empty()).map(
                        |which| which.get(&ids).clone()
                    );
                    // A revision is of the latest in its chain.
                    let first = replaces.as_ref().map(|old| firsts.get(old).unwrap_or(old).clone());
                    let latest = ids.iter().rfind(
                        |id| first.is_some() && firsts.get(*id) == first.as_ref()
                    ).or(replaces.as_ref()).cloned();
                    let id = rig.request(&text.to_string(), replaces.as_deref());
                    if let Some(
                        (_, status @ Status::Pending)
                    ) = latest.filter(|old| *old != id).and_then(|old| model.get_mut(&old)) {
                        *status = Status::Withdrawn;
                    }
                    if !model.contains_key(&id) {
                        prop_assert!(
                            !model.values().any(
                                |(other, status)| *other == text && status.is_open()
                            ),
                            "doubled"
                        );
                        model.insert(id.clone(), (text, Status::Pending));
                        firsts.extend(first.map(|first| (id.clone(), first)));
                        ids.push(id);
                    }
                }
                Step::Move(which, next) if !ids.is_empty() => {
                    let id = which.get(&ids);
                    let moved = rig.ledger.change(
                        id, Unsaved::Refuse, |record| record.move_to(next)
                    ).is_ok();
                    let (_, status) = model.get_mut(id).unwrap();
                    prop_assert_eq!(moved, follows(*status).contains(&next));
                    *status = if moved { next } else { *status };
                }
                Step::Move(..) => {}
                Step::Restart => {
                    drop(rig);
                    rig = Rig::open(folder.path(), None);
                }
            }
            for (id, (_, status)) in &model {
                prop_assert_eq!(rig.ledger.find(id).unwrap().status(), *status);
            }
        }
    }
}
