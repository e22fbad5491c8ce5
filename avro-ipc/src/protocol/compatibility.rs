//! Whether a client of one version of a protocol can call a server of another.

use std::fmt::{self, Display};

use avro_core::resolve;

use super::{Message, Protocol};

impl Protocol {
    /// Every reason why a client with this protocol can fail to call a server with `server`. There are none if it cannot.
    ///
    /// Ask both ways round to learn whether clients and servers can be upgraded in any order.
    ///
    /// ```
    /// use avro_ipc::Protocol;
    ///
    /// let old = Protocol::parse_idl("protocol Clock { int now(); }")?;
    /// let new = Protocol::parse_idl("protocol Clock { long now(); }")?;
    /// assert!(new.incompatibilities_with(&old).is_empty());
    /// assert_eq!(
    ///     old.incompatibilities_with(&new)[0].to_string(),
    ///     "message `now`, response: the writer's long cannot be read as int",
    /// );
    /// # Ok::<(), avro_core::SchemaError>(())
    /// ```
    pub fn incompatibilities_with(&self, server: &Self) -> Vec<Incompatibility> {
        self.messages().iter().flat_map(|called| of_message(called, server.message(called.name()))).collect()
    }
}

/// One way in which a call between two versions of a protocol can fail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incompatibility {
    message: String,
    part: MessagePart,
    path: String,
    cause: String,
}

/// The part of a message that an [`Incompatibility`] lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessagePart {
    /// The message itself: the server lacks it, or only one side has it as one-way.
    Declaration,
    /// The parameters, which the client writes and the server reads.
    Request,
    /// The result, which the server writes and the client reads.
    Response,
    /// The declared errors, which the server writes and the client reads.
    Errors,
}

impl Incompatibility {
    /// The message's name.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The part of the message.
    pub fn part(&self) -> MessagePart {
        self.part
    }

    /// The place within that part, as [`resolve::Incompatibility::path`] gives it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What is wrong there.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl Display for Incompatibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "message `{}`", self.message.escape_debug())?;
        f.write_str(match self.part {
            MessagePart::Declaration => "",
            MessagePart::Request => ", request",
            MessagePart::Response => ", response",
            MessagePart::Errors => ", errors",
        })?;
        if !self.path.is_empty() {
            write!(f, " at {}", self.path)?;
        }
        write!(f, ": {}", self.cause)
    }
}

fn of_message(called: &Message, served: Option<&Message>) -> Vec<Incompatibility> {
    let found = |part, path: &str, cause: &str| Incompatibility {
        message: called.name().to_owned(),
        part,
        path: path.to_owned(),
        cause: cause.to_owned(),
    };
    let Some(served) = served else {
        return vec![found(MessagePart::Declaration, "", "the server lacks it")];
    };
    let mut reasons = Vec::new();
    let mut exchanges = vec![(MessagePart::Request, called.request(), served.request())];
    match (called.is_one_way(), served.is_one_way()) {
        (true, true) => {}
        (true, false) => reasons.push(found(MessagePart::Declaration, "", "it is one-way for the client only")),
        (false, true) => reasons.push(found(MessagePart::Declaration, "", "it is one-way for the server only")),
        (false, false) => exchanges.extend([
            (MessagePart::Response, served.response(), called.response()),
            (MessagePart::Errors, served.errors(), called.errors()),
        ]),
    }
    for (part, writer, reader) in exchanges {
        let of_schemas = resolve::incompatibilities(writer, reader);
        reasons.extend(of_schemas.iter().map(|reason| found(part, reason.path(), reason.cause())));
    }
    reasons
}
