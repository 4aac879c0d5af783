//! The Debian package.

use crate::{Cargo, PROGRAMS, output, run};
use anyhow::{Context, Result};
use std::fs;
use std::path::Path;
use std::process::Command;

const FILES: &[(&str, &str)] = &[
    ("src-tauri/packaging/vestibule-desktop.desktop", "applications/vestibule-desktop.desktop"),
    ("icons/32x32.png", "icons/hicolor/32x32/apps/vestibule-desktop.png"),
    ("icons/128x128.png", "icons/hicolor/128x128/apps/vestibule-desktop.png"),
    ("icons/256x256.png", "icons/hicolor/256x256/apps/vestibule-desktop.png"),
    ("icons/icon.svg", "icons/hicolor/scalable/apps/vestibule-desktop.svg"),
    ("LICENSE", "doc/vestibule/copyright"),
];

pub fn build(cargo: &Cargo, release: bool) -> Result<()> {
    let architecture = output(Command::new("dpkg").arg("--print-architecture"))
        .context("The package is built on Debian or a system based on it. Elsewhere, use `cargo install`.")?;
    let programs = cargo.build(&PROGRAMS, release)?;
    let work = tempfile::tempdir_in(&cargo.target)?;
    let tree = work.path().join("tree");
    for program in PROGRAMS {
        copy(&programs.join(program), &tree.join("usr/bin").join(program))?;
    }
    for (from, to) in FILES {
        copy(&cargo.root.join(from), &tree.join("usr/share").join(to))?;
    }

    let size = output(Command::new("du").arg("-sk").arg(&tree))?;
    let version = env!("CARGO_PKG_VERSION");
    let control = include_str!("../../packaging/control")
        .replace("{version}", version)
        .replace("{architecture}", &architecture)
        .replace("{size}", size.split_whitespace().next().unwrap_or_default())
        .replace("{libraries}", &libraries(work.path(), &programs)?);
    fs::create_dir(tree.join("DEBIAN"))?;
    fs::write(tree.join("DEBIAN/control"), control)?;
    run(Command::new("chmod").args(["-R", "u=rwX,go=rX"]).arg(&tree))?;

    let package = programs.join(format!("vestibule_{version}_{architecture}.deb"));
    let compression = if release { "-Zxz" } else { "-Znone" };
    output(Command::new("dpkg-deb").args(["--root-owner-group", compression, "--build"]).arg(&tree).arg(&package))?;
    println!("{}", package.display());
    Ok(())
}

/// The packages that hold the libraries which the programs link.
fn libraries(work: &Path, programs: &Path) -> Result<String> {
    // The tool runs only inside what looks like a source package.
    fs::create_dir(work.join("debian"))?;
    fs::write(work.join("debian/control"), "Source: vestibule\n")?;
    let mut find = Command::new("dpkg-shlibdeps");
    find.arg("-O").args(PROGRAMS.map(|program| programs.join(program))).current_dir(work);
    let found = output(&mut find).context("Packaging needs Debian's dpkg-dev. Install it, then try again.")?;
    Ok(found.trim_start_matches("shlibs:Depends=").to_owned())
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {}", from.display()))
}
