//! RS256 ID tokens, and the keys that verify them.

use std::sync::{Arc, LazyLock};

use aws_lc_rs::{
    rand::SystemRandom,
    rsa::{KeyPair, KeySize, PublicKeyComponents},
    signature::{KeyPair as _, RSA_PKCS1_SHA256},
};
use base64::prelude::*;
use serde_json::json;

use super::{Google, Grant, ISSUER, IdTokenFault};
use crate::{
    secrets::{SecretKind, random},
    wire::{Reply, now, sparse},
};

struct Key {
    id: String,
    pair: KeyPair,
}

fn generate() -> Arc<Key> {
    Arc::new(Key {
        id: hex::encode(random(20)),
        pair: KeyPair::generate(KeySize::Rsa2048).expect("an RSA key"),
    })
}

/// Making a key is slow, so the sandboxes of one process begin with the same one.
static FIRST: LazyLock<Arc<Key>> = LazyLock::new(generate);

#[derive(Default)]
pub(super) struct Keys {
    rotated: Vec<Arc<Key>>,
}

impl Keys {
    /// The two newest keys.
    pub fn published(&self) -> Reply {
        let keys = self
            .rotated
            .iter()
            .rev()
            .chain([&*FIRST])
            .take(2)
            .map(|key| {
                let public = PublicKeyComponents::<Vec<u8>>::from(key.pair.public_key());
                let [n, e] =
                    [public.n, public.e].map(|number| BASE64_URL_SAFE_NO_PAD.encode(number));
                json!({"kty": "RSA", "alg": "RS256", "use": "sig", "kid": key.id, "n": n, "e": e})
            });
        Reply::json(200, &json!({"keys": keys.collect::<Vec<_>>()}))
            .header("cache-control", "public, max-age=21600")
    }
}

impl Google {
    /// Signs from now on with a key that no client has seen.
    pub fn rotate_keys(&mut self) {
        self.keys.rotated.push(generate());
    }

    pub(super) fn id_token(&self, grant: &Grant, nonce: Option<&str>) -> Option<String> {
        let broken = |fault| self.switches.id_token_fault == Some(fault);
        if broken(IdTokenFault::Missing) || !(grant.has("openid") || grant.has("userinfo.email")) {
            return None;
        }
        let user = &self.users[grant.user];
        let issuer = if self.switches.bare_issuer {
            "accounts.google.com"
        } else {
            ISSUER
        };
        let audience = if broken(IdTokenFault::Audience) {
            super::clients::STRANGER
        } else {
            &grant.client_id
        };
        let issued = now()
            - if broken(IdTokenFault::Expired) {
                7200
            } else {
                0
            };
        let claims = sparse(json!({
            "iss": if broken(IdTokenFault::Issuer) {
                "https://accounts.example.net"
            } else { issuer },
            "azp": audience,
            "aud": audience,
            "sub": user.sub,
            "hd": user.hd,
            "email": grant.has("userinfo.email").then_some(&user.email),
            "email_verified": grant.has("userinfo.email").then_some(
                !broken(IdTokenFault::UnverifiedEmail)
            ),
            "name": grant.has("userinfo.profile").then_some(&user.name),
            "nonce": if broken(IdTokenFault::Nonce) { Some("of-another-sign-in") } else { nonce },
            "iat": issued,
            "exp": issued + 3600,
        }));
        let key = self.keys.rotated.last().unwrap_or(&FIRST);
        let header = json!({"alg": "RS256", "kid": key.id, "typ": "JWT"});
        let content = [header, claims]
            .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()))
            .join(".");
        let signed = if broken(IdTokenFault::Signature) {
            "something else"
        } else {
            &content
        };
        let mut signature = vec![0; key.pair.public_modulus_len()];
        key.pair
            .sign(
                &RSA_PKCS1_SHA256,
                &SystemRandom::new(),
                signed.as_bytes(),
                &mut signature,
            )
            .ok()?;
        Some(self.secrets.keep(
            SecretKind::Token,
            format!("{content}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)),
        ))
    }
}
