//! Noise IK for a paired key, and IKpsk2 to pair one. The version and the mode lead the first frame
//! and are bound into the prologue.

use crate::channel::{self, Receiver, Sender};
use crate::frames::{Hello, MAX_GREETING_BYTES, Welcome};
use crate::{Broken, keys};
use crate::{KeyPair, LinkId, PublicKey, SecretKey, Wire};
use futures::{SinkExt, StreamExt};
use snow::{Builder, HandshakeState};

const VERSION: u8 = 1;
const PAIRED: u8 = 0;
const PAIRING: u8 = 1;
const PSK_POSITION: u8 = 2;
const HANDSHAKE_BYTES: usize = 256;

fn builder<'a>(mode: u8) -> Result<Builder<'a>, Broken> {
    let pattern = match mode {
        PAIRED => keys::PAIRED_PATTERN,
        PAIRING => "Noise_IKpsk2_25519_ChaChaPoly_BLAKE2s",
        _ => return Err(Broken),
    };
    Ok(Builder::new(pattern.parse()?))
}

fn prologue(mode: u8) -> Vec<u8> {
    [b"vestibule envelope".as_slice(), &[VERSION, mode]].concat()
}

fn write(state: &mut HandshakeState, payload: &[u8]) -> Result<Vec<u8>, Broken> {
    let mut message = vec![0; HANDSHAKE_BYTES];
    let length = state.write_message(payload, &mut message)?;
    message.truncate(length);
    Ok(message)
}

fn read(state: &mut HandshakeState, message: &[u8]) -> Result<Vec<u8>, Broken> {
    let mut payload = vec![0; HANDSHAKE_BYTES];
    let length = state.read_message(message, &mut payload)?;
    payload.truncate(length);
    Ok(payload)
}

pub(crate) async fn initiate(
    mut wire: Wire,
    keys: &KeyPair,
    body_key: PublicKey,
    psk: Option<&SecretKey>,
    hello: &Hello,
) -> Result<(Sender, Receiver, Welcome), Broken> {
    let mode = if psk.is_some() { PAIRING } else { PAIRED };
    let prologue = prologue(mode);
    let builder = builder(mode)?
        .prologue(&prologue)?
        .local_private_key(keys.private.expose())?;
    let mut state = builder.remote_public_key(&body_key.0)?.build_initiator()?;
    let mut payload = Vec::new();
    if let Some(psk) = psk {
        state.set_psk(PSK_POSITION.into(), psk.expose())?;
        payload.extend(LinkId::of(psk).0);
    }
    wire.sink
        .send(
            [vec![VERSION, mode], write(&mut state, &payload)?]
                .concat()
                .into(),
        )
        .await?;
    read(&mut state, &wire.stream.next().await.ok_or(Broken)?)?;

    let (mut sender, mut receiver) = channel::split(wire, state.into_stateless_transport_mode()?);
    sender.send(hello).await?;
    let welcome = receiver.receive(MAX_GREETING_BYTES).await?;
    Ok((sender, receiver, welcome))
}

/// Who a peer says it is.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub key: PublicKey,
    /// The pairing link that it holds, if it is not paired yet.
    pub link: Option<LinkId>,
}

/// A peer that has proved its claim. The body still decides whether to send [`Welcome`].
pub struct Accepted {
    pub claim: Claim,
    pub hello: Hello,
    pub sender: Sender,
    pub receiver: Receiver,
}

/// The body's side. `expects` refuses a claim, or gives its link's PSK; it must not act, as the
/// claim may be a replay.
pub async fn accept(
    mut wire: Wire,
    keys: &KeyPair,
    expects: impl FnOnce(Claim) -> Result<Option<SecretKey>, Broken>,
) -> Result<Accepted, Broken> {
    let first = wire.stream.next().await.ok_or(Broken)?;
    let [VERSION, mode, message @ ..] = first.as_ref() else {
        return Err(Broken);
    };
    let prologue = prologue(*mode);
    let mut state = builder(*mode)?
        .prologue(&prologue)?
        .local_private_key(keys.private.expose())?
        .build_responder()?;
    let payload = read(&mut state, message)?;

    let key = PublicKey(
        state
            .get_remote_static()
            .and_then(|key| key.try_into().ok())
            .ok_or(Broken)?,
    );
    let link = if *mode == PAIRING {
        Some(LinkId(payload.try_into().map_err(|_| Broken)?))
    } else {
        None
    };
    let claim = Claim { key, link };
    if let Some(psk) = expects(claim)? {
        state.set_psk(PSK_POSITION.into(), psk.expose())?;
    }
    wire.sink.send(write(&mut state, &[])?.into()).await?;

    let (sender, mut receiver) = channel::split(wire, state.into_stateless_transport_mode()?);
    let hello = receiver.receive(MAX_GREETING_BYTES).await?;
    Ok(Accepted {
        claim,
        hello,
        sender,
        receiver,
    })
}
