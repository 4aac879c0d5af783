//! Starts the app on a desktop of its own, does what the lines on stdin say, and stays up. See the
//! README.

use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::signal::unix::{SignalKind, signal};
use vestibule_desktop_tests::{App, Desktop};
use vestibule_harness::Agent;

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let desktop = Desktop::start("look").await;
    let _panel = desktop.start_panel().await;
    let app = desktop.launch().await;
    let environment = desktop.tool("env", &[]).await.unwrap_or_default();
    println!(
        "{environment}\nWEBDRIVER={}\nSANDBOX={}\nAPP_PID={}",
        app.url,
        desktop.sandbox.url(),
        app.pid()
    );

    let obey_then_stay = async {
        let (mut lines, mut agent) = (BufReader::new(tokio::io::stdin()).lines(), None);
        while let Ok(Some(line)) = lines.next_line().await {
            match line.split_once(' ').unwrap_or((&line, "")) {
                ("quit", _) => return,
                (verb, rest) => obey(&app, &mut agent, verb, rest).await,
            }
        }
        std::future::pending().await
    };
    tokio::select! {
        () = obey_then_stay => {}
        _ = terminate.recv() => {}
        _ = tokio::signal::ctrl_c() => {}
    }
    Ok(())
}

async fn obey(app: &App<'_>, agent: &mut Option<Agent>, verb: &str, rest: &str) {
    let desktop = app.desktop;
    match (verb, rest.split_once('='), agent.as_ref()) {
        ("click", ..) => app.click(rest).await,
        ("fill", Some((label, text)), _) => app.fill(label, text).await,
        ("see", ..) => app.sees(rest).await,
        ("run", ..) => println!("{:?}", app.try_run(rest, json!([])).await),
        ("connect", ..) => app.connect_google().await,
        ("agent", ..) => *agent = Some(app.add_agent(rest).await),
        ("call", Some((tool, arguments)), Some(agent)) => {
            drop(agent.start(tool, arguments.parse().expect("JSON")))
        }
        ("press", ..) => desktop.dialog().await.press(rest).await,
        ("shot", ..) => {
            tokio::time::sleep(std::time::Duration::from_millis(500)).await;
            println!("{}", app.screenshot(rest).await.display());
        }
        _ => eprintln!("Cannot do {verb:?} now. The README lists the commands."),
    }
}
