//! The desktop shell: window, tray, native dialogs, deep links and drops. It holds no token.

mod agents;
mod autostart;
mod bodies;
mod built_in;
mod client_file;
mod commands;
mod concerns;
mod deep_links;
mod dialogs;
mod export;
mod instance;
mod launch;
mod links;
mod mcp_clients;
mod pairing;
mod program;
mod quiet_hours;
mod schemes;
#[cfg(target_os = "linux")]
mod session_bus;
mod shell;
mod sign_in;
mod tray;
#[cfg(target_os = "linux")]
mod webkit;
mod window;

use clap::Parser;
use launch::Launch;
use shell::Shell;
use tauri::async_runtime::{block_on, spawn};
use tauri::{Context, DragDropEvent, RunEvent, WindowEvent};
use tauri_plugin_dialog::DialogExt;
use vestibule_protocol::Code;
use vestibule_protocol::window::Notice;

type Failure = Box<dyn std::error::Error>;

pub fn run(context: Context) -> Result<(), Failure> {
    vestibule_system::allow_enough_open_files();
    let launch = match Launch::try_parse() {
        Ok(launch) => launch,
        Err(help) if cfg!(windows) => return Err(help.into()),
        Err(help) => help.exit(),
    };
    let home = vestibule_client::locate_home(launch.home.clone())?;
    #[cfg(target_os = "linux")]
    gtk::init().map_err(
        |_| "There is no screen to open a window on. Without one, use `vestibule serve`.",
    )?;

    let _marks = match (instance::is_running(), &launch.link) {
        (false, Some(_)) => return refuse_link(context),
        (false, None) => Some(instance::mark(&home)),
        (true, None) if launch.home.is_some() && !instance::is_running_on(&home) => {
            let home = home.path().display();
            return Err(format!(
                "Vestibule is already running on another home. Quit it, then start it on {home}."
            )
            .into());
        }
        // The single-instance plugin passes this launch on, and ends it.
        (true, _) => None,
    };

    let builder = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, arguments, _| {
            if let (Some(shell), Ok(launch)) = (Shell::of(app), Launch::try_parse_from(arguments)) {
                greet(shell, &launch);
            }
        }))
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(
            tauri_plugin_opener::Builder::new()
                .open_js_links_on_click(false)
                .build(),
        );
    // On macOS the bundle registers the schemes, and all the plugin would add is to pass each link
    // to the page.
    #[cfg(not(target_os = "macos"))]
    let builder = builder.plugin(tauri_plugin_deep_link::init());

    let app = builder
        .invoke_handler(tauri::generate_handler![commands::shell])
        .setup(move |app| {
            let shell = Shell::install(app.handle(), launch, home);
            spawn(shell.keep_page_current());
            quiet_hours::start(shell);
            spawn(built_in::start(shell));
            spawn(dialogs::serve(shell));
            spawn(schemes::register_soon(shell));
            spawn(quit_on_signal(shell));
            if !shell.launch.hidden {
                shell.page.show_at_once(&shell.app);
            }
            tray::show(shell);
            Ok(())
        })
        .build(context)?;
    app.run(|app, event| {
        if let Some(shell) = Shell::of(app) {
            on_event(shell, event);
        }
    });
    Ok(())
}

/// Tells why the app did not start. On macOS and Windows nobody sees its standard error.
pub fn report(failure: &Failure) {
    eprintln!("{failure}");
    #[cfg(not(target_os = "linux"))]
    rfd::MessageDialog::new()
        .set_title("Vestibule")
        .set_description(failure.to_string())
        .show();
}

/// Does what a later launch asks of the running app.
fn greet(shell: &'static Shell, launch: &Launch) {
    match &launch.link {
        Some(link) => deep_links::receive(shell, link.clone()),
        None if launch.hidden => {}
        None => shell.show_window(),
    }
}

fn on_event(shell: &'static Shell, event: RunEvent) {
    match event {
        RunEvent::WindowEvent { event, .. } => on_window_event(shell, event),
        // Without a code, it is the last window closing.
        RunEvent::ExitRequested {
            code: None, api, ..
        } if tray::is_shown(shell) => api.prevent_exit(),
        RunEvent::ExitRequested { .. } => shell.quitting.cancel(),
        RunEvent::Exit => block_on(shell.stop()),
        #[cfg(target_os = "macos")]
        RunEvent::Opened { urls } => urls
            .into_iter()
            .for_each(|url| deep_links::receive(shell, url.into())),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => shell.show_window(),
        _ => {}
    }
}

fn on_window_event(shell: &'static Shell, event: WindowEvent) {
    match event {
        WindowEvent::Destroyed => {
            shell.page.note_closed();
            dialogs::end_review(shell);
        }
        WindowEvent::DragDrop(DragDropEvent::Over { .. }) => {}
        WindowEvent::DragDrop(event) => {
            shell.page.tell(
                &shell.app,
                Notice::Dragging {
                    over: matches!(event, DragDropEvent::Enter { .. }),
                },
            );
            if let DragDropEvent::Drop { paths, .. } = event {
                spawn(client_file::dropped(shell, paths));
            }
        }
        _ => {}
    }
}

/// Sign-ins live in memory, so a link that had to start the app matches none. No home is opened or
/// made for it.
fn refuse_link(context: Context) -> Result<(), Failure> {
    let advice = Code::UnknownFlow.advice();
    eprintln!("{advice}");
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .setup(move |app| {
            let handle = app.handle().clone();
            app.dialog()
                .message(advice)
                .title("Vestibule connected nothing")
                .show(move |_| handle.exit(1));
            Ok(())
        });
    Ok(app.run(context)?)
}

async fn quit_on_signal(shell: &'static Shell) -> std::io::Result<()> {
    #[cfg(unix)]
    {
        let mut terminate =
            tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
        tokio::select! {
            _ = terminate.recv() => {}
            interrupted = tokio::signal::ctrl_c() => interrupted?,
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await?;
    shell.quit();
    Ok(())
}
