//! Secrets that act at a provider. None of these types leaves the crate, and a token has no
//! `Debug`, `Display` or `Serialize`.

use crate::Issuer;
use serde::{Deserialize, Serialize};
use vestibule_protocol::{SignInMethod, Timestamp};
use zeroize::Zeroizing;

#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct Token(Zeroizing<String>);

impl Token {
    pub fn new(secret: impl Into<String>) -> Self {
        Self(Zeroizing::new(secret.into()))
    }

    pub fn expose(&self) -> &str {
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

        pub fn serialize<S: Serializer>(
            token: &Option<Token>,
            serializer: S,
        ) -> Result<S::Ok, S::Error> {
            token.as_ref().map(Token::expose).serialize(serializer)
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(
            deserializer: D,
        ) -> Result<Option<Token>, D::Error> {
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
    /// Nothing is held: another program is asked each time. Format 1 stores it by this name.
    #[serde(rename = "gh_login")]
    Borrowed,
}

impl Credential {
    pub const fn method(&self) -> SignInMethod {
        match self {
            Self::Oauth { .. } => SignInMethod::Oauth,
            Self::ApiKey(_) => SignInMethod::ApiKey,
            Self::Borrowed => SignInMethod::BorrowedLogin,
        }
    }

    /// Whether a rejected token can be exchanged for a new one.
    pub const fn can_be_renewed(&self) -> bool {
        matches!(
            self,
            Self::Oauth {
                tokens: Tokens {
                    refresh: Some(_),
                    ..
                },
                ..
            }
        )
    }

    pub fn issuer(&self) -> Option<&Issuer> {
        match self {
            Self::Oauth { issuer, .. } => Some(issuer),
            Self::ApiKey(_) | Self::Borrowed => None,
        }
    }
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
