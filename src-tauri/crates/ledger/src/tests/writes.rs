//! Approving, writing and recovering, under seeded orders of answers, faults and crashes.

use super::fake_notes::{FakeNotes, Fate};
use super::rig::Rig;
use crate::book::Unsaved;
use std::collections::BTreeSet;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use vestibule_protocol::{Code, Decide, Operation, Result, Sandbox, Status, Write};

/// For each fate: the status that it must lead to, and whether the note is then at the provider.
const OUTCOMES: [(Fate, Status, bool); 13] = [
    (Fate::Written, Status::Confirmed, true),
    (Fate::Altered, Status::Differs, true),
    (Fate::TargetChanged, Status::Failed, false),
    (Fate::TargetLocked, Status::Pending, false),
    (Fate::Refused, Status::Failed, false),
    (Fate::RefusedOnceInPassing, Status::Confirmed, true),
    (Fate::LostBeforeWriting, Status::Unknown, false),
    (Fate::ReplyLost, Status::Confirmed, true),
    (Fate::ReplyLostAndListingLags, Status::Unknown, true),
    (Fate::CrashAtTargetCheck, Status::Failed, false),
    (Fate::CrashBeforeWriting, Status::Unknown, false),
    (Fate::CrashAfterWriting, Status::Unknown, true),
    (Fate::CrashAtReadBack, Status::Unknown, true),
];

/// What must be true of one operation.
struct Expected {
    id: String,
    text: String,
    /// As the owner last saw it.
    digest: String,
    status: Status,
    is_written: bool,
}

struct Machine {
    rig: Option<Rig>,
    folder: TempDir,
    fake: FakeNotes,
    sandbox: Sandbox,
    expected: Vec<Expected>,
    random: fastrand::Rng,
    /// Indexes into [`OUTCOMES`].
    fates_met: BTreeSet<usize>,
}

impl Machine {
    fn new(seed: u64, server: &Runtime) -> Self {
        let (fake, folder) = (FakeNotes::default(), tempfile::tempdir().unwrap());
        let (sandbox, random) = (fake.serve(server), fastrand::Rng::with_seed(seed));
        let mut machine = Self {
            rig: None,
            folder,
            fake,
            sandbox,
            expected: Vec::new(),
            random,
            fates_met: BTreeSet::new(),
        };
        machine.restart();
        machine
    }

    fn rig(&self) -> &Rig {
        self.rig.as_ref().unwrap()
    }

    fn restart(&mut self) {
        self.rig = None;
        self.fake.book.lock().crashes_at_listing = false;
        let rig = Rig::open(self.folder.path(), Some(self.sandbox.clone()));
        rig.runtime.block_on(async { rig.ledger.start_upkeep() });
        self.rig = Some(rig);
    }

    fn step(&mut self) {
        if self.expected.is_empty() {
            return self.request();
        }
        // Mostly one of the latest, which are still open.
        let chosen = self
            .random
            .usize(self.expected.len().saturating_sub(3)..self.expected.len());
        match self.random.u8(..16) {
            0..4 => self.request(),
            4..10 => self.approve(chosen),
            10 => self.deny(chosen),
            11 => self.repeat(chosen),
            12 => self.look_again(),
            13 => self.dismiss(chosen),
            14 => self.consent_anew(),
            _ => self.restart(),
        }
    }

    fn request(&mut self) {
        let text = format!("Note {}", self.expected.len());
        let id = self.rig().request(&text, None);
        let digest = self.digest(&id);
        self.expected.push(Expected {
            id,
            text,
            digest,
            status: Status::Pending,
            is_written: false,
        });
    }

    fn digest(&self, id: &str) -> String {
        let approvals = self.rig().ledger.list_approvals().unwrap().approvals;
        approvals
            .into_iter()
            .find(|approval| approval.id == id)
            .unwrap()
            .digest
    }

    /// `None` if the body crashed before it answered.
    fn decide(&self, id: &str, digest: &str, approve: bool) -> Option<Result<Operation>> {
        let answer = Decide {
            id: id.to_owned(),
            digest: digest.to_owned(),
            approve,
            note: None,
        };
        self.rig().runtime.block_on(async {
            tokio::select! {
                outcome = self.rig().ledger.decide("owner", answer) => Some(outcome),
                () = self.fake.time_to_crash.notified() => None,
            }
        })
    }

    fn assert_stale(&self, id: &str, digest: &str, approve: bool) {
        assert_eq!(
            self.decide(id, digest, approve).unwrap().unwrap_err().error,
            Code::StaleApproval
        );
    }

    fn approve(&mut self, chosen: usize) {
        let which = self.random.usize(..OUTCOMES.len());
        let Expected {
            id, digest, status, ..
        } = &self.expected[chosen];
        if *status != Status::Pending {
            return self.assert_stale(id, digest, true);
        }
        for other in self.expected.iter().filter(|other| other.id != *id).take(1) {
            self.assert_stale(id, &other.digest, true);
        }
        let (fate, status, is_written) = OUTCOMES[which];
        self.fake.book.lock().fate = fate;
        match self.decide(id, digest, true) {
            Some(Ok(receipt)) => assert_eq!(receipt.status, status, "{fate:?}"),
            Some(Err(problem)) => assert_eq!(
                (fate, problem.error),
                (Fate::TargetLocked, Code::SsoRequired)
            ),
            None => self.restart(),
        }
        self.fates_met.insert(which);
        (
            self.expected[chosen].status,
            self.expected[chosen].is_written,
        ) = (status, is_written);
    }

    fn deny(&mut self, chosen: usize) {
        let Expected {
            id, digest, status, ..
        } = &self.expected[chosen];
        if *status != Status::Pending {
            return self.assert_stale(id, digest, false);
        }
        self.decide(id, digest, false).unwrap().unwrap();
        self.expected[chosen].status = Status::Denied;
    }

    fn repeat(&self, chosen: usize) {
        let Expected {
            id,
            text,
            status,
            is_written,
            ..
        } = &self.expected[chosen];
        if status.is_open() || (*is_written && *status != Status::Dismissed) {
            assert_eq!(self.rig().request(text, None), *id);
        }
    }

    fn look_again(&mut self) {
        self.fake.book.lock().unlisted.clear();
        let rig = self.rig.as_ref().unwrap();
        for expected in self
            .expected
            .iter_mut()
            .filter(|expected| expected.status == Status::Unknown)
        {
            rig.runtime
                .block_on(rig.ledger.check(&expected.id))
                .unwrap();
            if expected.is_written {
                expected.status = Status::Confirmed;
            }
        }
    }

    fn dismiss(&mut self, chosen: usize) {
        let dismissed = self.rig().ledger.dismiss(&self.expected[chosen].id);
        if self.expected[chosen].status == Status::Unknown {
            self.expected[chosen].status = Status::Dismissed;
        } else {
            assert_eq!(dismissed.unwrap_err().error, Code::StaleApproval);
        }
    }

    fn consent_anew(&mut self) {
        self.rig().consent_anew();
        for index in 0..self.expected.len() {
            let Expected {
                id, digest, status, ..
            } = &self.expected[index];
            if *status == Status::Pending {
                self.assert_stale(id, digest, true);
                self.expected[index].digest = self.digest(id);
            }
        }
    }

    fn assert_as_expected(&self) {
        let notes = self.fake.book.lock().notes.clone();
        for Expected {
            id,
            text,
            status,
            is_written,
            ..
        } in &self.expected
        {
            assert_eq!(
                self.rig().ledger.find(id).unwrap().status(),
                *status,
                "{text}"
            );
            let copies = notes
                .iter()
                .filter(|note| note.text.trim_end_matches('!') == text)
                .count();
            assert_eq!(copies, usize::from(*is_written), "{text}");
        }
    }
}

#[test]
fn each_approved_write_is_made_at_most_once_and_its_status_is_true() {
    let (server, mut fates_met) = (Runtime::new().unwrap(), BTreeSet::new());
    for seed in 0..12 {
        println!("seed {seed}");
        let mut machine = Machine::new(seed, &server);
        for _ in 0..80 {
            machine.step();
            machine.assert_as_expected();
        }
        fates_met.append(&mut machine.fates_met);
    }
    assert_eq!(fates_met.len(), OUTCOMES.len());
}

#[test]
fn a_request_of_an_unknown_kind_is_kept_for_a_newer_build() {
    let server = Runtime::new().unwrap();
    let mut machine = Machine::new(0, &server);
    machine.request();
    let Expected { id, digest, .. } = machine.expected.remove(0);
    let changed = machine.rig().ledger.change(&id, Unsaved::Refuse, |record| {
        record.proposal.write = Write::Other(serde_json::json!({"kind": "poem"}));
        Ok(())
    });
    changed.unwrap();
    machine.restart();
    assert_eq!(
        machine
            .decide(&id, &digest, true)
            .unwrap()
            .unwrap_err()
            .error,
        Code::StoreTooNew
    );
    assert_eq!(
        machine.rig().ledger.find(&id).unwrap().status(),
        Status::Pending
    );
}
