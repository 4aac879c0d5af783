//! The desktop app beside an empty Tauri and Yew app, and how soon its dialog comes.

use crate::figures::{Figure, median};
use crate::screen::Screen;
use crate::usage::{cpu_milliseconds, proportional};
use std::time::{Duration, Instant};
use tokio::task::block_in_place;
use tokio::time::sleep;
use vestibule_desktop_tests::Desktop;
use vestibule_harness::{Agent, draft, program};

const RUNS: usize = 7;
const IDLE: Duration = Duration::from_secs(10);
/// Long enough for WebKit's processes to end once their window has closed.
const SETTLE: Duration = Duration::from_secs(4);

struct Run {
    first_render: f64,
    complete: f64,
    open: f64,
    closed: f64,
}

pub async fn measure() -> Vec<Figure> {
    let desktop = Desktop::start("bench").await;
    let _tray = desktop.start_panel().await;
    let app = desktop.launch().await;
    app.connect_google().await;
    let agent = app.add_agent("bench").await;
    app.quit().await;

    let (screen, own_arguments) = (
        Screen::of(&desktop).await,
        ["--sandbox", desktop.sandbox.url()],
    );
    let (mut ours, mut empty) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        ours.push(
            run(
                &desktop,
                &screen,
                "vestibule-desktop",
                &own_arguments,
                "^Vestibule$",
            )
            .await,
        );
        empty.push(run(&desktop, &screen, "empty-app", &[], "^Empty$").await);
    }
    let compare = |name: &str, unit, of: fn(&Run) -> f64| {
        let [ours, empty] = [&ours, &empty].map(|runs| median(runs.iter().map(of).collect()));
        [
            Figure::new(format!("desktop: {name}"), ours, unit),
            Figure::new("  the empty app", empty, unit),
            Figure::new("  ratio", ours / empty, "times"),
        ]
    };
    let bounded = |[ours, empty, ratio]: [Figure; 3]| [ours, empty, ratio.at_most(1.3)];
    let mut figures = Vec::from(bounded(compare("first render", "ms", |run| {
        run.first_render
    })));
    figures.extend(compare("first screen complete", "ms", |run| run.complete));
    figures.extend(bounded(compare("memory, window open", "MiB", |run| {
        run.open
    })));
    figures.extend(bounded(compare("memory, window closed", "MiB", |run| {
        run.closed
    })));

    let app = desktop.spawn_app(&own_arguments);
    desktop.app_window().await;
    for state in ["open", "closed"] {
        sleep(SETTLE * 3).await;
        let before = cpu_milliseconds(app.id());
        sleep(IDLE).await;
        figures.push(Figure::new(
            format!("desktop: CPU in 10 idle seconds, window {state}"),
            cpu_milliseconds(app.id()) - before,
            "ms",
        ));
        figures.push(
            Figure::new(
                format!("desktop: draft request to dialog, window {state}"),
                dialog_time(&desktop, &screen, &agent, state).await,
                "ms",
            )
            .at_most(200.0),
        );
        if state == "open" {
            desktop.close_app_window().await;
        }
    }
    figures
}

async fn run(
    desktop: &Desktop,
    screen: &Screen,
    name: &str,
    arguments: &[&str],
    title: &str,
) -> Run {
    let (known, start) = (screen.windows(), Instant::now());
    let app = desktop.serve(program(name), arguments);
    let (first_render, complete) = block_in_place(|| screen.time_drawing(&known, start));
    let open = proportional(app.id());
    desktop.key(&desktop.window(title).await, "alt+F4").await;
    sleep(SETTLE).await;
    let closed = proportional(app.id());
    app.signal("TERM").await;
    app.finish().await;
    Run {
        first_render,
        complete,
        open,
        closed,
    }
}

async fn dialog_time(desktop: &Desktop, screen: &Screen, agent: &Agent, series: &str) -> f64 {
    let mut times = Vec::new();
    for run in 0..RUNS {
        let (known, start) = (screen.windows(), Instant::now());
        let call = agent.start("mail_draft", draft(&format!("Window {series}, run {run}")));
        times.push(block_in_place(|| screen.time_drawing(&known, start)).0);
        desktop.dialog().await.key("alt+d").await;
        assert_eq!(call.await.unwrap().unwrap()["status"], "denied");
        sleep(Duration::from_millis(500)).await;
    }
    median(times)
}
