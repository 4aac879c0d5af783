//! The device flow.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Github;
use crate::{
    oauth, page,
    secrets::{SecretKind, random},
    wire::{Outcome, Reply, Request, encode_form, now},
};

const LIFE: i64 = 900;

enum Decision {
    Waiting,
    Denied,
    AllowedBy(String),
}

pub(super) struct Device {
    code: String,
    user_code: String,
    client_id: String,
    scope: String,
    interval: u64,
    last_poll: Option<Instant>,
    expires_at: i64,
    decision: Decision,
}

/// GitHub's OAuth endpoints read a form, JSON or the query.
pub(super) fn argument(request: &Request, name: &str) -> String {
    let elsewhere = || {
        request.json()[name]
            .as_str()
            .or(request.param(name))
            .unwrap_or_default()
            .to_owned()
    };
    request.field(name).unwrap_or_else(elsewhere)
}

/// Form-encoded, unless JSON was asked for.
pub(super) fn answer(request: &Request, status: u16, body: &Value) -> Reply {
    if request
        .header("accept")
        .is_some_and(|accepted| accepted.contains("application/json"))
    {
        return Reply::json(status, body);
    }
    let text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let fields: Vec<_> = body
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (name, text(value)))
        .collect();
    let form = encode_form(
        fields
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str())),
    );
    Reply::new(
        status,
        "application/x-www-form-urlencoded; charset=utf-8",
        form,
    )
}

fn error_body(request: &Request, code: &str) -> Value {
    let description = request.echo(&code.replace('_', " "));
    json!({
        "error": code,
        "error_description": description,
        "error_uri": "https://docs.github.com/apps/oauth-apps"
    })
}

/// The token endpoint's errors come with status 200.
pub(super) fn refusal(request: &Request, code: &str) -> Reply {
    answer(request, 200, &error_body(request, code))
}

impl Github {
    /// The user code of the latest device flow.
    pub fn last_user_code(&self) -> Option<String> {
        self.devices.last().map(|device| device.user_code.clone())
    }

    pub fn expire_device_codes(&mut self) {
        self.devices
            .iter_mut()
            .for_each(|device| device.expires_at = 0);
    }

    pub(super) fn start_device(&mut self, request: &Request) -> Outcome {
        let client_id = argument(request, "client_id");
        if self.app_secret(&client_id).is_none() {
            return Err(Reply::json(404, &json!({"error": "Not Found"})));
        } else if self.switches.device_flow_disabled {
            return Err(answer(
                request,
                400,
                &error_body(request, "device_flow_disabled"),
            ));
        }
        let device = Device {
            code: self.secrets.mint(SecretKind::DeviceCode, "", 40),
            user_code: format!("{}-{}", random(4), random(4)).to_uppercase(),
            client_id,
            scope: argument(request, "scope"),
            interval: self.switches.interval,
            last_poll: None,
            expires_at: now() + LIFE,
            decision: Decision::Waiting,
        };
        let body = json!({
            "device_code": device.code,
            "user_code": device.user_code,
            "verification_uri": "https://github.com/login/device",
            "expires_in": LIFE,
            "interval": device.interval,
        });
        self.devices.push(device);
        Ok(answer(request, 200, &body))
    }

    pub(super) fn device_page(&self) -> Reply {
        let accounts = self
            .users
            .iter()
            .enumerate()
            .map(|(at, login)| (login.as_str(), login.clone(), at == 0));
        let code = "<label>Enter the code that Vestibule shows <input type=\"text\" \
            name=\"user_code\" placeholder=\"XXXX-XXXX\" autofocus required></label>";
        page::consent(
            "GitHub device activation",
            &(page::choices("Sign in as", "radio", "account", accounts) + code),
        )
    }

    pub(super) fn enter_code(&mut self, request: &Request) -> Outcome {
        let login = request
            .field("account")
            .filter(|login| self.users.contains(login));
        let login = login.ok_or_else(|| page::dead_end(400, "unknown_account"))?;
        let entered = argument(request, "user_code").trim().to_uppercase();
        let device = self.devices.iter_mut().find(|device| {
            device.user_code == entered
                && now() < device.expires_at
                && matches!(device.decision, Decision::Waiting)
        });
        let device = device.ok_or_else(|| page::dead_end(404, "unknown_or_expired_code"))?;
        let title;
        (device.decision, title) = match oauth::allowed(request) {
            true => (Decision::AllowedBy(login), "Your device is now connected"),
            false => (Decision::Denied, "Access denied"),
        };
        Ok(page::page(
            200,
            title,
            "<p>You can go back to Vestibule.</p>",
        ))
    }

    pub(super) fn poll(&mut self, request: &Request, client_id: &str) -> Outcome<Value> {
        let code = argument(request, "device_code");
        let at = self
            .devices
            .iter()
            .position(|device| device.code == code && device.client_id == client_id);
        let at = at.ok_or_else(|| refusal(request, "incorrect_device_code"))?;
        let (device, switches) = (&mut self.devices[at], &mut self.switches);
        if switches.device_flow_disabled {
            return Err(refusal(request, "device_flow_disabled"));
        } else if now() >= device.expires_at {
            return Err(refusal(
                request,
                if switches.other_error_names {
                    "token_expired"
                } else {
                    "expired_token"
                },
            ));
        }
        let previous = device.last_poll.replace(Instant::now());
        let early =
            previous.is_some_and(|poll| poll.elapsed() < Duration::from_secs(device.interval));
        if early || switches.forced_slow_downs > 0 {
            switches.forced_slow_downs = switches.forced_slow_downs.saturating_sub(1);
            self.slow_downs += 1;
            device.interval += switches.slow_down_step;
            let mut body = error_body(request, "slow_down");
            body["interval"] = device.interval.into();
            return Err(answer(request, 200, &body));
        }
        let login = match &device.decision {
            Decision::Waiting => return Err(refusal(request, "authorization_pending")),
            Decision::Denied => return Err(refusal(request, "access_denied")),
            Decision::AllowedBy(login) => login.clone(),
        };
        let scope = self.devices.remove(at).scope;
        Ok(self.issue_token(&login, client_id, &scope))
    }
}
