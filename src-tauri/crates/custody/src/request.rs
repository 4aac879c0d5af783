//! A request as a provider describes it.

use crate::token::Token;
use base64::{Engine, engine::general_purpose::STANDARD};
use http::{HeaderName, Method, header};
use url::Url;
use vestibule_protocol::{Code, Result};
use zeroize::Zeroizing;

const USUAL_RESPONSE_BYTES: usize = 8 * 1024 * 1024;

#[derive(Clone)]
pub struct ApiRequest {
    pub(crate) method: Method,
    pub(crate) url: Url,
    pub(crate) headers: Vec<(HeaderName, Zeroizing<String>)>,
    pub(crate) body: Zeroizing<Vec<u8>>,
    pub(crate) response_limit: usize,
}

/// A value in a request's body.
#[derive(Clone, Copy)]
pub(crate) enum Field<'a> {
    Text(&'a str),
    Secret(&'a Token),
}

impl<'a> Field<'a> {
    fn expose(self) -> &'a str {
        match self {
            Self::Text(text) => text,
            Self::Secret(token) => token.expose(),
        }
    }
}

impl ApiRequest {
    pub fn new(method: Method, url: Url) -> Self {
        Self {
            method,
            url,
            headers: Vec::new(),
            body: Zeroizing::default(),
            response_limit: USUAL_RESPONSE_BYTES,
        }
    }

    /// `base`, followed by `segments`. Each stays one segment, whatever it holds.
    pub fn to(method: Method, base: &str, segments: &[&str]) -> Result<Self> {
        if segments
            .iter()
            .any(|segment| matches!(*segment, "" | "." | ".."))
        {
            return Err(Code::NotFound.into());
        }
        let mut url = Url::parse(base).map_err(|_| Code::Internal)?;
        if !segments.is_empty() {
            url.path_segments_mut()
                .map_err(|()| Code::Internal)?
                .pop_if_empty()
                .extend(segments);
        }
        Ok(Self::new(method, url))
    }

    pub fn get(base: &str, segments: &[&str]) -> Result<Self> {
        Self::to(Method::GET, base, segments)
    }

    pub fn post(base: &str, segments: &[&str]) -> Result<Self> {
        Self::to(Method::POST, base, segments)
    }

    pub fn query(mut self, name: &str, value: impl ToString) -> Self {
        self.url
            .query_pairs_mut()
            .append_pair(name, &value.to_string());
        self
    }

    pub fn query_if(self, name: &str, value: Option<impl ToString>) -> Self {
        value
            .into_iter()
            .fold(self, |request, value| request.query(name, value))
    }

    pub fn header(mut self, name: HeaderName, value: impl Into<String>) -> Self {
        self.headers.push((name, Zeroizing::new(value.into())));
        self
    }

    pub(crate) fn bearer(self, token: &Token) -> Self {
        self.header(header::AUTHORIZATION, format!("Bearer {}", token.expose()))
    }

    pub(crate) fn basic(self, user: &str, password: &Token) -> Self {
        let pair = Zeroizing::new(format!("{user}:{}", password.expose()));
        self.header(
            header::AUTHORIZATION,
            format!("Basic {}", STANDARD.encode(&*pair)),
        )
    }

    pub fn json(self, value: &serde_json::Value) -> Self {
        self.with_body("application/json", value.to_string())
    }

    /// For a provider that wants the charset named, although JSON has only one.
    pub fn json_with_charset(self, value: &serde_json::Value) -> Self {
        self.with_body("application/json; charset=utf-8", value.to_string())
    }

    pub(crate) fn json_fields(self, fields: &[(&str, Field)]) -> Self {
        self.json(
            &fields
                .iter()
                .map(|(name, field)| (*name, field.expose()))
                .collect(),
        )
    }

    pub(crate) fn form(self, fields: &[(&str, Field)]) -> Self {
        let pairs = fields.iter().map(|(name, field)| (name, field.expose()));
        let form = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(pairs)
            .finish();
        self.with_body("application/x-www-form-urlencoded", form)
    }

    pub fn allow_response_of(self, bytes: usize) -> Self {
        Self {
            response_limit: bytes,
            ..self
        }
    }

    /// Host and path.
    pub(crate) fn place(&self) -> &str {
        &self.url[url::Position::BeforeHost..url::Position::AfterPath]
    }

    fn with_body(self, media_type: &str, body: String) -> Self {
        Self {
            body: Zeroizing::new(body.into_bytes()),
            ..self
        }
        .header(header::CONTENT_TYPE, media_type)
    }
}
