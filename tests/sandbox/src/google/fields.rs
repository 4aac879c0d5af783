//! `fields` masks, such as `nextPageToken,files(id,owners/emailAddress)`.

use std::{collections::BTreeMap, iter::Peekable, str::Chars};

use serde_json::Value;

#[derive(Default)]
pub(super) struct Mask {
    whole: bool,
    members: BTreeMap<String, Mask>,
}

impl Mask {
    pub fn parse(text: &str) -> Option<Self> {
        let (mut mask, mut input) = (Self::default(), text.chars().peekable());
        mask.read_list(&mut input)?;
        input.next().is_none().then_some(mask)
    }

    fn read_list(&mut self, input: &mut Peekable<Chars>) -> Option<()> {
        self.read_path(input)?;
        while input.next_if_eq(&',').is_some() {
            self.read_path(input)?;
        }
        Some(())
    }

    fn read_path(&mut self, input: &mut Peekable<Chars>) -> Option<()> {
        let name: String =
            std::iter::from_fn(|| input.next_if(|next| !",/()".contains(*next))).collect();
        let member = match name.trim() {
            "" => return None,
            "*" => self,
            name => self.members.entry(name.into()).or_default(),
        };
        match input.next_if(|next| "/(".contains(*next)) {
            Some('/') => member.read_path(input),
            Some(_) => member
                .read_list(input)
                .and(input.next_if_eq(&')'))
                .map(drop),
            None => {
                member.whole = true;
                Some(())
            }
        }
    }

    /// The first name, at the top or among a list's items, that is not in the space-separated
    /// `known`.
    pub fn unknown(&self, known: &str) -> Option<&str> {
        self.members.iter().find_map(|(name, inner)| {
            if !known.split_whitespace().any(|field| field == name) {
                return Some(name.as_str());
            }
            let is_list =
                ["files", "items", "messages", "drafts", "message"].contains(&name.as_str());
            inner.unknown(known).filter(|_| is_list)
        })
    }

    pub fn apply(&self, value: &mut Value) {
        match value {
            _ if self.whole => {}
            Value::Array(items) => items.iter_mut().for_each(|item| self.apply(item)),
            Value::Object(members) => {
                members.retain(|name, member| {
                    self.members
                        .get(name)
                        .map(|inner| inner.apply(member))
                        .is_some()
                });
            }
            _ => {}
        }
    }
}
