//! `notion_read`.

use crate::ids::{given_page, link};
use crate::page::{self, Page};
use serde_json::{Map, Value, json};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use vestibule_custody::Reader;
use vestibule_mail::visible;
use vestibule_protocol::tools::NotionRead;
use vestibule_protocol::{Code, Provider, Result, shorten};
use vestibule_toolkit::text::line;
use vestibule_toolkit::{Context, Origin, RESULT_CHARS, given, paging};

const MAX_PROPERTY_CHARS: usize = 2000;
const PROPERTIES_ROOM: usize = 8000;

/// From the first of the agent's accounts that has it. An id does not tell its workspace.
pub async fn locate(
    context: &Context<'_>,
    account: &Option<String>,
    id: &str,
) -> Result<(Reader, Page)> {
    let mut failure = None;
    for reader in context.readers(&[Provider::Notion], given(account))? {
        match page::fetch(&reader, id).await {
            Ok(page) => return Ok((reader, page)),
            Err(problem) if problem.error == Code::NotFound && failure.is_some() => {}
            Err(problem) => failure = Some(problem),
        }
    }
    Err(failure.unwrap_or_else(|| Code::NotConnected.into()))
}

pub async fn notion_read(context: &Context<'_>, request: &NotionRead) -> Result<Value> {
    let id = given_page("id", &request.id)?;
    let cursor: Option<(u64, usize)> = context.open_cursor(request.cursor.as_deref())?;
    let (reader, page) = locate(context, &request.account, &id).await?;
    let (account, title) = (reader.account(), line(&page.title));
    let origin = Origin {
        account: account.key.clone(),
        id: id.clone(),
        subject: title.clone(),
        ..Origin::default()
    };
    // Before anything is cut, so that a secret on two pages is still one.
    let screened = |mut text: String| {
        context
            .withholder()
            .map(|it| it.screen(origin.clone(), [&mut text]))
            .transpose()
            .map(|_| text)
    };

    let seen = visible(&page.content.replace("<empty-block/>", ""));
    let (version, text) = (version_of(&seen.text), screened(seen.text)?);
    if cursor.is_some_and(|(then, _)| then != version) {
        return Err(
            Code::BadCursor.saying("The page has changed since. Read it again without `cursor`.")
        );
    }
    let problems = [
        page.is_truncated
            .then_some("Notion left out a part of this page. The owner can see it there."),
        page.properties
            .is_none()
            .then_some("Its properties could not be read."),
    ];
    let problems: Vec<_> = problems.into_iter().flatten().collect();
    let first_properties = page.properties.as_ref().filter(|_| cursor.is_none());
    let mut result = json!({
        "account": account.name,
        "id": id,
        "title": title,
        "path": (!page.ancestors.is_empty()).then(|| shorten(&page.path(), 1000)),
        "link": link(&id),
        "properties": first_properties.map(|all| properties(all, screened)).transpose()?,
        "hidden_text_dropped": seen.hidden_dropped.then_some(true),
        "problems": (!problems.is_empty()).then_some(problems),
        "note": text.is_empty().then_some("This page has no text."),
    });
    let room = RESULT_CHARS.saturating_sub(paging::size_of(&result));
    let (part, rest) = paging::piece(&text, cursor.map_or(0, |(_, offset)| offset), room)?;
    result["text"] = part.into();
    result["more"] = rest.is_some().into();
    result["cursor"] = rest
        .map(|offset| context.seal_cursor(&(version, offset)))
        .transpose()?
        .into();
    context.note_read(
        account,
        &format!("Read the page “{title}”"),
        Some(&link(&id)),
    )?;
    Ok(result)
}

/// The signature in a file's address is new at each fetch, and is no change to the page.
fn version_of(text: &str) -> u64 {
    let lasting: Vec<_> = text
        .split_whitespace()
        .filter(|word| !word.contains("X-Amz-"))
        .collect();
    BuildHasherDefault::<DefaultHasher>::default().hash_one(lasting)
}

/// Each as a text. A value is screened beside its name, which can say that it is a secret.
fn properties(
    all: &Map<String, Value>,
    screened: impl Fn(String) -> Result<String>,
) -> Result<Map<String, Value>> {
    let in_words = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let (mut shown, mut taken) = (Map::new(), 0);
    for (index, (name, value)) in all
        .iter()
        .filter(|(name, value)| *name != "title" && !value.is_null())
        .enumerate()
    {
        if taken > PROPERTIES_ROOM {
            shown.insert(
                "…".to_owned(),
                format!("Only the first {index} properties are given.").into(),
            );
            break;
        }
        let value = value.as_array().map_or_else(
            || in_words(value),
            |items| items.iter().map(in_words).collect::<Vec<_>>().join(", "),
        );
        let pair = screened(format!(
            "{}: {}",
            line(name).replace(": ", " "),
            visible(&value).text
        ))?;
        let (name, value) = pair.split_once(": ").unwrap_or(("", &pair));
        let value = Value::from(shorten(value, MAX_PROPERTY_CHARS));
        taken += name.len() + paging::size_of(&value);
        shown.insert(name.to_owned(), value);
    }
    Ok(shown)
}
