//! Work that runs beside the requests, and how it ends when the body stops.

use parking_lot::{Mutex, MutexGuard};
use std::sync::Arc;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

#[derive(Clone, Default)]
pub struct Tasks {
    pub stopping: CancellationToken,
    /// Work whose result would be lost if the body stopped now. It is closed when the body begins
    /// to stop.
    pub unfinished: TaskTracker,
    /// Told when the disk would not take something that is held in memory meanwhile.
    pub unsaved: Arc<Notify>,
}

impl Tasks {
    /// Runs `work` until it ends or the body stops.
    pub fn spawn(&self, work: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(async {
            work.await;
        }));
    }
}

/// Runs work that waits for the disk, after this thread has handed its other tasks to a new worker.
///
/// Unlike a spawned task, the work stays one step of its caller. A caller that is cancelled cannot
/// leave a change stored but not yet in memory.
pub fn blocking<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}

/// Takes a lock whose holder may be waiting for the disk.
pub fn lock_aside<T>(lock: &Mutex<T>) -> MutexGuard<'_, T> {
    lock.try_lock().unwrap_or_else(|| blocking(|| lock.lock()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn other_tasks_run_while_the_only_worker_waits_for_the_disk() {
        let waiting = tokio::spawn(async {
            let (done, is_done) = std::sync::mpsc::channel();
            tokio::spawn(async move { done.send(()) });
            blocking(|| is_done.recv_timeout(std::time::Duration::from_secs(30)))
        });
        assert_eq!(waiting.await.unwrap(), Ok(()));
    }
}
