//! Scores the finder on files of cases, one JSON object a line.
//!
//! `cargo run -p vestibule-guard --example score -- [--misses] FILE…`
//!
//! A case has `source`, `subject` and `text`. One with `secret` passes when neither that, nor a
//! string in `also`, nor 12 characters in a row of them is left. One with `keep` passes when each
//! of those strings is left.

use serde_json::Value;
use std::collections::BTreeMap;
use vestibule_guard::{Secrets, marker};

const PIECE_CHARS: usize = 12;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (flags, files): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|word| word == "--misses");
    for file in files {
        let mut by_source = BTreeMap::<String, (usize, usize)>::new();
        for line in std::fs::read_to_string(&file)?.lines() {
            let case: Value = serde_json::from_str(line)?;
            let (subject, text) = (text_of(&case["subject"]), text_of(&case["text"]));
            let secrets = Secrets::find(subject, [text]);
            let shown = secrets.mask(&format!("{subject}\n{text}"), |index| {
                marker(secrets.all()[index].kind, "0")
            });
            let (passed, all) = by_source
                .entry(text_of(&case["source"]).to_owned())
                .or_default();
            *all += 1;
            if passes(&case, &shown) {
                *passed += 1;
            } else if !flags.is_empty() {
                println!(
                    "{} {} {}\n  {shown:?}",
                    case["id"], case["secret"], case["keep"]
                );
            }
        }
        let (passed, all) = by_source
            .values()
            .fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
        println!(
            "{file}: {passed} of {all}, from {} sources",
            by_source.len()
        );
        for (source, (passed, all)) in by_source.iter().filter(|(_, (passed, all))| passed < all) {
            println!("  {source}: {passed} of {all}");
        }
    }
    Ok(())
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn passes(case: &Value, shown: &str) -> bool {
    let list = |name: &str| case[name].as_array().into_iter().flatten().map(text_of);
    let is_left = |secret: &str| {
        let chars: Vec<_> = secret.chars().collect();
        chars
            .windows(PIECE_CHARS.min(chars.len()).max(1))
            .any(|piece| shown.contains(&String::from_iter(piece)))
    };
    list("keep").all(|kept| shown.contains(kept))
        && !list("also").chain(case["secret"].as_str()).any(is_left)
}
