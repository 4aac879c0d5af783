//! The window's page, through WebDriver. Things are found by the words that the owner sees.

use serde_json::{Value, json};
use vestibule_harness::{eventually, within};
use vestibule_protocol::Problem;
use vestibule_protocol::window::Command;

/// Gives the first control of that name which the owner can use, in the middle of the view.
const FIND: &str = "
    const [selector, name] = arguments;
    const found = [...document.querySelectorAll(selector)]
        .filter((element) => element.innerText.trim() === name && element.getClientRects().length \
        > 0)
        .map((element) => element.control ?? element)
        .find((element) => !element.disabled && element.getAttribute('aria-disabled') !== 'true');
    found?.scrollIntoView({ block: 'center', behavior: 'instant' });
    window.reached = false;
    for (const type of ['click', 'input']) found?.addEventListener(type, () => (reached = true), \
    { once: true });
    return found ?? null;";

pub struct Page {
    http: reqwest::Client,
    /// The WebDriver session's address.
    pub url: String,
}

impl Page {
    pub(crate) fn new(port: u16) -> Self {
        let http = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .pool_max_idle_per_host(0);
        Self {
            http: http.build().expect("a plain HTTP client"),
            url: format!("http://127.0.0.1:{port}/session"),
        }
    }

    pub(crate) async fn attach(&mut self) {
        let wanted = json!({"capabilities": {"alwaysMatch": {"timeouts": {"script": 90_000}}}});
        let session = eventually("a WebDriver session", || async {
            self.post("", &wanted).await.ok()
        })
        .await;
        self.url = format!(
            "{}/{}",
            self.url,
            session["sessionId"].as_str().expect("a session")
        );
        eventually("the page to load", || async {
            (!self.text().await.is_empty()).then_some(())
        })
        .await;
    }

    async fn post(&self, path: &str, body: &Value) -> Result<Value, String> {
        let request = self
            .http
            .post(format!("{}{path}", self.url))
            .json(body)
            .send();
        let response = within("WebDriver", request)
            .await
            .map_err(|error| error.to_string())?;
        let succeeded = response.status().is_success();
        let value = response
            .json::<Value>()
            .await
            .map_err(|error| error.to_string())?["value"]
            .take();
        if succeeded {
            Ok(value)
        } else {
            Err(value.to_string())
        }
    }

    /// Runs a function's body in the page, and awaits what it returns.
    pub async fn try_run(&self, script: &str, arguments: Value) -> Result<Value, String> {
        self.post(
            "/execute/sync",
            &json!({"script": script, "args": arguments}),
        )
        .await
    }

    pub async fn run(&self, script: &str) -> Value {
        self.try_run(script, json!([]))
            .await
            .unwrap_or_else(|error| panic!("the script failed: {error}"))
    }

    /// Calls any Tauri command, as a script in the page could.
    pub async fn invoke(&self, name: &str, arguments: Value) -> Result<Value, Value> {
        let script =
            "return __TAURI__.core.invoke(...arguments).then((Ok) => ({ Ok }), (Err) => ({ Err }))";
        serde_json::from_value(
            self.try_run(script, json!([name, arguments]))
                .await
                .expect("a page"),
        )
        .expect("a result")
    }

    pub async fn command(&self, command: Command) -> Result<Value, Problem> {
        let reply = self.invoke("shell", json!({"command": command})).await;
        reply.map_err(|problem| serde_json::from_value(problem).expect("a problem"))
    }

    pub async fn text(&self) -> String {
        let text = self
            .try_run("return document.body.innerText", json!([]))
            .await
            .unwrap_or_default();
        text.as_str().unwrap_or_default().to_owned()
    }

    /// Waits until the page shows these words.
    pub async fn sees(&self, words: &str) {
        eventually(&format!("the page to show {words:?}"), || async {
            self.text().await.contains(words).then_some(())
        })
        .await;
    }

    /// Closes the message at the foot of the window, unless it has gone by itself.
    pub async fn clear_message(&self) {
        let script = "const close = document.querySelector('.notice button:last-child'); \
            close?.click(); return !close";
        eventually("the message to go", || async {
            (self.run(script).await == true).then_some(())
        })
        .await;
    }

    /// Waits for the next one.
    pub async fn message(&self) -> String {
        let script = "return document.querySelector('.notice')?.innerText";
        eventually("a message", || async {
            self.run(script).await.as_str().map(str::to_owned)
        })
        .await
    }

    /// Clicks a button, a checkbox or a fold's title, once it is there.
    pub async fn click(&self, name: &str) {
        self.act_on("button, label, summary", name, &[("click", json!({}))])
            .await;
    }

    pub async fn fill(&self, label: &str, text: &str) {
        // Control-A, then the key that lets go of Control.
        self.act_on(
            "label",
            label,
            &[
                ("value", json!({"text": "\u{E009}a\u{E000}"})),
                ("value", json!({"text": text})),
            ],
        )
        .await;
        let script = "return document.activeElement.value";
        eventually("the text to be typed", || async {
            (self.run(script).await == text).then_some(())
        })
        .await;
    }

    async fn act_on(&self, selector: &str, name: &str, actions: &[(&str, Value)]) {
        eventually(&format!("the control {name:?}"), || async {
            let found = self.try_run(FIND, json!([selector, name])).await.ok()?;
            let element = found.as_object()?.values().next()?.as_str()?;
            for (action, body) in actions {
                self.post(&format!("/element/{element}/{action}"), body)
                    .await
                    .ok()?;
            }
            // The page may have shifted under the pointer.
            (self.run("return reached").await == true).then_some(())
        })
        .await;
    }
}
