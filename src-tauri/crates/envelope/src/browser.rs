//! Which addresses may be opened in the owner's browser, and where a sandbox sends them.

use url::{Host, Position, Url};
use vestibule_protocol::{Code, Result};

const PROVIDER_HOSTS: &[&str] = &[
    "accounts.google.com",
    "calendar.google.com",
    "console.cloud.google.com",
    "console.developers.google.com",
    "docs.google.com",
    "drive.google.com",
    "mail.google.com",
    "myaccount.google.com",
    "github.com",
    "linear.app",
    "mcp.linear.app",
];

/// A loopback server that stands in for every provider.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sandbox(Url);

impl std::str::FromStr for Sandbox {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = Url::parse(text).ok().filter(|url| {
            let loopback = match url.host() {
                Some(Host::Ipv4(address)) => address.is_loopback(),
                Some(Host::Ipv6(address)) => address.is_loopback(),
                _ => false,
            };
            loopback && url.scheme() == "http" && url.as_str() == format!("{}/", url.origin().ascii_serialization())
        });
        url.map(Self).ok_or("a sandbox is on this machine: use http://127.0.0.1:PORT")
    }
}

impl std::fmt::Display for Sandbox {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0[..Position::BeforePath])
    }
}

impl Sandbox {
    /// `https://HOST/PATH` becomes `http://127.0.0.1:PORT/HOST/PATH`.
    pub fn rewrite(&self, real: &Url) -> String {
        format!("{self}/{}", &real[Position::BeforeHost..])
    }
}

/// The address to hand to the browser: a provider's own page, or one on `own_page`'s origin, which is the redirect
/// that the owner registered for a Web client.
pub fn browser_address(address: &str, own_page: Option<&Url>, sandbox: Option<&Sandbox>) -> Result<String> {
    let refused = || Code::Forbidden.saying("Vestibule opens only pages of Google, GitHub and Linear.");
    let url = Url::parse(address).map_err(|_| refused())?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refused());
    }
    if url.scheme() == "https"
        && url.port().is_none()
        && url.domain().is_some_and(|host| PROVIDER_HOSTS.contains(&host))
    {
        return Ok(sandbox.map_or_else(|| url.to_string(), |sandbox| sandbox.rewrite(&url)));
    }
    let is_own = matches!(url.scheme(), "http" | "https") && own_page.is_some_and(|own| own.origin() == url.origin());
    if is_own { Ok(url.into()) } else { Err(refused()) }
}
