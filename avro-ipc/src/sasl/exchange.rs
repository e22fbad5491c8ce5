use std::{fmt, io};

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::call::error::excerpt;
use crate::transport::BoxStream;

/// Large enough for any Kerberos ticket.
const MAX_PAYLOAD: u32 = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Command {
    Start,
    Continue,
    Fail,
    Complete,
}

/// A mechanism's conversation with the other side.
pub struct Exchange<'a> {
    stream: &'a mut BoxStream,
    /// The mechanism's name, until a client has sent it.
    pub(super) start: Option<&'a str>,
    /// Whether the peer has said COMPLETE, which takes no answer.
    pub(super) is_complete: bool,
    pub(super) last_word: Vec<u8>,
}

impl<'a> Exchange<'a> {
    pub(super) fn new(stream: &'a mut BoxStream) -> Self {
        Self { stream, start: None, is_complete: false, last_word: Vec::new() }
    }

    /// Sends a challenge or a response, and returns the peer's answer.
    ///
    /// # Errors
    /// If the connection fails, or the peer refuses or has already ended the negotiation.
    pub async fn send(&mut self, data: &[u8]) -> io::Result<Vec<u8>> {
        if self.is_complete {
            return Err(io::Error::other("the peer ended the login early"));
        }
        match self.start.take() {
            Some(name) => self.write(Command::Start, &[name.as_bytes(), data]).await?,
            None => self.write(Command::Continue, &[data]).await?,
        }
        let command = self.stream.read_u8().await?;
        if !(Command::Continue as u8..=Command::Complete as u8).contains(&command) {
            return Err(io::Error::other("the peer does not speak SASL"));
        }
        let answer = self.read_payload().await?;
        if command == Command::Fail as u8 {
            let cause = format!("the login was refused: {}", excerpt(&String::from_utf8_lossy(&answer)));
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
        }
        self.is_complete = command == Command::Complete as u8;
        Ok(answer)
    }

    /// On a server, sets the data that travels with its acceptance, such as SCRAM's signature.
    pub fn complete_with(&mut self, data: impl Into<Vec<u8>>) {
        self.last_word = data.into();
    }

    /// Reads a client's START: the mechanism's name and the initial response.
    pub(super) async fn read_start(&mut self) -> io::Result<(Vec<u8>, Vec<u8>)> {
        self.stream.read_u8().await?;
        Ok((self.read_payload().await?, self.read_payload().await?))
    }

    pub(super) async fn write(&mut self, command: Command, payloads: &[&[u8]]) -> io::Result<()> {
        let mut bytes = vec![command as u8];
        for payload in payloads {
            bytes.extend((payload.len() as u32).to_be_bytes());
            bytes.extend(*payload);
        }
        self.stream.write_all(&bytes).await?;
        self.stream.flush().await
    }

    async fn read_payload(&mut self) -> io::Result<Vec<u8>> {
        let length = self.stream.read_u32().await?;
        if length > MAX_PAYLOAD {
            return Err(io::Error::other(format!("a SASL payload of {length} bytes exceeds {MAX_PAYLOAD}")));
        }
        let mut payload = vec![0; length as usize];
        self.stream.read_exact(&mut payload).await?;
        Ok(payload)
    }
}

impl fmt::Debug for Exchange<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exchange").finish_non_exhaustive()
    }
}
