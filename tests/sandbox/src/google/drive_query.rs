//! Drive's `q` language. Unlike Gmail's, it is strict.

use std::{cmp::Ordering, iter::Peekable, vec::IntoIter};

use super::DriveFile;

#[derive(PartialEq)]
enum Token {
    Word(String),
    Quoted(String),
}

type Tokens = Peekable<IntoIter<Token>>;

pub(super) enum Query {
    All(Vec<Query>),
    Any(Vec<Query>),
    Not(Box<Query>),
    FullText(String),
    Test(Box<dyn Fn(&DriveFile) -> bool>),
}

pub(super) fn parse(text: &str) -> Option<Query> {
    let mut tokens = split(text)
        .filter(|tokens| tokens.len() < 500)?
        .into_iter()
        .peekable();
    if tokens.peek().is_none() {
        return Some(Query::All(Vec::new()));
    }
    any(&mut tokens).filter(|_| tokens.next().is_none())
}

fn split(text: &str) -> Option<Vec<Token>> {
    let (mut tokens, mut input) = (Vec::new(), text.chars().peekable());
    while let Some(first) = input.next() {
        match first {
            '\'' => {
                let mut value = String::new();
                loop {
                    match input.next()? {
                        '\'' => break,
                        '\\' => {
                            value.push(input.next_if(|escaped| matches!(escaped, '\'' | '\\'))?)
                        }
                        plain => value.push(plain),
                    }
                }
                tokens.push(Token::Quoted(value));
            }
            '(' | ')' => tokens.push(Token::Word(first.into())),
            _ if first.is_whitespace() => {}
            _ => {
                let continues = |next: &char| {
                    if first.is_alphabetic() {
                        next.is_alphabetic()
                    } else {
                        *next == '='
                    }
                };
                let rest = std::iter::from_fn(|| input.next_if(continues));
                tokens.push(Token::Word([first].into_iter().chain(rest).collect()));
            }
        }
    }
    Some(tokens)
}

fn take(tokens: &mut Tokens, word: &str) -> bool {
    tokens
        .next_if(|token| matches!(token, Token::Word(next) if next.eq_ignore_ascii_case(word)))
        .is_some()
}

fn joined(
    tokens: &mut Tokens,
    joiner: &str,
    item: fn(&mut Tokens) -> Option<Query>,
) -> Option<Vec<Query>> {
    let mut items = vec![item(tokens)?];
    while take(tokens, joiner) {
        items.push(item(tokens)?);
    }
    Some(items)
}

fn any(tokens: &mut Tokens) -> Option<Query> {
    joined(tokens, "or", |tokens| {
        joined(tokens, "and", term).map(Query::All)
    })
    .map(Query::Any)
}

fn term(tokens: &mut Tokens) -> Option<Query> {
    use Token::{Quoted, Word};
    if take(tokens, "not") {
        return Some(Query::Not(Box::new(term(tokens)?)));
    } else if take(tokens, "(") {
        return any(tokens).filter(|_| take(tokens, ")"));
    }
    let (left, Word(operator), right) = (tokens.next()?, tokens.next()?, tokens.next()?) else {
        return None;
    };
    let accepts: Option<fn(Ordering) -> bool> = match &*operator {
        "=" => Some(Ordering::is_eq),
        "!=" => Some(Ordering::is_ne),
        "<" => Some(Ordering::is_lt),
        "<=" => Some(Ordering::is_le),
        ">" => Some(Ordering::is_gt),
        ">=" => Some(Ordering::is_ge),
        _ => None,
    };
    Some(match (left, &*operator, right) {
        (Quoted(id), "in", Word(list)) if list == "parents" => {
            test(move |file| file.parent.as_deref().unwrap_or("root") == id)
        }
        (Word(field), "contains", Quoted(value)) => match &*field {
            "name" => {
                test(move |file| begins_a_word(&file.name.to_lowercase(), &value.to_lowercase()))
            }
            "mimeType" => test(move |file| file.mime.contains(&value)),
            "fullText" => Query::FullText(value.to_lowercase()),
            _ => return None,
        },
        (Word(field), _, Quoted(value)) => match (&*field, accepts?) {
            ("name", accepts) => test(move |file| accepts(file.name.cmp(&value))),
            ("mimeType", accepts) => test(move |file| accepts(file.mime.cmp(&value))),
            ("modifiedTime", accepts) => {
                let time = value
                    .parse::<jiff::Timestamp>()
                    .or_else(|_| format!("{value}Z").parse())
                    .ok()?
                    .as_second();
                test(move |file| accepts(file.modified.cmp(&time)))
            }
            _ => return None,
        },
        (Word(field), "=" | "!=", Word(value)) if field == "trashed" => {
            let (value, accepts) = (value.parse::<bool>().ok()?, accepts?);
            test(move |file| accepts(file.trashed.cmp(&value)))
        }
        _ => return None,
    })
}

fn test(holds: impl Fn(&DriveFile) -> bool + 'static) -> Query {
    Query::Test(Box::new(holds))
}

/// `name contains` matches prefixes, not substrings.
fn begins_a_word(name: &str, prefix: &str) -> bool {
    name.match_indices(prefix)
        .any(|(at, _)| !name[..at].ends_with(char::is_alphanumeric))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

impl Query {
    pub fn uses_full_text(&self) -> bool {
        match self {
            Self::All(terms) | Self::Any(terms) => terms.iter().any(Self::uses_full_text),
            Self::Not(term) => term.uses_full_text(),
            Self::FullText(_) => true,
            Self::Test(_) => false,
        }
    }

    pub fn matches(&self, file: &DriveFile) -> bool {
        match self {
            Self::All(terms) => terms.iter().all(|term| term.matches(file)),
            Self::Any(terms) => terms.iter().any(|term| term.matches(file)),
            Self::Not(term) => !term.matches(file),
            Self::FullText(wanted) => {
                let text = format!("{} {}", file.name, file.content).to_lowercase();
                words(wanted).all(|wanted| words(&text).any(|word| word == wanted))
            }
            Self::Test(holds) => holds(file),
        }
    }
}
