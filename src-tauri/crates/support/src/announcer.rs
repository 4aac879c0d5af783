//! Telling the connected devices what has happened.

use tokio::sync::broadcast;
use vestibule_protocol::{Event, Topic};

#[derive(Clone)]
pub struct Announcer(broadcast::Sender<Event>);

impl Default for Announcer {
    fn default() -> Self {
        Self(broadcast::Sender::new(256))
    }
}

impl Announcer {
    pub fn emit(&self, event: Event) {
        // With no device connected there is nobody to tell.
        let _ = self.0.send(event);
    }

    pub fn changed(&self, topic: Topic) {
        self.emit(Event::Changed { topic });
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.0.subscribe()
    }
}
