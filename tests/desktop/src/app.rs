//! The running app.

use crate::{Desktop, Page, target_folder};
use std::path::{Path, PathBuf};
use vestibule_harness::{
    Finished, Process, command_that_dies_with_us, eventually, free_port, program,
};

const TITLE: &str = "^Vestibule$";

/// Everything that its [`Page`] does, it does too.
pub struct App<'a> {
    pub desktop: &'a Desktop,
    page: Page,
    process: Option<Process>,
    _driver: Process,
}

impl Desktop {
    /// Starts `vestibule-desktop` with these arguments alone, and nothing to drive its page.
    pub fn spawn_app(&self, arguments: &[&str]) -> Process {
        self.serve(program("vestibule-desktop"), arguments)
    }

    /// Starts the app on this machine's default home, with the fake providers.
    pub async fn launch(&self) -> App<'_> {
        let inspector = format!("127.0.0.1:{}", free_port());
        let mut command = self.prepare(command_that_dies_with_us(program("vestibule-desktop")));
        command.args(["--sandbox", self.sandbox.url()]);
        command
            .env("TAURI_WEBVIEW_AUTOMATION", "true")
            .env("WEBKIT_INSPECTOR_SERVER", &inspector);
        let process = Process::spawn("the app", &mut command, &self.transcript);
        let port = free_port();
        let driver = self.serve(
            "WebKitWebDriver",
            &[
                "--host=127.0.0.1",
                &format!("--port={port}"),
                &format!("--target={inspector}"),
            ],
        );
        // Made first, so that a failure from here on shows the app's output.
        let mut app = App {
            desktop: self,
            page: Page::new(port),
            process: Some(process),
            _driver: driver,
        };
        self.app_window().await;
        app.page.attach().await;
        app
    }

    pub async fn app_window(&self) -> String {
        self.window(TITLE).await
    }

    pub async fn has_app_window(&self) -> bool {
        self.find_window(TITLE).await.is_some()
    }

    /// As the close box does.
    pub async fn close_app_window(&self) {
        self.key(&self.app_window().await, "alt+F4").await;
        eventually("the window to close", || async {
            (!self.has_app_window().await).then_some(())
        })
        .await;
    }
}

impl std::ops::Deref for App<'_> {
    type Target = Page;

    fn deref(&self) -> &Page {
        &self.page
    }
}

impl App<'_> {
    pub fn pid(&self) -> u32 {
        self.process.as_ref().expect("a running app").id()
    }

    /// Sends SIGTERM, and checks that the app ends well.
    pub async fn quit(self) -> Finished {
        self.process
            .as_ref()
            .expect("a running app")
            .signal("TERM")
            .await;
        self.ended().await
    }

    /// Waits for the app to end by itself, and checks that it ends well.
    pub async fn ended(mut self) -> Finished {
        let finished = self.process.take().expect("a running app").finish().await;
        finished.success();
        finished
    }

    /// Waits for what the page holds to be painted.
    pub async fn screenshot(&self, name: &str) -> PathBuf {
        let painted = "return new Promise((done) => requestAnimationFrame(() => \
            requestAnimationFrame(() => setTimeout(done, 100))))";
        self.run(painted).await;
        self.desktop.screenshot(name)
    }

    pub async fn drop_files(&self, paths: &[&Path]) {
        let uris: Vec<_> = paths
            .iter()
            .map(|path| format!("file://{}", path.display()))
            .collect();
        self.drop_uris(&uris.iter().map(String::as_str).collect::<Vec<_>>())
            .await;
    }

    /// Drags from another program's window with the pointer, and lets go once the page shows that
    /// it would take it.
    pub async fn drop_uris(&self, uris: &[&str]) {
        let desktop = self.desktop;
        let source = desktop.serve(target_folder().join("drag-source"), uris);
        let (from, to) = (
            desktop.window("^Drag source$").await,
            desktop.app_window().await,
        );
        source.stdout_line(|line| line == "shown").await;
        desktop
            .xdotool(&format!("mousemove --window {from} 20 20 mousedown 1"))
            .await
            .expect("a pointer");
        let mut step = 0;
        eventually("the window to notice the drag", || {
            step += 1;
            let moved = format!("mousemove --window {to} {} 300", 400 + step % 50);
            async move {
                desktop.xdotool(&moved).await;
                self.text().await.contains("Drop to import").then_some(())
            }
        })
        .await;
        desktop
            .xdotool(&format!(
                "mousemove --window {to} 500 320 sleep 0.2 mouseup 1"
            ))
            .await
            .expect("a pointer");
        source.finish().await.success();
    }
}

impl Drop for App<'_> {
    fn drop(&mut self) {
        if let Some(process) = self.process.as_ref().filter(|_| std::thread::panicking()) {
            let screenshot = self.desktop.screenshot("failure");
            eprintln!(
                "The screen: {}\nThe app's stderr:\n{}",
                screenshot.display(),
                process.stderr()
            );
        }
    }
}
