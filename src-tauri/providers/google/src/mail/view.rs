//! An account's mail as one agent may see it. Every tool gets its messages through this, from the
//! cache or from Gmail.

use super::content::{Content, Heading};
use super::message_loader::{Loaded, MessageLoader, no_message};
use super::rules::Rules;
use super::shown;
use crate::api::Label;
use crate::route::{reads, require_rest};
use std::sync::Arc;
use vestibule_custody::{ConnectedAccount, Reader};
use vestibule_guard::Query;
use vestibule_protocol::{ApiRoute, Result, list_mailboxes};
use vestibule_toolkit::{Context, Origin};

pub type Message = (Loaded, Arc<Content>);

pub struct AgentView<'a> {
    context: &'a Context<'a>,
    account: &'a ConnectedAccount,
    rules: Rules<'a>,
}

impl<'a> AgentView<'a> {
    pub async fn of(context: &'a Context<'a>, reader: &'a Reader) -> Result<Self> {
        let labels = if context.allowed.guards.has_label_rules() {
            reads(reader).labels().await?
        } else {
            Vec::new()
        };
        Self::with_labels(context, reader, &labels)
    }

    pub fn with_labels(
        context: &'a Context<'a>,
        reader: &'a Reader,
        labels: &[Label],
    ) -> Result<Self> {
        let guards = &context.allowed.guards;
        let is_listed = |name: &str| {
            labels
                .iter()
                .any(|label| label.name.eq_ignore_ascii_case(name))
        };
        if !guards
            .only_labels
            .iter()
            .chain(&guards.never_labels)
            .all(|rule| is_listed(&rule.name))
        {
            require_rest(
                reader,
                "tell the owner's own labels, and this agent's rules name one",
            )?;
        }
        let account = reader.account();
        Ok(Self {
            context,
            account,
            rules: Rules::new(&context.allowed.guards, &account.key, labels)?,
        })
    }

    /// One message by its id, with its secrets still in it. One outside the rules is not found.
    pub async fn find(
        context: &'a Context<'a>,
        reader: &'a Reader,
        id: &str,
    ) -> Result<(Self, Message)> {
        let loader = MessageLoader::of(reader);
        let (view, message) = tokio::join!(Self::of(context, reader), loader.message(id));
        let view = view?;
        match message {
            Ok(message) if view.allows(&message.0) => Ok((view, message)),
            Ok(message) if view.rules.cannot_judge(&message.0) => Err(ApiRoute::only_by_rest(
                "read the Reply-To of mail with attachments, which this agent's rule on senders \
                 needs",
            )),
            Ok(_) => {
                context.note_refusal("A message outside its rules.");
                Err(no_message())
            }
            Err(problem) => Err(problem),
        }
    }

    pub fn allows(&self, message: &Loaded) -> bool {
        self.rules.allow(message)
    }

    /// Whether finding this message by `query` could tell the agent something of a secret in it.
    pub fn could_guess(&self, query: &Query, content: &Content) -> bool {
        let (readable, is_withheld) = (&content.readable, self.context.withholder().is_some());
        let visible = || {
            let whole = format!(
                "{} {} {}",
                list_mailboxes(&readable.headers.from),
                readable.headers.subject,
                readable.text
            );
            content.secrets().mask(&whole, |_| " ".to_owned())
        };
        is_withheld && !query.is_empty() && query.could_guess(content.secrets(), visible)
    }

    /// Whether the agent would get another subject than the real one.
    pub fn withholds_from_subject(&self, content: &Content) -> bool {
        let subject = &content.readable.headers.subject;
        self.context.withholder().is_some()
            && content.secrets().mask(subject, |_| String::new()) != *subject
    }

    /// The message as it goes into a result. Its secrets are withheld here, before any text is cut
    /// or paged.
    pub fn show(&self, (message, content): Message) -> Result<Message> {
        let (message, content) = self.withhold(message, content)?;
        self.context
            .note_message(self.account, &message.heading.id, shown::summary(&message));
        Ok((message, content))
    }

    fn withhold(&self, message: Loaded, content: Arc<Content>) -> Result<Message> {
        let Some(withholder) = self
            .context
            .withholder()
            .filter(|_| !content.secrets().is_empty())
        else {
            return Ok((message, content));
        };
        let mut readable = content.readable.clone();
        let origin = Origin {
            account: self.account.key.clone(),
            id: message.heading.id.clone(),
            sender: list_mailboxes(&readable.headers.from),
            subject: readable.headers.subject.clone(),
        };
        let mask = withholder.mask_for(origin, content.secrets())?;
        let headers = &mut readable.headers;
        let people = [
            &mut headers.from,
            &mut headers.reply_to,
            &mut headers.to,
            &mut headers.cc,
            &mut headers.bcc,
        ];
        let people = people
            .into_iter()
            .flatten()
            .flat_map(|person| person.name.iter_mut().chain([&mut person.address]));
        let attachments = readable
            .attachments
            .iter_mut()
            .map(|attachment| &mut attachment.name);
        let texts = [&mut headers.subject, &mut readable.text]
            .into_iter()
            .chain(&mut readable.folded);
        texts
            .chain(people)
            .chain(attachments)
            .for_each(|text| *text = mask(text));

        let content = Content::new(readable, Vec::new());
        let heading = Arc::new(Heading::clone(&message.heading).with(&content));
        Ok((Loaded { heading, ..message }, Arc::new(content)))
    }
}
