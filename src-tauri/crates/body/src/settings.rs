//! `settings.json`, read at each use so that an edit needs no restart.

use crate::core::Core;
use crate::custody::Token;
use serde_json::{Map, Value};
use std::path::PathBuf;
use vestibule_envelope::write_private;
use vestibule_protocol::{Apps, Code, Problem, Result, SetApps, Topic, unwrap_pasted};

pub const SETTINGS_FILE: &str = "settings.json";
const MAX_SETTINGS_BYTES: u64 = 64 * 1024;
const MAX_VALUE_BYTES: usize = 512;

struct Setting {
    /// Under `oauthApps`.
    path: [&'static str; 2],
    variable: &'static str,
}

const GITHUB_CLIENT_ID: Setting =
    Setting { path: ["github", "clientId"], variable: "VESTIBULE_GITHUB_OAUTH_CLIENT_ID" };
const LINEAR_CLIENT_ID: Setting =
    Setting { path: ["linear", "clientId"], variable: "VESTIBULE_LINEAR_OAUTH_CLIENT_ID" };
const LINEAR_REDIRECT: Setting =
    Setting { path: ["linear", "redirectUri"], variable: "VESTIBULE_LINEAR_OAUTH_REDIRECT_URI" };

pub fn apps(core: &Core) -> Result<Apps> {
    let file = read(core)?;
    let mut overridden_by = Vec::new();
    let mut value = |setting: &Setting| {
        if let Some(text) = std::env::var(setting.variable).ok().and_then(|text| tidy(&text)) {
            overridden_by.push(setting.variable.to_owned());
            return Ok(Some(text));
        }
        match file.pointer(&format!("/oauthApps/{}", setting.path.join("/"))) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(tidy(text)),
            Some(_) => Err(unusable(&format!("has no quotes around oauthApps.{}", setting.path.join(".")))),
        }
    };
    Ok(Apps {
        github_client_id: value(&GITHUB_CLIENT_ID)?,
        linear_client_id: value(&LINEAR_CLIENT_ID)?,
        linear_redirect_uri: value(&LINEAR_REDIRECT)?,
        github_secret_held: core.store.state().github_secret.is_some(),
        overridden_by,
    })
}

pub fn set_apps(core: &Core, request: &SetApps) -> Result<Apps> {
    let changes = [
        (GITHUB_CLIENT_ID, &request.github_client_id),
        (LINEAR_CLIENT_ID, &request.linear_client_id),
        (LINEAR_REDIRECT, &request.linear_redirect_uri),
    ];
    let secret = request.github_secret.as_ref().map(|secret| secret.expose());
    if changes.iter().filter_map(|(_, value)| value.as_ref()).chain(secret).any(|value| value.len() > MAX_VALUE_BYTES) {
        return Err(Code::TooLarge.into());
    }
    if request.linear_redirect_uri.as_deref().and_then(tidy).is_some_and(|uri| url::Url::parse(&uri).is_err()) {
        return Err(Code::BadRequest
            .saying("Give the redirect as a whole address, such as http://localhost:47821/oauth/linear."));
    }
    // Inside the commit, so that two changes to the file cannot cross.
    core.store.commit(|state| {
        let mut file = read(core)?;
        for (setting, value) in changes.iter().filter_map(|(setting, value)| Some((setting, value.as_ref()?))) {
            let [app, name] = setting.path;
            let app = section(&mut file, &["oauthApps", app])?;
            match tidy(value) {
                Some(value) => app.insert(name.to_owned(), value.into()),
                None => app.shift_remove(name),
            };
        }
        if let Some(secret) = secret {
            state.github_secret = tidy(secret).map(Token::new);
        }
        write_private(&path(core), format!("{file:#}\n").as_bytes())
    })?;
    core.changed(Topic::Settings);
    core.changed(Topic::Accounts);
    apps(core)
}

fn path(core: &Core) -> PathBuf {
    core.options.home.path().join(SETTINGS_FILE)
}

fn read(core: &Core) -> Result<Value> {
    let path = path(core);
    let Ok(metadata) = path.metadata() else { return Ok(Map::new().into()) };
    if !metadata.is_file() || metadata.len() > MAX_SETTINGS_BYTES {
        return Err(unusable("is not a file of at most 64 KB"));
    }
    let bytes = std::fs::read(path).map_err(|_| unusable("cannot be opened"))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let settings = serde_json::from_str::<Map<_, _>>(&text);
    settings
        .map(Value::from)
        .map_err(|error| unusable(&format!("is not a JSON object (line {}, column {})", error.line(), error.column())))
}

/// Whatever else the owner keeps in the file stays as it is.
fn section<'a>(file: &'a mut Value, path: &[&str]) -> Result<&'a mut Map<String, Value>> {
    let within = path
        .iter()
        .try_fold(file, |value, name| Some(value.as_object_mut()?.entry(*name).or_insert_with(|| Map::new().into())));
    within.and_then(Value::as_object_mut).ok_or_else(|| unusable(&format!("has no object at {}", path.join("."))))
}

fn tidy(text: &str) -> Option<String> {
    Some(unwrap_pasted(text)).filter(|text| !text.is_empty())
}

fn unusable(cause: &str) -> Problem {
    Code::BadSettings.saying(format!("{SETTINGS_FILE} {cause}. Correct it, or delete it and set the values again."))
}
