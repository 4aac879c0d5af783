//! What waits for a dialog, and whose turn it is.

use std::collections::HashMap;
use vestibule_protocol::{Approval, Question};

/// Once the owner has put off one of an agent's requests, and those put off and those waiting add
/// up to this, the agent raises no dialog until the owner answers one, or none is left. They wait
/// in the window.
const FLOOD: usize = 6;
/// The same holds after Later for this many in a row.
const LATERS: usize = 3;
/// From one body. It keeps to fewer by itself, but a paired one is not taken on trust.
const MAX_QUESTIONS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub body: String,
    pub id: String,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Approval(Box<Approval>),
    /// From the command line.
    Question(Question),
}

/// A body and an agent, or a body and its command line.
type Source = (String, Option<String>);

impl Item {
    fn approval(&self) -> Option<&Approval> {
        match &self.kind {
            Kind::Approval(approval) => Some(approval),
            Kind::Question(_) => None,
        }
    }

    fn source(&self) -> Source {
        (
            self.body.clone(),
            self.approval().map(|approval| approval.agent.clone()),
        )
    }

    /// The same through revisions and edits.
    fn chain(&self) -> Option<(String, String)> {
        Some((self.body.clone(), self.approval()?.chain().to_owned()))
    }

    /// Warnings and reads may change while a request stays the same.
    fn is(&self, other: &Self) -> bool {
        let digest = |item: &Self| item.approval().map(|approval| approval.digest.clone());
        self.body == other.body && self.id == other.id && digest(self) == digest(other)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// By the owner, in the window.
    Chosen,
    /// By a command.
    Raised,
    Due,
    /// It has had its dialog.
    Shown,
}

/// How often since the owner last answered one of an agent's requests.
#[derive(Default)]
struct PutOff {
    reviews: usize,
    laters: usize,
}

#[derive(Default)]
pub struct Queue {
    items: Vec<(Item, Standing)>,
    /// No approval comes by itself while the owner reviews.
    pub held_back: bool,
    /// Nor in quiet hours.
    pub is_quiet: bool,
    put_off: HashMap<Source, PutOff>,
    /// The body and chain of each request that has had a dialog since there last was a rest.
    run: Vec<(String, String)>,
    is_on_screen: bool,
    last_turn: HashMap<Source, u64>,
    turns: u64,
}

impl Queue {
    pub fn set_approvals(&mut self, body: &str, approvals: Vec<Approval>) {
        let old: Vec<_> = self
            .items
            .extract_if(.., |(item, _)| {
                item.body == body && item.approval().is_some()
            })
            .collect();
        for approval in approvals {
            let item = Item {
                body: body.to_owned(),
                id: approval.id.clone(),
                kind: Kind::Approval(Box::new(approval)),
            };
            let standing = old
                .iter()
                .find(|(old, _)| old.is(&item))
                .map_or(Standing::Due, |(_, standing)| *standing);
            self.items.push((item, standing));
        }
        self.tidy();
    }

    pub fn add_question(&mut self, body: &str, id: String, question: Question) {
        let item = Item {
            body: body.to_owned(),
            id,
            kind: Kind::Question(question),
        };
        if self
            .items
            .iter()
            .filter(|(other, _)| other.source() == item.source())
            .count()
            < MAX_QUESTIONS
        {
            self.items.push((item, Standing::Due));
        }
    }

    pub fn remove_question(&mut self, body: &str, id: &str) {
        self.items
            .retain(|(item, _)| !(item.body == body && item.id == id && item.approval().is_none()));
    }

    pub fn forget(&mut self, body: &str) {
        self.items.retain(|(item, _)| item.body != body);
        self.tidy();
    }

    fn tidy(&mut self) {
        self.put_off
            .retain(|source, _| self.items.iter().any(|(item, _)| item.source() == *source));
        self.held_back &= self.items.iter().any(|(item, _)| item.approval().is_some());
        if !self.is_on_screen && !self.held_back && self.next().is_none() {
            self.run.clear();
        }
    }

    /// No dialog of the queue's is on the screen any more.
    pub fn rest(&mut self) {
        self.is_on_screen = false;
        self.tidy();
    }

    pub fn end_review(&mut self) {
        self.held_back = false;
        self.tidy();
    }

    /// Its number among the dialogs that follow each other, and how many there are in all.
    #[cfg_attr(
        not(any(test, target_os = "linux")),
        expect(dead_code, reason = "a message box cannot change its text")
    )]
    pub fn place(&self, item: &Item) -> (usize, usize) {
        let unshown = self.items.iter().filter(|(_, standing)| match standing {
            Standing::Chosen | Standing::Raised => true,
            Standing::Due => !self.is_quiet,
            Standing::Shown => false,
        });
        let coming = unshown
            .filter_map(|(item, _)| item.chain())
            .filter(|chain| !self.run.contains(chain));
        let before = self
            .run
            .iter()
            .take_while(|chain| Some(*chain) != item.chain().as_ref());
        (before.count() + 1, self.run.len() + coming.count())
    }

    /// Gives a request the next dialog, even during a review. False if that version does not wait.
    pub fn choose(&mut self, body: &str, id: &str, digest: &str) -> bool {
        let Some(chosen) = self.find(body, id, digest).cloned() else {
            return false;
        };
        self.set_standing(&chosen, Standing::Chosen);
        true
    }

    pub fn has_chosen(&self) -> bool {
        self.items
            .iter()
            .any(|(_, standing)| *standing == Standing::Chosen)
    }

    /// For one whose dialog closed with no answer.
    pub fn put_back(&mut self, item: &Item) {
        for (_, standing) in self.items.iter_mut().filter(|(own, _)| own.is(item)) {
            *standing = Standing::Due.min(*standing);
        }
    }

    fn set_standing(&mut self, item: &Item, new: Standing) {
        for (_, standing) in self.items.iter_mut().filter(|(own, _)| own.is(item)) {
            *standing = new;
        }
    }

    /// Gives a request the next dialog, even if it has had one.
    pub fn raise(&mut self, body: &str, id: &str) {
        for (_, standing) in self
            .items
            .iter_mut()
            .filter(|(item, _)| item.body == body && item.id == id)
        {
            *standing = Standing::Raised;
        }
    }

    pub fn find(&self, body: &str, id: &str, digest: &str) -> Option<&Item> {
        let is_meant = |item: &&Item| {
            item.approval()
                .is_some_and(|it| it.id == id && it.digest == digest)
        };
        self.items
            .iter()
            .map(|(item, _)| item)
            .filter(|item| item.body == body)
            .find(is_meant)
    }

    pub fn holds(&self, item: &Item) -> bool {
        self.items.iter().any(|(own, _)| own.is(item))
    }

    /// The body that has waited longest goes first and, within it, the agent that has.
    pub fn next(&self) -> Option<&Item> {
        let turn_of_body = |body: &str| {
            self.last_turn
                .iter()
                .filter(|((own, _), _)| own == body)
                .map(|it| it.1)
                .max()
        };
        // A command waits for its answer only briefly, so a review does not hold it back.
        let first = self
            .due()
            .filter(|(item, standing)| {
                !self.held_back || item.approval().is_none() || *standing == Standing::Chosen
            })
            .min_by_key(|(item, standing)| {
                (
                    *standing,
                    turn_of_body(&item.body),
                    self.last_turn.get(&item.source()),
                )
            });
        first.map(|(item, _)| item)
    }

    fn due(&self) -> impl Iterator<Item = &(Item, Standing)> {
        self.items.iter().filter(|(item, standing)| match standing {
            Standing::Chosen => true,
            Standing::Due if self.is_quiet && item.approval().is_some() => false,
            Standing::Raised | Standing::Due => !self.is_flood(item),
            Standing::Shown => false,
        })
    }

    fn is_flood(&self, item: &Item) -> bool {
        let source = item.source();
        let waiting = || {
            self.items
                .iter()
                .filter(|(other, _)| other.source() == source)
                .count()
        };
        self.put_off
            .get(&source)
            .is_some_and(|PutOff { reviews, laters }| {
                *laters >= LATERS || (*reviews > 0 && reviews + waiting() >= FLOOD)
            })
    }

    pub fn mark_shown(&mut self, item: &Item) {
        self.turns += 1;
        self.last_turn.insert(item.source(), self.turns);
        self.set_standing(item, Standing::Shown);
        self.is_on_screen = true;
        self.run
            .extend(item.chain().filter(|chain| !self.run.contains(chain)));
    }

    /// The owner said yes or no in a dialog, so they are ready for the next.
    pub fn note_answer(&mut self, item: &Item) {
        self.put_off.remove(&item.source());
        self.held_back = false;
    }

    pub fn note_later(&mut self, item: &Item) {
        self.put_off.entry(item.source()).or_default().laters += 1;
    }

    /// The owner chose Review.
    pub fn put_off(&mut self, item: &Item) {
        self.put_off.entry(item.source()).or_default().reviews += 1;
        self.held_back = true;
        self.tidy();
    }
}

#[cfg(test)]
mod tests {
    use super::super::boxed_sheet::tests::draft;
    use super::*;

    /// An id's first letter is its agent.
    fn set(queue: &mut Queue, body: &str, ids: &str) {
        queue.set_approvals(
            body,
            ids.split_whitespace()
                .map(|id| draft(&id[..1], id, "", ""))
                .collect(),
        );
    }

    fn take(queue: &mut Queue) -> Option<Item> {
        queue.next().cloned().inspect(|item| queue.mark_shown(item))
    }

    fn drain(queue: &mut Queue) -> String {
        std::iter::from_fn(|| take(queue))
            .map(|item| item.id)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn bodies_and_their_agents_take_turns() {
        let mut queue = Queue::default();
        set(&mut queue, "here", "a1 a2 a3 b1");
        set(&mut queue, "there", "c1 c2");
        assert_eq!(drain(&mut queue), "a1 c1 b1 c2 a2 a3");
    }

    #[test]
    fn a_request_is_shown_again_only_when_changed_raised_or_reconnected() {
        let mut queue = Queue::default();
        set(&mut queue, "here", "a1");
        let shown = take(&mut queue).unwrap();
        set(&mut queue, "here", "a1");
        assert_eq!(drain(&mut queue), "");
        set(&mut queue, "here", "a1 b1");
        queue.raise("here", "a1");
        assert_eq!(drain(&mut queue), "a1 b1");
        queue.set_approvals(
            "here",
            vec![Approval {
                digest: "another".to_owned(),
                ..draft("a", "a1", "", "")
            }],
        );
        assert!(!queue.holds(&shown) && queue.find("here", "a1", "digest of a1").is_none());
        assert_eq!(drain(&mut queue), "a1");
        queue.forget("here");
        set(&mut queue, "here", "a1");
        assert_eq!(drain(&mut queue), "a1");
    }

    #[test]
    fn a_review_holds_dialogs_back_until_it_ends_or_nothing_is_left() {
        let mut queue = Queue::default();
        set(&mut queue, "here", "a1 a2");
        let reviewed = take(&mut queue).unwrap();
        queue.put_off(&reviewed);
        queue.add_question(
            "here",
            "q1".to_owned(),
            Question {
                action: String::new(),
                text: String::new(),
            },
        );
        assert_eq!(drain(&mut queue), "q1");
        queue.held_back = false;
        assert_eq!(drain(&mut queue), "a2");
        queue.put_off(&reviewed);
        set(&mut queue, "here", "");
        assert!(!queue.held_back);
    }

    #[test]
    fn one_review_silences_a_flood_but_no_other_agent() {
        let mut queue = Queue::default();
        set(&mut queue, "here", "a1 a2 a3 a4 a5 b1");
        let reviewed = take(&mut queue).unwrap();
        queue.put_off(&reviewed);
        queue.held_back = false;
        assert_eq!(drain(&mut queue), "b1");
        set(&mut queue, "here", "");
        set(&mut queue, "here", "a6");
        assert_eq!(drain(&mut queue), "a6");
    }

    #[test]
    fn the_count_goes_on_through_a_review_and_starts_afresh_after_a_rest() {
        let mut queue = Queue::default();
        set(&mut queue, "here", "a1 a2 a3 a4 a5 a6 a7 a8");
        let first = take(&mut queue).unwrap();
        assert_eq!(queue.place(&first), (1, 8));
        set(&mut queue, "here", "a2 a3 a4 a5 a6 a7 a8");
        let second = take(&mut queue).unwrap();
        queue.put_off(&second);
        queue.rest();
        assert_eq!(drain(&mut queue), "");
        assert!(
            queue.choose("here", "a2", "digest of a2") && !queue.choose("here", "a3", "another")
        );
        assert_eq!(take(&mut queue).unwrap().id, "a2");
        assert_eq!(queue.place(&second), (2, 8));
        queue.note_answer(&second);
        assert_eq!(drain(&mut queue), "a3 a4 a5 a6 a7 a8");
        queue.rest();
        set(&mut queue, "here", "b1");
        let alone = take(&mut queue).unwrap();
        assert_eq!(queue.place(&alone), (1, 1));
    }

    #[test]
    fn three_laters_in_a_row_silence_an_agent() {
        let mut queue = Queue::default();
        set(&mut queue, "here", "a1 a2 a3 a4 a5 a6 a7");
        for _ in 0..LATERS {
            let shown = take(&mut queue).unwrap();
            queue.note_later(&shown);
        }
        set(&mut queue, "here", "a1 a2 a3 a4 a5 a6 a7 b1");
        assert_eq!(drain(&mut queue), "b1");
    }

    #[test]
    fn a_question_that_was_given_up_is_not_asked() {
        let mut queue = Queue::default();
        for id in ["q1", "q2"] {
            queue.add_question(
                "here",
                id.to_owned(),
                Question {
                    action: String::new(),
                    text: String::new(),
                },
            );
        }
        set(&mut queue, "here", "");
        queue.remove_question("here", "q1");
        assert_eq!(drain(&mut queue), "q2");
    }
}
