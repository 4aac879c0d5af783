//! A stand-in for the owner at a browser. It talks to loopback only.

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use url::Url;

use crate::{Sandbox, oauth::is_loopback};

/// What the owner does on a consent page.
#[derive(Clone, Debug, Default)]
pub struct Consent {
    deny: bool,
    account: Option<String>,
    only: Option<Vec<String>>,
    without: Vec<String>,
}

impl Consent {
    /// Allows everything, as the account that the page suggests.
    pub fn allow() -> Self {
        Self::default()
    }

    pub fn deny() -> Self {
        Self {
            deny: true,
            ..Self::default()
        }
    }

    /// A Google address, a GitHub login or a workspace's key.
    pub fn account(self, account: &str) -> Self {
        Self {
            account: Some(account.into()),
            ..self
        }
    }

    /// Ticks only the scopes that end like one of these, such as `gmail.readonly`.
    pub fn only(self, scopes: &[&str]) -> Self {
        Self {
            only: Some(scopes.iter().map(|scope| scope.to_string()).collect()),
            ..self
        }
    }

    /// Leaves the scope that ends like this unticked.
    pub fn without(mut self, scope: &str) -> Self {
        self.without.push(scope.into());
        self
    }

    fn ticks(&self, scope: &str) -> bool {
        let named = |names: &Vec<String>| names.iter().any(|name| scope.ends_with(name));
        self.only.as_ref().is_none_or(named) && !named(&self.without)
    }

    /// The fields that the page's form would submit.
    fn fill(&self, html: &str) -> Vec<(&'static str, String)> {
        let mut fields = vec![(
            "decision",
            if self.deny { "deny" } else { "allow" }.to_owned(),
        )];
        let suggested = inputs(html, "account")
            .into_iter()
            .find(|(_, checked)| *checked)
            .map(|(value, _)| value);
        fields.extend(
            self.account
                .clone()
                .or(suggested)
                .map(|account| ("account", account)),
        );
        let scopes = inputs(html, "scope")
            .into_iter()
            .filter(|(scope, _)| self.ticks(scope));
        fields.extend(scopes.map(|(scope, _)| ("scope", scope)));
        fields
    }
}

fn inputs(html: &str, name: &str) -> Vec<(String, bool)> {
    let opening = format!("name=\"{name}\" value=\"");
    let values = html
        .split(&opening)
        .skip(1)
        .filter_map(|rest| rest.split_once('"'));
    values
        .map(|(value, rest)| {
            (
                html_escape::decode_html_entities(value).into(),
                rest.starts_with(" checked"),
            )
        })
        .collect()
}

/// Where a provider sent the browser after consent. It has not been fetched.
#[derive(Clone, Debug)]
pub struct Redirect {
    pub url: String,
}

impl Redirect {
    pub fn param(&self, name: &str) -> Option<String> {
        Url::parse(&self.url)
            .ok()?
            .query_pairs()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into())
    }
}

#[derive(Clone, Debug)]
pub struct Page {
    pub url: String,
    pub status: u16,
    pub headers: reqwest::header::HeaderMap,
    pub body: String,
}

impl Page {
    /// Where a redirect leads.
    pub fn location(&self) -> Option<&str> {
        self.headers.get("location")?.to_str().ok()
    }

    fn stopped(&self) -> String {
        let content = self
            .body
            .split_once("<main>")
            .map_or(&*self.body, |(_, content)| content);
        format!("the browser stopped on a {} page: {content}", self.status)
    }
}

struct Cookie {
    host: String,
    path: String,
    name: String,
    value: String,
}

pub struct Browser {
    sandbox: Sandbox,
    http: reqwest::Client,
    cookies: Mutex<Vec<Cookie>>,
}

impl Browser {
    pub(crate) fn new(sandbox: Sandbox) -> Self {
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(std::time::Duration::from_secs(120))
            .tls_certs_only([]);
        Self {
            sandbox,
            http: http.build().expect("a plain HTTP client"),
            cookies: Mutex::default(),
        }
    }

    /// Goes through a consent page. `address` is the real or the loopback
    /// authorize address, or a loopback page that redirects there.
    ///
    /// Fails, quoting the page, when the provider stops without calling back.
    pub async fn consent(&self, address: &str, consent: Consent) -> Result<Redirect> {
        let mut page = self
            .follow(address, |next| {
                self.sandbox.rewrite(next).starts_with(self.sandbox.url())
            })
            .await?;
        if page.status == 200 && page.body.contains("name=\"decision\"") {
            page = self
                .fetch(&page.url, Some(&consent.fill(&page.body)))
                .await?;
        }
        Ok(Redirect {
            url: page.location().with_context(|| page.stopped())?.into(),
        })
    }

    /// Consents, then fetches the redirect as a real browser would.
    pub async fn sign_in(&self, address: &str, consent: Consent) -> Result<Page> {
        self.visit(&self.consent(address, consent).await?.url).await
    }

    /// Fetches a page with this browser's cookies. Redirects are followed, except to an app's own
    /// scheme.
    pub async fn visit(&self, address: &str) -> Result<Page> {
        self.follow(address, |next| next.starts_with("http")).await
    }

    /// Enters a user code on GitHub's device page, and allows or denies it.
    pub async fn enter_github_code(&self, user_code: &str, consent: Consent) -> Result<()> {
        let form = self.visit("https://github.com/login/device").await?;
        let mut fields = consent.fill(&form.body);
        fields.push(("user_code", user_code.into()));
        let page = self.fetch(&form.url, Some(&fields)).await?;
        ensure!(page.status == 200, page.stopped());
        Ok(())
    }

    async fn follow(&self, address: &str, onward: impl Fn(&str) -> bool) -> Result<Page> {
        let mut address = address.to_owned();
        for _ in 0..10 {
            let page = self.fetch(&address, None).await?;
            let Some(location) = page.location() else {
                return Ok(page);
            };
            address = Url::parse(&page.url)?.join(location)?.into();
            if !onward(&address) {
                return Ok(page);
            }
        }
        bail!("too many redirects")
    }

    async fn fetch(&self, address: &str, form: Option<&[(&str, String)]>) -> Result<Page> {
        let url = Url::parse(&self.sandbox.rewrite(address))?;
        ensure!(
            is_loopback(&url),
            "the stand-in browser opens only loopback addresses, not {url}"
        );
        let mut request = match form {
            Some(form) => self.http.post(url.clone()).form(form),
            None => self.http.get(url.clone()),
        };
        if let Some(cookies) = self.cookies_for(&url) {
            request = request.header("cookie", cookies);
        }
        let response = request.send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        for cookie in headers.get_all("set-cookie") {
            self.remember(&url, cookie.to_str()?);
        }
        Ok(Page {
            url: url.into(),
            status,
            headers,
            body: response.text().await?,
        })
    }

    fn cookies_for(&self, url: &Url) -> Option<String> {
        let cookies = self.cookies.lock();
        let due = cookies.iter().filter(|cookie| {
            url.host_str() == Some(&cookie.host) && url.path().starts_with(&cookie.path)
        });
        due.map(|cookie| format!("{}={}", cookie.name, cookie.value))
            .reduce(|all, next| format!("{all}; {next}"))
    }

    fn remember(&self, url: &Url, header: &str) {
        let pairs: Vec<_> = header
            .split(';')
            .filter_map(|pair| pair.trim().split_once('='))
            .collect();
        let Some((&(name, value), attributes)) = pairs.split_first() else {
            return;
        };
        let attribute = |wanted| {
            attributes
                .iter()
                .find(|(key, _)| key.eq_ignore_ascii_case(wanted))
                .map(|pair| pair.1)
        };
        let folder = url.path().rsplit_once('/').map_or("", |(folder, _)| folder);
        let (host, path) = (
            url.host_str().unwrap_or_default(),
            attribute("path").unwrap_or(folder),
        );
        let mut cookies = self.cookies.lock();
        cookies
            .retain(|cookie| (&*cookie.host, &*cookie.path, &*cookie.name) != (host, path, name));
        if attribute("max-age") != Some("0") {
            cookies.push(Cookie {
                host: host.into(),
                path: path.into(),
                name: name.into(),
                value: value.into(),
            });
        }
    }
}
