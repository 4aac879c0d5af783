//! What `html2text` puts before quoted lines and list items.

use html2text::render::TextDecorator;

/// The marks of all items. Each item stands in a list of its own, whose `start` is its place in
/// here.
#[derive(Clone, Copy)]
pub(super) struct Marks<'a>(pub &'a [String]);

impl TextDecorator for Marks<'_> {
    type Annotation = ();

    fn ordered_item_prefix(&self, place: i64) -> String {
        usize::try_from(place)
            .ok()
            .and_then(|place| self.0.get(place))
            .cloned()
            .unwrap_or_default()
    }

    fn quote_prefix(&self) -> String {
        "> ".to_owned()
    }

    fn make_subblock_decorator(&self) -> Self {
        *self
    }

    // An outline has none of the markup below.

    fn unordered_item_prefix(&self) -> String {
        String::new()
    }

    fn header_prefix(&self, _: usize) -> String {
        String::new()
    }

    fn decorate_image(&mut self, _: &str, _: &str) -> (String, ()) {
        Default::default()
    }

    fn decorate_link_start(&mut self, _: &str) -> (String, ()) {
        Default::default()
    }

    fn decorate_link_end(&mut self) -> String {
        String::new()
    }

    fn decorate_em_start(&self) -> (String, ()) {
        Default::default()
    }

    fn decorate_em_end(&self) -> String {
        String::new()
    }

    fn decorate_strong_start(&self) -> (String, ()) {
        Default::default()
    }

    fn decorate_strong_end(&self) -> String {
        String::new()
    }

    fn decorate_strikeout_start(&self) -> (String, ()) {
        Default::default()
    }

    fn decorate_strikeout_end(&self) -> String {
        String::new()
    }

    fn decorate_code_start(&self) -> (String, ()) {
        Default::default()
    }

    fn decorate_code_end(&self) -> String {
        String::new()
    }

    fn decorate_preformat_first(&self) {}

    fn decorate_preformat_cont(&self) {}
}
