//! Compiles a Yew program to WebAssembly and gathers the window's files, so that a plain `cargo
//! build` gives the whole app.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const WASM: &str = "wasm32-unknown-unknown";
/// Names the folder of a second Rust toolchain, for when the one in use cannot get the wasm target.
const TOOLCHAIN: &str = "VESTIBULE_WASM_TOOLCHAIN";

/// `package` is the Yew program, `files` the folder of its page, and `sources` all that they are
/// made from.
pub fn build(package: &str, files: &str, sources: &[&str]) -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let assets = out.join("assets");
    if assets.exists() {
        fs::remove_dir_all(&assets)?;
    }
    fs::create_dir_all(&assets)?;

    // Clippy makes no program, so it needs no page.
    println!("cargo:rerun-if-env-changed=CLIPPY_ARGS");
    if env::var_os("CLIPPY_ARGS").is_none() {
        println!("cargo:rerun-if-env-changed={TOOLCHAIN}");
        for source in sources {
            println!("cargo:rerun-if-changed={source}");
        }
        let release = env::var("PROFILE")? == "release";
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(compile_ui(package, &out, release)?)
            .out_name("ui")
            .web(true)?
            .omit_default_module_path(false)
            .remove_name_section(true)
            .generate(&assets)?;
        copy_folder(Path::new(files), &assets)?;
    }

    // Tauri reads `C:\…` as a URL, and then embeds nothing. A canonical path begins with `\\?\`.
    let assets = assets.canonicalize()?;
    println!(
        "cargo:rustc-env=TAURI_CONFIG={}",
        serde_json::json!({"build": {"frontendDist": assets}})
    );
    tauri_build::try_build(tauri_build::Attributes::new())
}

fn compile_ui(package: &str, out: &Path, release: bool) -> Result<PathBuf> {
    // The outer build holds its own folder's lock. This one is beside `build`, and outlasts a
    // change of `OUT_DIR`.
    let target = out
        .ancestors()
        .nth(3)
        .context("OUT_DIR is not inside a target folder")?
        .join("ui");
    let toolchain = env::var_os(TOOLCHAIN).map(|folder| PathBuf::from(folder).join("bin"));
    let mut cargo = Command::new(match &toolchain {
        Some(bin) => bin.join("cargo"),
        None => env::var("CARGO")?.into(),
    });
    for (name, _) in
        env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_for_outer_build))
    {
        cargo.env_remove(name);
    }
    cargo.envs(toolchain.map(|bin| ("RUSTC", bin.join("rustc"))));
    cargo
        .args([
            "build",
            "--locked",
            "--package",
            package,
            "--target",
            WASM,
            "--target-dir",
        ])
        .arg(&target);
    if release {
        cargo.args(["--profile", "ui"]);
    }
    ensure!(
        cargo.status()?.success(),
        "the window's code did not compile. If the target is missing, run `rustup target add \
         {WASM}`"
    );
    Ok(target
        .join(WASM)
        .join(if release { "ui" } else { "debug" })
        .join(format!("{package}.wasm")))
}

/// Flags, wrappers and features are meant for this machine's target. Where crates come from holds
/// for both builds.
fn is_for_outer_build(name: &str) -> bool {
    let shared = [
        "CARGO_HOME",
        "CARGO_MAKEFLAGS",
        "CARGO_NET_",
        "CARGO_HTTP_",
        "CARGO_REGISTR",
    ];
    let outer = ["CARGO_", "RUSTC_", "RUSTFLAGS", "LD_LIBRARY_PATH"];
    let is_among = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    is_among(&outer) && !is_among(&shared)
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()))?;
        } else {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}
