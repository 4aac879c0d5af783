//! `settings.json`, read at each use so that an edit needs no restart.

use parking_lot::Mutex;
use serde_json::{Map, Value};
use std::path::PathBuf;
use std::sync::Arc;
use vestibule_custody::Custody;
use vestibule_home::{Home, write_private};
use vestibule_protocol::{Apps, Code, Problem, Provider, Result, SetApps, Topic, unwrap_pasted};
use vestibule_support::{Announcer, blocking};
use vestibule_toolkit::Setup;

pub const SETTINGS_FILE: &str = "settings.json";
const MAX_SETTINGS_BYTES: u64 = 64 * 1024;
const MAX_VALUE_BYTES: usize = 512;

pub struct Settings {
    file: PathBuf,
    /// Held during a change, so that two changes to the file cannot cross.
    changing: Mutex<()>,
    custody: Arc<Custody>,
    announcer: Announcer,
}

struct Setting {
    /// Under `oauthApps`.
    path: [&'static str; 2],
    variable: &'static str,
}

const GITHUB_CLIENT_ID: Setting = Setting {
    path: ["github", "clientId"],
    variable: "VESTIBULE_GITHUB_OAUTH_CLIENT_ID",
};
const LINEAR_CLIENT_ID: Setting = Setting {
    path: ["linear", "clientId"],
    variable: "VESTIBULE_LINEAR_OAUTH_CLIENT_ID",
};
const LINEAR_REDIRECT: Setting = Setting {
    path: ["linear", "redirectUri"],
    variable: "VESTIBULE_LINEAR_OAUTH_REDIRECT_URI",
};
const SLACK_CLIENT_ID: Setting = Setting {
    path: ["slack", "clientId"],
    variable: "VESTIBULE_SLACK_OAUTH_CLIENT_ID",
};

impl Settings {
    pub fn new(home: &Home, custody: Arc<Custody>, announcer: Announcer) -> Self {
        Self {
            file: home.path().join(SETTINGS_FILE),
            changing: Mutex::default(),
            custody,
            announcer,
        }
    }

    /// What this provider's sign-in is made from.
    pub fn setup(&self, provider: Provider) -> Setup {
        Setup {
            sender: self.custody.sign_in_sender(provider),
            clients: self.custody.clients(provider),
            apps: self.apps(),
        }
    }

    pub fn apps(&self) -> Result<Apps> {
        let file = self.read()?;
        let mut overridden_by = Vec::new();
        let mut value = |setting: &Setting| {
            if let Some(text) = std::env::var(setting.variable)
                .ok()
                .and_then(|text| tidy(&text))
            {
                overridden_by.push(setting.variable.to_owned());
                return Ok(Some(text));
            }
            match file.pointer(&format!("/oauthApps/{}", setting.path.join("/"))) {
                None | Some(Value::Null) => Ok(None),
                Some(Value::String(text)) => Ok(tidy(text)),
                Some(_) => Err(unusable(&format!(
                    "has no quotes around oauthApps.{}",
                    setting.path.join(".")
                ))),
            }
        };
        Ok(Apps {
            github_client_id: value(&GITHUB_CLIENT_ID)?,
            linear_client_id: value(&LINEAR_CLIENT_ID)?,
            linear_redirect_uri: value(&LINEAR_REDIRECT)?,
            slack_client_id: value(&SLACK_CLIENT_ID)?,
            github_secret_held: self.custody.clients(Provider::Github).has_app_secret(),
            overridden_by,
        })
    }

    pub fn set_apps(&self, request: &SetApps) -> Result<Apps> {
        let changes = [
            (GITHUB_CLIENT_ID, &request.github_client_id),
            (LINEAR_CLIENT_ID, &request.linear_client_id),
            (LINEAR_REDIRECT, &request.linear_redirect_uri),
            (SLACK_CLIENT_ID, &request.slack_client_id),
        ];
        let secret = request.github_secret.as_ref().map(|secret| secret.expose());
        if changes
            .iter()
            .filter_map(|(_, value)| value.as_ref())
            .chain(secret)
            .any(|value| value.len() > MAX_VALUE_BYTES)
        {
            return Err(Code::TooLarge.into());
        }
        if request
            .linear_redirect_uri
            .as_deref()
            .and_then(tidy)
            .is_some_and(|uri| url::Url::parse(&uri).is_err())
        {
            return Err(Code::BadRequest.saying(
                "Give the redirect as a whole address, such as \
                 http://localhost:47821/oauth/linear.",
            ));
        }
        blocking(|| {
            let _changing = self.changing.lock();
            let mut file = self.read()?;
            for (setting, value) in changes
                .iter()
                .filter_map(|(setting, value)| Some((setting, value.as_ref()?)))
            {
                let [app, name] = setting.path;
                let app = section(&mut file, &["oauthApps", app])?;
                match tidy(value) {
                    Some(value) => app.insert(name.to_owned(), value.into()),
                    None => app.shift_remove(name),
                };
            }
            write_private(&self.file, format!("{file:#}\n").as_bytes())?;
            secret.map_or(Ok(()), |secret| {
                self.custody
                    .clients(Provider::Github)
                    .set_app_secret(tidy(secret))
            })
        })?;
        self.announcer.changed(Topic::Settings);
        self.announcer.changed(Topic::Accounts);
        self.apps()
    }

    fn read(&self) -> Result<Value> {
        let path = &self.file;
        let Ok(metadata) = path.metadata() else {
            return Ok(Map::new().into());
        };
        if !metadata.is_file() || metadata.len() > MAX_SETTINGS_BYTES {
            return Err(unusable("is not a file of at most 64 KB"));
        }
        let bytes = std::fs::read(path).map_err(|_| unusable("cannot be opened"))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let settings = serde_json::from_str::<Map<_, _>>(&text);
        settings.map(Value::from).map_err(|error| {
            unusable(&format!(
                "is not a JSON object (line {}, column {})",
                error.line(),
                error.column()
            ))
        })
    }
}

/// Whatever else the owner keeps in the file stays as it is.
fn section<'a>(file: &'a mut Value, path: &[&str]) -> Result<&'a mut Map<String, Value>> {
    let within = path.iter().try_fold(file, |value, name| {
        Some(
            value
                .as_object_mut()?
                .entry(*name)
                .or_insert_with(|| Map::new().into()),
        )
    });
    within
        .and_then(Value::as_object_mut)
        .ok_or_else(|| unusable(&format!("has no object at {}", path.join("."))))
}

fn tidy(text: &str) -> Option<String> {
    Some(unwrap_pasted(text)).filter(|text| !text.is_empty())
}

fn unusable(cause: &str) -> Problem {
    Code::BadSettings.saying(format!(
        "{SETTINGS_FILE} {cause}. Correct it, or delete it and set the values again."
    ))
}
