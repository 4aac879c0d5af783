//! The tool list. It is the same for every agent and needs no body, and each byte of it costs a model's attention.

use rmcp::model::ToolAnnotations;
use schemars::{Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};
use vestibule_protocol::tools::{Listing, Tool};

pub fn tools() -> Vec<rmcp::model::Tool> {
    let settings = SchemaSettings::default().with(|settings| settings.meta_schema = None);
    let mut generator = settings.with_transform(RecursiveTransform(trim)).into_generator();
    Tool::list(&mut generator).into_iter().map(describe).collect()
}

fn describe(Listing { name, description, writes, mut schema }: Listing) -> rmcp::model::Tool {
    let mut schema = std::mem::take(schema.ensure_object());
    // Some models' APIs refuse an object schema without it.
    schema.entry("properties").or_insert(json!({}));
    let annotations = ToolAnnotations::new()
        .read_only(!writes)
        .destructive(name == "work_update")
        .idempotent(!writes)
        .open_world(!matches!(name, "accounts" | "operation_status"));
    rmcp::model::Tool::new(name, description, schema).with_annotations(annotations)
}

/// Drops what tells a model nothing. An optional argument is one that is not required; null is still accepted.
fn trim(schema: &mut Schema) {
    for keyword in ["title", "format", "minimum"] {
        schema.remove(keyword);
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(real) = types.iter().find(|name| *name != "null").cloned()
    {
        schema.insert("type".to_owned(), real);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
}
