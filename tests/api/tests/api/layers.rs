//! Cargo refuses a cycle of crates. These tests hold what it cannot: their order, and what the
//! lower ones may name.

use std::path::{Path, PathBuf};
use vestibule_protocol::Provider;

/// From the bottom up. A crate may depend only on those in earlier rows.
const LAYERS: &[&[&str]] = &[
    &["crates/protocol", "crates/system"],
    &["crates/envelope", "crates/guard", "crates/mail"],
    &[
        "crates/home",
        "crates/support",
        "crates/documents",
        "crates/converter",
    ],
    &["crates/store", "crates/client"],
    &["crates/custody"],
    &["crates/activity"],
    &["crates/ledger"],
    &["crates/toolkit"],
    &["providers/work", "providers/mcp"],
    &[
        "providers/google",
        "providers/github",
        "providers/linear",
        "providers/slack",
        "providers/notion",
    ],
    &["crates/body"],
    &["crates/cli"],
];

pub fn folder(of: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../src-tauri")
        .join(of)
}

/// The short names of this project's crates that a crate is built with.
fn dependencies(of: &str) -> Vec<String> {
    let manifest = std::fs::read_to_string(folder(of).join("Cargo.toml")).unwrap();
    let lines = manifest
        .lines()
        .take_while(|line| *line != "[dev-dependencies]");
    lines
        .filter_map(|line| {
            Some(
                line.strip_prefix("vestibule-")?
                    .split(['.', ' '])
                    .next()?
                    .to_owned(),
            )
        })
        .collect()
}

pub fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    entries
        .flat_map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

pub fn all_crates() -> impl Iterator<Item = &'static str> {
    LAYERS.concat().into_iter().chain([".", "xtask", "../ui"])
}

#[test]
fn a_layer_depends_only_on_those_below_it() {
    let count = |group: &str| folder(group).read_dir().unwrap().count();
    assert_eq!(
        LAYERS.concat().len(),
        count("crates") + count("providers"),
        "give each crate its layer"
    );
    for (height, layer) in LAYERS.iter().enumerate() {
        let below: Vec<_> = LAYERS[..height]
            .concat()
            .iter()
            .map(|name| name.split_once('/').unwrap().1)
            .collect();
        for name in *layer {
            for dependency in dependencies(name) {
                assert!(
                    below.contains(&dependency.as_str()),
                    "{name} depends on {dependency}"
                );
            }
        }
    }
}

#[test]
fn the_shell_and_the_command_line_know_no_layer_inside_the_body() {
    for program in [".", "crates/cli"] {
        let mut used = dependencies(program);
        used.sort();
        assert_eq!(
            used,
            [
                "body",
                "client",
                "converter",
                "documents",
                "envelope",
                "home",
                "protocol",
                "system"
            ],
            "{program}"
        );
    }
}

#[test]
fn the_layers_below_the_providers_name_none() {
    let names: Vec<_> = Provider::ALL
        .iter()
        .map(|provider| provider.as_str())
        .chain(["gmail"])
        .collect();
    for layer in [
        "support", "store", "custody", "activity", "ledger", "toolkit",
    ] {
        for file in sources(&folder("crates").join(layer)) {
            let text = std::fs::read_to_string(&file).unwrap().to_lowercase();
            assert_eq!(
                names.iter().find(|name| text.contains(**name)),
                None,
                "{}",
                file.display()
            );
        }
    }
}

#[test]
fn only_the_programs_can_name_the_parsers_of_strangers_files() {
    for name in LAYERS.concat() {
        let has_parsers = dependencies(name).contains(&"documents".to_owned());
        assert_eq!(has_parsers, name == "crates/cli", "{name}");
    }
}
