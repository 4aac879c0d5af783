//! Slack's ids for messages, and the links that name a channel or a message.

use crate::api;
use crate::sign_in::Identity;
use std::sync::OnceLock;
use url::Url;
use vestibule_custody::Reader;
use vestibule_protocol::{Code, Result, Timestamp};

/// A channel and perhaps a message in it, as an agent names them.
#[derive(Debug, Default, PartialEq)]
pub struct Place {
    /// A name without its `#`, or an id.
    pub channel: String,
    pub message: Option<String>,
    /// The first message of that one's thread, if the link says.
    pub thread: Option<String>,
    /// The workspace's own address, if the link has it.
    pub host: Option<String>,
}

impl Place {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim().trim_start_matches('<').trim_end_matches('>');
        let place = match Url::parse(text) {
            Ok(link) => Self::of_link(&link),
            Err(_) => text
                .trim_start_matches('#')
                .split('|')
                .next()
                .filter(|name| (1..=200).contains(&name.len()))
                .map(|name| Self {
                    channel: name.to_owned(),
                    ..Self::default()
                }),
        };
        place.ok_or_else(|| {
            Code::BadRequest.saying(
            "That is no channel or message of Slack's. Give a name such as #general, an id, or the \
             `link` of a message.",
        )
        })
    }

    fn of_link(link: &Url) -> Option<Self> {
        let host = link.domain().filter(|host| is_slacks(host))?;
        let segments: Vec<_> = link.path_segments()?.filter(|it| !it.is_empty()).collect();
        let (channel, message) = match segments[..] {
            ["archives", channel] | ["client", _, channel] => (channel, None),
            ["archives", channel, message] => {
                let digits = message.strip_prefix('p')?;
                let (seconds, rest) = digits.split_at_checked(digits.len().checked_sub(6)?)?;
                (
                    channel,
                    Some(Some(format!("{seconds}.{rest}")).filter(|ts| is_ts(ts))?),
                )
            }
            _ => return None,
        };
        let thread = link
            .query_pairs()
            .find(|(name, ts)| name == "thread_ts" && is_ts(ts));
        Some(Self {
            channel: channel.to_owned(),
            message,
            thread: thread.map(|(_, ts)| ts.into_owned()),
            host: (!matches!(host, "slack.com" | "app.slack.com")).then(|| host.to_owned()),
        })
    }
}

fn is_slacks(host: &str) -> bool {
    host == "slack.com" || host.ends_with(".slack.com")
}

/// A message's id is its time, and must stay a text: as a number it loses digits.
pub fn is_ts(text: &str) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once('.').is_some_and(|(seconds, rest)| {
        (1..=12).contains(&seconds.len())
            && rest.len() == 6
            && is_digits(seconds)
            && is_digits(rest)
    })
}

pub fn time_of(ts: &str) -> Option<Timestamp> {
    Timestamp::from_second(ts.split('.').next()?.parse().ok()?).ok()
}

#[derive(Default)]
struct WorkspaceHost(OnceLock<String>);

/// The workspace's own address, at which its links open without a question.
pub async fn host(reader: &Reader) -> Result<String> {
    let kept = reader.memory::<WorkspaceHost>();
    if let Some(host) = kept.0.get() {
        return Ok(host.clone());
    }
    let identity: Identity = api::get(reader, "auth.test", &[]).await?;
    let url = Url::parse(&identity.url).ok();
    let host = url
        .as_ref()
        .and_then(Url::domain)
        .filter(|host| is_slacks(host))
        .unwrap_or("slack.com");
    Ok(kept.0.get_or_init(|| host.to_owned()).clone())
}

pub fn to_channel(host: &str, channel: &str) -> String {
    format!("https://{host}/archives/{channel}")
}

pub fn to_message(host: &str, channel: &str, ts: &str, thread: Option<&str>) -> String {
    let within = thread
        .filter(|thread| *thread != ts)
        .map(|thread| format!("?thread_ts={thread}&cid={channel}"));
    format!(
        "{}/p{}{}",
        to_channel(host, channel),
        ts.replace('.', ""),
        within.unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_gives_back_what_it_was_made_of() {
        let (host, ts, thread) = (
            "example.slack.com",
            "1700000009.000100",
            "1700000000.000010",
        );
        let expected = Place {
            channel: "C0GENERAL1".into(),
            message: Some(ts.into()),
            thread: Some(thread.into()),
            host: Some(host.into()),
        };
        assert_eq!(
            Place::parse(&to_message(host, "C0GENERAL1", ts, Some(thread))).unwrap(),
            expected
        );
    }

    #[test]
    fn channels_are_read_as_people_write_them_and_other_links_are_refused() {
        for text in [
            " #C01 ",
            "<#C01|general>",
            "https://app.slack.com/client/T01/C01",
            "https://slack.com/archives/C01/",
        ] {
            assert_eq!(Place::parse(text).unwrap().channel, "C01", "{text}");
        }
        for text in [
            "",
            "#",
            "https://slack.com.example.com/archives/C01",
            "https://slack.com/archives/C01/pé1",
        ] {
            assert_eq!(
                Place::parse(text).unwrap_err().error,
                Code::BadRequest,
                "{text}"
            );
        }
    }
}
