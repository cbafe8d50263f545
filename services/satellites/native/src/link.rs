//! The encrypted link: messages in sealed pieces, and heartbeats between them.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use snow::{HandshakeState, StatelessTransportState};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use crate::{LinkError, frame};

/// The largest message. The longest request's sound is a quarter of it.
pub const MOST_MESSAGE_BYTES: usize = 4 << 20;
/// A side that has sent nothing for this long sends a heartbeat.
const HEARTBEAT: Duration = Duration::from_millis(1500);
/// A link on which nothing moves for this long is dead.
const SILENCE: Duration = Duration::from_secs(6);
/// Small enough that a slow network shows signs of life during a long message.
const PIECE_BYTES: usize = 16 << 10;
/// What sealing adds to a piece: its mark, and the authentication tag.
const SEAL_BYTES: usize = 1 + 16;

/// The first byte of a piece. A heartbeat is an empty piece after which more follows.
const MORE: u8 = 0;
const LAST: u8 = 1;

/// A connection on which both sides have proved that they hold the key.
pub struct Link {
    pub(crate) stream: TcpStream,
    noise: StatelessTransportState,
    /// How many pieces have gone each way, which are their nonces.
    sent: u64,
    received: u64,
}

impl Link {
    /// Sends what comes from `outgoing` and hands what arrives to `incoming`, until the link or
    /// that channel ends. A message that only a newer peer knows is passed over.
    pub async fn carry<Out: Serialize, In: DeserializeOwned>(
        mut self,
        outgoing: &mut UnboundedReceiver<Out>,
        mut incoming: impl FnMut(In),
    ) -> LinkError {
        let (mut from, mut to) = self.stream.split();
        let sending = async {
            loop {
                let Ok(next) = timeout(HEARTBEAT, outgoing.recv()).await else {
                    send(&mut to, &self.noise, &mut self.sent, MORE, &[]).await?;
                    continue;
                };
                let message = frame::encode(&next.ok_or(LinkError::Closed)?)?;
                let mut pieces = message.chunks(PIECE_BYTES).peekable();
                while let Some(piece) = pieces.next() {
                    let mark = if pieces.peek().is_some() { MORE } else { LAST };
                    send(&mut to, &self.noise, &mut self.sent, mark, piece).await?;
                }
            }
        };
        let receiving = async {
            let mut message = Vec::new();
            loop {
                if receive(&mut from, &self.noise, &mut self.received, &mut message).await?
                    && let Ok(message) = frame::decode(&std::mem::take(&mut message))
                {
                    incoming(message);
                }
            }
        };
        let Err(error): Result<!, LinkError> = tokio::select! {
            ended = sending => ended,
            ended = receiving => ended,
        };
        error
    }

    /// Ends a handshake by trading a heartbeat, which a recording of an older one cannot do.
    pub(crate) async fn confirm(
        stream: TcpStream,
        handshake: HandshakeState,
    ) -> Result<Self, LinkError> {
        let noise = handshake.into_stateless_transport_mode()?;
        let mut link = Self { stream, noise, sent: 0, received: 0 };
        send(&mut link.stream, &link.noise, &mut link.sent, MORE, &[]).await?;
        receive(&mut link.stream, &link.noise, &mut link.received, &mut Vec::new()).await?;
        Ok(link)
    }
}

async fn send(
    to: &mut (impl AsyncWrite + Unpin),
    noise: &StatelessTransportState,
    nonce: &mut u64,
    mark: u8,
    piece: &[u8],
) -> Result<(), LinkError> {
    let mut sealed = vec![0; piece.len() + SEAL_BYTES];
    noise.write_message(*nonce, &[&[mark], piece].concat(), &mut sealed)?;
    *nonce += 1;
    timeout(SILENCE, frame::write(to, &sealed)).await?
}

/// Adds the next piece to `message`. True if that is now whole.
async fn receive(
    from: &mut (impl AsyncRead + Unpin),
    noise: &StatelessTransportState,
    nonce: &mut u64,
    message: &mut Vec<u8>,
) -> Result<bool, LinkError> {
    let sealed = timeout(SILENCE, frame::read(from, PIECE_BYTES + SEAL_BYTES)).await??;
    let mut opened = vec![0; sealed.len()];
    let length = noise.read_message(*nonce, &sealed, &mut opened)?;
    *nonce += 1;
    let Some((&mark @ (MORE | LAST), piece)) = opened[..length].split_first() else {
        return Err(LinkError::Garbled);
    };
    if message.len() + piece.len() > MOST_MESSAGE_BYTES {
        return Err(LinkError::TooLarge);
    }
    message.extend_from_slice(piece);
    Ok(mark == LAST)
}
