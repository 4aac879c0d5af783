//! The dialog's window. All of this runs on the main thread.

use super::form::Form;
use crate::dialogs::verdict::Verdict;
use gtk::glib::Propagation;
use gtk::prelude::*;
use gtk::{atk, gdk};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Once;
use tokio::sync::oneshot;
use vestibule_protocol::{Approval, reveal_line};

/// With a title bar and a panel, this fits a screen of 800 by 600.
const WIDTH: i32 = 760;
const HEIGHT: i32 = 520;
const HEIGHT_WITHOUT_TEXT: i32 = 340;

thread_local! {
    static OPEN: RefCell<Option<(gtk::Window, Rc<Form>)>> = const { RefCell::new(None) };
}

pub fn show(
    approval: &Approval,
    remote: Option<&str>,
    place: (usize, usize),
    answer: oneshot::Sender<Verdict>,
) {
    let sheet = approval.sheet();
    let height = if sheet.text.is_some() || place.1 > 1 {
        HEIGHT
    } else {
        HEIGHT_WITHOUT_TEXT
    };
    let window = match OPEN.take() {
        Some((window, earlier)) => {
            window.remove(&earlier.root);
            window.resize(window.size().0, window.size().1.max(height));
            window
        }
        None => create(height),
    };
    let form = Form::new(approval, remote, answer);
    window.set_title(&format!("Vestibule: {}?", reveal_line(&sheet.verb)));
    window.add(&form.root);
    form.root.show_all();
    form.set_place(place);
    form.settle(window.size().0);
    OPEN.set(Some((window.clone(), form)));
    window.present();
}

pub fn set_place(place: (usize, usize)) {
    if let Some(form) = open_form() {
        form.set_place(place);
    }
}

pub fn close() {
    if let Some((window, _)) = OPEN.take() {
        window.hide();
        window.close();
    }
}

fn open_form() -> Option<Rc<Form>> {
    OPEN.with_borrow(|open| open.as_ref().map(|(_, form)| form.clone()))
}

fn create(height: i32) -> gtk::Window {
    static STYLED: Once = Once::new();
    STYLED.call_once(add_styles);
    let window = gtk::Window::new(gtk::WindowType::Toplevel);
    window.set_type_hint(gdk::WindowTypeHint::Dialog);
    window.set_position(gtk::WindowPosition::Center);
    window.set_default_size(WIDTH, height);
    // A window manager may put a window that nobody asked for behind the one in use.
    window.set_keep_above(true);
    window.style_context().add_class("sheet");
    if let Some(accessible) = window.accessible() {
        accessible.set_role(atk::Role::Alert);
    }
    window.connect_key_press_event(|window, key| match open_form() {
        Some(form) if form.take_key(key, window.focused_widget()) => Propagation::Stop,
        _ => Propagation::Proceed,
    });
    window.connect_delete_event(|window, _| match open_form() {
        Some(form) if window.is_visible() => {
            form.answer(Verdict::Later);
            Propagation::Stop
        }
        _ => Propagation::Proceed,
    });
    window
}

fn add_styles() {
    let styles = gtk::CssProvider::new();
    if let (Ok(()), Some(screen)) = (
        styles.load_from_data(include_bytes!("styles.css")),
        gdk::Screen::default(),
    ) {
        gtk::StyleContext::add_provider_for_screen(
            &screen,
            &styles,
            gtk::STYLE_PROVIDER_PRIORITY_APPLICATION,
        );
    }
}
