//! A scrolling pane whose end must have been in view before a yes counts.

use super::parts::scrolling;
use gtk::prelude::*;
use std::cell::Cell;

pub struct Pane {
    pub widget: gtk::ScrolledWindow,
    pub content: gtk::Widget,
    is_read: Cell<bool>,
}

impl Pane {
    pub fn new(content: &impl IsA<gtk::Widget>) -> Self {
        Self {
            widget: scrolling(content),
            content: content.clone().upcast(),
            is_read: Cell::new(false),
        }
    }

    pub fn is_read(&self) -> bool {
        self.is_read.get()
    }

    /// Call it once the pane has been drawn. Before that, GTK knows neither its size nor its
    /// text's.
    pub fn note_drawn(&self) {
        let shows_end = match self.content.downcast_ref::<gtk::TextView>() {
            // Its scrollbar only guesses the length while the text is still being laid out.
            Some(view) => view.buffer().is_some_and(|buffer| {
                let (end, visible) = (view.iter_location(&buffer.end_iter()), view.visible_rect());
                end.y() + end.height() <= visible.y() + visible.height()
            }),
            None => {
                let place = self.widget.vadjustment();
                place.value() + place.page_size() >= place.upper() - 1.0
            }
        };
        self.is_read.set(self.is_read() || shows_end);
    }

    /// A page keeps its last lines in view.
    pub fn turn_pages(&self, pages: f64) {
        let place = self.widget.vadjustment();
        place.set_value(place.value() + pages * place.page_size() * 0.85);
    }

    pub fn go_to_end(&self) {
        match self.content.downcast_ref::<gtk::TextView>() {
            Some(view) => view.emit_move_cursor(gtk::MovementStep::BufferEnds, 1, false),
            None => self
                .widget
                .vadjustment()
                .set_value(self.widget.vadjustment().upper()),
        }
    }
}
