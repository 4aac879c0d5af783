//! A measured figure, and the ways of taking one.

use serde::Serialize;
use std::time::Instant;

#[derive(Serialize)]
pub struct Figure {
    name: String,
    value: f64,
    unit: &'static str,
    /// The most that it should be.
    target: Option<f64>,
}

impl Figure {
    pub fn new(name: impl Into<String>, value: f64, unit: &'static str) -> Self {
        Self {
            name: name.into(),
            value,
            unit,
            target: None,
        }
    }

    pub fn count(name: impl Into<String>, count: usize) -> Self {
        Self::new(name, count as f64, "")
    }

    pub fn at_most(self, target: f64) -> Self {
        Self {
            target: Some(target),
            ..self
        }
    }

    pub fn misses(&self) -> bool {
        self.target.is_some_and(|target| self.value > target)
    }
}

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let digits = if self.value.fract() == 0.0 { 0 } else { 2 };
        write!(
            f,
            "{:<66} {:>9.digits$} {:<7}",
            self.name, self.value, self.unit
        )?;
        self.target.iter().try_for_each(|target| {
            write!(
                f,
                " target {target:<5} {}",
                if self.misses() { "MISSED" } else { "met" }
            )
        })
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

pub async fn timed<T>(work: impl Future<Output = T>) -> (f64, T) {
    let start = Instant::now();
    let value = work.await;
    (milliseconds_since(start), value)
}

/// The median time of `work`, in milliseconds. It is given the number of the run.
pub async fn median_time(runs: usize, mut work: impl AsyncFnMut(usize)) -> f64 {
    let mut times = Vec::new();
    for run in 0..runs {
        times.push(timed(work(run)).await.0);
    }
    median(times)
}
