//! `work_show`: an issue and its comments, oldest first, in as many calls as they need.

use crate::Item;
use crate::call::WorkContext;
use crate::comments::{self, RecentComments, Stretch};
use crate::list::shown;
use crate::locate::{self, find_in};
use crate::names::ItemName;
use crate::text::{HIDDEN_DROPPED, markdown};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Arc;
use vestibule_mail::Visible;
use vestibule_protocol::tools::WorkShow;
use vestibule_protocol::{Code, Result};
use vestibule_toolkit::paging::{left_out, piece, size_of};
use vestibule_toolkit::text::line;
use vestibule_toolkit::{Origin, RESULT_CHARS};

/// A comment does not begin in less room than this.
const LEAST_ROOM: usize = 1000;

/// Where the next call goes on: in a comment or else in the description.
#[derive(Default, Serialize, Deserialize)]
struct Place {
    comment: Option<String>,
    offset: usize,
}

pub async fn work_show(context: &WorkContext<'_>, request: &WorkShow) -> Result<Value> {
    let name = &ItemName::parse(&request.id, &request.project)?;
    let place: Option<Place> = context.open_cursor(request.cursor.as_deref())?;
    let readers = locate::readers(context, &[name.provider()], &request.account)?;
    let (tracker_account, (project, item)) =
        find_in(context, &readers, |tracker_account| async move {
            tracker_account.item(name).await
        })
        .await?;
    let recent = tracker_account.reader.memory::<RecentComments>();
    let from = place.as_ref().and_then(|place| place.comment.as_deref());
    let stretch = match place.as_ref().and_then(|_| recent.find(&item, from)) {
        Some(stretch) => stretch,
        None => match comments::fetch(&tracker_account, &item, from).await {
            // The issue itself was read in time, and is worth having without its comments.
            Err(_) if place.is_none() && tracker_account.reader.requester.is_late() => {
                Arc::new(Stretch::too_slow())
            }
            fetched => fetched?,
        },
    };

    let mut result = shown(&tracker_account, &item)?;
    result["visibility"] = if project.public { "public" } else { "private" }.into();
    result["author"] = item.author.as_deref().map(line).into();
    result["created"] = json!(item.created);
    result["comment_count"] = stretch.count.into();
    result["left_out"] = (stretch.unreadable > 0)
        .then(|| left_out(stretch.unreadable))
        .into();
    let seen = |id: &str, author: &Option<String>, text: &str| {
        let mut seen = markdown(text);
        if let Some(withholder) = context.withholder() {
            let account = tracker_account.reader.account().key.clone();
            let (sender, subject) = (
                author.as_deref().map(line).unwrap_or_default(),
                line(&item.title),
            );
            withholder.screen(
                Origin {
                    account,
                    id: format!("{} {id}", item.id),
                    sender,
                    subject,
                },
                [&mut seen.text],
            )?;
        }
        Ok(seen)
    };
    let next = fill(
        &mut result,
        &item,
        &stretch,
        place.unwrap_or_default(),
        seen,
    )?;
    result["incomplete"] = stretch.incomplete.into();
    if next.is_some() && stretch.count.is_some() {
        recent.keep(&item, stretch);
    }
    result["more"] = next.is_some().into();
    result["cursor"] = next
        .map(|place| context.seal_cursor(&place))
        .transpose()?
        .into();
    context.note_read(
        tracker_account.reader.account(),
        &format!("Issue {}: {}", item.id, line(&item.title)),
        result["link"].as_str(),
    )?;
    Ok(result)
}

/// Adds as much from `place` on as fits, and says where the rest begins.
/// `seen` gives a text as the agent may see it, from its comment's id, its author and its Markdown.
fn fill(
    result: &mut Value,
    item: &Item,
    stretch: &Stretch,
    place: Place,
    seen: impl Fn(&str, &Option<String>, &str) -> Result<Visible>,
) -> Result<Option<Place>> {
    let comments = &stretch.comments;
    let (mut offset, mut next, mut hidden) = (place.offset, None, false);
    let first = match &place.comment {
        Some(id) => comments
            .iter()
            .position(|comment| comment.id == *id)
            .ok_or(Code::BadCursor)?,
        None => {
            let seen = seen("", &item.author, &item.body)?;
            let (text, rest) = piece(
                &seen.text,
                offset,
                RESULT_CHARS.saturating_sub(size_of(result)),
            )?;
            result["body"] = text.into();
            (offset, next, hidden) = (
                0,
                rest.map(|offset| Place {
                    comment: None,
                    offset,
                }),
                seen.hidden_dropped,
            );
            0
        }
    };
    let (mut rows, mut room) = (Vec::new(), RESULT_CHARS.saturating_sub(size_of(result)));
    for comment in comments.iter().skip(first) {
        let at = |offset| Place {
            comment: Some(comment.id.clone()),
            offset,
        };
        if next.is_some() || room < LEAST_ROOM {
            next.get_or_insert(at(offset));
            break;
        }
        let seen = seen(&comment.id, &comment.author, &comment.body)?;
        let mut row = json!({
            "author": comment.author.as_deref().map(line),
            "created": comment.created,
            "continued": (offset > 0).then_some(true),
        });
        let (text, rest) = piece(&seen.text, offset, room.saturating_sub(size_of(&row)))?;
        row["body"] = text.into();
        room = room.saturating_sub(size_of(&row));
        rows.push(row);
        (offset, next, hidden) = (0, rest.map(at), hidden || seen.hidden_dropped);
    }
    result["comments"] = rows.into();
    if hidden {
        result["hidden_text_dropped"] = HIDDEN_DROPPED.into();
    }
    Ok(next.or_else(|| {
        Some(Place {
            comment: Some(stretch.next.clone()?),
            offset: 0,
        })
    }))
}
