//! The real app, with fake providers and a scripted agent.

use crate::running::Running;
use crate::{Cargo, PROGRAMS, run as run_command, scripted_agent};
use anyhow::{Context, Result};
use serde_json::Value;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

pub fn run(cargo: &Cargo) -> Result<()> {
    let programs = cargo.build(&[&PROGRAMS[..], &["vestibule-sandbox"]].concat(), false)?;
    let lock = File::create(cargo.target.join("demo.lock"))?;
    lock.try_lock()
        .ok()
        .context("A demo is running already. Quit it first.")?;
    // A demo that was interrupted has left its folder behind.
    let folder = cargo.target.join("demo");
    let _ = fs::remove_dir_all(&folder);
    let outcome = play(&programs, &folder);
    let _ = fs::remove_dir_all(&folder);
    outcome
}

fn play(programs: &Path, folder: &Path) -> Result<()> {
    let mut sandbox = Command::new(programs.join("vestibule-sandbox"));
    let mut sandbox = Running(
        sandbox
            .arg("--dir")
            .arg(folder)
            .stdout(Stdio::piped())
            .spawn()?,
    );
    let line = BufReader::new(sandbox.0.stdout.take().context("no pipe")?)
        .lines()
        .next();
    let fakes: Value = serde_json::from_str(&line.context("the fake providers did not start")??)?;
    let field = |pointer: &str| {
        fakes
            .pointer(pointer)
            .and_then(Value::as_str)
            .context("the fakes did not say where")
    };

    let (url, client_file) = (field("/url")?, field("/files/desktop")?);
    println!(
        "\nThe demo uses fake providers, and a home that is thrown away when you quit.\n\n\
         1. Drop this file on the window, or pick it with Choose file:\n   {client_file}\n\
         2. Under Choose access and route, tick Read Drive files. Click Connect Google, and allow \
         access in the browser.\n\
         3. A scripted agent asks to be added, reads mail and two files, and asks for a draft. \
         Answer its dialogs.\n\n\
         The fake mailbox shows its drafts at {url}/\n\
         GitHub, Linear, Slack and Notion can be connected too, with Add account. Tick Ask to \
         send messages for Slack, and the agent goes on there and in Notion.\n"
    );

    let (cli, home) = (programs.join("vestibule"), folder.join("home"));
    let mut app = Command::new(programs.join("vestibule-desktop"));
    // A key file, so that nothing stays behind in the keyring.
    app.args(["--sandbox", url, "--home"])
        .arg(&home)
        .arg("--key-file")
        .arg(folder.join("device.key"));
    app.env(
        "VESTIBULE_GITHUB_OAUTH_CLIENT_ID",
        field("/github_client_id")?,
    );
    app.env(
        "VESTIBULE_LINEAR_OAUTH_CLIENT_ID",
        field("/linear_client_id")?,
    );
    app.env(
        "VESTIBULE_SLACK_OAUTH_CLIENT_ID",
        field("/slack_client_id")?,
    );
    std::thread::spawn(move || {
        if let Err(error) = scripted_agent::play(&cli, &home) {
            println!("Agent: I have stopped. {error:#}");
        }
    });
    run_command(&mut app)
}
