//! OAuth clients, and the files that Google's console gives for them.

use serde_json::json;
use url::Url;

use super::Google;
use crate::{
    oauth::is_loopback,
    secrets::{SecretKind, Secrets},
    wire::{sparse, strings},
};

pub const DESKTOP_CLIENT: &str = "100000000001-desktop.apps.googleusercontent.com";
/// In the same Cloud project as [`DESKTOP_CLIENT`].
pub const IOS_CLIENT: &str = "100000000001-ios.apps.googleusercontent.com";
/// In the same Cloud project as [`DESKTOP_CLIENT`]. Add its callback to `redirect_uris`.
pub const WEB_CLIENT: &str = "100000000001-web.apps.googleusercontent.com";
/// A Desktop client of an Internal app, for `example.org` accounts only.
pub const WORK_CLIENT: &str = "200000000002-work.apps.googleusercontent.com";
pub const BUNDLE_ID: &str = "app.vestibule.desktop";
/// Somebody else's client.
pub(super) const STRANGER: &str = "900000000009-other.apps.googleusercontent.com";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientKind {
    Desktop,
    Ios,
    Web,
}

#[derive(Clone, Debug)]
pub struct Client {
    pub id: String,
    pub kind: ClientKind,
    /// What a Web client has registered.
    pub redirect_uris: Vec<String>,
    /// The only organisation that may use an Internal app.
    pub internal_to: Option<String>,
    /// The app is in Testing, so new grants last seven days.
    pub testing: bool,
    /// The only people who can sign in while it is.
    pub test_users: Vec<String>,
    pub deleted: bool,
    secret: Option<String>,
}

impl Client {
    pub fn secret(&self) -> Option<&str> {
        self.secret.as_deref()
    }

    pub fn project_number(&self) -> &str {
        self.id
            .split_once('-')
            .map_or(&self.id, |(number, _)| number)
    }

    /// The download: JSON, or a property list for an iOS client.
    pub fn file(&self) -> String {
        let (key, redirect_uris) = match self.kind {
            ClientKind::Ios => return self.property_list(),
            ClientKind::Desktop => ("installed", strings(["http://localhost"])),
            ClientKind::Web => ("web", self.redirect_uris.clone()),
        };
        let client = json!({
            "client_id": self.id,
            "project_id": format!("sandbox-{}", self.project_number()),
            "auth_uri": "https://accounts.google.com/o/oauth2/auth",
            "token_uri": "https://oauth2.googleapis.com/token",
            "auth_provider_x509_cert_url": "https://www.googleapis.com/oauth2/v1/certs",
            "client_secret": self.secret,
            "redirect_uris": redirect_uris,
        });
        json!({key: sparse(client)}).to_string()
    }

    fn property_list(&self) -> String {
        let entries = [
            ("CLIENT_ID", &*self.id),
            ("REVERSED_CLIENT_ID", &self.reversed_id()),
            ("PLIST_VERSION", "1"),
            ("BUNDLE_ID", BUNDLE_ID),
        ]
        .map(|(key, value)| format!("\t<key>{key}</key>\n\t<string>{value}</string>\n"));
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE plist PUBLIC \"-//Apple//DTD \
             PLIST 1.0//EN\" \"http://www.apple.com/DTDs/PropertyList-1.0.dtd\">\n<plist \
             version=\"1.0\">\n<dict>\n{}</dict>\n</plist>",
            entries.concat()
        )
    }

    fn reversed_id(&self) -> String {
        self.id.rsplit('.').collect::<Vec<_>>().join(".")
    }

    /// The error that Google shows for this redirect, if any.
    pub(super) fn refuses(
        &self,
        redirect: &str,
        desktop_custom_scheme: bool,
    ) -> Option<&'static str> {
        let Ok(url) = Url::parse(redirect) else {
            return Some("invalid_request");
        };
        let custom = !matches!(url.scheme(), "http" | "https");
        let own_scheme =
            [BUNDLE_ID, &self.reversed_id()].contains(&url.scheme()) && !url.has_authority();
        let accepted = match self.kind {
            ClientKind::Desktop => is_loopback(&url) || (custom && desktop_custom_scheme),
            ClientKind::Ios => own_scheme,
            ClientKind::Web => {
                !custom
                    && self
                        .redirect_uris
                        .iter()
                        .any(|registered| registered == redirect)
            }
        };
        (!accepted).then_some(if custom {
            "invalid_request"
        } else {
            "redirect_uri_mismatch"
        })
    }
}

impl Google {
    /// Replaces a client's secret, so that files downloaded earlier stop working.
    pub fn reset_client_secret(&mut self, id: &str) {
        self.client(id).secret = Some(new_secret(&self.secrets));
    }
}

fn new_secret(secrets: &Secrets) -> String {
    secrets.mint(SecretKind::ClientSecret, "GOCSPX-", 28)
}

pub(super) fn defaults(secrets: &Secrets) -> Vec<Client> {
    let client = |id: &str, kind| Client {
        id: id.into(),
        kind,
        redirect_uris: Vec::new(),
        internal_to: None,
        testing: false,
        test_users: Vec::new(),
        deleted: false,
        secret: (kind != ClientKind::Ios).then(|| new_secret(secrets)),
    };
    vec![
        client(DESKTOP_CLIENT, ClientKind::Desktop),
        client(IOS_CLIENT, ClientKind::Ios),
        client(WEB_CLIENT, ClientKind::Web),
        Client {
            internal_to: Some("example.org".into()),
            ..client(WORK_CLIENT, ClientKind::Desktop)
        },
    ]
}
