//! Which addresses may be opened in the owner's browser.

use url::Url;
use vestibule_protocol::{Code, Provider, Result, Sandbox};

/// The address to hand to the browser: a provider's own page, or one on `own_page`'s origin, which
/// is the redirect that the owner registered for a Web client.
pub fn browser_address(
    address: &str,
    own_page: Option<&Url>,
    sandbox: Option<&Sandbox>,
) -> Result<String> {
    let refused = || {
        let titles: Vec<_> = Provider::ALL
            .iter()
            .map(|provider| provider.title())
            .collect();
        Code::Forbidden.saying(format!(
            "Vestibule opens only pages of these: {}.",
            titles.join(", ")
        ))
    };
    let url = Url::parse(address).map_err(|_| refused())?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refused());
    }
    let is_providers = |host: &str| {
        let mut known = Provider::ALL
            .iter()
            .flat_map(|provider| provider.facts().page_hosts);
        known.any(|known| host == *known || known.starts_with('.') && host.ends_with(known))
    };
    if url.scheme() == "https" && url.port().is_none() && url.domain().is_some_and(is_providers) {
        return Ok(sandbox.map_or_else(|| url.to_string(), |sandbox| sandbox.rewrite(&url)));
    }
    let is_own = matches!(url.scheme(), "http" | "https")
        && own_page.is_some_and(|own| own.origin() == url.origin());
    if is_own {
        Ok(url.into())
    } else {
        Err(refused())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_providers_pages_are_opened() {
        let sandbox: Sandbox = "http://127.0.0.1:9".parse().unwrap();
        let opened = browser_address(
            "https://github.com/login/device?a=b#c",
            None,
            Some(&sandbox),
        );
        assert_eq!(
            opened.unwrap(),
            "http://127.0.0.1:9/github.com/login/device?a=b#c"
        );
        for address in [
            "https://github.com.example.com/",
            "http://github.com/",
            "https://x@github.com/",
            "file:///etc",
            "https://github.com:1/",
        ] {
            assert_eq!(
                browser_address(address, None, None).unwrap_err().error,
                Code::Forbidden,
                "{address}"
            );
        }
        for address in [
            "http://example.com:9",
            "https://127.0.0.1:9",
            "http://127.0.0.1:9/path",
            "http://a@127.0.0.1:9",
        ] {
            assert!(
                address
                    .parse::<Sandbox>()
                    .unwrap_err()
                    .contains("on this machine"),
                "{address}"
            );
        }
    }
}
