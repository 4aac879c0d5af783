//! The ledger's states, under any order of requests, answers, outcomes and restarts.

use super::book::{self, Unsaved};
use super::*;
use crate::Options;
use crate::accounts::StoredAccount;
use crate::core::Core;
use crate::custody::{Credential, Token};
use proptest::prelude::*;
use std::collections::HashMap;
use vestibule_envelope::{Home, KeyPair};
use vestibule_protocol::{DraftWrite, Host, Mailbox, Provider, Status, Write};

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
    let request = (0..3u8, prop::option::weighted(0.2, any::<prop::sample::Index>()))
        .prop_map(|(text, replaces)| Step::Request { text, replaces });
    let moved = (any::<prop::sample::Index>(), prop::sample::select(Status::ALL))
        .prop_map(|(which, status)| Step::Move(which, status));
    prop::collection::vec(prop_oneof![3 => request, 12 => moved, 1 => Just(Step::Restart)], 1..80)
}

fn open(folder: &std::path::Path) -> Core {
    let home = Home::locate(Some(folder.join("home"))).unwrap();
    let options =
        Options { home, host: Host::Headless, key_file: Some(folder.join("key")), listen: None, sandbox: None };
    Core::open(options, KeyPair::generate().unwrap().public).unwrap()
}

fn account() -> StoredAccount {
    StoredAccount {
        key: "key".into(),
        provider: Provider::Google,
        subject: "1".into(),
        name: "owner@example.com".into(),
        person_name: None,
        scopes: Vec::new(),
        capabilities: Default::default(),
        since: crate::clock::now(),
        ends: None,
        generation: 1,
        credential: Credential::ApiKey(Token::new("unused")),
        problem: None,
        options: Default::default(),
        ask_agents: false,
    }
}

fn proposal(text: u8) -> Proposal {
    let draft = DraftWrite {
        from: Mailbox::default(),
        to: Vec::new(),
        cc: Vec::new(),
        subject: String::new(),
        body: text.to_string(),
        reply: None,
        signature: None,
        reply_to: None,
    };
    Proposal::new(Write::Draft(draft), "target".into())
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
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(11), failure_persistence: None, ..Default::default() })]

    #[test]
    fn operations_follow_the_diagram_and_an_open_one_is_never_doubled(steps in steps()) {
        let (folder, account) = (tempfile::tempdir().unwrap(), account());
        let mut core = open(folder.path());
        core.store.commit(|state| {
            state.accounts.push(account.clone());
            Ok(())
        }).unwrap();
        let (mut ids, mut model) = (Vec::<String>::new(), HashMap::<String, (u8, Status)>::new());
        let mut firsts = HashMap::<String, String>::new();

        for step in steps {
            match step {
                Step::Request { text, replaces } => {
                    let replaces = replaces.filter(|_| !ids.is_empty()).map(|which| which.get(&ids).clone());
                    let requested = Requested::new(None, "doctor", &account, &(text, &replaces)).unwrap();
                    // A revision is of the latest in its chain.
                    let first = replaces.as_ref().map(|old| firsts.get(old).unwrap_or(old).clone());
                    let latest = ids.iter().rfind(|id| first.is_some() && firsts.get(*id) == first.as_ref()).or(replaces.as_ref()).cloned();
                    let id = submit(&core, &requested, proposal(text), replaces.as_deref()).unwrap().id().to_owned();
                    if let Some((_, status @ Status::Pending)) = latest.filter(|old| *old != id).and_then(|old| model.get_mut(&old)) {
                        *status = Status::Withdrawn;
                    }
                    if !model.contains_key(&id) {
                        prop_assert!(!model.values().any(|(other, status)| *other == text && status.is_open()), "doubled");
                        model.insert(id.clone(), (text, Status::Pending));
                        firsts.extend(first.map(|first| (id.clone(), first)));
                        ids.push(id);
                    }
                }
                Step::Move(which, next) if !ids.is_empty() => {
                    let id = which.get(&ids);
                    let moved = book::change(&core, id, Unsaved::Refuse, |record| record.move_to(next)).is_ok();
                    let (_, status) = model.get_mut(id).unwrap();
                    prop_assert_eq!(moved, follows(*status).contains(&next));
                    *status = if moved { next } else { *status };
                }
                Step::Move(..) => {}
                Step::Restart => {
                    drop(core);
                    core = open(folder.path());
                }
            }
            for (id, (_, status)) in &model {
                prop_assert_eq!(core.ledger.find(&core.store, id).unwrap().status(), *status);
            }
        }
    }
}
