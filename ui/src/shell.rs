//! The page's only way out: one command and one event.

use js_sys::JSON;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use vestibule_protocol::window::{Command, Notice};
use vestibule_protocol::{Code, Problem, Result};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["__TAURI__", "core"])]
    async fn invoke(name: &str, arguments: JsValue) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_namespace = ["__TAURI__", "event"])]
    async fn listen(name: &str, handler: &JsValue) -> Result<JsValue, JsValue>;
}

pub async fn send<T: DeserializeOwned>(command: &Command) -> Result<T> {
    #[derive(Serialize)]
    struct Arguments<'a> {
        command: &'a Command,
    }
    let json = serde_json::to_string(&Arguments { command }).map_err(fault)?;
    match invoke("shell", JSON::parse(&json).map_err(fault)?).await {
        Ok(reply) => read(&reply),
        Err(problem) => Err(read(&problem)?),
    }
}

/// Hands over every notice for as long as the page lives.
pub async fn hear(on_notice: impl Fn(Notice) + 'static) -> Result<()> {
    #[derive(Deserialize)]
    struct Event {
        payload: Notice,
    }
    let handler = Closure::<dyn Fn(JsValue)>::new(move |event| {
        on_notice(read(&event).map_or_else(
            |problem| Notice::Failed { problem },
            |event: Event| event.payload,
        ));
    });
    listen("notice", &handler.into_js_value())
        .await
        .map(drop)
        .map_err(fault)
}

fn read<T: DeserializeOwned>(value: &JsValue) -> Result<T> {
    let json = JSON::stringify(value).map_err(fault)?.as_string();
    serde_json::from_str(json.as_deref().unwrap_or("null")).map_err(fault)
}

fn fault<E>(_: E) -> Problem {
    Code::Internal.into()
}
