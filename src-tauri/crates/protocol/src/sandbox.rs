//! Where a sandbox home sends the addresses of providers.

use url::{Host, Position, Url};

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
            loopback
                && url.scheme() == "http"
                && url.as_str() == format!("{}/", url.origin().ascii_serialization())
        });
        url.map(Self)
            .ok_or("a sandbox is on this machine: use http://127.0.0.1:PORT")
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
