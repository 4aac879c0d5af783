//! The parts of a desktop's panel that the app talks to: a tray and a notification service.

use crate::Desktop;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;
use vestibule_harness::eventually;
use zbus::zvariant::{OwnedObjectPath, OwnedValue, Value};
use zbus::{Proxy, interface, message::Header};

type Properties = HashMap<String, OwnedValue>;

#[derive(Default)]
struct Heard {
    /// The icon's program and object.
    icon: Option<(String, String)>,
    notifications: Vec<String>,
}

pub struct Panel {
    bus: zbus::Connection,
    heard: Arc<Mutex<Heard>>,
}

struct Watcher(Arc<Mutex<Heard>>);

#[interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    fn register_status_notifier_item(&self, path: String, #[zbus(header)] header: Header<'_>) {
        self.0.lock().icon = header.sender().map(|program| (program.to_string(), path));
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}

struct Notifications(Arc<Mutex<Heard>>);

#[interface(name = "org.freedesktop.Notifications")]
impl Notifications {
    #[expect(clippy::too_many_arguments, reason = "the specification fixes them")]
    fn notify(
        &self,
        app: &str,
        replaces: u32,
        icon: &str,
        title: &str,
        text: &str,
        actions: Vec<&str>,
        hints: Properties,
        timeout: i32,
    ) -> u32 {
        let _ = (app, replaces, icon, actions, hints, timeout);
        self.0.lock().notifications.push(format!("{title}\n{text}"));
        1
    }
}

impl Desktop {
    /// Without this, the desktop has no tray.
    pub async fn start_panel(&self) -> Panel {
        let (heard, server) = (Arc::<Mutex<Heard>>::default(), self.bus.object_server());
        server
            .at("/StatusNotifierWatcher", Watcher(heard.clone()))
            .await
            .expect("a tray");
        server
            .at(
                "/org/freedesktop/Notifications",
                Notifications(heard.clone()),
            )
            .await
            .expect("notifications");
        for name in [
            "org.kde.StatusNotifierWatcher",
            "org.freedesktop.Notifications",
        ] {
            self.bus.request_name(name).await.expect(name);
        }
        Panel {
            bus: self.bus.clone(),
            heard,
        }
    }
}

impl Panel {
    /// Waits for a notification with these words, and gives its title and text.
    pub async fn notification(&self, words: &str) -> String {
        let find = || {
            self.heard
                .lock()
                .notifications
                .iter()
                .find(|text| text.contains(words))
                .cloned()
        };
        eventually("a notification", || async { find() }).await
    }

    /// Waits until the icon's menu has this entry.
    pub async fn sees(&self, label: &str) {
        eventually(&format!("the tray to show {label:?}"), || self.entry(label)).await;
    }

    pub async fn choose(&self, label: &str) {
        let (menu, id) =
            eventually(&format!("the tray's entry {label:?}"), || self.entry(label)).await;
        menu.call_noreply("Event", &(id, "clicked", Value::from(0), 0_u32))
            .await
            .expect("a menu");
    }

    async fn entry(&self, label: &str) -> Option<(Proxy<'static>, i32)> {
        let (program, path) = self.heard.lock().icon.clone()?;
        let icon = Proxy::new(
            &self.bus,
            program.clone(),
            path,
            "org.kde.StatusNotifierItem",
        )
        .await
        .ok()?;
        let menu: OwnedObjectPath = icon.get_property("Menu").await.ok()?;
        let menu = Proxy::new(&self.bus, program, menu, "com.canonical.dbusmenu")
            .await
            .ok()?;
        let (_, (_, _, entries)): (u32, (i32, Properties, Vec<OwnedValue>)) =
            menu.call("GetLayout", &(0, 1, vec!["label"])).await.ok()?;
        let mut entries = entries
            .into_iter()
            .flat_map(<(i32, Properties, Vec<OwnedValue>)>::try_from);
        let (id, ..) = entries.find(|(_, properties, _)| {
            properties
                .get("label")
                .is_some_and(|it| **it == Value::from(label))
        })?;
        Some((menu, id))
    }
}
