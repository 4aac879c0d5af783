//! System packages and the wasm target.

use crate::{Cargo, output, run};
use anyhow::{Context, Result, bail};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Read by the app's build script.
pub const WASM_TOOLCHAIN: &str = "VESTIBULE_WASM_TOOLCHAIN";
const WASM: &str = "wasm32-unknown-unknown";
/// The oldest Rust, new enough for us, whose wasm library conda-forge has.
const CONDA_RUST: &str = "1.96.0";

#[derive(PartialEq)]
pub enum Purpose {
    Build,
    Test,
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

pub fn install(purpose: Purpose) -> Result<Cargo> {
    if cfg!(target_os = "linux") {
        let needed = TO_BUILD
            .iter()
            .chain(TO_TEST.iter().filter(|_| purpose == Purpose::Test));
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
    let library =
        output(Command::new("rustc").args(["--print", "target-libdir", "--target", WASM]))?;
    if Path::new(&library).is_dir() {
        return Ok(None);
    }
    let cache = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    let second = cache
        .context("there is no home folder")?
        .join("vestibule/wasm-toolchain");
    if second.join("lib/rustlib").join(WASM).is_dir() {
        return Ok(Some(second));
    }
    eprintln!("Installing with rustup: the {WASM} target");
    if run(Command::new("rustup").args(["target", "add", WASM])).is_ok() {
        return Ok(None);
    }
    if !has_program("micromamba") {
        bail!(
            "Install Rust's {WASM} target, which the window's code is built for, then try again."
        );
    }
    eprintln!(
        "Installing from conda-forge, into {}: Rust {CONDA_RUST} with that target",
        second.display()
    );
    let mut create = Command::new("micromamba");
    create
        .args(["create", "--yes", "--channel", "conda-forge", "--prefix"])
        .arg(&second);
    run(create.args([
        format!("rust={CONDA_RUST}"),
        format!("rust-std-{WASM}={CONDA_RUST}"),
    ]))?;
    Ok(Some(second))
}
