//! `mail_attachment`: the text of a file that came with a message.

use super::shown;
use super::view::AgentView;
use crate::api::{Format, Part, decode};
use crate::links;
use crate::rest::gmail;
use serde_json::{Value, json};
use vestibule_custody::{LARGE_ANSWER_BYTES, Reader};
use vestibule_protocol::tools::MailAttachment;
use vestibule_protocol::{Attachment, Code, Provider, Result, list_mailboxes, shorten};
use vestibule_toolkit::files::{Declared, Download, File, MAX_FILE_BYTES, Unreadable};
use vestibule_toolkit::{Context, Origin, given};

pub async fn mail_attachment(context: &Context<'_>, request: &MailAttachment) -> Result<Value> {
    let reader = context.reader(Provider::Google, request.account.as_deref())?;
    let (view, (message, content)) = AgentView::find(context, &reader, request.id.trim()).await?;
    // It is chosen by the name that the agent sees, so that a guess at a withheld one tells
    // nothing.
    let (message, seen) = view.show((message, content.clone()))?;
    let index = choose(&seen.readable.attachments, given(&request.attachment))?;
    let (attachment, id, whole) = (
        &seen.readable.attachments[index],
        &message.heading.id,
        &content.readable,
    );
    let name = shorten(&attachment.name, 200);
    let mut result = json!({
        "account": reader.account().name, "id": id, "number": index + 1, "name": name,
        "media_type": shorten(&attachment.media_type, 100), "size": attachment.size,
        "link": links::thread(reader.account(), &message.heading.thread),
    });
    let origin = Origin {
        account: reader.account().key.clone(),
        id: id.clone(),
        sender: list_mailboxes(&whole.headers.from),
        subject: whole.headers.subject.clone(),
    };
    let file = File {
        key: format!("mail {id} {index}"),
        origin,
        cover: &whole.text,
    };
    context
        .add_page(
            &mut result,
            &reader,
            file,
            request.cursor.as_deref(),
            download(&reader, id, &whole.attachments, index),
        )
        .await?;
    context.note_read(
        reader.account(),
        &format!("Attachment “{name}” of {}", shown::summary(&message)),
        result["link"].as_str(),
    )?;
    Ok(result)
}

/// The names are not repeated in the advice: an error is not marked as untrusted.
fn choose(attachments: &[Attachment], wanted: Option<&str>) -> Result<usize> {
    let count = attachments.len();
    let is_named = |index: &usize| {
        wanted.is_none_or(|wanted| attachments[*index].name.to_lowercase() == wanted.to_lowercase())
    };
    let number = wanted
        .and_then(|wanted| wanted.parse::<usize>().ok())
        .filter(|number| (1..=count).contains(number));
    let advice = format!("Give `attachment` as its `number` in mail_read, from 1 to {count}.");
    match (number, &(0..count).filter(is_named).collect::<Vec<_>>()[..]) {
        _ if count == 0 => Err(Code::NotFound
            .saying("That message has no attachment. Another of its thread may: see mail_thread.")),
        (Some(number), _) => Ok(number - 1),
        (None, [only]) => Ok(*only),
        (None, []) => {
            Err(Code::NotFound.saying(format!("That message has no such attachment. {advice}")))
        }
        (None, _) => Err(Code::BadRequest.saying(format!("Several attachments fit. {advice}"))),
    }
}

async fn download(
    reader: &Reader,
    message: &str,
    attachments: &[Attachment],
    index: usize,
) -> Result<Download> {
    let wanted = &attachments[index];
    if wanted.size > MAX_FILE_BYTES as u64 {
        return Err(Unreadable::TooLarge.into());
    }
    // The id by which Gmail gives a part changes with every fetch, and expires.
    let payload = gmail::message(reader, message, Format::Full).await?.payload;
    let part = part_of(&payload, attachments, index).ok_or_else(|| {
        Code::NotFound.saying(
            "Gmail does not give that attachment by itself. The owner can open the message's link.",
        )
    })?;
    let declared = |media_type: &str| Declared {
        name: wanted.name.clone(),
        media_type: media_type.to_lowercase(),
    };
    let (bytes, declared) = match (&part.body.attachment_id, &part.body.data) {
        (Some(id), _) => {
            let reader = reader.keeping_room();
            if part.body.size > LARGE_ANSWER_BYTES as u64 {
                reader.make_room().await;
            }
            (
                gmail::part_data(&reader, message, id).await?,
                declared(part.header("Content-Type").unwrap_or(&part.mime_type)),
            )
        }
        // Gmail has made such a text UTF-8, whatever its header says.
        (None, Some(data)) => (decode(data)?, declared(&part.mime_type)),
        (None, None) if part.parts.is_empty() => return Err(Unreadable::Empty.into()),
        (None, None) => {
            return Err(Code::BadRequest.saying(
                "That is an enclosed message. \
            mail_read gives its text, and lists its attachments with the others.",
            ));
        }
    };
    Ok(Download {
        bytes,
        declared,
        caveat: None,
    })
}

/// By its name or, where Gmail has garbled that, by its type and size.
fn part_of<'a>(payload: &'a Part, attachments: &[Attachment], index: usize) -> Option<&'a Part> {
    let (wanted, mut parts, mut unvisited) = (&attachments[index], Vec::new(), vec![payload]);
    while let Some(part) = unvisited.pop() {
        parts.push(part);
        unvisited.extend(part.parts.iter().rev());
    }
    let earlier = |is_alike: &dyn Fn(&Attachment) -> bool| {
        attachments[..index]
            .iter()
            .filter(|it| is_alike(it))
            .count()
    };
    let is_named = |part: &&&Part| {
        vestibule_mail::visible(&part.filename)
            .text
            .split_whitespace()
            .eq(wanted.name.split_whitespace())
    };
    let is_alike = |media_type: &str, size| {
        media_type.eq_ignore_ascii_case(&wanted.media_type) && size == wanted.size
    };
    let by_name = parts
        .iter()
        .filter(is_named)
        .nth(earlier(&|it| it.name == wanted.name));
    by_name
        .or_else(|| {
            parts
                .iter()
                .filter(|part| is_alike(&part.mime_type, part.body.size))
                .nth(earlier(&|it| is_alike(&it.media_type, it.size)))
        })
        .copied()
}
