//! One request in the dialog, and the rules for when a press is an answer.

use super::parts::{self, MARGIN, column, label, one_line, row};
use super::reading::Pane;
use crate::dialogs::native::TIME_TO_READ;
use crate::dialogs::verdict::Verdict;
use gtk::gdk::{EventKey, ModifierType, keys::constants as keys};
use gtk::glib::{self, Propagation};
use gtk::prelude::*;
use std::cell::Cell;
use std::rc::Rc;
use std::time::{Duration, Instant};
use tokio::sync::oneshot;
use vestibule_protocol::{Approval, reveal_line};

/// The second half of a double click must not answer the next request.
const DOUBLE_CLICK: Duration = Duration::from_millis(400);
const MOST_HEIGHT_OF_FACTS: i32 = 200;
const WIDTH_BESIDE: i32 = 280;
const TOO_QUICK: &str = "That was too quick. Wait a second, then again.";

pub struct Form {
    pub root: gtk::Box,
    facts: Pane,
    text: Option<Pane>,
    counter: gtk::Label,
    hint: gtk::Label,
    yes: gtk::Button,
    /// With Alt, it presses `yes`.
    yes_key: Option<char>,
    /// When it was first drawn.
    appeared: Cell<Option<Instant>>,
    /// When the owner last pressed something that was not meant for this request.
    strayed: Cell<Option<Instant>>,
    answer: Cell<Option<oneshot::Sender<Verdict>>>,
}

impl Form {
    pub fn new(
        approval: &Approval,
        remote: Option<&str>,
        answer: oneshot::Sender<Verdict>,
    ) -> Rc<Self> {
        let sheet = approval.sheet();
        let (yes_label, yes_key) = with_mnemonic(&reveal_line(&sheet.verb));
        let form = Rc::new(Self {
            root: column(0),
            facts: Pane::new(&padded(parts::facts(approval, &sheet), 0, 10)),
            text: sheet
                .text
                .as_deref()
                .map(|text| Pane::new(&parts::written_text(text))),
            counter: label("", &["strong"]),
            hint: one_line("", &["muted", "small"]),
            yes: gtk::Button::with_mnemonic(&yes_label),
            yes_key,
            appeared: Cell::new(None),
            strayed: Cell::new(None),
            answer: Cell::new(Some(answer)),
        });
        form.root.add(&form.header(approval, &sheet.intent, remote));
        let texts = form.texts(parts::background(approval, &sheet));
        form.root
            .pack_start(&form.facts.widget, texts.is_none(), true, 0);
        if let Some(texts) = &texts {
            form.root
                .add(&gtk::Separator::new(gtk::Orientation::Horizontal));
            form.root.pack_start(texts, true, true, 0);
        }
        form.root
            .add(&gtk::Separator::new(gtk::Orientation::Horizontal));
        form.root.add(&form.footer(approval));
        form.watch_drawing();
        form
    }

    fn header(&self, approval: &Approval, intent: &str, remote: Option<&str>) -> gtk::Box {
        let (first, second, both) = (row(12), row(12), column(2));
        first.pack_start(
            &one_line(
                &format!("{} asks to {intent}", approval.agent),
                &["heading"],
            ),
            true,
            true,
            0,
        );
        first.add(&self.counter);
        let body = remote
            .map(|name| format!(" · Server: {name}"))
            .unwrap_or_default();
        let account = format!("{} ({}){body}", approval.account, approval.provider.title());
        second.pack_start(&one_line(&account, &["muted"]), true, true, 0);
        if let Some(edited) = approval.edited_in_words() {
            second.add(&label(&edited, &["mark", "own"]));
        }
        both.add(&first);
        both.add(&second);
        padded(both, 12, 10)
    }

    fn texts(&self, background: Option<gtk::TextView>) -> Option<gtk::Box> {
        let texts = row(0);
        if let Some(text) = &self.text {
            texts.pack_start(&text.widget, true, true, 0);
        }
        if let Some(background) = background {
            let beside = parts::scrolling(&background);
            // With no policy at all, a long word would widen the pane.
            beside.set_hscrollbar_policy(gtk::PolicyType::External);
            beside.set_width_request(WIDTH_BESIDE);
            texts.add(&gtk::Separator::new(gtk::Orientation::Vertical));
            texts.pack_start(&beside, self.text.is_none(), true, 0);
        }
        (!texts.children().is_empty()).then_some(texts)
    }

    fn footer(self: &Rc<Self>, approval: &Approval) -> gtk::Box {
        let (footer, buttons) = (column(8), row(8));
        if let Some((label, read)) = approval.last_read() {
            footer.add(&one_line(&format!("{label}: {read}"), &["muted", "small"]));
        }
        buttons.pack_start(&self.hint, true, true, 0);
        self.yes.style_context().add_class("suggested-action");
        for (button, verdict) in [
            (gtk::Button::with_mnemonic("_Review"), Verdict::Review),
            (gtk::Button::with_mnemonic("_Later"), Verdict::Later),
            (gtk::Button::with_mnemonic("_Deny"), Verdict::Deny),
            (self.yes.clone(), Verdict::Yes),
        ] {
            // A clicked button must not be where the next Space or Return lands.
            button.set_focus_on_click(false);
            button.set_width_request(if verdict == Verdict::Yes { 136 } else { 76 });
            let form = Rc::downgrade(self);
            button.connect_clicked(move |_| {
                form.upgrade().iter().for_each(|form| form.answer(verdict))
            });
            buttons.add(&button);
        }
        footer.add(&buttons);
        padded(footer, 10, 12)
    }

    /// Call it once the form is in a window of this width, where it has its fonts.
    pub fn settle(&self, width: i32) {
        let (_, height) = self.facts.content.preferred_height_for_width(width);
        self.facts
            .widget
            .set_min_content_height(height.min(MOST_HEIGHT_OF_FACTS));
        self.text
            .iter()
            .for_each(|text| text.widget.set_hscrollbar_policy(gtk::PolicyType::External));
        self.yes.set_sensitive(false);
        match &self.text {
            Some(text) => text.content.grab_focus(),
            None => self.facts.widget.grab_focus(),
        }
    }

    pub fn set_place(&self, (number, count): (usize, usize)) {
        let place = (count > 1).then(|| format!("{number} of {count}"));
        self.counter.set_text(&place.unwrap_or_default());
    }

    fn panes(&self) -> impl Iterator<Item = &Pane> {
        [&self.facts].into_iter().chain(&self.text)
    }

    fn watch_drawing(self: &Rc<Self>) {
        for (index, pane) in self.panes().enumerate() {
            let form = Rc::downgrade(self);
            pane.widget.connect_draw(move |_, _| {
                let form = form.clone();
                glib::idle_add_local_once(move || {
                    form.upgrade()
                        .iter()
                        .for_each(|form| form.note_drawn(index))
                });
                Propagation::Proceed
            });
        }
    }

    fn note_drawn(&self, pane: usize) {
        self.appeared
            .set(self.appeared.get().or(Some(Instant::now())));
        self.panes()
            .nth(pane)
            .into_iter()
            .for_each(Pane::note_drawn);
        let is_read = self.panes().all(Pane::is_read);
        let has_looked_at_all = pane + 1 == self.panes().count();
        if is_read && !self.yes.is_sensitive() {
            self.yes.set_sensitive(true);
            let approve = self
                .yes_key
                .map(|key| format!("Alt+{} approves, ", key.to_ascii_uppercase()));
            self.hint.set_text(&format!(
                "{}Enter reviews, Esc is later",
                approve.unwrap_or_default()
            ));
        } else if has_looked_at_all && self.hint.text().is_empty() {
            self.hint
                .set_text("Scroll to the end to approve: Space or End");
        }
    }

    pub fn answer(&self, verdict: Verdict) {
        let has_lasted =
            |since: Option<Instant>, time| since.is_some_and(|since| since.elapsed() >= time);
        match verdict {
            Verdict::Yes if !self.panes().all(Pane::is_read) => {}
            Verdict::Yes
                if !has_lasted(self.appeared.get().max(self.strayed.get()), TIME_TO_READ) =>
            {
                // A key that is held down, or a run of clicks, never gets through.
                self.strayed.set(Some(Instant::now()));
                self.hint.set_text(TOO_QUICK);
                self.hint.style_context().add_class("strong");
            }
            Verdict::Deny
                if !has_lasted(self.appeared.get().max(self.strayed.get()), DOUBLE_CLICK) =>
            {
                self.strayed.set(Some(Instant::now()));
            }
            verdict => {
                if let Some(answer) = self.answer.take() {
                    let _ = answer.send(verdict);
                }
            }
        }
    }

    /// False for a key that is left to GTK.
    pub fn take_key(&self, event: &EventKey, focused: Option<gtk::Widget>) -> bool {
        if event
            .state()
            .intersects(ModifierType::MOD1_MASK | ModifierType::CONTROL_MASK)
        {
            return false;
        }
        let is_on_button = focused.is_some_and(|widget| widget.is::<gtk::Button>());
        let unread = self.panes().find(|pane| !pane.is_read());
        let pages = if event.state().contains(ModifierType::SHIFT_MASK) {
            -1.0
        } else {
            1.0
        };
        match (event.keyval(), unread) {
            (keys::Escape, _) => self.answer(Verdict::Later),
            (keys::Return | keys::KP_Enter, _) if !is_on_button => self.answer(Verdict::Review),
            (keys::space, _) if !is_on_button => unread
                .or(self.text.as_ref())
                .unwrap_or(&self.facts)
                .turn_pages(pages),
            (keys::Page_Down, Some(pane)) => pane.turn_pages(1.0),
            (keys::End, Some(_)) => self.panes().for_each(Pane::go_to_end),
            (key, _) => {
                // The owner is still typing into whatever had the focus before.
                if key.to_unicode().is_some_and(char::is_alphanumeric) {
                    self.strayed.set(Some(Instant::now()));
                }
                return false;
            }
        }
        true
    }
}

fn padded(content: gtk::Box, top: i32, bottom: i32) -> gtk::Box {
    content.set_margin_start(MARGIN);
    content.set_margin_end(MARGIN);
    content.set_margin_top(top);
    content.set_margin_bottom(bottom);
    content
}

/// A button's label with an access key that no other button has, and that key.
fn with_mnemonic(verb: &str) -> (String, Option<char>) {
    let is_free =
        |letter: char| letter.is_ascii_alphabetic() && !"rld".contains(letter.to_ascii_lowercase());
    let (before, rest) = verb.split_at(verb.find(is_free).unwrap_or(verb.len()));
    let (key, escape) = (rest.chars().next(), |text: &str| text.replace('_', "__"));
    (
        format!(
            "{}{}{}",
            escape(before),
            if key.is_some() { "_" } else { "" },
            escape(rest)
        ),
        key,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_yes_never_shares_a_key_with_another_button() {
        assert_eq!(
            with_mnemonic("Save draft"),
            ("_Save draft".to_owned(), Some('S'))
        );
        assert_eq!(
            with_mnemonic("_Delete"),
            ("__D_elete".to_owned(), Some('e'))
        );
        assert_eq!(with_mnemonic("送信"), ("送信".to_owned(), None));
    }
}
