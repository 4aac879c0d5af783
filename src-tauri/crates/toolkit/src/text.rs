//! Names that come from outside, and the bounds on an agent's texts.

use vestibule_mail::visible;
use vestibule_protocol::{Code, Result, shorten};

const MAX_LINE_CHARS: usize = 256;
const MAX_CHOICES: usize = 30;

/// A title or a name from outside.
pub fn line(text: &str) -> String {
    shorten(&visible(text).text.replace('\n', " "), MAX_LINE_CHARS)
}

/// The valid values, for an error's advice.
pub fn choices(names: &[String]) -> String {
    let mut shown: Vec<_> = names
        .iter()
        .take(MAX_CHOICES)
        .map(|name| shorten(&line(name), 60))
        .collect();
    shown.extend((names.len() > MAX_CHOICES).then(|| "…".to_owned()));
    if shown.is_empty() {
        "(none)".to_owned()
    } else {
        shown.join(", ")
    }
}

pub fn one_line<'a>(name: &str, text: &'a str, most: usize) -> Result<&'a str> {
    check_length(name, text, most)?;
    if text.contains(char::is_control) {
        return Err(Code::BadRequest.saying(format!(
            "Write `{name}` on one line, without control characters."
        )));
    }
    Ok(text)
}

/// A text that is to be written, with plain line ends and no blank lines around it.
pub fn several_lines(name: &str, text: &str, most: usize) -> Result<String> {
    let text = text.replace("\r\n", "\n");
    let text = text.trim_start_matches('\n').trim_end();
    check_length(name, text, most)?;
    if text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) {
        return Err(Code::BadRequest.saying(format!("Write `{name}` without control characters.")));
    }
    Ok(text.to_owned())
}

/// For an argument that must not be blank.
pub fn required<'a>(name: &str, text: &'a str) -> Result<&'a str> {
    Some(text.trim())
        .filter(|text| !text.is_empty())
        .ok_or_else(|| Code::BadRequest.saying(format!("`{name}` is empty. Give it a value.")))
}

fn check_length(name: &str, text: &str, most: usize) -> Result<()> {
    match text.chars().nth(most) {
        Some(_) => Err(Code::TooLarge.saying(format!("Keep `{name}` to {most} characters."))),
        None => Ok(()),
    }
}
