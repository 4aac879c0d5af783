//! People's names. Slack gives only their ids, and one request for each.

use crate::api;
use futures::future::join_all;
use parking_lot::Mutex;
use serde::Deserialize;
use std::collections::{BTreeSet, HashMap};
use vestibule_custody::Reader;
use vestibule_custody::json::or_default;
use vestibule_protocol::Result;
use vestibule_support::clock::Deadline;
use vestibule_toolkit::text::line;

const KEPT_SECONDS: u32 = 3600;
/// Slack allows about 100 such requests a minute.
const MAX_ASKED_AT_ONCE: usize = 60;

/// By id.
pub type Names = HashMap<String, String>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Person {
    #[serde(deserialize_with = "or_default")]
    name: String,
    #[serde(deserialize_with = "or_default")]
    real_name: String,
    pub team_id: Option<String>,
    /// A guest.
    pub is_restricted: bool,
    pub is_stranger: bool,
}

impl Person {
    pub fn name(&self) -> String {
        line(if self.real_name.is_empty() {
            &self.name
        } else {
            &self.real_name
        })
    }
}

pub async fn person(reader: &Reader, id: &str) -> Result<Person> {
    #[derive(Deserialize)]
    struct Answer {
        user: Person,
    }
    Ok(api::get::<Answer>(reader, "users.info", &[("user", id)])
        .await?
        .user)
}

#[derive(Default)]
struct Kept(Mutex<HashMap<String, (String, Deadline)>>);

/// Someone who cannot be looked up is left out, and is then shown by their id.
pub async fn names(reader: &Reader, ids: BTreeSet<&str>) -> Names {
    let kept = reader.memory::<Kept>();
    let unknown: Vec<_> = {
        let mut kept = kept.0.lock();
        kept.retain(|_, (_, until)| !until.passed());
        ids.iter()
            .filter(|id| !kept.contains_key(**id))
            .take(MAX_ASKED_AT_ONCE)
            .map(|id| (*id).to_owned())
            .collect()
    };
    let found = join_all(unknown.iter().map(|id| person(reader, id))).await;
    let mut kept = kept.0.lock();
    for (id, person) in unknown.into_iter().zip(found) {
        kept.extend(
            person
                .ok()
                .map(|person| (id, (person.name(), Deadline::after(KEPT_SECONDS)))),
        );
    }
    ids.into_iter()
        .filter_map(|id| Some((id.to_owned(), kept.get(id)?.0.clone())))
        .collect()
}
