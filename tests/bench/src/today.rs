//! How soon Today is drawn over a long activity log.

use crate::figures::{Figure, median};
use futures::future::join_all;
use serde_json::json;
use vestibule_desktop_tests::Desktop;
use vestibule_sandbox::google::{Mail, OWNER};

const ENTRIES: usize = 100_000;
const AT_ONCE: usize = 8;
const RUNS: usize = 7;
/// Milliseconds from the click until the frame after the one that draws the chart.
const OPEN_TODAY: &str = "
    const start = performance.now();
    [...document.querySelectorAll('nav button')].find((it) => it.innerText === 'Today').click();
    return new Promise((done) => {
        const look = () => requestAnimationFrame(
            document.querySelector('.chart') ? () => done(performance.now() - start) : look);
        requestAnimationFrame(look);
    });";

pub async fn measure() -> Vec<Figure> {
    let desktop = Desktop::start("bench-today").await;
    desktop.sandbox.lift_limits();
    desktop.sandbox.set_logging(false);
    desktop.transcript.set_recording(false);
    let app = desktop.launch().await;
    app.connect_google().await;
    let agent = app.add_agent("bench").await;
    let mail = Mail::new("billing@example.org", "Invoice").text("Due on Friday.");
    let id = desktop
        .sandbox
        .google(|google| google.mailbox(OWNER).deliver(mail).id);
    let read = async |_| {
        for _ in 0..ENTRIES / AT_ONCE {
            agent.call("mail_read", json!({"id": id})).await.unwrap();
        }
    };
    join_all((0..AT_ONCE).map(read)).await;

    let mut times = Vec::new();
    for _ in 0..RUNS {
        app.click("Accounts").await;
        app.sees("Add account").await;
        times.push(app.run(OPEN_TODAY).await.as_f64().unwrap());
    }
    app.sees(&format!("{ENTRIES} read")).await;
    vec![
        Figure::new(
            "Today: click to drawn, 100,000 entries",
            median(times),
            "ms",
        )
        .at_most(200.0),
    ]
}
