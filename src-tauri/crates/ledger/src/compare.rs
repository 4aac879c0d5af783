//! Showing the owner what a request changes, so that they need not read two texts side by side.

use similar::{ChangeTag, TextDiff};
use std::time::Duration;
use vestibule_protocol::{Comparison, Passage, Sheet, SheetField};

/// After this the comparison is coarser, and still complete.
const TIME_LIMIT: Duration = Duration::from_millis(100);
/// How many words and spaces stay on either side of a change.
const CONTEXT: usize = 16;

/// Compares `sheet` with the version that it revises, or else with the text that it overwrites.
pub fn compare(sheet: &Sheet, revised: Option<&Sheet>) -> Option<Comparison> {
    let new = sheet.text.as_deref().unwrap_or_default();
    let (title, fields, old) = match revised {
        Some(old) => (
            "Changed since the last version",
            changed_fields(old, sheet),
            old.text.as_deref().unwrap_or_default(),
        ),
        None => (
            "Changes to the text",
            Vec::new(),
            sheet.replaced_text.as_deref()?,
        ),
    };
    Some(Comparison {
        title: title.to_owned(),
        fields,
        text: changed_text(&old.replace("\r\n", "\n"), new),
    })
}

fn changed_fields(old: &Sheet, new: &Sheet) -> Vec<SheetField> {
    let value = |sheet: &Sheet, label: &str| {
        let field = sheet.fields.iter().find(|field| field.label == label);
        field
            .map(SheetField::after)
            .filter(|text| !text.is_empty())
            .unwrap_or_else(|| "(none)".to_owned())
    };
    let mut changed: Vec<SheetField> = Vec::new();
    for SheetField { label, .. } in new.fields.iter().chain(&old.fields) {
        let (before, after) = (value(old, label), value(new, label));
        if before != after && changed.iter().all(|field| field.label != *label) {
            changed.push(SheetField {
                before: Some(before),
                ..SheetField::new(label, after)
            });
        }
    }
    changed
}

fn changed_text(old: &str, new: &str) -> Vec<Passage> {
    let difference = TextDiff::configure()
        .timeout(TIME_LIMIT)
        .diff_words(old, new);
    let mut passages = Vec::new();
    for group in difference.grouped_ops(CONTEXT) {
        if !passages.is_empty() {
            passages.push(Passage::Kept("\n⋯\n".to_owned()));
        }
        for change in group.iter().flat_map(|step| difference.iter_changes(step)) {
            let word = change.value();
            match (passages.last_mut(), change.tag()) {
                (Some(Passage::Kept(text)), ChangeTag::Equal)
                | (Some(Passage::Removed(text)), ChangeTag::Delete)
                | (Some(Passage::Added(text)), ChangeTag::Insert) => text.push_str(word),
                (_, ChangeTag::Equal) => passages.push(Passage::Kept(word.to_owned())),
                (_, ChangeTag::Delete) => passages.push(Passage::Removed(word.to_owned())),
                (_, ChangeTag::Insert) => passages.push(Passage::Added(word.to_owned())),
            }
        }
    }
    passages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_words_stand_between_their_neighbours() {
        let expected = [
            Passage::Kept("We print on ".into()),
            Passage::Removed("Friday".into()),
            Passage::Added("Monday".into()),
            Passage::Kept(" morning.".into()),
        ];
        assert_eq!(
            changed_text("We print on Friday morning.", "We print on Monday morning."),
            expected
        );
        assert_eq!(changed_text("The same.", "The same."), []);
    }

    #[test]
    fn a_long_stretch_without_changes_is_left_out() {
        let middle = "unchanged ".repeat(500);
        let passages = changed_text(&format!("one {middle}two"), &format!("1 {middle}2"));
        let shown = format!("{passages:?}");
        assert!(shown.len() < 500 && shown.contains('⋯'), "{shown}");
        assert!(
            passages.contains(&Passage::Removed("one".into()))
                && passages.contains(&Passage::Added("2".into()))
        );
    }
}
