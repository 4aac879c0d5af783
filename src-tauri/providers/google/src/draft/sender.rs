//! Which of the owner's addresses a draft is from, and what Gmail's settings say for it.

use super::domains::organisation;
use crate::api::SendAs;
use crate::route::reads;
use vestibule_custody::ConnectedAccount;
use vestibule_custody::Reader;
use vestibule_mail::parse_recipient;
use vestibule_protocol::{ApiRoute, Code, DraftWrite, Grant, Mailbox, Result};

/// The addresses that the owner may write from.
pub struct Senders<'a> {
    pub account: &'a ConnectedAccount,
    aliases: Vec<SendAs>,
}

impl<'a> Senders<'a> {
    pub async fn of(reader: &'a Reader) -> Result<Self> {
        let account = reader.account();
        // An account that cannot read mail cannot list them.
        let can_list = account.capabilities.contains(&Grant::MailRead);
        let mut aliases = if can_list {
            reads(reader).aliases().await?
        } else {
            Vec::new()
        };
        aliases.retain(|alias| alias.is_primary || alias.verification_status == "accepted");
        Ok(Self { account, aliases })
    }

    pub fn default_alias(&self) -> Option<&SendAs> {
        self.aliases.iter().find(|alias| alias.is_default)
    }

    /// The first of `addresses` that is an alias, or else the main address.
    pub fn among<'b>(&self, mut addresses: impl Iterator<Item = &'b String>) -> Option<&SendAs> {
        let alias = |address: &String| {
            self.aliases
                .iter()
                .find(|it| it.send_as_email.eq_ignore_ascii_case(address))
        };
        addresses
            .find_map(alias)
            .or_else(|| self.aliases.iter().find(|alias| alias.is_primary))
    }

    /// The alias that an agent asks to write from. The main address may not be listed as one.
    pub fn chosen(&self, from: &Mailbox) -> Result<Option<&SendAs>> {
        let alias = self
            .aliases
            .iter()
            .find(|alias| from.is(&alias.send_as_email));
        if alias.is_some() || from.is(&self.account.name) {
            return Ok(alias);
        }
        if self.account.route == ApiRoute::Mcp {
            return Err(ApiRoute::only_by_rest("write from an alias"));
        }
        let mut own: Vec<_> = self.addresses().map(String::as_str).collect();
        own.sort_unstable();
        own.dedup();
        Err(Code::BadRequest.saying(format!(
            "`from` must be one of the account's verified addresses: {}.",
            own.join(", ")
        )))
    }

    fn addresses(&self) -> impl Iterator<Item = &String> {
        self.aliases
            .iter()
            .map(|alias| &alias.send_as_email)
            .chain([&self.account.name])
    }

    /// An owner who has only a public address has no organisation, and then nobody is outside it.
    pub fn is_outside(&self, mailbox: &Mailbox) -> bool {
        let own: Vec<_> = self
            .addresses()
            .filter_map(|address| organisation(address))
            .collect();
        !own.is_empty()
            && !self.is_own(mailbox)
            && organisation(&mailbox.address).is_none_or(|theirs| !own.contains(&theirs))
    }

    pub fn is_own(&self, mailbox: &Mailbox) -> bool {
        let inbox = inbox_of(&mailbox.address);
        self.addresses()
            .any(|own| mailbox.is(own) || inbox == inbox_of(own))
    }

    /// A draft from `alias` that has no recipients or subject yet.
    pub fn begin_draft(&self, alias: Option<&SendAs>, text: String, is_signed: bool) -> DraftWrite {
        // Gmail leaves the name of the main address empty, and shows the account's.
        let name = alias
            .map(|alias| &alias.display_name)
            .into_iter()
            .chain(&self.account.person_name);
        let name = name
            .map(|name| name.trim())
            .find(|name| !name.is_empty())
            .map(str::to_owned);
        let from = Mailbox {
            name,
            address: alias
                .map_or(&self.account.name, |alias| &alias.send_as_email)
                .clone(),
        };
        let reply_to = alias
            .and_then(|alias| parse_recipient(&alias.reply_to_address))
            .filter(|it| !it.is(&from.address));
        let (body, signature) = match alias.filter(|_| is_signed) {
            Some(alias) => vestibule_mail::sign(&text, &alias.signature),
            None => (text, None),
        };
        DraftWrite {
            from,
            body,
            signature,
            reply_to,
            route: self.account.route,
            ..DraftWrite::default()
        }
    }
}

/// The address without a tag, as in `owner+shop@example.com`, and without the dots that Gmail
/// ignores.
fn inbox_of(address: &str) -> String {
    let address = address.to_lowercase();
    let (name, host) = address.rsplit_once('@').unwrap_or((&address, ""));
    let name = name.split('+').next().unwrap_or(name);
    match host {
        "gmail.com" | "googlemail.com" => format!("{}@gmail.com", name.replace('.', "")),
        _ => format!("{name}@{host}"),
    }
}
