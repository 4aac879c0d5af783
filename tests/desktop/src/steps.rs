//! What an owner does in the window, for tests that need it done on their way to something else.

use crate::{App, Desktop};
use std::path::{Path, PathBuf};
use vestibule_harness::{Agent, eventually};
use vestibule_sandbox::Consent;
use vestibule_sandbox::google::{DESKTOP_CLIENT, OWNER};

impl Desktop {
    /// Saves the file that Google's console gives for one of the fake's clients.
    pub fn download_client(&self, client: &str) -> PathBuf {
        self.write(
            "Downloads/client.json",
            self.sandbox.google(|google| google.client(client).file()),
        )
    }

    /// Types a path into the file picker that the app has opened.
    pub async fn pick_file(&self, file: &Path) {
        self.enter_path("^Choose Google", "ctrl+l", file).await;
    }

    /// Types a path into a picker of that title, after the key that readies its field.
    pub async fn enter_path(&self, title: &str, key: &str, file: &Path) {
        self.key(&self.window(title).await, key).await;
        self.tool("xdotool", &["type", &file.to_string_lossy()])
            .await
            .expect("a keyboard");
        // Return does nothing while the picker is still reading the folder.
        eventually("the picker to close", || async {
            let Some(picker) = self.find_window(title).await else {
                return Some(());
            };
            self.xdotool(&format!("windowactivate {picker} key Return sleep 0.5"))
                .await;
            None
        })
        .await;
    }

    /// Allows all on the consent page that the app has opened, and gives the address that the
    /// browser is sent to.
    pub async fn consent(&self) -> String {
        let opened = self.opened_page().await;
        self.sandbox
            .browser()
            .consent(&opened, Consent::allow())
            .await
            .expect("a consent page")
            .url
    }

    /// Loads the app's loopback page, and gives the deep link that the page would open.
    pub async fn visit_loopback(&self, redirect: &str) -> String {
        let page = self
            .sandbox
            .browser()
            .visit(redirect)
            .await
            .expect("the loopback page")
            .body;
        let link = page
            .split_once("content=\"0;url=")
            .and_then(|(_, rest)| rest.split('"').next());
        link.unwrap_or_else(|| panic!("the page hands nothing on: {page}"))
            .replace("&amp;", "&")
    }
}

impl App<'_> {
    pub async fn import_client(&self, client: &str) {
        self.sees("Drop your client file here").await;
        self.drop_files(&[&self.desktop.download_client(client)])
            .await;
        self.sees("The Google client is imported.").await;
    }

    /// With a Desktop client, from a screen that offers it.
    pub async fn connect_google(&self) {
        self.import_client(DESKTOP_CLIENT).await;
        self.click("Connect Google").await;
        let link = self
            .desktop
            .visit_loopback(&self.desktop.consent().await)
            .await;
        self.desktop.open_link(&link).await;
        self.sees_connected(OWNER).await;
    }

    /// Chooses from a list that drops down.
    pub async fn select(&self, label: &str, option: &str) {
        let script = "const [label, text] = arguments; \
            const list = document.querySelector(`select[aria-label='${label}']`); \
            [...list.options].find((it) => it.text === text).selected = true; \
            list.dispatchEvent(new Event('change', { bubbles: true }))";
        eventually(&format!("the option {option:?}"), || async {
            self.try_run(script, serde_json::json!([label, option]))
                .await
                .ok()
        })
        .await;
    }

    pub async fn resize(&self, (width, height): (u32, u32)) {
        let window = self.desktop.app_window().await;
        self.desktop
            .xdotool(&format!("windowsize {window} {width} {height}"))
            .await;
        eventually("the page to have its new size", || async {
            (self.run("return innerWidth").await == width).then_some(())
        })
        .await;
    }

    /// Waits for the message, and then for the screen to have caught up with it.
    pub async fn sees_connected(&self, account: &str) {
        self.sees(&format!("is connected: {account}")).await;
        self.clear_message().await;
        self.sees(account).await;
    }

    /// Adds the first agent with the grants that the window suggests, and starts its server.
    pub async fn add_agent(&self, name: &str) -> Agent {
        self.click("Agents").await;
        self.sees("Add your first agent").await;
        self.fill("Name", name).await;
        self.click("Add agent").await;
        self.desktop
            .dialog()
            .await
            .says(&[&format!("Add the agent {name}.")])
            .press("Add agent")
            .await;
        self.sees(&format!("Added {name}.")).await;
        self.desktop.agent(name).await
    }
}
