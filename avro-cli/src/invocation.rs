//! A call as the command line gives it, for `call` and `bench`.

use avro_core::Payload;
use avro_ipc::{Client, Endpoint, Message, Protocol, Request};

use crate::definitions::Imports;
use crate::failure::{At, Failure, Result, Status};
use crate::input::Input;
use crate::json::JsonStyle;
use crate::remote::{Remote, URL_HELP, file_in, text_or_file};

#[derive(clap::Args)]
pub(crate) struct Invocation {
    #[arg(help = URL_HELP)]
    url: String,
    /// The message to call
    message: String,
    /// An object of parameters, or @FILE; one that has a default may be left out
    #[arg(default_value = "{}")]
    json: String,
    /// Speak this protocol, in place of the server's own
    #[arg(long, value_name = "FILE")]
    protocol: Option<Input>,
    #[command(flatten)]
    imports: Imports,
    #[command(flatten)]
    pub(crate) style: JsonStyle,
    #[command(flatten)]
    remote: Remote,
}

impl Invocation {
    pub(crate) async fn prepare(&self) -> Result<(Endpoint, Request)> {
        let (endpoint, json) = (self.remote.endpoint(&self.url)?, text_or_file(&self.json)?);
        let protocol = match &self.protocol {
            Some(file) => self.imports.protocol(file)?,
            None => endpoint.describe().await?,
        };
        let message = message(&protocol, &self.message).map_err(Failure::input)?;
        let source = file_in(&self.json).map_or_else(|| "the parameters".to_owned(), |file| file.to_string());
        let parameters = self.style.codec(message.request()).to_binary(&json).at(source)?;
        let mut request = Request::new(&protocol, message.name(), parameters).expect("the message is this protocol's");
        for (key, value) in &self.remote.metadata {
            request.metadata_mut().insert(key, value);
        }
        Ok((endpoint, request))
    }

    pub(crate) async fn connect(&self, endpoint: &Endpoint, request: &Request) -> Result<Client> {
        Ok(Client::connect(endpoint, request.protocol()).await?.with_timeout(self.remote.timeout))
    }
}

pub(crate) fn message<'p>(protocol: &'p Protocol, name: &str) -> std::result::Result<&'p Message, String> {
    protocol
        .message(name)
        .ok_or_else(|| avro_core::unknown("message", name, protocol.messages().iter().map(Message::name)))
}

/// Names the error, which plain JSON does not.
pub(crate) fn declared_failure(message: &Message, error: &Payload) -> Failure {
    let branch = avro_core::binary::Reader::new(&error.clone().into_bytes()).length().ok();
    let node = branch.and_then(|branch| message.declared_errors().get(branch.checked_sub(1)?));
    let name = node.map_or("", |&node| message.errors()[node].kind.label()).escape_debug();
    Failure::new(Status::DeclaredError, format_args!("the server answered with the declared error {name}"))
}
