//! The tray icon, which tells what waits and what needs fixing.

use crate::{concerns::Standing, links, shell::Shell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use tauri::Wry;
use tauri::async_runtime::spawn;
use tauri::image::Image;
use tauri::menu::{Menu, MenuBuilder};
use tauri::tray::{TrayIcon, TrayIconBuilder};
use vestibule_protocol::{PauseAgents, Request, ResumeAgents, WhichAgents, to_owner};

const ID: &str = "vestibule";
/// macOS gives a template the menu bar's own colour. The icon that calls for the owner keeps ours.
const QUIET: Image = if cfg!(target_os = "macos") {
    tauri::include_image!("../icons/tray-template.png")
} else {
    tauri::include_image!("../icons/tray.png")
};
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
    if let Ok(Ok(icon)) = catch_unwind(AssertUnwindSafe(|| build(shell))) {
        spawn(follow_state(shell, icon));
    }
}

fn menu(shell: &Shell, standing: &Standing) -> tauri::Result<Menu<Wry>> {
    let mut menu = MenuBuilder::new(&shell.app);
    for (index, line) in standing.lines().iter().enumerate() {
        // In a menu, one ampersand marks a shortcut.
        menu = menu.text(format!("line-{index}"), line.replace('&', "&&"));
    }
    menu.separator()
        .text("open", "Open Vestibule")
        .text("pause", "Pause all agents")
        .text("resume", "Resume all agents")
        .separator()
        .text("quit", "Quit")
        .build()
}

fn build(shell: &'static Shell) -> tauri::Result<TrayIcon> {
    let icon = TrayIconBuilder::with_id(ID)
        .icon_templated(QUIET)
        .tooltip("Vestibule")
        .menu(&menu(shell, &Standing::default())?);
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
    icon.build(&shell.app)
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
            missed.push(format!("{}: {}", body.name, to_owner(&problem.message)));
        }
    }
    match missed.is_empty() {
        true => shell.notify("Vestibule", &format!("All agents are {done}.")),
        false => shell.notify(&format!("Not all agents are {done}"), &missed.join("\n")),
    }
}

async fn follow_state(shell: &'static Shell, icon: TrayIcon) -> tauri::Result<()> {
    let (mut changes, mut shown) = (shell.state.subscribe(), Standing::default());
    loop {
        let standing = Standing::of(&changes.borrow_and_update());
        if standing != shown {
            icon.set_menu(Some(menu(shell, &standing)?))?;
            match standing.needs_owner() {
                true => icon.set_icon(Some(WAITING))?,
                false => icon.set_icon_templated(Some(QUIET))?,
            }
            icon.set_title(Some(match standing.waiting {
                0 => String::new(),
                waiting => waiting.to_string(),
            }))?;
            icon.set_tooltip(Some(format!("Vestibule: {}", standing.lines().join(". "))))?;
            shown = standing;
        }
        if changes.changed().await.is_err() {
            return Ok(());
        }
    }
}
