//! A limited number of places, handed out so that no agent can keep another waiting.

use parking_lot::Mutex;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::oneshot;

const SLOWED_FOR: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Party {
    /// An approved write, or a check that the owner asked for. It goes before any agent.
    Owner,
    Agent(String),
}

#[derive(Clone)]
pub struct Turns(Arc<Mutex<Places>>);

/// A place, until it is dropped.
pub struct Turn {
    turns: Turns,
    party: Party,
    /// How many places there were when this one was given.
    among: usize,
}

struct Places {
    total: usize,
    /// One agent leaves this many to the others, and the owner may take this many beyond the total.
    spare: usize,
    /// A lower total since the provider found it too high, and when that was.
    slowed: Option<(usize, Instant)>,
    taken: usize,
    lines: HashMap<Party, Line>,
    tickets: u64,
}

#[derive(Default)]
struct Line {
    taken: usize,
    last_served: u64,
    /// The oldest call first, so that one call ends before many begin.
    waiting: BTreeMap<(Instant, u64), oneshot::Sender<Turn>>,
}

impl Turns {
    pub fn new(total: usize, spare: usize) -> Self {
        Self(Arc::new(Mutex::new(Places {
            total,
            spare,
            slowed: None,
            taken: 0,
            lines: HashMap::new(),
            tickets: 0,
        })))
    }

    /// Waits for a place, for a call that `began` then.
    pub async fn take(&self, party: &Party, began: Instant) -> Turn {
        loop {
            // A waiter leaves its line only with a place, so this does not repeat.
            if let Ok(turn) = self.enter(party, began).await {
                return turn;
            }
        }
    }

    pub fn take_if_free(&self, party: &Party, began: Instant) -> Option<Turn> {
        self.enter(party, began).try_recv().ok()
    }

    fn enter(&self, party: &Party, began: Instant) -> oneshot::Receiver<Turn> {
        let (waiter, turn) = oneshot::channel();
        self.change(|places| {
            places.tickets += 1;
            places
                .lines
                .entry(party.clone())
                .or_default()
                .waiting
                .insert((began, places.tickets), waiter);
        });
        turn
    }

    fn change(&self, edit: impl FnOnce(&mut Places)) {
        let mut places = self.0.lock();
        edit(&mut places);
        let (served, among): (Vec<_>, _) = (
            std::iter::from_fn(|| places.serve_next()).collect(),
            places.limit().0,
        );
        places
            .lines
            .retain(|_, line| line.taken > 0 || !line.waiting.is_empty());
        // A turn that nobody takes is dropped, which needs the lock.
        drop(places);
        for (party, waiter) in served {
            let _ = waiter.send(Turn {
                turns: self.clone(),
                party,
                among,
            });
        }
    }
}

impl Places {
    /// The total and the spare places at present.
    fn limit(&self) -> (usize, usize) {
        let slowed = self
            .slowed
            .filter(|(_, since)| since.elapsed() < SLOWED_FOR);
        slowed.map_or((self.total, self.spare), |(total, _)| (total, 0))
    }

    /// The owner first, and then the agent that has the fewest places.
    fn serve_next(&mut self) -> Option<(Party, oneshot::Sender<Turn>)> {
        let ((total, spare), taken) = (self.limit(), self.taken);
        loop {
            let has_room = |party: &Party, line: &Line| match party {
                Party::Owner => taken < total + spare,
                Party::Agent(_) => taken < total && line.taken < total - spare,
            };
            let due = self
                .lines
                .iter_mut()
                .filter(|(party, line)| !line.waiting.is_empty() && has_room(party, line));
            let (party, line) = due.min_by_key(|(party, line)| {
                (**party != Party::Owner, line.taken, line.last_served)
            })?;
            let (_, waiter) = line.waiting.pop_first()?;
            if !waiter.is_closed() {
                self.tickets += 1;
                (line.taken, line.last_served, self.taken) =
                    (line.taken + 1, self.tickets, taken + 1);
                return Some((party.clone(), waiter));
            }
        }
    }
}

impl Turn {
    /// The provider found the requests too many: a quarter as many for a minute. A whole wave of
    /// refusals counts once.
    pub fn slow_down(self) {
        let mut places = self.turns.0.lock();
        places.slowed = Some((places.limit().0.min(self.among / 4).max(1), Instant::now()));
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.turns.change(|places| {
            places.taken -= 1;
            places
                .lines
                .get_mut(&self.party)
                .into_iter()
                .for_each(|line| line.taken -= 1);
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agent(name: &str) -> Party {
        Party::Agent(name.to_owned())
    }

    fn take_all(turns: &Turns, party: &Party) -> Vec<Turn> {
        std::iter::from_fn(|| turns.take_if_free(party, Instant::now())).collect()
    }

    #[test]
    fn one_agent_leaves_places_to_the_others_and_the_owner_has_more() {
        let turns = Turns::new(8, 2);
        let held =
            [agent("flood"), agent("other"), Party::Owner].map(|party| take_all(&turns, &party));
        assert_eq!(held.each_ref().map(Vec::len), [6, 2, 2]);
    }

    #[test]
    fn a_free_place_goes_to_the_owner_and_then_to_the_agent_with_fewest() {
        let turns = Turns::new(3, 0);
        let mut held = take_all(&turns, &agent("flood"));
        let mut waiting = [agent("flood"), agent("other"), Party::Owner]
            .map(|party| turns.enter(&party, Instant::now()));
        let mut served = Vec::new();
        while let Some(turn) = held.pop() {
            drop(turn);
            served.extend(
                waiting
                    .iter_mut()
                    .filter_map(|waiter| waiter.try_recv().ok()),
            );
        }
        let order: Vec<_> = served.iter().map(|turn| turn.party.clone()).collect();
        assert_eq!(order, [Party::Owner, agent("other"), agent("flood")]);
    }

    #[test]
    fn a_wave_of_refusals_slows_down_once() {
        let turns = Turns::new(32, 4);
        for expected in [28, 8, 2, 1, 1] {
            let wave = take_all(&turns, &agent("flood"));
            assert_eq!(wave.len(), expected);
            wave.into_iter().for_each(Turn::slow_down);
        }
    }
}
