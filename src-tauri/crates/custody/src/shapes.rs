//! The shapes of a provider's answers: the names and types of their fields, and never a value.

use parking_lot::Mutex;
use serde_json::{Map, Value};
use std::collections::BTreeMap;

const MAX_DEPTH: usize = 8;

/// By the kind of request.
#[derive(Default)]
pub struct Shapes(Mutex<BTreeMap<String, Value>>);

impl Shapes {
    pub fn note(&self, request: String, answer: &Value) {
        merge(self.0.lock().entry(request).or_default(), shape(answer, 0));
    }

    pub fn all(&self) -> BTreeMap<String, Value> {
        self.0.lock().clone()
    }
}

fn shape(value: &Value, depth: usize) -> Value {
    match value {
        Value::Null => "null".into(),
        Value::Bool(_) => "boolean".into(),
        Value::Number(_) => "number".into(),
        Value::String(_) => "string".into(),
        _ if depth == MAX_DEPTH => "deeper".into(),
        Value::Array(items) => {
            let mut all = Value::Null;
            items
                .iter()
                .for_each(|item| merge(&mut all, shape(item, depth + 1)));
            Some(all).filter(|all| !all.is_null()).into_iter().collect()
        }
        Value::Object(fields) => {
            let mut all = Map::new();
            for (name, field) in fields {
                merge(
                    all.entry(if is_field_name(name) { name } else { "*" })
                        .or_insert(Value::Null),
                    shape(field, depth + 1),
                );
            }
            all.into()
        }
    }
}

/// Some objects are keyed by their content, such as an address, an id or a label.
fn is_field_name(name: &str) -> bool {
    name.len() <= 40
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
}

fn merge(known: &mut Value, new: Value) {
    match (known, new) {
        (Value::Object(known), Value::Object(new)) => {
            new.into_iter()
                .for_each(|(name, field)| merge(known.entry(name).or_insert(Value::Null), field));
        }
        (Value::Array(known), Value::Array(new)) => {
            match (known.first_mut(), new.into_iter().next()) {
                (Some(known), Some(new)) => merge(known, new),
                (_, new) => known.extend(new),
            }
        }
        (Value::String(known), Value::String(new)) => {
            let mut kinds: Vec<_> = known.split('|').chain(new.split('|')).collect();
            kinds.sort_unstable();
            kinds.dedup();
            *known = kinds.join("|");
        }
        // An object or a list says more than a plain type.
        (known @ (Value::Null | Value::String(_)), new) => *known = new,
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_shape_has_every_field_and_no_content() {
        let shapes = Shapes::default();
        let rows = json!([
            {"title": "Secret", "due": null}, {"title": "Plan", "due": "2027-01-01", "tags": []}
        ]);
        shapes.note(
            "list".into(),
            &json!({"rows": rows, "by": {"owner@example.com": 1, "Private Label": 2}}),
        );
        let expected = json!({
            "rows": [{"title": "string", "due": "null|string", "tags": []}],
            "by": {"*": "number"}
        });
        assert_eq!(shapes.all()["list"], expected);
    }
}
