//! Slack's markup as the text that a person reads. It has tags in angle brackets for people,
//! channels, links and dates, and escapes three characters.

use crate::links::time_of;
use crate::people::Names;

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

fn unescape(text: &str) -> String {
    text.replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

/// The ids of the people whom it mentions.
pub fn mentioned(markup: &str) -> impl Iterator<Item = &str> {
    markup
        .split("<@")
        .skip(1)
        .filter_map(|rest| rest.split(['>', '|']).next())
        .filter(|id| id.len() <= 32)
}

/// The ids of the channels that it links to without their names.
pub fn unnamed_channels(markup: &str) -> impl Iterator<Item = &str> {
    let tags = markup
        .split("<#")
        .skip(1)
        .filter_map(|rest| rest.split('>').next());
    tags.map(|tag| tag.trim_end_matches('|'))
        .filter(|id| id.len() <= 32 && !id.contains('|'))
}

pub fn readable(markup: &str, names: &Names) -> String {
    let mut pieces = markup.split('<');
    let mut text = unescape(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.split_once('>') {
            Some((tag, rest)) => text += &(tag_in_words(&unescape(tag), names) + &unescape(rest)),
            None => text += &unescape(&format!("<{piece}")),
        }
    }
    text
}

fn tag_in_words(tag: &str, names: &Names) -> String {
    let (target, label) = tag.split_once('|').unwrap_or((tag, ""));
    let label_or = |otherwise: &str| if label.is_empty() { otherwise } else { label }.to_owned();
    match target.split_at_checked(1) {
        Some((sign @ ("@" | "#"), id)) => format!(
            "{sign}{}",
            names.get(id).cloned().unwrap_or_else(|| label_or(id))
        ),
        Some(("!", command)) => match command.split('^').collect::<Vec<_>>()[..] {
            ["date", seconds, ..] => {
                time_of(seconds).map_or_else(|| label_or(seconds), |time| time.to_string())
            }
            ["subteam", ..] => label_or("@group"),
            _ => format!("@{command}"),
        },
        // Slack adds the scheme itself to a bare domain or address.
        _ if label.is_empty() || target == label => target.to_owned(),
        _ if ["http://", "mailto:", "tel:"]
            .iter()
            .any(|scheme| target.strip_prefix(scheme) == Some(label)) =>
        {
            label.to_owned()
        }
        _ => format!("[{label}]({target})"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_become_names_times_and_links() {
        let names = Names::from([("U1".into(), "Design Team".into())]);
        for (markup, text) in [
            (
                "<@U1>, <@U2> in <#C1|print> <!here>",
                "@Design Team, @U2 in #print @here",
            ),
            ("<!date^1700000000^{date}|Nov 14>", "2023-11-14T22:13:20Z"),
            (
                "<https://example.com/?a=1&amp;b|Proofs> <http://example.com|example.com>",
                "[Proofs](https://example.com/?a=1&b) example.com",
            ),
            ("a &lt;@U1&gt; &amp;lt; <b", "a <@U1> &lt; <b"),
        ] {
            assert_eq!(readable(markup, &names), text);
        }
    }

    #[test]
    fn fuzzed_text_that_is_escaped_reads_as_it_was() {
        vestibule_fuzz::each_text(
            &["<", ">", "&", "amp;", "lt;", "@U1", "!", "|", "é", "date^"],
            |text| {
                readable(text, &Names::new());
                assert_eq!(readable(&escape(text), &Names::new()), text);
            },
        );
    }
}
