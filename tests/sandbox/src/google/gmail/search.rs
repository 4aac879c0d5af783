//! A subset of Gmail's query syntax. Like Gmail, it never refuses a query.

use std::{iter::Peekable, vec::IntoIter};

use super::{Mailbox, message::Message};
use crate::wire::now;

pub(super) enum Query {
    All(Vec<Query>),
    Any(Vec<Query>),
    Not(Box<Query>),
    /// An operator, empty for plain words, and its value in lower case.
    Term(String, String),
}

type Tokens = Peekable<IntoIter<String>>;

fn tokens(text: &str) -> Tokens {
    let (mut tokens, mut word, mut quoted) = (Vec::new(), String::new(), false);
    for next in text.chars() {
        match next {
            '"' => quoted = !quoted,
            _ if quoted => word.push(next),
            '-' if word.is_empty() => tokens.push("-".into()),
            '(' | ')' | '{' | '}' => tokens.extend([std::mem::take(&mut word), next.into()]),
            _ if next.is_whitespace() => tokens.push(std::mem::take(&mut word)),
            _ => word.push(next),
        }
    }
    tokens.push(word);
    tokens.retain(|token| !token.is_empty() && token != "AND");
    // Bounds the parser's depth.
    tokens.truncate(500);
    tokens.into_iter().peekable()
}

impl Query {
    pub fn parse(text: &str) -> Self {
        Self::All(Self::group(&mut tokens(text), ""))
    }

    /// Reads up to a closing bracket. `OR` binds tighter than the space.
    fn group(tokens: &mut Tokens, operator: &str) -> Vec<Self> {
        let mut terms = Vec::new();
        while let Some(first) = Self::single(tokens, operator) {
            let mut choices = vec![first];
            while tokens
                .next_if(|token| token == "OR" || token == "|")
                .is_some()
            {
                choices.extend(Self::single(tokens, operator));
            }
            terms.push(Self::Any(choices));
        }
        terms
    }

    fn single(tokens: &mut Tokens, operator: &str) -> Option<Self> {
        let token = tokens.next()?.to_lowercase();
        Some(match (&*token, token.split_once(':')) {
            (")" | "}", _) => return None,
            ("(", _) => Self::All(Self::group(tokens, operator)),
            ("{", _) => Self::Any(Self::group(tokens, operator)),
            ("-", _) => Self::Not(Box::new(Self::single(tokens, operator)?)),
            (_, Some((operator, ""))) => Self::single(tokens, operator)?,
            (_, Some((operator, value))) => Self::Term(operator.into(), value.into()),
            (_, None) => Self::Term(operator.into(), token.clone()),
        })
    }

    pub fn matches(&self, message: &Message, mailbox: &Mailbox) -> bool {
        match self {
            Self::All(terms) => terms.iter().all(|term| term.matches(message, mailbox)),
            Self::Any(terms) => terms.iter().any(|term| term.matches(message, mailbox)),
            Self::Not(term) => !term.matches(message, mailbox),
            Self::Term(operator, value) => holds(operator, value, message, mailbox),
        }
    }
}

fn holds(operator: &str, value: &str, message: &Message, mailbox: &Mailbox) -> bool {
    let in_header = |name| {
        message
            .header(name)
            .to_lowercase()
            .contains(if value == "me" {
                &mailbox.address
            } else {
                value
            })
    };
    let named =
        |name: &str| name.to_lowercase().replace([' ', '/'], "-") == value.replace([' ', '/'], "-");
    match (operator, value) {
        ("", _) => message.words.contains(value),
        ("to", _) => ["To", "Cc", "Bcc"].into_iter().any(in_header),
        ("from" | "cc" | "bcc" | "subject", _) => in_header(operator),
        ("deliveredto", _) => in_header("Delivered-To"),
        ("rfc822msgid", _) => message
            .header("Message-ID")
            .trim_matches(['<', '>'])
            .eq_ignore_ascii_case(value.trim_matches(['<', '>'])),
        ("is", "read") => !message.has("UNREAD"),
        ("in", "anywhere") => true,
        ("in", "drafts") => message.has("DRAFT"),
        ("is" | "in" | "label", _) => {
            message.has(value)
                || mailbox
                    .labels
                    .iter()
                    .any(|(id, name)| named(name) && message.has(id))
        }
        ("category", "primary") => {
            message.has("INBOX") && !message.labels.iter().any(|id| id.starts_with("CATEGORY_"))
        }
        ("category", _) => message.has(&format!("CATEGORY_{value}")),
        ("has", "attachment") => message.root.has_file(""),
        ("filename", _) => message.root.has_file(value),
        ("newer_than", _) => ago(value).is_some_and(|time| message.date > time),
        ("older_than", _) => ago(value).is_some_and(|time| message.date < time),
        ("after", _) => moment(value).is_some_and(|time| message.date >= time),
        ("before", _) => moment(value).is_some_and(|time| message.date < time),
        _ => message.words.contains(&format!("{operator}:{value}")),
    }
}

fn ago(span: &str) -> Option<i64> {
    let units = [('h', 1), ('d', 24), ('m', 30 * 24), ('y', 365 * 24)];
    let (count, hours) = units
        .into_iter()
        .find_map(|(unit, hours)| Some((span.strip_suffix(unit)?, hours)))?;
    Some(now() - i64::from(count.parse::<u32>().ok()?) * hours * 3600)
}

/// Seconds since the epoch, or a date, which means midnight Pacific time.
fn moment(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| {
        let date = jiff::civil::Date::strptime("%Y/%m/%d", text.replace('-', "/")).ok()?;
        Some(
            date.in_tz("America/Los_Angeles")
                .ok()?
                .timestamp()
                .as_second(),
        )
    })
}
