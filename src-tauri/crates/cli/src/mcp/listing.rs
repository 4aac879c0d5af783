//! The tool list. It needs no body, and each byte of it costs a model's attention.

use rmcp::model::ToolAnnotations;
use schemars::{
    Schema, generate::SchemaSettings, transform::RecursiveTransform, transform::Transform,
};
use serde_json::{Value, json};
use std::time::Duration;
use vestibule_home::Home;
use vestibule_protocol::tools::{Effect, Listing, Tool};

/// How often the copy of the grants is looked at. The body and other servers write it too.
const LOOK_EVERY: Duration = Duration::from_secs(1);

/// The tools that one agent's grants cover, or all while those are not known.
#[derive(Clone)]
pub struct ToolList {
    pub home: Home,
    pub agent: String,
}

impl ToolList {
    pub fn tools(&self) -> Vec<rmcp::model::Tool> {
        let grants = self.home.load_grants(&self.agent);
        let is_covered = |tool: &Listing| {
            tool.grant
                .zip(grants.as_ref())
                .is_none_or(|(needed, grants)| grants.iter().any(|it| it == needed.as_str()))
        };
        let settings = SchemaSettings::default().with(|settings| settings.meta_schema = None);
        Tool::list(&mut settings.into_generator())
            .into_iter()
            .filter(is_covered)
            .map(describe)
            .collect()
    }

    /// Calls `tell` after each change from now on, until that fails.
    pub fn follow<F: Future<Output = bool>, T: Fn() -> F>(
        &self,
        tell: T,
    ) -> impl Future<Output = ()> + use<F, T> {
        let Self { home, agent } = self.clone();
        let mut known = home.load_grants(&agent);
        async move {
            loop {
                tokio::time::sleep(LOOK_EVERY).await;
                let now = home.load_grants(&agent);
                if now != std::mem::replace(&mut known, now.clone()) && !tell().await {
                    return;
                }
            }
        }
    }
}

fn describe(
    Listing {
        name,
        description,
        effect,
        mut schema,
        ..
    }: Listing,
) -> rmcp::model::Tool {
    let writes = effect.writes();
    // There an empty value erases, so a model that fills in every field needs null to leave one
    // alone.
    let overwrites = effect == Effect::Overwrite;
    RecursiveTransform(drop_noise).transform(&mut schema);
    if !overwrites {
        RecursiveTransform(drop_null).transform(&mut schema);
    }
    let mut schema = std::mem::take(schema.ensure_object());
    // Some models' APIs refuse an object schema without it.
    schema.entry("properties").or_insert(json!({}));
    let annotations = ToolAnnotations::new()
        .read_only(!writes)
        .destructive(overwrites)
        .idempotent(!writes)
        .open_world(effect != Effect::Status);
    rmcp::model::Tool::new(name, description, schema).with_annotations(annotations)
}

/// Drops what tells a model nothing.
fn drop_noise(schema: &mut Schema) {
    for keyword in ["title", "format", "minimum"] {
        schema.remove(keyword);
    }
}

/// An optional argument is one that is not required; null is still accepted.
fn drop_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(real) = types.iter().find(|name| *name != "null").cloned()
    {
        schema.insert("type".to_owned(), real);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
}
