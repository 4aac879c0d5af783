//! Requests and replies as the fakes see them: whole, and under their real addresses.

use axum::http::HeaderMap;
use base64::prelude::*;
use bytes::Bytes;
use serde_json::Value;

/// A reply either way, so that a handler can refuse with `?`.
pub(crate) type Outcome<T = Reply> = Result<T, Reply>;

/// One request, as a handler gets it and as the log keeps it.
#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The real address, `https://HOST/PATH?QUERY`, as it was encoded.
    pub url: String,
    pub host: String,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    /// `None` while the request is held, or when its connection was dropped.
    pub status: Option<u16>,
    pub(crate) query: Params,
}

impl Request {
    pub(crate) fn new(method: &str, target: &str, headers: HeaderMap, body: Bytes) -> Self {
        let target = target.strip_prefix('/').unwrap_or(target);
        let (address, query) = target.split_once('?').unwrap_or((target, ""));
        let (host, path) = address.split_once('/').unwrap_or((address, ""));
        Self {
            method: method.into(),
            url: format!("https://{target}"),
            host: host.into(),
            path: format!("/{path}"),
            query: Params::parse(query.as_bytes()),
            headers,
            body,
            status: None,
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn bearer(&self) -> Option<&str> {
        let (scheme, token) = self.header("authorization")?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then_some(token)
    }

    /// A decoded query parameter.
    pub fn param(&self, name: &str) -> Option<&str> {
        self.query.get(name)
    }

    /// A decoded field of a form body.
    pub fn field(&self, name: &str) -> Option<String> {
        self.form().get(name).map(str::to_owned)
    }

    /// The body as JSON, or null.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub(crate) fn form(&self) -> Params {
        let is_form = self
            .header("content-type")
            .is_some_and(|kind| kind.contains("x-www-form-urlencoded"));
        Params::parse(if is_form { &self.body } else { b"" })
    }

    pub(crate) fn basic(&self) -> Option<(String, String)> {
        let pair = BASE64_STANDARD
            .decode(self.header("authorization")?.strip_prefix("Basic ")?)
            .ok()?;
        let pair = String::from_utf8(pair).ok()?;
        pair.split_once(':')
            .map(|(id, secret)| (decode(id), decode(secret)))
    }

    pub(crate) fn segments(&self) -> Vec<String> {
        self.path.split('/').skip(1).map(decode).collect()
    }

    pub(crate) fn number(&self, name: &str) -> Option<usize> {
        self.param(name)?.parse().ok()
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.param(name) == Some("true")
    }

    pub(crate) fn matches(&self, method: &str, fragment: &str) -> bool {
        (method == "*" || self.method.eq_ignore_ascii_case(method)) && self.url.contains(fragment)
    }

    /// The credentials that this request carried.
    pub(crate) fn credentials(&self) -> String {
        const NAMES: [&str; 7] = [
            "code",
            "code_verifier",
            "client_secret",
            "refresh_token",
            "access_token",
            "token",
            "device_code",
        ];
        let (form, json, basic) = (self.form(), self.json(), self.basic());
        let named = NAMES
            .iter()
            .filter_map(|name| form.get(name).or(self.param(name)).or(json[name].as_str()));
        let listed = json["credentials"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let header = basic
            .as_ref()
            .map(|(_, secret)| secret.as_str())
            .or(self.header("authorization"));
        header
            .into_iter()
            .chain(named)
            .chain(listed)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// An error text that repeats the request's credentials, so that passing it on shows up as a
    /// leak.
    pub(crate) fn echo(&self, text: &str) -> String {
        match self.credentials() {
            sent if sent.is_empty() => text.into(),
            sent => format!("{text} (sent: {sent})"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Params(pub Vec<(String, String)>);

impl Params {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(url::form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.0
            .iter()
            .filter(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
            .collect()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Reply {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Bytes,
}

impl Reply {
    pub fn empty(status: u16) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: Bytes::new(),
        }
    }

    pub fn new(status: u16, content_type: &str, body: impl Into<Bytes>) -> Self {
        Self {
            body: body.into(),
            ..Self::empty(status)
        }
        .header("content-type", content_type)
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::new(status, "application/json; charset=utf-8", body.to_string())
    }

    pub fn redirect(status: u16, location: &str) -> Self {
        Self::empty(status).header("location", location)
    }

    /// Sets a header, replacing one of the same name.
    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers
            .retain(|(present, _)| !present.eq_ignore_ascii_case(name));
        self.headers.push((name.into(), value.to_string()));
        self
    }
}

fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text)
        .decode_utf8_lossy()
        .into_owned()
}

pub(crate) fn encode_form<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs(pairs)
        .finish()
}

/// Leaves out an object's null and empty-array members, as Google and Linear do.
pub(crate) fn sparse(mut value: Value) -> Value {
    if let Some(members) = value.as_object_mut() {
        members
            .retain(|_, member| !member.is_null() && !member.as_array().is_some_and(Vec::is_empty));
    }
    value
}

/// One page of a list, and the opaque token of the next. `None` for a token that this function did
/// not make.
pub(crate) fn paged<T>(
    mut items: Vec<T>,
    token: Option<&str>,
    size: usize,
) -> Option<(Vec<T>, Option<String>)> {
    let start: usize = match token.filter(|token| !token.is_empty()) {
        Some(token) => String::from_utf8(BASE64_URL_SAFE.decode(token).ok()?)
            .ok()?
            .strip_prefix("at:")?
            .parse()
            .ok()?,
        None => 0,
    };
    let end = start.saturating_add(size);
    let next = (end < items.len()).then(|| page_token(end));
    items.truncate(end);
    Some((items.split_off(start.min(items.len())), next))
}

pub(crate) fn page_token(offset: usize) -> String {
    BASE64_URL_SAFE.encode(format!("at:{offset}"))
}

/// Seconds since the epoch.
pub(crate) fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

pub(crate) fn timestamp(second: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(second).unwrap_or_default()
}

pub(crate) fn strings<const N: usize>(items: [&str; N]) -> Vec<String> {
    items.map(str::to_owned).into()
}
