use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use vestibule_mail::{Outgoing, compose, differences, parse_recipient, read, visible};
use vestibule_protocol::Mailbox;

use crate::drafts::draft;
use crate::mailbox;

const AWKWARD: &str = "=?|?=|=?utf-8?q?a?=|=?utf-8?B?YQ==?=| |  |\t|\r|\n|\r\n|\"|\\|(|)|,|;|:|<|>|\
    @|_|=|.|--|'|é|日本|🙂|\u{a0}|a@example.org|From |word";
const MARKUP: &str = "\n|\n\n|\n--b\n|\n--b--\n|Content-Type: text/html\n|Content-Type: \
    message/rfc822\n|Content-Type: multipart/alternative; boundary=b\n|Content-Transfer-Encoding: \
    base64\n|Content-Transfer-Encoding: quoted-printable\n|From: |Date: |Subject: Re: |=?utf-8?q?|\
    =|;|*|> |On 1 wrote:|text|é|\u{200b}|<table>|<tr>|<td rowspan=2>|<th colspan=9>|</table>|<a \
    href=a:b>|</a>|<ol>|<li>|</ol>|<blockquote>|<pre>|<s>|<svg>|<template>|<style>|</style>|<p \
    style='|'>|p{|}|@media (|display:none;|font:|color:hsl(|1e38 |)|<!--|-->|<img alt=a>";

/// Pieces of a `|`-separated list, mixed with any characters.
fn text(pieces: &'static str, most: usize) -> impl Strategy<Value = String> {
    let listed = select(pieces.split('|').collect::<Vec<_>>()).prop_map(String::from);
    vec(
        prop_oneof![4 => listed, 1 => any::<char>().prop_map(String::from)],
        0..most,
    )
    .prop_map(|pieces| pieces.concat())
}

fn recipient() -> impl Strategy<Value = Mailbox> {
    let local = vec(
        select("ab1é日.!#$%&'*+-/=?^_`{|}~".chars().collect::<Vec<_>>()),
        1..8,
    );
    (text(AWKWARD, 12), local).prop_filter_map("refused", |(name, local)| {
        let name = visible(&name)
            .text
            .replace(char::is_control, "")
            .replace('\\', "\\\\")
            .replace('"', "\\\"");
        parse_recipient(&format!(
            "\"{name}\" <{}@example.org>",
            String::from_iter(local)
        ))
    })
}

proptest! {
    #![
        proptest_config(
            Config {
                cases: 1000,
                rng_seed: RngSeed::Fixed(1),
                failure_persistence: None,
                ..Config::default()
            }
        )
    ]

    #[test]
    fn a_draft_is_stored_as_approved(
        (to, cc) in (vec(recipient(), 0..4), vec(recipient(), 0..3)),
        (name, subject, body) in (text(AWKWARD, 12), text(AWKWARD, 60), text(AWKWARD, 200)),
        references in vec(text(AWKWARD, 3), 0..4),
    ) {
        let (from, in_reply_to) = (mailbox(&name, "owner@example.com"), references.last().cloned());
        let draft = Outgoing {
            from,
            to,
            cc,
            subject,
            text: body,
            in_reply_to,
            references,
            ..Outgoing::default()
        };
        let raw = compose(&draft, "m4rk");
        prop_assert_eq!(differences(&draft, &raw), [""; 0], "{}", String::from_utf8_lossy(&raw));
        let changed = Outgoing { text: format!("{}!", draft.text), ..draft };
        prop_assert_eq!(differences(&changed, &raw), ["body", "html"]);
    }

    #[test]
    fn any_bytes_read_as_tidy_text(markup in text(MARKUP, 80), noise in vec(any::<u8>(), 0..20)) {
        for head in [
            "",
            "Subject: Re:\nContent-Type: text/html\n\n",
            "Content-Type: multipart/mixed; boundary=b\n\n--b\n"
        ] {
            let raw = [head.as_bytes(), markup.as_bytes(), &noise].concat();
            let text = read(&raw).text;
            prop_assert!(
                !text.contains("\n\n\n") && !text.contains(['\u{200b}', '\r', '\0']), "{text:?}"
            );
            prop_assert!(!differences(&draft(), &raw).is_empty());
        }
    }
}
