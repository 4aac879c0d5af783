//! Reading a provider's JSON so that one odd value costs only that value.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_with::{DefaultOnError, DeserializeAs, Same};
use std::borrow::Cow;
use vestibule_protocol::{Code, Result};

/// Bytes that are no UTF-8, and escapes that are half of a character, read as U+FFFD.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let text = String::from_utf8_lossy(bytes);
    serde_json::from_str(&without_half_characters(&text)).map_err(|_| Code::BadProviderReply.into())
}

/// For `#[serde(default, deserialize_with)]` on a field that can be done without.
pub fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    field: D,
) -> Result<T, D::Error> {
    <DefaultOnError>::deserialize_as(field)
}

/// Likewise for a list within an item, which loses only its odd entries.
pub fn or_fewer<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Vec<T>, D::Error> {
    let entries: Vec<Option<T>> =
        DefaultOnError::<Vec<DefaultOnError<Same>>>::deserialize_as(field)?;
    Ok(entries.into_iter().flatten().collect())
}

/// The items of a page. Those that cannot be read are counted, so that the agent can be told.
#[derive(Clone)]
pub struct Rows<T> {
    pub read: Vec<T>,
    pub unreadable: usize,
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self {
            read: Vec::new(),
            unreadable: 0,
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Rows<T> {
    fn deserialize<D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        let rows: Vec<Option<T>> = Vec::<DefaultOnError<Same>>::deserialize_as(list)?;
        let unreadable = rows.iter().filter(|row| row.is_none()).count();
        Ok(Self {
            read: rows.into_iter().flatten().collect(),
            unreadable,
        })
    }
}

/// Services that cut a text in the middle of an emoji leave such an escape, and `serde_json`
/// refuses all of the answer.
pub fn without_half_characters(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    for (at, _) in json.match_indices('\\') {
        if at < next {
            continue;
        }
        next = match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended.to_mut().replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 2,
        };
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_character_costs_only_itself() {
        for (json, text) in [
            (r#""a\ud83c b""#, "a\u{fffd} b"),
            (r#""\udf89\ud83c\ud83c\udf89""#, "\u{fffd}\u{fffd}🎉"),
            (r#""\\ud83c \\\uD83C""#, "\\ud83c \\\u{fffd}"),
        ] {
            assert_eq!(parse::<String>(json.as_bytes()).unwrap(), text);
        }
        assert_eq!(parse::<String>(b"\"a\xffb\"").unwrap(), "a\u{fffd}b");
    }

    #[test]
    fn fuzzed_escapes_are_mended_without_touching_valid_json() {
        vestibule_fuzz::each_text(
            &["\\", "\\\\", "u", "\\ud83c", "\\udf89", "d83c", "a"],
            |text| {
                let json = format!("\"{text}\"");
                let mended = without_half_characters(&json);
                assert!(
                    mended.len() == json.len()
                        && (serde_json::from_str::<String>(&json).is_err() || mended == json)
                );
            },
        );
    }
}
