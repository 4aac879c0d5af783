//! Secrets that act at a provider. They have no `Debug`, `Display` or `Serialize`, and only custody can read them.

use serde::{Deserialize, Serialize};
use url::Url;
use vestibule_protocol::{SignInMethod, Timestamp};
use zeroize::Zeroizing;

#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Token(Zeroizing<String>);

impl Token {
    pub fn new(secret: impl Into<String>) -> Self {
        Self(Zeroizing::new(secret.into()))
    }

    pub(super) fn expose(&self) -> &str {
        &self.0
    }
}

/// For `#[serde(with)]` on the fields of the sealed state, and nowhere else.
pub mod stored {
    use super::Token;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(token: &Token, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(token.expose())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Token, D::Error> {
        Token::deserialize(deserializer)
    }

    pub mod optional {
        use super::*;
        use serde::Serialize;

        pub fn serialize<S: Serializer>(token: &Option<Token>, serializer: S) -> Result<S::Ok, S::Error> {
            token.as_ref().map(Token::expose).serialize(serializer)
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Token>, D::Error> {
            Option::deserialize(deserializer)
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    Oauth {
        issuer: Box<Issuer>,
        tokens: Tokens,
    },
    ApiKey(#[serde(with = "stored")] Token),
    /// Nothing is held: `gh` is asked each time, for the account's login.
    GhLogin,
}

impl Credential {
    pub const fn method(&self) -> SignInMethod {
        match self {
            Self::Oauth { .. } => SignInMethod::Oauth,
            Self::ApiKey(_) => SignInMethod::ApiKey,
            Self::GhLogin => SignInMethod::GhLogin,
        }
    }

    /// Whether a rejected token can be exchanged for a new one.
    pub const fn can_be_renewed(&self) -> bool {
        matches!(self, Self::Oauth { tokens: Tokens { refresh: Some(_), .. }, .. })
    }

    pub fn issuer(&self) -> Option<&Issuer> {
        match self {
            Self::Oauth { issuer, .. } => Some(issuer),
            Self::ApiKey(_) | Self::GhLogin => None,
        }
    }
}

/// The client and the server that a grant came from. It keeps them, whatever the owner sets later.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Issuer {
    pub client_id: String,
    pub token_url: Url,
    pub revoke_url: Option<Url>,
    /// RFC 8707: what the token is for.
    pub resource: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Tokens {
    #[serde(with = "stored")]
    pub access: Token,
    #[serde(with = "stored::optional")]
    pub refresh: Option<Token>,
    /// When to stop using `access`, a little before the provider would.
    pub renew_at: Option<Timestamp>,
}
