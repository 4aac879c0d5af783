//! Clippy for macOS and Windows, from Linux and without their SDKs.

use crate::{Cargo, LINUX_ONLY, prerequisites, run};
use anyhow::{Result, ensure};
use std::env;
use std::process::Command;

const TARGETS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-msvc"];

pub fn check(cargo: &Cargo) -> Result<()> {
    ensure!(
        cfg!(target_os = "linux"),
        "This runs on Linux. Here, run `cargo clippy` itself."
    );
    let toolchain = prerequisites::toolchain_for(&TARGETS, "other-systems-toolchain")?;
    let stand_in = cargo.root.join("src-tauri/xtask/src/stand_in_compiler.sh");
    let mut clippy = match &toolchain {
        None => cargo.command("clippy"),
        Some(folder) => {
            let path = env::var_os("PATH").unwrap_or_default();
            let path = [folder.join("bin")]
                .into_iter()
                .chain(env::split_paths(&path));
            let mut clippy = Command::new(folder.join("bin/cargo"));
            clippy.arg("clippy").current_dir(&cargo.root);
            clippy
                .env("PATH", env::join_paths(path)?)
                .env_remove("CARGO");
            // That toolchain would look for a linker of its own.
            let host = env::consts::ARCH.to_uppercase();
            clippy.env(
                format!("CARGO_TARGET_{host}_UNKNOWN_LINUX_GNU_LINKER"),
                "cc",
            );
            clippy
        }
    };
    for target in TARGETS {
        clippy.args(["--target", target]);
        for tool in ["CC", "CXX", "AR"] {
            clippy.env(format!("{tool}_{}", target.replace('-', "_")), &stand_in);
        }
    }
    // A folder of its own, so that no real build meets the stand-in's empty files.
    clippy
        .arg("--target-dir")
        .arg(cargo.target.join("other-systems"));
    clippy.args(["--locked", "--workspace", "--all-targets", "--keep-going"]);
    // The window's code is WebAssembly on every system.
    let left_out = LINUX_ONLY.iter().chain(&["vestibule-ui"]);
    clippy.args(left_out.flat_map(|package| ["--exclude", package]));
    run(clippy.args(["--", "--deny", "warnings"]))
}
