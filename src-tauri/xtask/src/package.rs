//! The Debian package, which cargo-deb builds from the table in `src-tauri/Cargo.toml`.

use crate::{Cargo, PROGRAMS, output, run};
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::process::Command;

const CARGO_DEB: &str = "cargo-deb@3.8.0";

pub fn build(cargo: &Cargo, release: bool) -> Result<()> {
    // Without this tool, cargo-deb would leave the libraries out of the package's dependencies.
    output(Command::new("dpkg-shlibdeps").arg("--version"))
        .context("Packaging needs Debian's dpkg-dev. On other systems, use `cargo install`.")?;
    let mut packager = Command::new(install_packager(cargo)?);
    let programs = cargo.build(&PROGRAMS, release)?;
    packager.args(["--package", "vestibule-desktop", "--no-build", "--no-strip"]);
    if !release {
        packager.args(["--profile", "dev", "--fast"]);
    }
    run(packager
        .arg("--output")
        .arg(programs)
        .current_dir(&cargo.root))
}

/// Into the target folder, so that nothing outside the project changes.
fn install_packager(cargo: &Cargo) -> Result<PathBuf> {
    let tools = cargo.target.join("tools");
    run(cargo
        .command("install")
        .args([CARGO_DEB, "--locked", "--debug", "--root"])
        .arg(&tools))?;
    Ok(tools.join("bin/cargo-deb"))
}
