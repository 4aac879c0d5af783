//! API keys and private keys: by the prefixes that their issuers give them, or by the name before
//! them.

use crate::cues::Cue;
use crate::scanned::Scanned;
use crate::shapes::looks_random;
use std::ops::Range;

const LEAST_BYTES: usize = 20;
/// Separated by `|`.
const PREFIXES: &str = "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|gldt-|glrt-|glptt-|xoxb-|xoxp-|\
    xoxa-|xoxr-|xoxe|xapp-|sk-|sk_live_|sk_test_|rk_live_|rk_test_|whsec_|AIza|ya29.|GOCSPX-|\
    lin_api_|lin_oauth_|ntn_|secret_|npm_|pypi-|hf_|SG.|shpat_|shpss_|shpca_|dop_v1_|doo_v1_|\
    dckr_pat_|sq0atp-|sq0csp-|PMAK-|glsa_|glc_|sntrys_|sntryu_|tskey-|hvs.|dp.pt.|pul-|nfp_|sbp_|\
    sb_secret_|gsk_|xai-|pplx-|r8_|figd_|ATATT|xkeysib-|AGE-SECRET-KEY-|pscale_|rubygems_|dapi";
/// A key's block can be cut off. This holds the largest in use.
const MAX_BLOCK_BYTES: usize = 16 * 1024;

pub fn holds_key(text: &str) -> bool {
    !find(&Scanned::new("", [text])).is_empty()
}

pub fn find(message: &Scanned) -> Vec<Range<usize>> {
    let mut found = private_keys(message);
    let is_key_byte = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.+/".contains(byte);
    let mut start = 0;
    for run in message.text.as_bytes().split(|byte| !is_key_byte(byte)) {
        let place = start..start + run.len();
        start = place.end + 1;
        if run.len() >= LEAST_BYTES {
            let word = message.text[place.clone()].trim_end_matches('.');
            let place = place.start..place.start + word.len();
            found.extend(
                with_prefix(word)
                    .map(|at| place.start + at..place.end)
                    .or_else(|| is_named(message, &place).then_some(place)),
            );
        }
    }
    found.extend(
        message
            .links
            .iter()
            .filter_map(|link| password_in_address(message, link)),
    );
    found
}

/// Where in `word` a key begins: at its start, or after a slash, as in a webhook's address.
fn with_prefix(word: &str) -> Option<usize> {
    let is_key = |part: &str| {
        let is_aws = (part.starts_with("AKIA") || part.starts_with("ASIA"))
            && part.len() == 20
            && !part.contains(char::is_lowercase);
        let is_signed_token = part.starts_with("eyJ") && part.matches('.').count() == 2;
        let has_prefix = || {
            PREFIXES
                .split('|')
                .filter_map(|prefix| part.strip_prefix(prefix))
                .any(|rest| {
                    rest.len() >= 16
                        && (looks_random(rest) || rest.split(['-', '_']).any(|it| it.len() >= 20))
                })
        };
        part.len() >= LEAST_BYTES && (is_aws || is_signed_token || has_prefix())
    };
    let webhook = ["hooks.slack.com/services/", "discord.com/api/webhooks/"]
        .iter()
        .find_map(|hook| Some(word.find(hook)? + hook.len()));
    let first = word.split('/').next().is_some_and(is_key).then_some(0);
    first.or(webhook.filter(|at| word.len() - at >= LEAST_BYTES))
}

/// As in `api_key = "…"` or "Your token is …".
fn is_named(message: &Scanned, place: &Range<usize>) -> bool {
    let Some(name) = message
        .cues
        .within(Cue::Key, place.start.saturating_sub(24)..place.start)
        .last()
    else {
        return false;
    };
    let gap = message.lower[name.end..place.start].trim_matches(|c: char| !c.is_alphanumeric());
    matches!(gap, "" | "is" | "key")
        && !message.is_in_link(place.start)
        && looks_random(&message.text[place.clone()])
}

fn private_keys(message: &Scanned) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for (start, _) in message.text.match_indices("-----BEGIN ") {
        let is_private = message
            .after(start, 48)
            .lines()
            .next()
            .is_some_and(|line| line.contains("PRIVATE KEY"));
        if is_private && found.last().is_none_or(|last| last.end <= start) {
            let block = message.after(start, MAX_BLOCK_BYTES);
            let end = block
                .find("-----END ")
                .and_then(|end| Some(end + 9 + block[end + 9..].find("-----")? + 5));
            found.push(start..start + end.unwrap_or(block.len()));
        }
    }
    found
}

/// As in `postgres://user:password@host`.
fn password_in_address(message: &Scanned, link: &Range<usize>) -> Option<Range<usize>> {
    let (scheme, rest) = message.text[link.clone()].split_once("://")?;
    let (user, password) = rest
        .split('/')
        .next()?
        .rsplit_once('@')?
        .0
        .split_once(':')?;
    let start = link.start + scheme.len() + "://".len() + user.len() + 1;
    (password.len() >= 6 && password != "password").then_some(start..start + password.len())
}
