//! Parsing HTML within limits. The standard's algorithm is quadratic in nesting and in a tag's
//! attributes, and it copies unclosed formatting elements into every later paragraph.

use std::cell::{Cell, RefCell};

use ego_tree::NodeId;
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{Tracer, TreeBuilder, TreeSink};
use scraper::node::Element;
use scraper::{Html, HtmlTreeSink};

use crate::limits::{MAX_ATTRIBUTES, MAX_HTML_DEPTH, MAX_TAG_WORDS};
use crate::notes::{Notes, Problem};

const CHUNK_BYTES: usize = 4096;

/// The document without its comments, up to where a limit is reached.
pub(super) fn parse(html: &str, notes: &mut Notes) -> Html {
    let guard = Guard {
        builder: TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), Default::default()),
        notes: RefCell::new(notes),
        attribute_bytes_left: Cell::new(4 * html.len() + CHUNK_BYTES),
        words_in_token: Cell::new(0),
        root_attributes: Cell::new(0),
        stopped: Cell::new(false),
    };
    let tokenizer = Tokenizer::new(guard, Default::default());
    let (guard, queue) = (&tokenizer.sink, BufferQueue::default());
    let mut rest = html;
    while !rest.is_empty() && !guard.stopped.get() {
        let (chunk, after) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
        rest = after;
        let words = chunk
            .split(|c: char| c.is_ascii_whitespace() || "/\"'".contains(c))
            .filter(|w| !w.is_empty());
        guard
            .words_in_token
            .set(guard.words_in_token.get() + words.count());
        queue.push_back(chunk.into());
        while !matches!(tokenizer.feed(&queue), TokenizerResult::Done) {}
        guard.stop_unless(guard.words_in_token.get() <= MAX_TAG_WORDS);
    }
    tokenizer.end();
    tokenizer.sink.builder.sink.finish()
}

/// What it costs to go through an element's attributes.
pub(super) fn attribute_bytes(element: &Element) -> usize {
    element
        .attrs()
        .map(|(name, value)| name.len() + value.len() + 1)
        .sum()
}

struct Guard<'a> {
    builder: TreeBuilder<NodeId, HtmlTreeSink>,
    notes: RefCell<&'a mut Notes>,
    attribute_bytes_left: Cell<usize>,
    words_in_token: Cell<usize>,
    /// Those of every `html` and `body` tag are merged into the first.
    root_attributes: Cell<usize>,
    stopped: Cell<bool>,
}

impl Guard<'_> {
    fn stop_unless(&self, within_limits: bool) {
        if !within_limits {
            self.stopped.set(true);
            let mut notes = self.notes.borrow_mut();
            notes.report(Problem::HtmlTooComplex);
            // A style element may follow.
            notes.report(Problem::StylesNotApplied);
        }
    }

    fn node_count(&self) -> usize {
        self.builder.sink.0.borrow().tree.values().len()
    }

    fn charge(&self, new_nodes: usize, is_tag: bool) {
        let document = self.builder.sink.0.borrow();
        let elements = document
            .tree
            .values()
            .rev()
            .take(new_nodes)
            .filter_map(|node| node.as_element());
        let bytes_left = self
            .attribute_bytes_left
            .get()
            .checked_sub(elements.map(attribute_bytes).sum());
        self.attribute_bytes_left.set(bytes_left.unwrap_or(0));
        let open = Counter::default();
        if is_tag {
            self.builder.trace_handles(&open);
        }
        let has_nodes = self
            .notes
            .borrow_mut()
            .html_nodes
            .spend(new_nodes.max(is_tag.into()));
        self.stop_unless(has_nodes && bytes_left.is_some() && open.0.get() <= MAX_HTML_DEPTH);
    }
}

impl TokenSink for Guard<'_> {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        match &token {
            Token::ParseError(_) => return TokenSinkResult::Continue,
            Token::TagToken(tag) => {
                if matches!(&*tag.name, "html" | "body") {
                    self.root_attributes
                        .set(self.root_attributes.get() + tag.attrs.len());
                }
                self.stop_unless(
                    tag.attrs.len() <= MAX_ATTRIBUTES
                        && self.root_attributes.get() <= 20 * MAX_ATTRIBUTES,
                );
            }
            Token::CommentToken(text) => self.notes.borrow_mut().hidden_dropped |= is_prose(text),
            _ => {}
        }
        self.words_in_token.set(0);
        if self.stopped.get() || matches!(token, Token::CommentToken(_)) {
            return TokenSinkResult::Continue;
        }
        let (before, is_tag) = (self.node_count(), matches!(token, Token::TagToken(_)));
        let result = self.builder.process_token(token, line);
        self.charge(self.node_count() - before, is_tag);
        result
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder
            .adjusted_current_node_present_but_not_in_html_namespace()
    }
}

/// Outlook's conditional markup and one-word labels are in most mail, and are not worth a warning.
fn is_prose(comment: &str) -> bool {
    !comment.trim_start().starts_with(['[', '<', '?'])
        && comment.split_whitespace().nth(1).is_some()
}

#[derive(Default)]
struct Counter(Cell<usize>);

impl Tracer for Counter {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.set(self.0.get() + 1);
    }
}
