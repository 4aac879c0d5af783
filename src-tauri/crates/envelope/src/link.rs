//! The pairing link. Its scheme is registered nowhere, so it can be pasted but no web page can
//! deliver it.

use crate::{PublicKey, SecretKey};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};
use url::Url;
use vestibule_protocol::{Code, Result, unwrap_pasted};
use zeroize::Zeroizing;

const DEVICE_PREFIX: &str = "vestibule-device:";
const AGENT_PREFIX: &str = "vestibule-agent:";
const MAX_URL_BYTES: usize = 200;
const CHECKSUM_BYTES: usize = 4;

/// Names a link to the body without revealing its PSK.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LinkId(pub(crate) [u8; 32]);

impl LinkId {
    pub fn of(psk: &SecretKey) -> Self {
        Self(
            Sha256::new()
                .chain_update("vestibule link id v1")
                .chain_update(psk.expose())
                .finalize()
                .into(),
        )
    }
}

#[derive(Clone, Debug)]
pub struct PairingLink {
    pub url: Url,
    pub body_key: PublicKey,
    pub psk: SecretKey,
    /// Lets a link in the wrong hands be refused before it is spent. The body keeps its own record.
    pub for_agent: bool,
}

impl PairingLink {
    /// Reads a body's address as an owner types it.
    pub fn address(text: &str) -> Result<Url> {
        let url = Url::parse(&unwrap_pasted(text)).ok().filter(|url| {
            matches!(url.scheme(), "http" | "https")
                && url.as_str().len() <= MAX_URL_BYTES
                && (url.username(), url.password(), url.query(), url.fragment())
                    == ("", None, None, None)
        });
        url.ok_or_else(|| {
            Code::BadRequest.saying("Give the body's address like https://vestibule.example.com.")
        })
    }

    pub fn expose(&self) -> String {
        let mut bytes = Zeroizing::new(
            [
                &self.body_key.0,
                self.psk.expose(),
                self.url.as_str().as_bytes(),
            ]
            .concat(),
        );
        let checksum = Sha256::digest(&*bytes);
        bytes.extend(checksum.iter().take(CHECKSUM_BYTES));
        format!(
            "{}{}",
            if self.for_agent {
                AGENT_PREFIX
            } else {
                DEVICE_PREFIX
            },
            URL_SAFE_NO_PAD.encode(&*bytes)
        )
    }

    pub fn parse(text: &str) -> Result<Self> {
        Self::decode(&Zeroizing::new(unwrap_pasted(text))).ok_or_else(|| Code::BadLink.into())
    }

    fn decode(text: &str) -> Option<Self> {
        let encoded = text
            .strip_prefix(DEVICE_PREFIX)
            .or(text.strip_prefix(AGENT_PREFIX))?;
        let bytes = Zeroizing::new(URL_SAFE_NO_PAD.decode(encoded).ok()?);
        // A link that was cut short would otherwise name another address.
        let (bytes, checksum) = bytes.split_last_chunk::<CHECKSUM_BYTES>()?;
        Sha256::digest(bytes).starts_with(checksum).then_some(())?;
        let (body_key, rest) = bytes.split_first_chunk::<32>()?;
        let (psk, url) = rest.split_first_chunk::<32>()?;
        Some(Self {
            url: Self::address(str::from_utf8(url).ok()?).ok()?,
            body_key: PublicKey(*body_key),
            psk: SecretKey::from_slice(psk)?,
            for_agent: text.starts_with(AGENT_PREFIX),
        })
    }
}
