//! The tray icon, with the number of requests that wait.

use crate::{links, shell::Shell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use tauri::Wry;
use tauri::async_runtime::spawn;
use tauri::image::Image;
use tauri::menu::{Menu, MenuItem, PredefinedMenuItem};
use tauri::tray::{TrayIcon, TrayIconBuilder};
use vestibule_protocol::{PauseAgents, Request, ResumeAgents, WhichAgents};

const ID: &str = "vestibule";
const QUIET: Image = tauri::include_image!("../icons/tray.png");
const WAITING: Image = tauri::include_image!("../icons/tray-waiting.png");

/// Whether the owner can see the icon now. A Linux desktop may have no tray, or start it after the
/// app.
pub fn is_shown(shell: &Shell) -> bool {
    #[cfg(target_os = "linux")]
    if !crate::session_bus::has_owner("org.kde.StatusNotifierWatcher") {
        return false;
    }
    shell.app.tray_by_id(ID).is_some()
}

/// Call it on the main thread.
pub fn show(shell: &'static Shell) {
    // On Linux the indicator library is loaded here, and its absence is reported only by a panic.
    if let Ok(Ok((icon, count))) = catch_unwind(AssertUnwindSafe(|| build(shell))) {
        spawn(follow_state(shell, icon, count));
    }
}

fn build(shell: &'static Shell) -> tauri::Result<(TrayIcon, MenuItem<Wry>)> {
    let app = &shell.app;
    let item =
        |id: &str, text: &str, enabled| MenuItem::with_id(app, id, text, enabled, None::<&str>);
    let (count, open) = (
        item("count", &describe(0), false)?,
        item("open", "Open Vestibule", true)?,
    );
    let menu = Menu::with_items(
        app,
        &[
            &count,
            &open,
            &item("pause", "Pause all agents", true)?,
            &item("resume", "Resume all agents", true)?,
            &PredefinedMenuItem::separator(app)?,
            &item("quit", "Quit", true)?,
        ],
    )?;
    let icon = TrayIconBuilder::with_id(ID)
        .icon(QUIET)
        .tooltip("Vestibule")
        .menu(&menu);
    let icon = icon.on_menu_event(move |_, event| match event.id().as_ref() {
        "quit" => shell.quit(),
        "pause" => drop(spawn(tell_all(
            shell,
            PauseAgents(WhichAgents::ALL).into(),
            "paused",
        ))),
        "resume" => drop(spawn(tell_all(
            shell,
            ResumeAgents(WhichAgents::ALL).into(),
            "resumed",
        ))),
        _ => shell.show_window(),
    });
    Ok((icon.build(app)?, count))
}

/// The menu is native, so choosing from it is the owner's own yes. A body that cannot be reached is
/// named.
async fn tell_all(shell: &'static Shell, request: Request, done: &str) {
    let bodies = shell.state.borrow().bodies.clone();
    let mut missed = Vec::new();
    for body in bodies {
        if let Err(problem) = async {
            links::client(shell, &body.id)?
                .request(request.clone())
                .await
        }
        .await
        {
            missed.push(format!("{}: {}", body.name, problem.message));
        }
    }
    match missed.is_empty() {
        true => shell.notify("Vestibule", &format!("All agents are {done}.")),
        false => shell.notify(&format!("Not all agents are {done}"), &missed.join("\n")),
    }
}

async fn follow_state(
    shell: &'static Shell,
    icon: TrayIcon,
    count: MenuItem<Wry>,
) -> tauri::Result<()> {
    let (mut changes, mut shown) = (shell.state.subscribe(), 0);
    loop {
        let waiting = changes
            .borrow_and_update()
            .bodies
            .iter()
            .map(|body| body.waiting)
            .sum();
        if waiting != shown {
            shown = waiting;
            count.set_text(describe(waiting))?;
            icon.set_icon(Some(if waiting == 0 { QUIET } else { WAITING }))?;
            icon.set_title(Some(if waiting == 0 {
                String::new()
            } else {
                waiting.to_string()
            }))?;
            icon.set_tooltip(Some(format!("Vestibule: {}", describe(waiting))))?;
        }
        if changes.changed().await.is_err() {
            return Ok(());
        }
    }
}

fn describe(waiting: usize) -> String {
    match waiting {
        0 => "Nothing is waiting".to_owned(),
        1 => "1 request is waiting".to_owned(),
        _ => format!("{waiting} requests are waiting"),
    }
}
