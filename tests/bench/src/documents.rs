//! Files as text: how the cost grows with size and, given a folder, the words and times beside two
//! peers. Every time is that of a whole process.

use crate::figures::{Figure, median, milliseconds_since};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Instant;
use vestibule_harness::program;
use vestibule_sandbox::files;

const RUNS: usize = 5;
/// Those of ours that markitdown also reads.
const SHARED_FORMATS: [&str; 7] = ["pdf", "docx", "xlsx", "xls", "pptx", "csv", "ics"];

pub fn measure(folder: Option<&Path>) -> Vec<Figure> {
    let mut figures = growth();
    let files = folder.map(files_in).unwrap_or_default();
    if !files.is_empty() {
        figures.extend(beside_pdftotext(&files));
        figures.extend(beside_markitdown(&files));
    }
    figures
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// The median time, and the last run's output.
fn run(runs: usize, command: &mut Command, input: &[u8]) -> (f64, Output) {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let once = |_| {
        let start = Instant::now();
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        (milliseconds_since(start), output)
    };
    let (times, mut outputs): (Vec<_>, Vec<_>) = (0..runs).map(once).unzip();
    (median(times), outputs.pop().unwrap())
}

/// As the body runs its child. `wrapper` goes before the program.
fn convert(wrapper: &[&str], file: &[u8]) -> (f64, Option<String>, Output) {
    let heading = format!(
        "{}\n",
        json!({"name": "", "media_type": "application/octet-stream"})
    );
    let words: Vec<PathBuf> = wrapper
        .iter()
        .map(PathBuf::from)
        .chain([program("vestibule")])
        .collect();
    let (time, output) = run(
        RUNS,
        Command::new(&words[0])
            .args(&words[1..])
            .arg("--convert-document"),
        &[heading.as_bytes(), file].concat(),
    );
    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    (
        time,
        reply["Ok"]["text"].as_str().map(str::to_owned),
        output,
    )
}

/// A usual file has 50 pages of text, or 5,000 rows.
fn growth() -> Vec<Figure> {
    const LINE: &str = "The printer has moved our slot by a week, so the proofs are due on Friday.";
    let page: String = (0..50)
        .map(|line| files::pdf_text(60, 780 - 14 * line, LINE))
        .collect();
    let make = |format, times: usize| match format {
        "PDF" => files::pdf(&vec![&page; 50 * times]),
        "Word" => files::docx(&format!("{LINE}\n").repeat(2500 * times)),
        "Excel" => files::xlsx(&[(
            "Costs",
            &"Paper,2027,640.5,Print Shop,12,paid\n".repeat(5000 * times),
        )]),
        _ => files::pptx(&format!("{LINE}\n").repeat(50 * times)),
    };
    let compare = |format| {
        let [usual, large] = [1, 10].map(|times| {
            let (time, text, output) =
                convert(&["/usr/bin/time", "--format=%M"], &make(format, times));
            assert!(text.is_some());
            (
                time,
                String::from_utf8_lossy(&output.stderr)
                    .trim()
                    .parse::<f64>()
                    .unwrap()
                    / 1024.0,
            )
        });
        [
            Figure::new(
                format!("documents: {format} of the usual size"),
                usual.0,
                "ms",
            ),
            // Runs vary, so linear is taken to be at most 12.
            Figure::new("  ten times that size", large.0 / usual.0, "times").at_most(12.0),
            Figure::new("  peak memory", usual.1, "MiB"),
            Figure::new("  ten times that size", large.1 / usual.1, "times").at_most(12.0),
        ]
    };
    ["PDF", "Word", "Excel", "PowerPoint"]
        .into_iter()
        .flat_map(compare)
        .collect()
}

/// Runs of letters and digits, in lower case, with how often each occurs.
fn words(text: &str) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for word in text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        *counts.entry(word.to_lowercase()).or_default() += 1;
    }
    counts
}

/// A word that begins with `HIDDEN` is one that no person sees, so it need not be found.
fn beside_pdftotext(files: &[PathBuf]) -> Vec<Figure> {
    let (mut wanted, mut missed, mut ours, mut theirs, mut slowest) = (0, 0, 0.0, 0.0, 0.0_f64);
    for path in files
        .iter()
        .filter(|path| path.extension().is_some_and(|it| it == "pdf"))
    {
        let (their_time, output) = run(RUNS, Command::new("pdftotext").arg(path).arg("-"), &[]);
        let (time, text, _) = convert(&[], &std::fs::read(path).unwrap());
        let found = words(&text.unwrap_or_default());
        for (word, count) in words(&String::from_utf8_lossy(&output.stdout))
            .into_iter()
            .filter(|(word, _)| !word.starts_with("hidden"))
        {
            (wanted, missed) = (
                wanted + count,
                missed + count.saturating_sub(found.get(&word).copied().unwrap_or(0)),
            );
        }
        (ours, theirs, slowest) = (
            ours + time,
            theirs + their_time,
            slowest.max(time / their_time),
        );
    }
    vec![
        Figure::count("documents: words that pdftotext finds", wanted),
        Figure::new(
            "  missing from ours",
            100.0 * missed as f64 / wanted as f64,
            "%",
        )
        .at_most(2.0),
        Figure::new(
            "documents: time for all PDFs, beside pdftotext's",
            ours / theirs,
            "times",
        )
        .at_most(2.0),
        Figure::new("  for the file at which it is worst", slowest, "times").at_most(2.0),
    ]
}

fn beside_markitdown(files: &[PathBuf]) -> Vec<Figure> {
    let (mut times, mut kept) = (BTreeMap::<_, (f64, f64)>::new(), (0, 0));
    let markers = |text: &str| text.matches("HIDDEN").count();
    for path in files {
        let Some(format) = SHARED_FORMATS
            .iter()
            .find(|format| path.extension().is_some_and(|it| it == **format))
        else {
            continue;
        };
        // It takes seconds, so it runs once.
        let (their_time, output) = run(1, Command::new("markitdown").arg(path), &[]);
        let (time, text, _) = convert(&[], &std::fs::read(path).unwrap());
        let total = times.entry(format).or_default();
        *total = (total.0 + time, total.1 + their_time);
        kept = (
            kept.0 + markers(&text.unwrap_or_default()),
            kept.1 + markers(&String::from_utf8_lossy(&output.stdout)),
        );
    }
    let times = times.into_iter().map(|(format, (ours, theirs))| {
        Figure::new(
            format!("documents: time for {format}, beside markitdown's"),
            100.0 * ours / theirs,
            "%",
        )
        .at_most(10.0)
    });
    times
        .chain([
            Figure::count("documents: hidden markers that are kept", kept.0).at_most(3.0),
            Figure::count("  by markitdown", kept.1),
        ])
        .collect()
}
