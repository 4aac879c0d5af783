//! A small window from which its arguments can be dragged as URIs, as from a file manager. It ends
//! after one drag.

use gtk::{gdk, glib, prelude::*};

fn main() -> Result<(), glib::BoolError> {
    gtk::init()?;
    let uris: Vec<String> = std::env::args().skip(1).collect();
    let handle = gtk::Button::with_label("Drag");
    let targets = [gtk::TargetEntry::new(
        "text/uri-list",
        gtk::TargetFlags::OTHER_APP,
        0,
    )];
    handle.drag_source_set(
        gdk::ModifierType::BUTTON1_MASK,
        &targets,
        gdk::DragAction::COPY,
    );
    handle.connect_drag_data_get(move |_, _, data, _, _| {
        data.set_uris(&uris.iter().map(String::as_str).collect::<Vec<_>>());
    });
    handle.connect_drag_end(|_, _| gtk::main_quit());

    let window = gtk::Window::builder()
        .title("Drag source")
        .child(&handle)
        .default_width(80)
        .default_height(60)
        .build();
    window.connect_map_event(|_, _| {
        println!("shown");
        glib::Propagation::Proceed
    });
    window.move_(0, 0);
    window.show_all();
    gtk::main();
    Ok(())
}
