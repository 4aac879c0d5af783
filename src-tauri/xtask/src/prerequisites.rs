//! System packages and Rust's other targets.

use crate::cargo::WASM_TOOLCHAIN;
use crate::{Cargo, output, run};
use anyhow::{Context, Result, bail};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const WASM: &str = "wasm32-unknown-unknown";
/// The oldest Rust, new enough for us, whose other targets conda-forge has.
const CONDA_RUST: &str = "1.96.0";

#[derive(PartialEq)]
pub enum Purpose {
    Build,
    Test,
    CheckTargets,
}

/// How to tell that something is installed, whichever way it came.
enum Sign {
    Program(&'static str),
    Library(&'static str),
    Package,
}

use Sign::{Library, Package, Program};

const TO_BUILD: &[(&str, Sign)] = &[
    ("build-essential", Program("cc")),
    ("pkg-config", Program("pkg-config")),
    ("libwebkit2gtk-4.1-dev", Library("webkit2gtk-4.1")),
    (
        "libayatana-appindicator3-dev",
        Library("ayatana-appindicator3-0.1"),
    ),
    ("xdg-utils", Program("xdg-mime")),
    ("desktop-file-utils", Program("update-desktop-database")),
    ("ca-certificates", Package),
    ("fonts-dejavu-core", Package),
];

const TO_TEST: &[(&str, Sign)] = &[
    ("xvfb", Program("Xvfb")),
    ("openbox", Program("openbox")),
    ("dbus-daemon", Program("dbus-daemon")),
    ("webkit2gtk-driver", Program("WebKitWebDriver")),
    ("xdotool", Program("xdotool")),
    ("gnome-keyring", Program("gnome-keyring-daemon")),
    ("at-spi2-core", Package),
    ("libglib2.0-bin", Program("gio")),
    ("imagemagick", Program("import")),
    ("libfaketime", Package),
    ("nginx-light", Program("nginx")),
    ("openssl", Program("openssl")),
    ("npm", Program("npm")),
    ("time", Program("time")),
];

const TO_CHECK_TARGETS: &[(&str, Sign)] = &[("llvm", Program("llvm-rc"))];

pub fn install(purpose: Purpose) -> Result<Cargo> {
    if cfg!(target_os = "linux") {
        let needed = TO_BUILD
            .iter()
            .chain(TO_TEST.iter().filter(|_| purpose == Purpose::Test))
            .chain(
                TO_CHECK_TARGETS
                    .iter()
                    .filter(|_| purpose == Purpose::CheckTargets),
            );
        let missing: Vec<_> = needed
            .filter(|(name, sign)| !is_installed(name, sign))
            .map(|(name, _)| *name)
            .collect();
        if !missing.is_empty() {
            install_packages(&missing)?;
        }
    }
    Cargo::new(wasm_toolchain()?)
}

fn is_installed(name: &str, sign: &Sign) -> bool {
    match sign {
        Program(program) => has_program(program),
        Library(library) => output(Command::new("pkg-config").args(["--exists", library])).is_ok(),
        Package if !has_program("dpkg-query") => true,
        Package => {
            let status = output(Command::new("dpkg-query").args([
                "--show",
                "--showformat=${db:Status-Status}",
                name,
            ]));
            status.is_ok_and(|status| status == "installed")
        }
    }
}

fn has_program(name: &str) -> bool {
    let (path, file) = (
        env::var_os("PATH").unwrap_or_default(),
        format!("{name}{}", env::consts::EXE_SUFFIX),
    );
    env::split_paths(&path)
        .chain(["/usr/sbin".into()])
        .any(|folder| folder.join(&file).is_file())
}

fn install_packages(packages: &[&str]) -> Result<()> {
    let names = packages.join(" ");
    if !has_program("apt-get") {
        bail!(
            "Install your system's equivalents of these Debian packages, then try again: {names}"
        );
    }
    let is_root = output(Command::new("id").arg("-u"))? == "0";
    eprintln!(
        "Installing with {}apt-get: {names}",
        if is_root { "" } else { "sudo " }
    );
    let apt = |arguments: &[&str]| {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        run(command
            .args([
                "DEBIAN_FRONTEND=noninteractive",
                "apt-get",
                "-q",
                "-o",
                "DPkg::Lock::Timeout=300",
            ])
            .args(arguments))
    };
    // One dead source fails the update, while the packages may still be there to install.
    let _ = apt(&["update"]);
    apt(&[&["install", "--yes", "--no-install-recommends"], packages].concat())
        .with_context(|| format!("Install these as root, then try again: {names}"))
}

/// `None` when the toolchain in use can build for the web view.
fn wasm_toolchain() -> Result<Option<PathBuf>> {
    if let Some(chosen) = env::var_os(WASM_TOOLCHAIN) {
        return Ok(Some(chosen.into()));
    }
    toolchain_for(&[WASM], "wasm-toolchain")
}

/// `None` when the toolchain in use has these targets, or gets them. Otherwise a second toolchain,
/// in a cache folder of that name.
pub fn toolchain_for(targets: &[&str], name: &str) -> Result<Option<PathBuf>> {
    let is_there = |target: &&str| {
        output(Command::new("rustc").args(["--print", "target-libdir", "--target", target]))
            .is_ok_and(|library| Path::new(&library).is_dir())
    };
    if targets.iter().all(is_there) {
        return Ok(None);
    }
    let names = targets.join(" and ");
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    let second = cache
        .context("there is no home folder")?
        .join("vestibule")
        .join(name);
    if targets
        .iter()
        .all(|target| second.join("lib/rustlib").join(target).is_dir())
    {
        return Ok(Some(second));
    }
    eprintln!("Installing with rustup: {names}");
    if run(Command::new("rustup").args(["target", "add"]).args(targets)).is_ok() {
        return Ok(None);
    }
    if !has_program("micromamba") {
        bail!("Install Rust's standard library for {names}, then try again.");
    }
    eprintln!(
        "Installing from conda-forge, into {}: Rust {CONDA_RUST} with {names}",
        second.display()
    );
    let mut create = Command::new("micromamba");
    create
        .args(["create", "--yes", "--channel", "conda-forge", "--prefix"])
        .arg(&second);
    let libraries = targets
        .iter()
        .map(|it| format!("rust-std-{it}={CONDA_RUST}"));
    run(create.arg(format!("rust={CONDA_RUST}")).args(libraries))?;
    Ok(Some(second))
}
