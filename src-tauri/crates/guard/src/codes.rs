//! One-time and recovery codes. A candidate counts when the message calls something a code, and
//! this is where it stands.

use crate::cues::Cue;
use crate::scanned::{BLANKED_MARKER, Scanned, around};
use crate::shapes::{Shape, candidates, is_digit};
use std::ops::Range;

/// How far from a candidate its name can stand, and the words that say what the message is about.
const NAME_BYTES: usize = 90;
const TOPIC_BYTES: usize = 700;
const CURRENCIES: [&str; 12] = [
    "$", "€", "£", "¥", "₹", "₽", "usd", "eur", "gbp", "chf", "円", "元",
];

pub fn find(message: &Scanned) -> Vec<Range<usize>> {
    let names = [
        Cue::Code,
        Cue::OneTimeCode,
        Cue::Password,
        Cue::Verify,
        Cue::SignIn,
    ];
    if !message.cues.any(&names, 0..usize::MAX) {
        return Vec::new();
    }
    let mut found: Vec<Range<usize>> = Vec::new();
    for (place, shape) in candidates(&message.text) {
        let continues_list = found
            .last()
            .is_some_and(|last| is_next_in_list(message, last, &place));
        if continues_list
            || !is_something_else(message, &place) && is_code(message, &place, shape, found.last())
        {
            found.push(place);
        }
    }
    found
}

/// Recovery codes come ten at a time, all of one length.
fn is_next_in_list(message: &Scanned, last: &Range<usize>, place: &Range<usize>) -> bool {
    let gap = &message.text[last.end..place.start];
    last.len() == place.len()
        && last.len() >= 6
        && gap.len() <= 16
        && !gap.contains(char::is_alphabetic)
}

/// Part of a link, an address, a date, an amount or a phone number, or a number that is labelled.
fn is_something_else(message: &Scanned, place: &Range<usize>) -> bool {
    let (before, after) = (
        message.before(place.start, 12),
        message.after(place.end, 12),
    );
    let goes_on = |chars: &mut dyn Iterator<Item = char>| match (chars.next(), chars.next()) {
        (Some('@' | '/' | '%' | '#' | '+' | '\\'), _) => true,
        (Some('.'), Some(next)) => is_digit(next) || next.is_ascii_lowercase(),
        (Some(',' | ':' | '-'), Some(next)) => is_digit(next),
        _ => false,
    };
    let lower = |text: &str| text.trim_matches([' ', '\u{a0}']).to_lowercase();
    let (lower_before, lower_after) = (lower(before), lower(after));
    let is_amount = CURRENCIES.iter().any(|it| {
        lower_before.ends_with(it)
            || lower_after
                .strip_prefix(it)
                .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic()))
    });
    let label_end =
        place.start - (before.len() - before.trim_end_matches([' ', ':', '.', '#']).len());
    message.is_in_link(place.start)
        || goes_on(&mut before.chars().rev())
        || goes_on(&mut after.chars())
        || is_amount
        || message
            .cues
            .any(&[Cue::NumberLabel], label_end.saturating_sub(1)..label_end)
}

fn is_code(
    message: &Scanned,
    place: &Range<usize>,
    shape: Shape,
    last: Option<&Range<usize>>,
) -> bool {
    let (cues, topic) = (&message.cues, around(place, TOPIC_BYTES));
    let says = |wanted: &[Cue]| {
        cues.any(wanted, topic.clone()) || cues.any(wanted, message.subject.clone())
    };
    let proves = says(&[Cue::Verify, Cue::SignIn]);
    let is_meeting = cues.any(&[Cue::Meeting], around(place, 400))
        && !has_sure_name(message, &around(place, 200));
    let is_sure = has_sure_name(message, &topic) || has_sure_name(message, &message.subject);
    let is_likely = is_sure
        || says(&[Cue::OneTimeCode])
        || !says(&[Cue::Commerce]) && (proves || says(&[Cue::Confirm, Cue::Fleeting]));
    let (name, is_alone) = (name_of(message, place, last), message.is_alone(place));
    let is_announced = || {
        names(message, topic.clone()).next().is_some()
            || names(message, message.subject.clone()).next().is_some()
    };
    let ends_line = message
        .after(place.end, 2)
        .trim_start_matches('.')
        .chars()
        .next()
        .is_none_or(|next| next == '\n');
    let is_year = matches!(message.text[place.clone()].parse(), Ok(1900..=2099));
    !is_meeting
        && match (shape, name) {
            (_, Some(Name::OfOtherCode)) => false,
            (Shape::Digits(_), Some(Name::Beside)) => {
                is_likely || (proves || !says(&[Cue::Commerce])) && !is_year
            }
            (Shape::Digits(4), _) if is_year => is_alone && is_sure,
            (Shape::Digits(..=8), Some(Name::InSentence)) | (Shape::Mixed, Some(Name::Beside)) => {
                is_likely
            }
            (Shape::Mixed, Some(Name::InSentence)) => {
                is_sure && !message.text[place.clone()].contains(char::is_lowercase)
            }
            (Shape::Capitals | Shape::Token, Some(Name::Beside)) => {
                is_likely && (is_sure || ends_line)
            }
            (Shape::Digits(6), _) if is_alone => {
                is_likely && (is_announced() || proves) || says(&[Cue::Verify]) && is_announced()
            }
            (Shape::Digits(_) | Shape::Mixed | Shape::Token, _) if is_alone => {
                is_likely && is_announced()
            }
            (Shape::Capitals, _) if is_alone => {
                is_sure && names(message, around(place, 160)).next().is_some()
            }
            (Shape::Digits(6..=8), _) => {
                has_sure_name(message, &around(place, 200))
                    || has_sure_name(message, &message.subject)
            }
            _ => false,
        }
}

/// Where a candidate's name stands.
#[derive(Clone, Copy)]
enum Name {
    /// As in "code: 1234", "the code for Finch is 1234" and "1234 is your code".
    Beside,
    InSentence,
    /// As in "ZIP code 94107".
    OfOtherCode,
}

fn all_names(message: &Scanned, stretch: Range<usize>) -> impl Iterator<Item = &Range<usize>> {
    [Cue::Code, Cue::OneTimeCode, Cue::Password]
        .into_iter()
        .flat_map(move |cue| message.cues.within(cue, stretch.clone()))
}

fn names(message: &Scanned, stretch: Range<usize>) -> impl Iterator<Item = &Range<usize>> {
    let codes = [Cue::Code, Cue::OneTimeCode]
        .into_iter()
        .flat_map(move |cue| message.cues.within(cue, stretch.clone()));
    codes.filter(|name| !is_other_code(message, name))
}

fn is_other_code(message: &Scanned, name: &Range<usize>) -> bool {
    let cues = &message.cues;
    let is_one_time = cues.any(&[Cue::OneTimeCode], name.start..name.end);
    let qualifies = |word: &Range<usize>| match word.start >= name.end {
        true => {
            word.start - name.end <= " de ".len()
                && !message.text[name.end..word.start].contains(['.', ',', '\n'])
        }
        false => true,
    };
    !is_one_time
        && cues
            .within(Cue::OtherCode, name.start.saturating_sub(4)..name.end + 24)
            .iter()
            .any(qualifies)
}

/// Such as "verification code" or "code de connexion".
fn has_sure_name(message: &Scanned, stretch: &Range<usize>) -> bool {
    names(message, stretch.clone()).any(|name| {
        message.cues.any(
            &[Cue::Verify, Cue::SignIn],
            name.start.saturating_sub(24)..name.end + 32,
        )
    })
}

fn name_of(message: &Scanned, place: &Range<usize>, last: Option<&Range<usize>>) -> Option<Name> {
    let ends_sentence =
        |gap: &str| gap.contains(['。', '!', '?']) || gap.contains(". ") || gap.contains(".\n");
    let from = place
        .start
        .saturating_sub(NAME_BYTES)
        .max(last.map_or(0, |last| last.end));
    if let Some(name) = all_names(message, from..place.start).max_by_key(|name| name.end) {
        let gap = &message.text[name.end..place.start];
        let words = gap.trim_end_matches(|c: char| !c.is_alphanumeric());
        let is_password = message.cues.any(&[Cue::Password], name.start..name.end + 8);
        let is_beside = gap.chars().filter(|c| c.is_alphanumeric()).count() <= 7
            || gap[words.len()..].contains([':', '：'])
            || words.ends_with(" is");
        // A password is often spoken of where none is given.
        let is_given = !is_password || words.len() <= 4;
        if !ends_sentence(gap) && !words.contains('\n') && is_given && !gap.contains(BLANKED_MARKER)
        {
            return Some(match is_other_code(message, name) {
                true => Name::OfOtherCode,
                false if is_beside => Name::Beside,
                false => Name::InSentence,
            });
        }
    }
    let name = all_names(message, place.end..place.end + NAME_BYTES)
        .filter(|name| name.start >= place.end)
        .min_by_key(|name| name.end)?;
    let gap = &message.text[place.end..name.start];
    let is_beside = gap.starts_with(" is your ") || gap.starts_with(" as your ");
    let is_password = message.cues.any(&[Cue::Password], name.start..name.end);
    (!ends_sentence(gap)
        && !gap.contains('\n')
        && !is_other_code(message, name)
        && (is_beside || !is_password))
        .then_some(if is_beside {
            Name::Beside
        } else {
            Name::InSentence
        })
}
