//! The address at which a browser ends a sign-in, whether caught or pasted. It is parsed, never
//! fetched.

use crate::{Code, Entered, Result};
use serde::{Deserialize, Serialize};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use url::{Host, Url};

const MAX_ADDRESS_BYTES: usize = 8 * 1024;
const MAX_REDIRECT_BYTES: usize = 512;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Redirect {
    pub state: Entered,
    #[serde(default)]
    pub iss: Option<String>,
    #[serde(default)]
    pub code: Option<Entered>,
    #[serde(default)]
    pub error: Option<String>,
}

impl Redirect {
    pub fn parse(address: &str) -> Result<Self> {
        if address.len() > MAX_ADDRESS_BYTES {
            return Err(Code::BadRedirect.into());
        }
        let address = unwrap_pasted(address);
        let (_, query) = address.split_once('?').ok_or(Code::BadRedirect)?;
        let query = query.split('#').next().unwrap_or_default();
        let only = |name: &str| {
            let mut values =
                url::form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| key == name);
            match (values.next(), values.next()) {
                (first, None) => Ok(first
                    .map(|(_, value)| value.into_owned())
                    .filter(|value| !value.is_empty())),
                _ => Err(Code::BadRedirect),
            }
        };
        let (code, error) = (only("code")?, only("error")?);
        match only("state")? {
            Some(state) if code.is_some() || error.is_some() => Ok(Self {
                state: Entered::new(state),
                iss: only("iss")?,
                code: code.map(Entered::new),
                error,
            }),
            _ => Err(Code::BadRedirect.into()),
        }
    }
}

/// The socket that a plain-HTTP loopback address names.
pub fn loopback_socket(address: &str) -> Option<SocketAddr> {
    let url = Url::parse(address).ok()?;
    let ip: IpAddr = match url.host()? {
        Host::Domain("localhost") | Host::Ipv4(Ipv4Addr::LOCALHOST) => Ipv4Addr::LOCALHOST.into(),
        Host::Ipv6(Ipv6Addr::LOCALHOST) => Ipv6Addr::LOCALHOST.into(),
        _ => return None,
    };
    (url.scheme() == "http").then_some((ip, url.port_or_known_default()?).into())
}

/// Refuses a redirect by which a code would cross a network in the clear.
pub fn check_redirect(address: &str, deep_link: &str) -> Result<()> {
    let is_safe = |url: Url| url.scheme() != "http" || loopback_socket(url.as_str()).is_some();
    if address.len() <= MAX_REDIRECT_BYTES && Url::parse(address).is_ok_and(is_safe) {
        return Ok(());
    }
    Err(Code::RedirectRefused.saying(format!(
        "The redirect must be {deep_link}, on loopback, or HTTPS. Give such a one."
    )))
}

/// An address without what copying adds: quotes or brackets around it, spaces, and a terminal's
/// line breaks.
pub fn unwrap_pasted(text: &str) -> String {
    let joined: String = text
        .chars()
        .filter(|c| !c.is_whitespace() && *c != '\u{feff}')
        .collect();
    joined
        .trim_matches(['"', '\'', '`', '<', '>', '“', '”', '‘', '’'])
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_people_paste_them() {
        let query = "state=s1&iss=https://accounts.google.com&code=4/0Ab&scope=email%20openid";
        for pasted in [
            format!("http://127.0.0.1:5000/?{query}"),
            format!("127.0.0.1:5000/?{query}#"),
            format!("\u{feff} \"http://localhost:1/?{query}\"\r\n"),
            format!(
                "<app.vestibule.desktop:/oauth/google?{}>",
                query.replace("co", "c\no")
            ),
        ] {
            let redirect = Redirect::parse(&pasted).unwrap();
            assert_eq!(redirect.state.expose(), "s1");
            assert_eq!(redirect.code.unwrap().expose(), "4/0Ab");
            assert_eq!(redirect.iss.unwrap(), "https://accounts.google.com");
        }
    }

    #[test]
    fn other_addresses_are_refused() {
        for pasted in [
            "",
            "4/0Ab",
            "http://localhost/?state=s",
            "x?code=c",
            "x?state=a&state=b&code=c",
        ] {
            assert_eq!(
                Redirect::parse(pasted).unwrap_err().error,
                Code::BadRedirect,
                "{pasted}"
            );
        }
    }

    #[test]
    fn a_redirect_does_not_print_its_code() {
        let printed = format!(
            "{:?}",
            Redirect::parse("x?state=the-state&code=the-code").unwrap()
        );
        assert!(!printed.contains("the-"), "{printed}");
    }
}
