//! Work that is done once for all who ask for it at the same time.

use parking_lot::Mutex;
use std::collections::HashMap;
use std::hash::Hash;
use std::time::Instant;
use tokio::sync::watch;

pub struct Shared<K, V>(Mutex<HashMap<K, UnderWay<V>>>);

struct UnderWay<V> {
    began: Instant,
    outcome: watch::Receiver<Option<V>>,
}

impl<K, V> Default for Shared<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Shared<K, V> {
    /// The outcome of equal work that is under way, or else of `work`. Work that began before
    /// `not_before` is too old.
    ///
    /// Only work that has had its `turn` can be joined, so nobody waits in another agent's line. If
    /// its caller gives up, one of those who joined takes over.
    pub async fn run<T, E, Taking: Future<Output = Result<T, E>>, Working: Future<Output = V>>(
        &self,
        key: &K,
        not_before: Option<Instant>,
        turn: impl Fn() -> Taking,
        work: impl FnOnce(T) -> Working,
    ) -> Result<V, E> {
        let joinable = |all: &HashMap<K, UnderWay<V>>| {
            let equal = all
                .get(key)
                .filter(|equal| not_before.is_none_or(|oldest| equal.began >= oldest));
            equal.map(|equal| equal.outcome.clone())
        };
        let (turn, leading) = loop {
            let equal = joinable(&self.0.lock());
            if let Some(mut outcome) = equal
                && let Some(value) = outcome
                    .wait_for(Option::is_some)
                    .await
                    .ok()
                    .and_then(|value| value.clone())
            {
                return Ok(value);
            }
            let turn = turn().await?;
            let mut all = self.0.lock();
            if joinable(&all).is_none() {
                let (sender, outcome) = watch::channel(None);
                all.insert(
                    key.clone(),
                    UnderWay {
                        began: Instant::now(),
                        outcome,
                    },
                );
                break (
                    turn,
                    Leading {
                        shared: self,
                        key,
                        sender,
                    },
                );
            }
        };
        let value = work(turn).await;
        leading.sender.send_replace(Some(value.clone()));
        Ok(value)
    }
}

struct Leading<'a, K: Eq + Hash, V> {
    shared: &'a Shared<K, V>,
    key: &'a K,
    sender: watch::Sender<Option<V>>,
}

impl<K: Eq + Hash, V> Drop for Leading<'_, K, V> {
    fn drop(&mut self) {
        let mut all = self.shared.0.lock();
        // Newer work may have taken its place.
        if all
            .get(self.key)
            .is_some_and(|listed| listed.outcome.same_channel(&self.sender.subscribe()))
        {
            all.remove(self.key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use futures::poll;
    use tokio::sync::oneshot;

    async fn run(
        shared: &Shared<&'static str, u8>,
        not_before: Option<Instant>,
        work: impl Future<Output = u8>,
    ) -> u8 {
        shared
            .run(&"key", not_before, || async { Ok::<_, ()>(()) }, |()| work)
            .await
            .unwrap()
    }

    #[tokio::test]
    async fn equal_work_is_joined_unless_it_is_too_old() {
        let (shared, (finish, finished)) = (Shared::default(), oneshot::channel());
        let mut first = Box::pin(run(&shared, None, async { finished.await.unwrap() }));
        let mut second = Box::pin(run(&shared, None, async { 2 }));
        assert!(poll!(&mut first).is_pending() && poll!(&mut second).is_pending());
        let later = Instant::now() + std::time::Duration::from_millis(1);
        assert_eq!(run(&shared, Some(later), async { 3 }).await, 3);
        finish.send(1).unwrap();
        assert_eq!((first.await, second.await), (1, 1));
        assert!(shared.0.lock().is_empty());
    }

    #[tokio::test]
    async fn work_that_is_given_up_is_taken_over() {
        let shared = Shared::default();
        let mut first = Box::pin(run(&shared, None, std::future::pending()));
        let mut second = Box::pin(run(&shared, None, async { 2 }));
        assert!(poll!(&mut first).is_pending() && poll!(&mut second).is_pending());
        drop(first);
        assert_eq!(second.await, 2);
    }
}
