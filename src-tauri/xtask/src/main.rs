//! The commands for working on Vestibule. Each first installs what it lacks, saying so.

mod cargo;
mod check_targets;
mod demo;
mod mcp_client;
mod package;
mod prerequisites;
mod running;
mod scripted_agent;

use anyhow::{Context, Result, ensure};
use cargo::Cargo;
use clap::Parser;
use prerequisites::Purpose;
use std::ffi::OsString;
use std::process::Command;

const PROGRAMS: [&str; 2] = ["vestibule-desktop", "vestibule"];
/// The window's tests and the benchmarks, which drive X11 and read `/proc`.
const LINUX_ONLY: [&str; 4] = [
    "vestibule-desktop-tests",
    "vestibule-bench",
    "empty-app",
    "empty-ui",
];

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the app and start it
    Run {
        /// Use fake providers, a throw-away home and a scripted agent, so that no account is needed
        #[arg(long, conflicts_with = "arguments")]
        demo: bool,
        /// For vestibule-desktop, after `--`
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
    /// Build the programs and run every test
    Test {
        /// For `cargo test`, such as part of a test's name
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
    /// Measure the release programs against the fakes (Linux)
    Bench {
        /// Parts to run (startup, calls, search, guards, load, comments, scale, documents, desktop,
        /// today, soak), --seed N, --writes N, --documents FOLDER, --peer COMMAND
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
    /// Build this system's packages: .deb and .rpm, a .dmg, or an installer
    Package {
        /// Package the debug build, which is quicker to make
        #[arg(long)]
        debug: bool,
    },
    /// Lint the code for macOS and Windows, tests included (Linux)
    CheckTargets,
    /// Only install what building and testing need
    Prepare,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Run { demo: true, .. } => demo::run(&prerequisites::install(Purpose::Build)?),
        Task::Run { arguments, .. } => {
            let programs = prerequisites::install(Purpose::Build)?.build(&PROGRAMS, false)?;
            run(Command::new(programs.join("vestibule-desktop")).args(arguments))
        }
        Task::Test { arguments } => test(&prerequisites::install(Purpose::Test)?, &arguments),
        Task::Bench { arguments } => bench(&prerequisites::install(Purpose::Test)?, &arguments),
        Task::Package { debug } => package::build(&prerequisites::install(Purpose::Build)?, !debug),
        Task::CheckTargets => check_targets::check(&prerequisites::install(Purpose::CheckTargets)?),
        Task::Prepare => prerequisites::install(Purpose::Test).map(drop),
    }
}

fn test(cargo: &Cargo, arguments: &[OsString]) -> Result<()> {
    let mut packages = vec!["--workspace", "--locked"];
    if !cfg!(target_os = "linux") {
        eprintln!("The tests of the window need Linux, so they are left out.");
        packages.extend(
            LINUX_ONLY
                .into_iter()
                .flat_map(|package| ["--exclude", package]),
        );
    }
    if cfg!(windows) {
        // Cargo would replace this program, which Windows forbids while it runs.
        packages.extend(["--exclude", "xtask"]);
    }
    // With the tests among the targets, both commands choose the same features, and nothing is
    // compiled twice.
    run(cargo
        .command("build")
        .args(&packages)
        .args(["--bins", "--tests"]))?;
    run(cargo
        .command("test")
        .args(&packages)
        .arg("--no-fail-fast")
        .args(arguments))
}

fn bench(cargo: &Cargo, arguments: &[OsString]) -> Result<()> {
    let programs = cargo.build(
        &[
            &PROGRAMS[..],
            &["vestibule-bench", "vestibule-desktop-tests", "empty-app"],
        ]
        .concat(),
        true,
    )?;
    run(Command::new(programs.join("vestibule-bench"))
        .arg("--json")
        .arg(cargo.target.join("bench.json"))
        .args(arguments))
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("{program} did not start"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}

/// What a command that must succeed prints.
fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .with_context(|| format!("{program} did not start"))?;
    ensure!(
        output.status.success(),
        "{program} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}
