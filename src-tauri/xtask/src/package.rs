//! This system's packages. Each holds both programs and both link schemes.

use crate::{Cargo, PROGRAMS, output, run};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::env::{self, consts::EXE_SUFFIX};
use std::fs;
use std::path::Path;
use std::process::Command;

const CARGO_DEB: &str = "cargo-deb@3.8.0";
const TAURI_CLI: &str = "@tauri-apps/cli@2.13.1";
const BUNDLE: &str = include_str!("../../packaging/bundle.json");
const PACKED_RELOCATIONS: &str = "GLIBC_ABI_DT_RELR";

pub fn build(cargo: &Cargo, release: bool) -> Result<()> {
    let programs = cargo.build(&PROGRAMS, release)?;
    let kinds = match env::consts::OS {
        "macos" => "app,dmg",
        "windows" => "nsis",
        _ => {
            debian(cargo, &programs, release)?;
            "rpm"
        }
    };
    bundle(cargo, &programs, release, kinds)
}

/// From the table in `src-tauri/Cargo.toml`. Unlike Tauri's bundler, cargo-deb works out which
/// versions of the libraries are needed.
fn debian(cargo: &Cargo, programs: &Path, release: bool) -> Result<()> {
    if output(Command::new("dpkg-shlibdeps").arg("--version")).is_err() {
        eprintln!("No Debian package is made, because that needs Debian's dpkg-dev.");
        return Ok(());
    }
    // Into the target folder, so that nothing outside the project changes.
    let tools = cargo.target.join("tools");
    run(cargo
        .command("install")
        .args([CARGO_DEB, "--locked", "--debug", "--root"])
        .arg(&tools))?;
    let mut packager = Command::new(tools.join("bin/cargo-deb"));
    packager.args(["--package", "vestibule-desktop", "--no-build", "--no-strip"]);
    if has_packed_relocations(programs)? {
        packager.args(["--variant", "packed"]);
    }
    if !release {
        packager.args(["--profile", "dev", "--fast"]);
    }
    run(packager
        .arg("--output")
        .arg(programs)
        .current_dir(&cargo.root))
}

/// Such programs need glibc 2.36, which neither packager finds out by itself.
fn has_packed_relocations(programs: &Path) -> Result<bool> {
    let mut objdump = Command::new("objdump");
    let libraries = output(objdump.arg("-p").arg(programs.join("vestibule")))?;
    Ok(libraries.contains(PACKED_RELOCATIONS))
}

/// Packs the programs as they are. The settings are kept out of `tauri.conf.json`, where every
/// build would need the command line program first.
fn bundle(cargo: &Cargo, programs: &Path, release: bool, kinds: &str) -> Result<()> {
    let folder = cargo.target.join("packaging");
    fs::create_dir_all(&folder)?;
    let host = output(Command::new("rustc").args(["--print", "host-tuple"]))?;
    fs::copy(
        programs.join(format!("vestibule{EXE_SUFFIX}")),
        folder.join(format!("vestibule-{host}{EXE_SUFFIX}")),
    )?;
    let mut settings = settings(&folder.join("vestibule"), |name| env::var(name).ok())?;
    if kinds == "rpm" && has_packed_relocations(programs)? {
        let needs = settings["bundle"]["linux"]["rpm"]["depends"].as_array_mut();
        let needs = needs.context("bundle.json lists nothing that the RPM depends on")?;
        needs.push(format!("libc.so.6({PACKED_RELOCATIONS})(64bit)").into());
    }
    let file = folder.join("bundle.json");
    fs::write(&file, settings.to_string())?;

    let mut bundler = Command::new(if cfg!(windows) { "npx.cmd" } else { "npx" });
    // A workflow gives an empty variable for a secret that is not set, and Tauri would use it.
    for (name, _) in
        env::vars().filter(|(name, value)| name.starts_with("APPLE_") && value.is_empty())
    {
        bundler.env_remove(name);
    }
    bundler.args(["--yes", TAURI_CLI, "bundle", "--ci", "--bundles", kinds]);
    bundler
        .args((!release).then_some("--debug"))
        .arg("--config")
        .arg(file);
    run(bundler.current_dir(cargo.root.join("src-tauri")))
        .context("Tauri's bundler is run with npx, which comes with Node.js")
}

fn settings(command_line: &Path, variable: impl Fn(&str) -> Option<String>) -> Result<Value> {
    let given = |name| variable(name).filter(|value| !value.is_empty());
    let mut settings: Value = serde_json::from_str(BUNDLE)?;
    let bundle = &mut settings["bundle"];
    bundle["externalBin"] = json!([command_line]);
    // Apple's processors run no unsigned code, and `-` is a signature that names nobody.
    bundle["macOS"]["signingIdentity"] =
        json!(given("APPLE_SIGNING_IDENTITY").unwrap_or("-".into()));
    bundle["windows"]["signCommand"] = json!(given("WINDOWS_SIGN_COMMAND"));
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signing_is_taken_from_the_environment_when_it_is_there() {
        let signing = |value: &str| {
            let all = settings(Path::new("vestibule"), |_| Some(value.to_owned())).unwrap();
            json!([
                all["bundle"]["macOS"]["signingIdentity"],
                all["bundle"]["windows"]["signCommand"]
            ])
        };
        assert_eq!(signing(""), json!(["-", null]));
        assert_eq!(signing("mine"), json!(["mine", "mine"]));
    }
}
