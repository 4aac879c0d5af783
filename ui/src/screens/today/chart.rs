//! Reads and writes, a bar for each day.

use crate::browser::day;
use vestibule_protocol::{Counts, Timestamp};
use yew::prelude::*;

const HEIGHT: f64 = 64.0;
/// So that one write shows beside a thousand reads.
const LOWEST_BAR: f64 = 3.0;

pub fn view(days: &[Timestamp], counts: &[Counts]) -> Html {
    let most = counts
        .iter()
        .map(|it| it.reads + it.writes)
        .max()
        .unwrap_or(0)
        .max(1);
    let height = |count: u32| match count {
        0 => 0.0,
        _ => (f64::from(count) / f64::from(most) * (HEIGHT - LOWEST_BAR)).max(LOWEST_BAR),
    };
    let part = |class: &'static str, top: f64, height: f64| {
        html! { <rect {class} width="100%" y={top.to_string()} height={height.to_string()} /> }
    };
    let bar = |(start, counts): (&Timestamp, &Counts)| {
        let (reads, writes) = (height(counts.reads), height(counts.writes));
        let words = format!(
            "{}: {} read, {} written",
            day(*start),
            counts.reads,
            counts.writes
        );
        html! {
            <li title={words.clone()}>
                <svg height={HEIGHT.to_string()} aria-hidden="true">
                    { part("reads", HEIGHT - reads, reads) }
                    { part("writes", HEIGHT - reads - writes, writes) }
                </svg>
                <span class="unseen">{ words }</span>
            </li>
        }
    };
    let total = |count: fn(&Counts) -> u32| counts.iter().map(count).sum::<u32>();
    html! {
        <div class="card">
            <div class="tight">
                <ol class="chart">{ for days.iter().zip(counts).map(bar) }</ol>
                <div class="row legend muted small">
                    <span class="grow">{ days.first().map(|first| day(*first)) }</span>
                    <span class="presence reads">{ total(|it| it.reads) }{ " read" }</span>
                    <span class="presence writes">{ total(|it| it.writes) }{ " written" }</span>
                    <span class="grow">{ "Today" }</span>
                </div>
            </div>
        </div>
    }
}
