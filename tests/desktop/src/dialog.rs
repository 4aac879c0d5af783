//! The app's native dialogs: read as a screen reader does, and answered with the real pointer and
//! keyboard.

use crate::Desktop;
use std::time::Duration;
use tokio::time::Instant;
use vestibule_harness::eventually;
use zbus::zvariant::{OwnedObjectPath, OwnedValue};

/// A little over the time in which the app takes a yes for an accident.
const TIME_TO_READ: Duration = Duration::from_millis(1300);
const ACCESSIBLE: &str = "org.a11y.atspi.Accessible";

/// A program's name on the bus, and an object of its.
type Node = (String, OwnedObjectPath);

pub struct Dialog<'a> {
    /// All that a screen reader finds in it.
    pub text: String,
    pub window: String,
    buttons: Vec<(String, Node)>,
    node: Node,
    /// Each request has its own, although it may follow another in the same window.
    heading: Node,
    seen: Instant,
    desktop: &'a Desktop,
}

impl Desktop {
    /// Waits for a dialog.
    pub async fn dialog(&self) -> Dialog<'_> {
        eventually("a dialog", || async {
            self.read_dialog(self.dialogs().await?.pop()?).await
        })
        .await
    }

    pub async fn count_dialogs(&self) -> usize {
        eventually("the app to list its windows", || self.dialogs())
            .await
            .len()
    }

    async fn dialogs(&self) -> Option<Vec<Node>> {
        let root = (
            "org.a11y.atspi.Registry".to_owned(),
            "/org/a11y/atspi/accessible/root".try_into().ok()?,
        );
        let mut dialogs = Vec::new();
        for program in self.children(&root).await? {
            // A program may end while it is asked.
            for window in self.children(&program).await.unwrap_or_default() {
                if self.role(&window).await.as_deref() == Some("alert") {
                    dialogs.push(window);
                }
            }
        }
        Some(dialogs)
    }

    async fn read_dialog(&self, node: Node) -> Option<Dialog<'_>> {
        let (mut text, mut heading, mut buttons, mut unread) =
            (String::new(), None, Vec::new(), vec![node.clone()]);
        while let Some(next) = unread.pop() {
            match self.role(&next).await?.as_str() {
                "label" => {
                    text += &format!("{}\n", self.name(&next).await?);
                    heading.get_or_insert(next);
                }
                "row header" => text += &format!("{}: ", self.name(&next).await?),
                "text" => {
                    let all: String = self
                        .ask(&next, "org.a11y.atspi.Text", "GetText", &(0, -1))
                        .await?;
                    text += &format!("{all}\n");
                }
                "push button" | "button" => buttons.push((self.name(&next).await?, next)),
                _ => unread.extend(self.children(&next).await?.into_iter().rev()),
            }
        }
        let heading = heading.filter(|_| !buttons.is_empty())?;
        let window = self.find_window("^Vestibule[: ]").await?;
        Some(Dialog {
            heading,
            text,
            window,
            buttons,
            node,
            seen: Instant::now(),
            desktop: self,
        })
    }

    async fn ask<B, R>(
        &self,
        (program, path): &Node,
        interface: &str,
        method: &str,
        body: &B,
    ) -> Option<R>
    where
        B: zbus::export::serde::Serialize + zbus::zvariant::DynamicType,
        R: zbus::export::serde::de::DeserializeOwned + zbus::zvariant::Type,
    {
        self.bus
            .call_method(Some(&**program), path, Some(interface), method, body)
            .await
            .ok()?
            .body()
            .deserialize()
            .ok()
    }

    async fn children(&self, node: &Node) -> Option<Vec<Node>> {
        self.ask(node, ACCESSIBLE, "GetChildren", &()).await
    }

    async fn role(&self, node: &Node) -> Option<String> {
        self.ask(node, ACCESSIBLE, "GetRoleName", &()).await
    }

    async fn name(&self, node: &Node) -> Option<String> {
        let name: OwnedValue = self
            .ask(
                node,
                "org.freedesktop.DBus.Properties",
                "Get",
                &(ACCESSIBLE, "Name"),
            )
            .await?;
        name.try_into().ok()
    }
}

impl Dialog<'_> {
    pub fn buttons(&self) -> Vec<&str> {
        self.buttons.iter().map(|(name, _)| name.as_str()).collect()
    }

    #[track_caller]
    pub fn says(self, phrases: &[&str]) -> Self {
        let unbroken = self.text.replace("\n    ↳ ", "").replace(" \n", " ");
        for phrase in phrases {
            assert!(
                unbroken.contains(phrase),
                "{phrase:?} is not in the dialog:\n{}",
                self.text
            );
        }
        self
    }

    pub async fn screenshot(self, name: &str) -> Self {
        tokio::time::sleep_until(self.seen + TIME_TO_READ / 2).await;
        self.desktop.screenshot(name);
        self
    }

    /// Takes the time to read it, then clicks.
    pub async fn press(self, button: &str) {
        tokio::time::sleep_until(self.seen + TIME_TO_READ).await;
        self.press_at_once(button).await;
    }

    pub async fn press_at_once(self, button: &str) {
        self.click(button).await;
        self.closed().await;
    }

    fn button(&self, button: &str) -> &Node {
        let found = self.buttons.iter().find(|(name, _)| name == button);
        &found
            .unwrap_or_else(|| panic!("{button:?} is not among {:?}", self.buttons()))
            .1
    }

    pub async fn can_press(&self, button: &str) -> bool {
        const SENSITIVE: u32 = 1 << 24;
        let states: Option<Vec<u32>> = self
            .desktop
            .ask(self.button(button), ACCESSIBLE, "GetState", &())
            .await;
        states.expect("the button's states")[0] & SENSITIVE != 0
    }

    /// Presses keys until the button can be pressed.
    pub async fn scroll_with(self, keys: &str, button: &str) -> Self {
        eventually("the end of the text", || async {
            self.desktop.key(&self.window, keys).await;
            self.can_press(button).await.then_some(())
        })
        .await;
        self
    }

    /// Clicks, whether that closes the dialog or not.
    pub async fn click(&self, button: &str) {
        let node = self.button(button);
        let (on_screen, window) = (0_u32, &self.window);
        self.desktop
            .xdotool(&format!("windowactivate --sync {window}"))
            .await
            .expect("the dialog's window");
        let extents = self
            .desktop
            .ask(node, "org.a11y.atspi.Component", "GetExtents", &on_screen)
            .await;
        let (x, y, width, height): (i32, i32, i32, i32) = extents.expect("the button's place");
        self.desktop
            .xdotool(&format!(
                "mousemove {} {} click 1",
                x + width / 2,
                y + height / 2
            ))
            .await
            .expect("a pointer");
    }

    /// Takes the time to read it, then presses a key such as `Return`.
    pub async fn key(self, key: &str) {
        tokio::time::sleep_until(self.seen + TIME_TO_READ).await;
        self.desktop.key(&self.window, key).await;
        self.closed().await;
    }

    pub async fn closed(self) {
        eventually("the dialog to close", || async {
            let is_open = self.desktop.dialogs().await?.contains(&self.node);
            (!is_open || self.desktop.read_dialog(self.node.clone()).await?.heading != self.heading)
                .then_some(())
        })
        .await;
    }
}
