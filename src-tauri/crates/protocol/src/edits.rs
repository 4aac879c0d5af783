//! The owner's changes to a request, and how one version of a request differs from another.

use crate::{FieldValue, SheetField};
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::BTreeMap;

/// New values, each under the name of an [`crate::EditableField`].
pub type Changes = BTreeMap<String, FieldValue>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditApproval {
    pub id: String,
    /// Of the version that is being changed. Empty means whichever waits now.
    pub digest: String,
    /// A field that is null or left out stays as it is.
    #[serde(deserialize_with = "without_nulls")]
    pub changes: Changes,
}

fn without_nulls<'de, D: Deserializer<'de>>(given: D) -> Result<Changes, D::Error> {
    let given = BTreeMap::<String, Option<FieldValue>>::deserialize(given)?;
    Ok(given
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
        .collect())
}

/// What a request changes in something earlier.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    /// Says what it is compared with.
    pub title: String,
    /// Those that differ, each with its `before`.
    pub fields: Vec<SheetField>,
    /// Every change to the text, with the words around it. Empty if there is none.
    pub text: Vec<Passage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Passage {
    Kept(String),
    Removed(String),
    Added(String),
}
