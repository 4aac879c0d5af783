//! A provider's list of the requests that may be made to it.

use crate::ApiRequest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Getting, checking or ending a grant. Custody adds no stored token.
    SignIn,
    /// Safe to repeat.
    Read,
    /// Only the [`crate::Writer`] can send it.
    Write,
}

pub struct Rule {
    purpose: Purpose,
    method: &'static str,
    /// Host and path. `*` stands for one whole segment.
    place: &'static str,
    /// The names of the query parameters that may be given.
    query: &'static [&'static str],
    body: fn(&[u8]) -> bool,
}

impl Rule {
    pub const fn new(purpose: Purpose, method: &'static str, place: &'static str) -> Self {
        Self {
            purpose,
            method,
            place,
            query: &[],
            body: |_| true,
        }
    }

    /// A parameter can turn one request into another, as when it asks for a file's content in place
    /// of its name.
    pub const fn with_query(self, query: &'static [&'static str]) -> Self {
        Self { query, ..self }
    }

    /// For an address at which the body says what is done, such as an MCP server's.
    pub const fn with_body(self, body: fn(&[u8]) -> bool) -> Self {
        Self { body, ..self }
    }

    pub fn place_for(&self, purpose: Purpose) -> Option<&'static str> {
        (self.purpose == purpose).then_some(self.place)
    }

    /// Method, host and path of each of `rules` that has this purpose.
    pub fn list(rules: &[Self], purpose: Purpose) -> Vec<String> {
        rules
            .iter()
            .filter_map(|rule| Some(format!("{} {}", rule.method, rule.place_for(purpose)?)))
            .collect()
    }

    pub fn allows(&self, purpose: Purpose, request: &ApiRequest) -> bool {
        let url = &request.url;
        let pinned = url.scheme() == "https"
            && url.port().is_none()
            && url.username().is_empty()
            && url.password().is_none();
        let Some((host, path)) = self.place.split_once('/') else {
            return false;
        };
        let segments = || url.path_segments().into_iter().flatten();
        pinned
            && (self.purpose, self.method, Some(host))
                == (purpose, request.method.as_str(), url.domain())
            && path.split('/').count() == segments().count()
            && path
                .split('/')
                .zip(segments())
                .all(|(rule, segment)| rule == segment || (rule == "*" && !segment.is_empty()))
            && url
                .query_pairs()
                .all(|(name, _)| self.query.contains(&&*name))
            && (self.body)(&request.body)
    }
}
