//! Running Cargo on this workspace.

use crate::{output, run};
use anyhow::{Context, Result};
use serde_json::Value;
use std::env;
use std::path::PathBuf;
use std::process::Command;

/// Read by the app's build script.
pub const WASM_TOOLCHAIN: &str = "VESTIBULE_WASM_TOOLCHAIN";

pub struct Cargo {
    pub root: PathBuf,
    pub target: PathBuf,
    /// A second toolchain for the window's code, where the one in use has no wasm target.
    wasm_toolchain: Option<PathBuf>,
}

impl Cargo {
    pub fn new(wasm_toolchain: Option<PathBuf>) -> Result<Self> {
        let metadata: Value = serde_json::from_str(&output(cargo().args([
            "metadata",
            "--no-deps",
            "--format-version=1",
        ]))?)?;
        let path = |key: &str| {
            metadata[key]
                .as_str()
                .map(PathBuf::from)
                .context("cargo metadata names no folders")
        };
        Ok(Self {
            root: path("workspace_root")?,
            target: path("target_directory")?,
            wasm_toolchain,
        })
    }

    pub fn command(&self, subcommand: &str) -> Command {
        let mut command = cargo();
        command.arg(subcommand).current_dir(&self.root);
        command.envs(
            self.wasm_toolchain
                .iter()
                .map(|folder| (WASM_TOOLCHAIN, folder)),
        );
        command
    }

    /// Gives the folder that holds the programs.
    pub fn build(&self, packages: &[&str], release: bool) -> Result<PathBuf> {
        let packages = packages.iter().flat_map(|package| ["--package", package]);
        run(self
            .command("build")
            .arg("--locked")
            .args(packages)
            .args(release.then_some("--release")))?;
        Ok(self.target.join(if release { "release" } else { "debug" }))
    }
}

fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // These describe xtask itself. Some build scripts watch them, and would run again after each
    // plain `cargo` command.
    let is_own = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_own)) {
        command.env_remove(name);
    }
    command
}
