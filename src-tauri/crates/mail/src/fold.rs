//! Folding quoted history. It works on text, in which quotes from HTML also begin with `>`.

mod phrases;

use std::ops::Range;

use crate::Headers;
use crate::plain::{tidy, unquoted};
use phrases::{
    Label, announces_inline_answers, is_attribution, is_forward_mark, is_forward_subject,
    is_reply_subject, label,
};

/// Stands where quoted history was.
pub const FOLD_MARK: &str = "[quoted text folded]";

/// `None` when there is no history, or when folding it could lose what the sender wrote or passed
/// on.
pub(crate) fn fold(text: &str, headers: &Headers) -> Option<String> {
    if is_forward_subject(&headers.subject) {
        return None;
    }
    let is_reply = is_reply_subject(&headers.subject)
        || !headers.in_reply_to.is_empty()
        || !headers.references.is_empty();
    let lines: Vec<&str> = text.lines().collect();
    let history = history(&lines, is_reply);
    let mut kept = Vec::new();
    let mut next = 0;
    for range in &history {
        kept.extend_from_slice(lines.get(next..range.start).unwrap_or_default());
        kept.push(FOLD_MARK);
        next = range.end;
    }
    kept.extend_from_slice(&lines[next..]);
    let has_own_text = kept
        .iter()
        .any(|line| !line.is_empty() && *line != FOLD_MARK);
    (!history.is_empty() && has_own_text).then(|| tidy(&kept.join("\n")))
}

/// The lines to fold, in order.
fn history(lines: &[&str], is_reply: bool) -> Vec<Range<usize>> {
    let mut quotes = Vec::new();
    let mut tail = None;
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        if is_forward_mark(unquoted(line)) {
            break;
        }
        if is_quoted(line) {
            let run = lines[at..]
                .iter()
                .take_while(|line| line.is_empty() || is_quoted(line))
                .count();
            let end = at
                + lines[at..at + run]
                    .iter()
                    .rposition(|line| !line.is_empty())
                    .unwrap_or(0)
                + 1;
            quotes.push(at..end);
            at = end;
        } else if starts_header_block(&lines[at..]) {
            // Nothing marks where such a quote ends, or the answers that were typed into it.
            if is_reply
                && !lines[..at]
                    .iter()
                    .any(|line| !is_quoted(line) && announces_inline_answers(line))
            {
                tail = Some(above_rules(lines, at)..lines.len());
            }
            break;
        } else {
            at += 1;
        }
    }
    // Of several quotes, those that are answered stay: the answers make no sense without them.
    let is_only = quotes.len() == 1;
    let last = quotes.pop().and_then(|quote| {
        let own_end = tail.as_ref().map_or(at, |tail| tail.start);
        let following = lines
            .get(quote.end..own_end)
            .unwrap_or_default()
            .iter()
            .find(|line| !line.is_empty());
        let is_answered = following.is_some_and(|line| *line != "--");
        let start = introduction(lines, &quote);
        let is_history = if is_answered {
            is_only && start.is_some()
        } else {
            is_reply || start.is_some()
        };
        is_history.then(|| start.unwrap_or(quote.start)..quote.end)
    });
    last.into_iter().chain(tail).collect()
}

fn is_quoted(line: &str) -> bool {
    // Mailbox files escape a line that begins with "From " in the same way.
    line.starts_with('>') && !line.starts_with(">From ")
}

/// Where the words that introduce a quote begin: above it, or as its own first line.
fn introduction(lines: &[&str], quote: &Range<usize>) -> Option<usize> {
    let above = lines[..quote.start]
        .iter()
        .rposition(|line| !line.is_empty())
        .and_then(|last| {
            let wrapped = last.checked_sub(1).filter(|first| {
                phrases::opens_attribution(lines[*first])
                    && !phrases::opens_attribution(lines[last])
                    && is_attribution(&lines[*first..=last].join(" "))
            });
            wrapped.or(is_attribution(lines[last]).then_some(last))
        });
    let inside: Vec<&str> = lines[quote.clone()]
        .iter()
        .map(|l| unquoted(l))
        .filter(|l| !l.is_empty())
        .take(9)
        .collect();
    let opens_itself = inside.first().is_some_and(|line| is_attribution(line))
        || (0..2).any(|skipped| inside.get(skipped..).is_some_and(starts_header_block));
    above.or(opens_itself.then_some(quote.start))
}

/// Outlook's kind of quote: the sender, date and subject of the earlier message, a line each.
fn starts_header_block(lines: &[&str]) -> bool {
    if lines.first().and_then(|line| label(line)).is_none() {
        return false;
    }
    let block = lines.iter().take_while(|line| !line.is_empty()).take(12);
    let labels: Vec<Label> = block.filter_map(|line| label(line)).collect();
    [Label::From, Label::Date, Label::Subject]
        .iter()
        .all(|wanted| labels.contains(wanted))
}

/// `at`, moved up over lines such as `-----Original Message-----` and `________`.
fn above_rules(lines: &[&str], at: usize) -> usize {
    let is_rule = |line: &str| {
        ["---", "___"]
            .iter()
            .any(|rule| line.starts_with(rule) && line.ends_with(rule))
    };
    let rules = lines[..at]
        .iter()
        .enumerate()
        .rev()
        .take_while(|(_, line)| line.is_empty() || is_rule(line.trim()));
    rules
        .filter(|(_, line)| !line.is_empty())
        .last()
        .map_or(at, |(index, _)| index)
}
