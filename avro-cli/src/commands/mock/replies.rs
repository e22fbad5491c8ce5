//! What the mock answers.

use avro_core::binary::{Reader, Writer};
use avro_core::json::Codec;
use avro_core::random::Generator;
use avro_core::syntax::{Json, Position, Scanner};
use avro_ipc::{BoxError, Message, Protocol, Response, SystemError};
use parking_lot::Mutex;

use crate::invocation;
use crate::json::JsonStyle;

/// No field or type can have this name, so it cannot be the first key of a record or a union.
const ERROR_KEY: &str = "$error";

pub(super) struct Replies {
    /// In the order of the protocol's messages.
    messages: Vec<Script>,
    generator: Mutex<Generator>,
}

struct Script {
    parameters: Codec,
    result: Codec,
    errors: Codec,
    given: Option<Reply>,
}

#[derive(Clone)]
pub(super) struct Reply {
    pub(super) outcome: Result<Response, SystemError>,
    /// As a file of replies would have it.
    pub(super) json: String,
}

impl Replies {
    pub(super) fn new(protocol: &Protocol, style: JsonStyle, seed: u64) -> Self {
        let first = protocol.messages().first().map(|message| style.codec(message.request()));
        let script = |(message, first): (&Message, &Codec)| Script {
            parameters: first.for_schema(message.request()),
            result: first.for_schema(message.response()),
            errors: first.for_schema(message.errors()),
            given: None,
        };
        let messages = protocol.messages().iter().zip(first.iter().cycle()).map(script).collect();
        Self { messages, generator: Generator::new(seed).into() }
    }

    /// Takes the replies in a file's `text`, and checks each against its message.
    pub(super) fn give(&mut self, protocol: &Protocol, text: &str) -> Result<(), BoxError> {
        let mut scanner = Scanner::new(text);
        scanner.begin_object()?;
        while let Some(name) = scanner.next_key()? {
            let offset = scanner.offset();
            let here = |cause: &str| format!("{cause} (at {})", Position::of(text, offset));
            let message = invocation::message(protocol, &name).map_err(|cause| here(&cause))?;
            let script = &mut self.messages[message.index()];
            let reply = script.read(&mut scanner).map_err(|error| format!("the reply to `{name}`: {error}"))?;
            if message.is_one_way() && reply.outcome.is_err() {
                return Err(here(&format!("`{name}` is one-way, so it cannot fail")).into());
            }
            if script.given.replace(reply).is_some() {
                return Err(here(&format!("`{name}` is given twice")).into());
            }
        }
        Ok(scanner.finish()?)
    }

    pub(super) fn parameter_codec(&self, message: &Message) -> &Codec {
        &self.messages[message.index()].parameters
    }

    pub(super) fn next(&self, message: &Message) -> Reply {
        let script = &self.messages[message.index()];
        let make_up = || script.success(self.generator.lock().bytes(message.response())?);
        script.given.clone().map_or_else(make_up, Ok).unwrap_or_else(|error| {
            let text = format!("the mock cannot make up a result: {error}");
            Reply::failure(&Json::String(text.clone()).to_string(), Err(SystemError::new(text)))
        })
    }
}

impl Script {
    fn read(&self, scanner: &mut Scanner<'_>) -> Result<Reply, BoxError> {
        let (mut inside, mut datum) = (scanner.clone(), Writer::new());
        if !(inside.begin_object().is_ok() && inside.next_key()?.as_deref() == Some(ERROR_KEY)) {
            self.result.scan(scanner, &mut datum)?;
            return self.success(datum.into_vec());
        }
        *scanner = inside;
        self.errors.scan(scanner, &mut datum)?;
        if scanner.next_key()?.is_some() {
            return Err(format!("`{ERROR_KEY}` must be its object's only key").into());
        }
        let datum = datum.into_vec();
        let (json, mut reader) = (self.errors.to_json(&datum)?, Reader::new(&datum));
        // The first branch is a system error's text.
        let outcome = match reader.long()? {
            0 => Err(SystemError::new(reader.string()?)),
            _ => Ok(Response::declared_error(datum)),
        };
        Ok(Reply::failure(&json, outcome))
    }

    fn success(&self, result: Vec<u8>) -> Result<Reply, BoxError> {
        Ok(Reply { json: self.result.to_json(&result)?, outcome: Ok(Response::success(result)) })
    }
}

impl Reply {
    fn failure(error: &str, outcome: Result<Response, SystemError>) -> Self {
        Self { json: format!(r#"{{"{ERROR_KEY}":{error}}}"#), outcome }
    }
}
