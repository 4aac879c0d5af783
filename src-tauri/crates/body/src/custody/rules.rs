//! A provider's list of the requests that may be made to it.

use super::ApiRequest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Getting, checking or ending a grant. Custody adds no stored token.
    SignIn,
    /// Safe to repeat.
    Read,
    /// Needs a permit from the ledger.
    Write,
}

pub struct Rule {
    purpose: Purpose,
    method: &'static str,
    /// Host and path. `*` stands for one whole segment.
    place: &'static str,
    body: fn(&[u8]) -> bool,
}

impl Rule {
    pub const fn new(purpose: Purpose, method: &'static str, place: &'static str) -> Self {
        Self { purpose, method, place, body: |_| true }
    }

    /// For an address at which the body says what is done, such as an MCP server's.
    pub const fn with_body(self, body: fn(&[u8]) -> bool) -> Self {
        Self { body, ..self }
    }

    pub fn place_for(&self, purpose: Purpose) -> Option<&'static str> {
        (self.purpose == purpose).then_some(self.place)
    }

    pub fn allows(&self, purpose: Purpose, request: &ApiRequest) -> bool {
        let url = &request.url;
        let pinned =
            url.scheme() == "https" && url.port().is_none() && url.username().is_empty() && url.password().is_none();
        let Some((host, path)) = self.place.split_once('/') else { return false };
        let segments = || url.path_segments().into_iter().flatten();
        pinned
            && (self.purpose, self.method, Some(host)) == (purpose, request.method.as_str(), url.domain())
            && path.split('/').count() == segments().count()
            && path
                .split('/')
                .zip(segments())
                .all(|(rule, segment)| rule == segment || (rule == "*" && !segment.is_empty()))
            && (self.body)(&request.body)
    }
}
