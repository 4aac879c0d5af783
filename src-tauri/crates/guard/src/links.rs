//! Links that sign in, reset, verify or accept an invitation. Such a link carries a token, and
//! either its address or the words before it say what it does. A click tracker leaves only the
//! words.

use crate::cues::Cue;
use crate::scanned::{Scanned, around};
use crate::shapes::looks_random;
use percent_encoding::percent_decode_str;
use std::ops::Range;

const LABEL_BYTES: usize = 260;
/// The start of a word in an address. These lists are separated by `|`.
const ACTS: &str = "reset|verif|confirm|activat|magic|login|logon|signin|auth|oauth|invit|recover|\
    password|passwd|accept|unlock|otp|oob|signup|regist|validat|onetime|credential|welcome|claim|\
    sso|2fa|mfa|forgot";
const HARMLESS: &str = "unsub|optout|preferences|order|invoice|receipt|booking|tracking|shipment|\
    ticket|commit|pull|issues|merge|blob|compare|document|spreadsheets|calendar|meet|zoom|webex|\
    survey";
const TOKEN_NAMES: [&str; 8] = [
    "token", "code", "key", "otp", "secret", "hash", "nonce", "ticket",
];

/// A link's parts that matter, with the layers of redirection decoded.
pub struct Address {
    /// In lower case, without the parameters that only count clicks.
    words: Vec<String>,
    pub tokens: Vec<String>,
    /// A parameter says that it is one.
    has_named_token: bool,
    /// Too short to be sure of, unless the address says what it does.
    has_short_token: bool,
    host: String,
}

impl Address {
    pub fn read(link: &str) -> Self {
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let decoded = decode(&decode(link));
        let rest = decoded.split_once("://").map_or("", |(_, rest)| rest);
        let (host, rest) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let mut address = Self {
            words: Vec::new(),
            tokens: Vec::new(),
            has_named_token: false,
            has_short_token: false,
            host: host.to_lowercase(),
        };
        // An app's own link has its action where the host would be.
        let rest = if host.contains('.') {
            rest.to_owned()
        } else {
            format!("{host}{rest}")
        };
        for piece in rest
            .split(['/', '?', '&', '#', ';'])
            .filter(|piece| !piece.starts_with("utm_"))
        {
            let (name, value) = piece
                .split_once('=')
                .filter(|(_, value)| !value.trim_matches('=').is_empty())
                .unwrap_or(("", piece));
            let name = name.to_lowercase();
            let is_named = TOKEN_NAMES.iter().any(|it| name.ends_with(it))
                && value.len() >= 6
                && (value.len() >= 16
                    || value.contains(|c: char| c.is_ascii_digit())
                    || looks_random(value));
            let is_token = is_named
                || value
                    .split(['.', ':', '=', '@'])
                    .any(|part| part.len() >= 16 && looks_random(part));
            address.has_named_token |= is_named;
            address.has_short_token |= value.len() >= 6
                && (looks_random(value)
                    || value.len() <= 10 && value.bytes().all(|byte| byte.is_ascii_digit()));
            address.words.extend(words_of(&name));
            if is_token {
                address.tokens.push(value.to_owned());
            } else {
                address.words.extend(words_of(value));
            }
        }
        address
    }

    fn says(&self, list: &str) -> bool {
        list.split('|').any(|start| {
            self.words
                .iter()
                .any(|word| word.starts_with(start) && !word.starts_with("author"))
        })
    }

    fn is_meeting(&self) -> bool {
        [
            "zoom", "teams.", "meet.", "webex", "whereby", "gotomeet", "chime.", "jit.si",
        ]
        .iter()
        .any(|name| self.host.contains(name))
            && !self.says(ACTS)
    }
}

/// Also the words joined, so that `sign_in` and `lost-password` are found.
fn words_of(text: &str) -> Vec<String> {
    let lower = text.to_lowercase();
    let mut words: Vec<_> = lower
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| word.len() > 1)
        .map(str::to_owned)
        .collect();
    if words.len() > 1 {
        words.push(words.concat());
    }
    words.extend(
        ["password", "login"]
            .into_iter()
            .filter(|word| lower.contains(word))
            .map(str::to_owned),
    );
    words
}

pub fn find(message: &Scanned) -> Vec<Range<usize>> {
    let earlier_ends = std::iter::once(0).chain(message.links.iter().map(|link| link.end));
    let links = message.links.iter().zip(earlier_ends);
    links
        .filter(|(link, earlier_end)| is_secret(message, link, *earlier_end))
        .map(|(link, _)| link.clone())
        .collect()
}

fn is_secret(message: &Scanned, link: &Range<usize>, earlier_end: usize) -> bool {
    let text = &message.text[link.clone()];
    if !text.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase() || c == '=')
        && text.len() < 40
    {
        return false;
    }
    let (address, cues) = (Address::read(text), &message.cues);
    let (has_token, acts) = (!address.tokens.is_empty(), address.says(ACTS));
    if !(has_token || address.has_short_token)
        || address.is_meeting()
        || address.says("unsub|optout")
    {
        return false;
    }
    let lead = link.start.saturating_sub(LABEL_BYTES).max(earlier_end)..link.start;
    let on_line = message
        .before(link.start, 60)
        .trim_end_matches([' ', '<', '(', ':'])
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    let label = link
        .start
        .saturating_sub(on_line.len() + 2)
        .max(earlier_end)..link.start;
    let (subject, topic) = (message.subject.clone(), around(link, 1200));
    let grants = [Cue::Verify, Cue::Password];
    let may_grant = [
        Cue::Verify,
        Cue::Password,
        Cue::SignIn,
        Cue::Confirm,
        Cue::Invite,
    ];
    let is_about_access = cues.any(&grants, subject.clone())
        || cues.any(&may_grant, subject.clone())
            && !cues.any(&[Cue::Commerce, Cue::Meeting], subject.clone());
    let is_fleeting = cues.any(&[Cue::Fleeting], topic.clone());
    if cues.any(&[Cue::Footer], label.clone()) && !cues.any(&may_grant, label.clone()) {
        return false;
    }
    let is_of_account = address.says("reset|verif|magic|login|activat")
        || cues.any(&[Cue::Verify], subject.clone())
        || cues.any(&[Cue::Verify], label.clone());
    if cues.any(&[Cue::Meeting], lead.clone()) && !is_of_account {
        return false;
    }
    if address.says(HARMLESS) {
        // An order's page has a token too, and its address can say "confirmation".
        return has_token
            && (address.says("reset|password|magic|verif")
                || address.has_named_token
                    && (address.says("login|signin|auth|activat|invit")
                        || is_about_access && cues.any(&may_grant, lead)));
    }
    match (has_token, acts) {
        (true, true) => true,
        (false, true) => {
            (is_about_access || address.says("invit|reset")) && cues.any(&may_grant, lead)
        }
        (false, false) => {
            is_about_access && is_fleeting && cues.any(&may_grant, lead) && address.words.len() <= 3
        }
        (true, false) if is_about_access => {
            address.has_named_token
                || is_fleeting
                || cues.any(&may_grant, lead)
                || message.is_alone(link)
                || cues.any(&[Cue::Invite], subject)
        }
        (true, false) => {
            let is_commerce = cues.any(&[Cue::Commerce, Cue::Meeting], lead.clone());
            cues.any(&grants, label)
                || !is_commerce
                    && cues.any(&may_grant, lead)
                    && (address.has_named_token || is_fleeting)
        }
    }
}
