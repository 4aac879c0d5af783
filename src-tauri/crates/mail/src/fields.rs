//! Header fields, each cut to size before `mail-parser` decodes it: some of its decoders take
//! quadratic time.

use mail_parser::parsers::MessageStream;
use mail_parser::{ContentType, HeaderName, HeaderValue, MessageParser};
use vestibule_protocol::Mailbox;

use crate::charsets::{relabel_parameters, relabel_words};
use crate::limits::{MAX_ENCODED_WORDS, MAX_FIELD_BYTES, MAX_HEADER_BYTES, MAX_PARAMETERS};
use crate::notes::{Notes, Problem};
use crate::plain::one_line;

/// Names and undecoded values, in order.
#[derive(Default)]
pub(crate) struct Fields<'a>(Vec<(&'a [u8], &'a [u8])>);

impl<'a> Fields<'a> {
    pub(crate) fn from_pairs(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self(
            pairs
                .into_iter()
                .map(|(name, value)| (name.as_bytes(), value.as_bytes()))
                .collect(),
        )
    }

    /// The fields of a message or part, and its body.
    pub(crate) fn split(raw: &'a [u8], notes: &mut Notes) -> (Self, &'a [u8]) {
        let head = raw.get(..MAX_HEADER_BYTES).unwrap_or(raw);
        let mut stream = MessageStream::new(head);
        let mut found = Vec::new();
        // The default applies only once some header has been named.
        let parser = MessageParser::new()
            .ignore_header(HeaderName::Received)
            .default_header_ignore();
        let is_cut = !stream.parse_headers(&parser, &mut found) && head.len() < raw.len();
        let mut body_start = stream.offset();
        if is_cut {
            notes.report(Problem::HeadersTooLarge);
            let is_blank = |line: &&[u8]| matches!(line, [b'\n'] | [b'\r', b'\n']);
            let lines = raw.split_inclusive(|byte| *byte == b'\n');
            let body = lines.skip_while(|line| !is_blank(line)).skip(1);
            body_start = raw.len() - body.map(<[u8]>::len).sum::<usize>();
        }
        let between = |start: u32, end: u32| head.get(start as usize..head.len().min(end as usize));
        let fields = found.iter().filter_map(|header| {
            let name = between(header.offset_field, header.offset_start)?
                .strip_suffix(b":")?
                .trim_ascii();
            name.iter()
                .all(u8::is_ascii_graphic)
                .then_some((name, between(header.offset_start, header.offset_end)?))
        });
        let fields = Self(fields.collect());
        let body = if fields.is_empty() && !matches!(raw, [b'\r' | b'\n', ..]) {
            raw
        } else {
            raw.get(body_start..).unwrap_or_default()
        };
        (fields, body)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn is_repeated(&self, name: &str) -> bool {
        self.values(name).nth(1).is_some()
    }

    pub(crate) fn text(&self, name: &str, notes: &mut Notes) -> String {
        let line = relabel_words(&self.line(name, notes));
        one_line(
            MessageStream::new(&line)
                .parse_unstructured()
                .as_text()
                .unwrap_or_default(),
        )
    }

    pub(crate) fn date(&self, notes: &mut Notes) -> Option<i64> {
        let line = self.line("date", notes);
        MessageStream::new(&line)
            .parse_date()
            .as_datetime()
            .filter(|date| date.is_valid())
            .map(|d| d.to_timestamp())
    }

    pub(crate) fn ids(&self, name: &str, notes: &mut Notes) -> Vec<String> {
        let line = self.line(name, notes);
        let ids = MessageStream::new(&line).parse_id();
        ids.as_text_list()
            .unwrap_or_default()
            .iter()
            .map(|id| id.to_string())
            .collect()
    }

    pub(crate) fn content_type(
        &self,
        name: &str,
        notes: &mut Notes,
    ) -> Option<ContentType<'static>> {
        let mut line = self.line(name, notes);
        cut_at_nth(&mut line, b";", MAX_PARAMETERS, notes);
        cut_at_nth(&mut line, b"*", 2 * MAX_PARAMETERS, notes);
        MessageStream::new(&relabel_parameters(&relabel_words(&line)))
            .parse_content_type()
            .into_owned()
            .into_content_type()
    }

    /// The mailboxes of every field called `name`, with groups flattened.
    pub(crate) fn mailboxes(&self, name: &str, notes: &mut Notes) -> Vec<Mailbox> {
        let mut mailboxes = Vec::new();
        for value in self.values(name) {
            let cuts_before = notes.header_cuts;
            let mut line = bounded_line(value, notes);
            if notes.header_cuts > cuts_before {
                // Half an address would be somebody else's.
                line.truncate(line.iter().rposition(|byte| *byte == b',').unwrap_or(0));
                line.push(b'\n');
            }
            let line = relabel_words(&line);
            let HeaderValue::Address(list) = MessageStream::new(&line).parse_address() else {
                continue;
            };
            // An unquoted `Surname, Name <address>` parses as a name alone and then a mailbox.
            let mut names = Vec::new();
            for entry in list.iter() {
                names.extend(entry.name().map(one_line).filter(|name| !name.is_empty()));
                for address in entry.address().into_iter().flat_map(unbracketed_words) {
                    if address.contains('@') || entry.address() == Some(address) {
                        mailboxes.push(named(std::mem::take(&mut names), address));
                    } else {
                        names.push(address.into());
                    }
                }
            }
            if !names.is_empty() {
                mailboxes.push(named(names, ""));
            }
        }
        mailboxes
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        self.0
            .iter()
            .filter(move |field| field.0.eq_ignore_ascii_case(name.as_bytes()))
            .map(|field| field.1)
    }

    fn line(&self, name: &str, notes: &mut Notes) -> Vec<u8> {
        bounded_line(self.values(name).next().unwrap_or_default(), notes)
    }
}

/// `Name address` and `address address`, without brackets or comma, parse as one address.
fn unbracketed_words(address: &str) -> Vec<&str> {
    match address.rsplit_once(' ') {
        Some((before, last)) if last.contains('@') && !address.contains('"') => {
            vec![before.trim(), last]
        }
        _ => vec![address],
    }
}

fn named(names: Vec<String>, address: &str) -> Mailbox {
    Mailbox {
        name: (!names.is_empty()).then(|| names.join(", ")),
        address: address.to_owned(),
    }
}

/// `value` unfolded into one line, with the line end that the decoders need.
fn bounded_line(value: &[u8], notes: &mut Notes) -> Vec<u8> {
    let granted = notes.header_bytes.take(value.len().min(MAX_FIELD_BYTES));
    if granted < value.len() {
        notes.cut_header();
    }
    let mut line = Vec::with_capacity(granted + 1);
    for piece in value[..granted]
        .split(|byte| matches!(byte, b'\r' | b'\n'))
        .filter(|piece| !piece.is_empty())
    {
        if !piece.first().is_some_and(u8::is_ascii_whitespace) {
            line.push(b' ');
        }
        line.extend_from_slice(piece);
    }
    line.push(b'\n');
    // Padded base64 ends in `=?=`, so a word can hold the opening mark twice.
    cut_at_nth(&mut line, b"=?", 2 * MAX_ENCODED_WORDS, notes);
    line
}

fn cut_at_nth(line: &mut Vec<u8>, mark: &[u8], allowed: usize, notes: &mut Notes) {
    if let Some((end, _)) = line
        .windows(mark.len())
        .enumerate()
        .filter(|(_, bytes)| *bytes == mark)
        .nth(allowed)
    {
        notes.cut_header();
        line.truncate(end);
        line.push(b'\n');
    }
}
