//! The widgets that show a sheet. No text is read as markup, and each has its hidden characters
//! revealed.

use gtk::prelude::*;
use gtk::{Align, Orientation, atk, pango};
use vestibule_protocol::{
    Approval, Comparison, Passage, Sheet, SheetField, SheetValue, Warning, list_mailboxes, reveal,
    reveal_line,
};

pub const MARGIN: i32 = 16;

pub fn label(text: &str, classes: &[&str]) -> gtk::Label {
    let label = gtk::Label::builder()
        .label(reveal_line(text))
        .xalign(0.0)
        .build();
    classes
        .iter()
        .for_each(|class| label.style_context().add_class(class));
    label
}

/// For what is no part of the write, and so may be cut.
pub fn one_line(text: &str, classes: &[&str]) -> gtk::Label {
    let label = label(text, classes);
    label.set_ellipsize(pango::EllipsizeMode::End);
    label.set_tooltip_text(Some(&label.text()));
    label
}

fn wrapping(text: &str, classes: &[&str]) -> gtk::Label {
    let label = label(text, classes);
    label.set_line_wrap(true);
    label.set_line_wrap_mode(pango::WrapMode::WordChar);
    label.set_valign(Align::Start);
    label
}

pub fn row(spacing: i32) -> gtk::Box {
    gtk::Box::new(Orientation::Horizontal, spacing)
}

pub fn column(spacing: i32) -> gtk::Box {
    gtk::Box::new(Orientation::Vertical, spacing)
}

/// Its scrollbar stays in view, as the sign that there is more.
pub fn scrolling(content: &impl IsA<gtk::Widget>) -> gtk::ScrolledWindow {
    let pane = gtk::ScrolledWindow::builder()
        .hscrollbar_policy(gtk::PolicyType::Never)
        .overlay_scrolling(false)
        .build();
    pane.add(content);
    pane
}

/// The warnings, and below them the fields.
pub fn facts(approval: &Approval, sheet: &Sheet) -> gtk::Box {
    let all = column(6);
    sheet
        .warnings
        .iter()
        .for_each(|warning| all.add(&note(warning)));
    let replaces = approval.replaces_link.as_ref().map(|_| {
        let which = approval.background.replaces.as_deref().unwrap_or("A draft");
        let lines = [which, "That one is saved already. Delete it yourself."];
        SheetField::list("Replaces", lines.map(|line| (line.to_owned(), Vec::new())))
    });
    let grid = gtk::Grid::builder()
        .row_spacing(4)
        .column_spacing(12)
        .build();
    let fields: Vec<_> = (0..).zip(sheet.fields.iter().chain(&replaces)).collect();
    // A screen reader gets a grid's children from the last that was attached to the first.
    for (line, field) in fields.into_iter().rev() {
        let name = label(&field.label, &["muted"]);
        name.set_xalign(1.0);
        name.set_valign(Align::Start);
        name.set_width_chars(7);
        if let Some(accessible) = name.accessible() {
            accessible.set_role(atk::Role::RowHeader);
        }
        grid.attach(&values(field), 1, line, 1, 1);
        grid.attach(&name, 0, line, 1, 1);
    }
    all.add(&grid);
    all
}

fn note(Warning { severe, text }: &Warning) -> gtk::Label {
    match severe {
        true => wrapping(&format!("Warning: {text}"), &["note", "severe"]),
        false => wrapping(text, &["note"]),
    }
}

fn values(field: &SheetField) -> gtk::Box {
    let (lines, after) = (column(2), field.after());
    lines.set_hexpand(true);
    match &field.before {
        Some(before) if *before != after => {
            lines.add(&wrapping(&format!("{before} → {after}"), &["strong"]))
        }
        _ if field.is_content => lines.add(&wrapping(&after, &["strong"])),
        _ => field
            .values
            .iter()
            .for_each(|value| lines.add(&marked(value))),
    }
    lines
}

fn marked(SheetValue { text, marks }: &SheetValue) -> gtk::Box {
    let line = row(6);
    line.add(&wrapping(text, &[]));
    for mark in marks {
        let badge = label(
            &mark.text,
            if mark.is_loud {
                &["mark", "loud"]
            } else {
                &["mark"]
            },
        );
        badge.set_valign(Align::Center);
        line.add(&badge);
    }
    line
}

/// `name` is for screen readers.
fn text_view(name: &str) -> (gtk::TextView, gtk::TextBuffer) {
    let buffer = gtk::TextBuffer::builder().build();
    let view = gtk::TextView::builder()
        .buffer(&buffer)
        .editable(false)
        .accepts_tab(false)
        .wrap_mode(gtk::WrapMode::WordChar)
        .left_margin(MARGIN)
        .right_margin(MARGIN)
        .top_margin(12)
        .bottom_margin(12)
        .pixels_inside_wrap(2)
        .pixels_below_lines(2)
        .build();
    if let Some(accessible) = view.accessible() {
        accessible.set_name(name);
    }
    (view, buffer)
}

pub fn written_text(text: &str) -> gtk::TextView {
    let (view, buffer) = text_view("The text to be written");
    buffer.set_text(&reveal(text));
    buffer.place_cursor(&buffer.start_iter());
    view
}

#[derive(Clone, Copy)]
enum Style {
    Plain,
    Heading,
    Removed,
    Added,
}

impl Style {
    fn tag(self) -> gtk::TextTag {
        let tag = gtk::TextTag::builder();
        // The tints let the theme's background through.
        match self {
            Self::Plain => tag,
            Self::Heading => tag.weight(700).pixels_below_lines(4),
            Self::Removed => tag
                .strikethrough(true)
                .background("rgba(224, 27, 36, 0.22)"),
            Self::Added => tag
                .underline(pango::Underline::Single)
                .background("rgba(38, 162, 105, 0.28)"),
        }
        .build()
    }
}

/// What the write changes, and the message that it answers. `None` if there is neither.
pub fn background(approval: &Approval, sheet: &Sheet) -> Option<gtk::TextView> {
    let heading = |text: &str| (Style::Heading, format!("{}\n", reveal_line(text)));
    let mut sections = Vec::new();
    match (&approval.background.comparison, &sheet.replaced_text) {
        (Some(comparison), _) => {
            sections.push([vec![heading(&comparison.title)], changes(comparison)].concat())
        }
        (None, Some(old)) => {
            sections.push(vec![heading("It replaces"), (Style::Plain, old.clone())])
        }
        (None, None) => {}
    }
    if let Some(source) = &approval.source {
        let (from, subject) = (
            reveal_line(&list_mailboxes(&source.from)),
            reveal_line(&source.subject),
        );
        let message = format!("{from}\n{subject}\n\n{}", source.text);
        sections.push(vec![
            heading(approval.source_title()),
            (Style::Plain, message),
        ]);
    }
    if sections.is_empty() {
        return None;
    }
    let (view, buffer) = text_view("Background");
    view.style_context().add_class("beside");
    let tags = [Style::Plain, Style::Heading, Style::Removed, Style::Added].map(Style::tag);
    for tag in &tags {
        buffer.tag_table()?.add(tag);
    }
    for (style, text) in sections.join(&(Style::Plain, "\n\n".to_owned())) {
        let start = buffer.char_count();
        buffer.insert(&mut buffer.end_iter(), &reveal(&text));
        buffer.apply_tag(
            &tags[style as usize],
            &buffer.iter_at_offset(start),
            &buffer.end_iter(),
        );
    }
    buffer.place_cursor(&buffer.start_iter());
    Some(view)
}

fn changes(Comparison { fields, text, .. }: &Comparison) -> Vec<(Style, String)> {
    let fields = fields.iter().flat_map(|field| {
        [
            (Style::Plain, format!("{}: ", reveal_line(&field.label))),
            (
                Style::Removed,
                reveal_line(field.before.as_deref().unwrap_or_default()),
            ),
            (Style::Plain, " → ".to_owned()),
            (Style::Added, reveal_line(&field.after())),
            (Style::Plain, "\n".to_owned()),
        ]
    });
    let passages = text.iter().map(|passage| match passage {
        Passage::Kept(text) => (Style::Plain, text.clone()),
        Passage::Removed(text) => (Style::Removed, text.clone()),
        Passage::Added(text) => (Style::Added, text.clone()),
    });
    let same = text
        .is_empty()
        .then(|| (Style::Plain, "The text is the same.".to_owned()));
    fields.chain(passages).chain(same).collect()
}
