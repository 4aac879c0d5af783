//! Drafts: what Gmail does to them on the way in, and what their owner may do later.

use base64::prelude::*;

use super::{Decoded, Delivered, Mailbox, message::Message};
use crate::{
    google::Switches,
    secrets::random,
    wire::{now, timestamp},
};

pub(super) struct Draft {
    pub message: String,
    pub listings_before: u64,
}

/// A message cut into whole header fields and its body.
struct Source {
    fields: Vec<Vec<u8>>,
    body: Vec<u8>,
}

impl Source {
    fn of(raw: &[u8]) -> Self {
        let mut lines = raw.split_inclusive(|byte| *byte == b'\n');
        let mut fields: Vec<Vec<u8>> = Vec::new();
        for line in lines
            .by_ref()
            .take_while(|line| !matches!(*line, b"\n" | b"\r\n"))
        {
            match (fields.last_mut(), line) {
                (Some(field), [b' ' | b'\t', ..]) => field.extend(line),
                _ => fields.push(line.into()),
            }
        }
        Self {
            fields,
            body: lines.collect::<Vec<_>>().concat(),
        }
    }

    fn remove(&mut self, lowercase_prefix: &str) {
        self.fields.retain(|field| {
            !field
                .to_ascii_lowercase()
                .starts_with(lowercase_prefix.as_bytes())
        });
    }

    fn add(&mut self, name: &str, value: &str) {
        self.fields.insert(0, format!("{name}: {value}\r\n").into());
    }

    fn replace_message_id(&mut self) {
        self.remove("message-id:");
        self.add("Message-Id", &format!("<CA{}@mail.gmail.com>", random(48)));
    }

    fn replace_body(&mut self, text: &str, html: Option<&str>) {
        let boundary = format!("000000000000{}", random(16));
        self.remove("content-");
        self.add(
            "Content-Type",
            &format!("multipart/alternative; boundary=\"{boundary}\""),
        );
        self.body.clear();
        for (kind, content) in [("plain", text)]
            .into_iter()
            .chain(html.map(|html| ("html", html)))
        {
            let head = format!(
                "Content-Type: text/{kind}; charset=\"UTF-8\"\r\nContent-Transfer-Encoding: base64"
            );
            self.body
                .extend(format!("--{boundary}\r\n{head}\r\n\r\n").bytes());
            for line in content.replace('\n', "\r\n").as_bytes().chunks(57) {
                self.body
                    .extend(format!("{}\r\n", BASE64_STANDARD.encode(line)).bytes());
            }
        }
        self.body.extend(format!("--{boundary}--\r\n").bytes());
    }

    fn into_raw(self) -> Vec<u8> {
        [self.fields.concat(), b"\r\n".into(), self.body].concat()
    }
}

impl Mailbox {
    /// Oldest first.
    pub fn drafts(&self) -> Vec<Decoded> {
        self.drafts.keys().filter_map(|id| self.draft(id)).collect()
    }

    pub fn draft(&self, id: &str) -> Option<Decoded> {
        Some(Decoded {
            id: id.into(),
            ..self.message(&self.drafts.get(id)?.message)?
        })
    }

    pub fn draft_count(&self) -> usize {
        self.drafts.len()
    }

    /// The owner writes a draft in Gmail. Returns its id.
    pub fn add_draft(&mut self, raw: impl Into<Vec<u8>>) -> String {
        self.save(None, raw.into(), None)
    }

    /// The owner saves a draft in Gmail's editor: its `X-` headers go, and only the draft's id
    /// stays the same.
    pub fn edit_draft(&mut self, id: &str, text: &str) {
        let draft = self.draft(id).expect("a draft with that id");
        let mut source = Source::of(&draft.raw);
        source.remove("x-");
        source.replace_message_id();
        source.replace_body(
            text,
            Some(&format!(
                "<div dir=\"ltr\">{}</div>",
                html_escape::encode_text(text)
            )),
        );
        self.remove(&draft.message);
        self.save(Some(id), source.into_raw(), Some(&draft.thread));
    }

    /// The owner sends a draft from Gmail. This is not counted in [`crate::google::Google::sent`].
    pub fn send_draft(&mut self, id: &str) -> Option<Delivered> {
        let draft = self.draft(id)?;
        let mut source = Source::of(&draft.raw);
        source.remove("x-");
        self.delete_draft(id);
        Some(self.store(source.into_raw(), Some(&draft.thread), &["SENT"], now()))
    }

    pub fn delete_draft(&mut self, id: &str) {
        if let Some(draft) = self.drafts.remove(id) {
            self.remove(&draft.message);
        }
    }

    pub(super) fn draft_message(&self, id: &str) -> Option<&Message> {
        self.messages.get(&self.drafts.get(id)?.message)
    }

    /// `None` when a recipient is not an address.
    pub(super) fn create_draft(
        &mut self,
        raw: &[u8],
        thread: Option<&str>,
        switches: &Switches,
    ) -> Option<String> {
        let (given, mut source) = (Decoded::of(raw), Source::of(raw));
        if !given
            .to
            .iter()
            .chain(&given.cc)
            .all(|address| address.contains('@'))
        {
            return None;
        }
        if !switches.keep_message_id || given.header("Message-ID").is_none() {
            source.replace_message_id();
        }
        if switches.drop_x_headers {
            source.remove("x-");
        }
        if switches.reencode_body {
            source.replace_body(&given.text, given.html.as_deref());
        }
        if given.header("From").is_none() {
            source.add("From", &self.address);
        }
        let date = timestamp(now())
            .strftime("%a, %-d %b %Y %H:%M:%S +0000")
            .to_string();
        source.remove("date:");
        source.add("Date", &date);
        source.add(
            "Received",
            &format!(
                "from 100000000001 named unknown by gmailapi.google.com with HTTPREST; {date}"
            ),
        );
        // The thread's id is enough for the sender. The reply headers and the subject matter only
        // to the recipient.
        Some(self.save(None, source.into_raw(), thread))
    }

    fn save(&mut self, id: Option<&str>, raw: Vec<u8>, thread: Option<&str>) -> String {
        let message = self.store(raw, thread, &["DRAFT"], now()).id;
        let id = id.map_or_else(
            || format!("r-358{:016}", self.history * 7919),
            str::to_owned,
        );
        self.drafts.insert(
            id.clone(),
            Draft {
                message,
                listings_before: self.draft_listings,
            },
        );
        id
    }
}
