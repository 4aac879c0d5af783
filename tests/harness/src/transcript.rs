//! Everything that the programs said to anyone.

use crate::Evidence;
use parking_lot::Mutex;
use std::sync::Arc;

/// Clones share it.
#[derive(Clone, Default)]
pub struct Transcript(Arc<Mutex<Record>>);

#[derive(Default)]
struct Record {
    paused: bool,
    entries: Vec<(String, Vec<u8>)>,
}

impl Transcript {
    pub fn record(&self, source: &str, bytes: impl AsRef<[u8]>) {
        let mut record = self.0.lock();
        if !record.paused {
            record
                .entries
                .push((source.to_owned(), bytes.as_ref().to_vec()));
        }
    }

    pub fn record_json(&self, source: &str, value: &impl serde::Serialize) {
        if !self.0.lock().paused {
            self.record(source, serde_json::to_vec(value).expect("JSON"));
        }
    }

    /// Benchmarks and soaks switch it off.
    pub fn set_recording(&self, on: bool) {
        self.0.lock().paused = !on;
    }

    pub fn evidence(&self) -> Evidence {
        self.0
            .lock()
            .entries
            .iter()
            .fold(Evidence::default(), |all, (source, bytes)| {
                all.with(source, bytes)
            })
    }
}
