//! The owner's changes to a request, and how one version of a request differs from another.

use crate::SheetField;
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::BTreeMap;

/// New values, each under the name of an [`EditableField`].
pub type Changes = BTreeMap<String, FieldValue>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum FieldValue {
    Text(String),
    List(Vec<String>),
}

impl FieldValue {
    /// A list has one item on each line.
    pub fn to_text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::List(items) => items.join("\n"),
        }
    }
}

/// Something of a write that the owner can change before they approve it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditableField {
    /// As the tool's argument is called.
    pub name: String,
    pub label: String,
    pub value: FieldValue,
    /// It is the write's long text, without what Vestibule adds to that.
    #[serde(default)]
    pub is_long: bool,
}

impl EditableField {
    pub fn new(name: &str, label: &str, value: FieldValue) -> Self {
        Self {
            name: name.to_owned(),
            label: label.to_owned(),
            value,
            is_long: false,
        }
    }

    pub fn long_text(text: &str) -> Self {
        Self {
            is_long: true,
            ..Self::new("body", "Text", FieldValue::Text(text.to_owned()))
        }
    }
}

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
