//! What the owner sees of a write. The dialog, the window and the command line draw this, and know
//! no kind of write.

use serde::{Deserialize, Serialize};

/// Everything that would be written, and nothing of it cut.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sheet {
    /// Tells it from the other requests that wait.
    pub title: String,
    /// The approving button's label.
    pub verb: String,
    /// Ends the sentence "The agent asks to".
    pub intent: String,
    /// One line for receipts and the activity log.
    pub summary: String,
    pub fields: Vec<SheetField>,
    /// The long text that is written.
    pub text: Option<String>,
    /// The long text that is overwritten.
    pub replaced_text: Option<String>,
    /// What the owner can change before approving.
    pub editable: Vec<EditableField>,
    /// Severe ones first. They follow how things stand, so the digest leaves them out.
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SheetField {
    pub label: String,
    /// Several for a list, such as one of recipients.
    pub values: Vec<SheetValue>,
    /// What the field holds now, if the write sets it anew.
    pub before: Option<String>,
    /// The provider's page of what the field names.
    pub link: Option<String>,
    /// It is content, and not the place where the content goes.
    pub is_content: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SheetValue {
    pub text: String,
    pub marks: Vec<Mark>,
}

/// A few words about a value, such as "Public".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    pub text: String,
    /// It calls for a second look. The others are only good to know.
    pub is_loud: bool,
}

impl Mark {
    pub fn quiet(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            is_loud: false,
        }
    }

    pub fn loud(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            is_loud: true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warning {
    pub severe: bool,
    pub text: String,
}

impl SheetField {
    pub fn new(label: &str, text: impl ToString) -> Self {
        Self::list(label, [(text.to_string(), Vec::new())])
    }

    pub fn content(label: &str, text: impl ToString) -> Self {
        Self {
            is_content: true,
            ..Self::new(label, text)
        }
    }

    /// Each value has its text and its marks.
    pub fn list(label: &str, values: impl IntoIterator<Item = (String, Vec<Mark>)>) -> Self {
        let values = values
            .into_iter()
            .map(|(text, marks)| SheetValue { text, marks });
        Self {
            label: label.to_owned(),
            values: values.collect(),
            ..Self::default()
        }
    }

    /// The values as one text, without their marks.
    pub fn after(&self) -> String {
        self.values
            .iter()
            .map(|value| value.text.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Sheet {
    /// Each marked value, and its marks in words.
    pub fn marks(&self) -> Vec<(&str, String)> {
        let values = self.fields.iter().flat_map(|field| &field.values);
        let words = |marks: &[Mark]| {
            marks
                .iter()
                .map(|mark| mark.text.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        };
        values
            .filter(|value| !value.marks.is_empty())
            .map(|value| (value.text.as_str(), words(&value.marks)))
            .collect()
    }

    /// The fields as label and plain text.
    pub fn rows(&self) -> Vec<(&str, String)> {
        let text = |field: &SheetField| match (&field.before, field.after()) {
            (Some(before), after) if *before != after => format!("{before} → {after}"),
            (_, after) => after,
        };
        self.fields
            .iter()
            .map(|field| (field.label.as_str(), text(field)))
            .collect()
    }
}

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
