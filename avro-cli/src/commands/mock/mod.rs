mod replies;

use std::future::ready;
use std::sync::Arc;

use avro_core::syntax::Json;
use avro_ipc::tls::ServerTls;
use avro_ipc::{CallService, Dialect, Request, Response, Server, SystemError};
use tokio::sync::mpsc;

use self::replies::Replies;
use crate::definitions::Imports;
use crate::failure::{At, Failure, Result};
use crate::input::Input;
use crate::json::{self, JsonStyle};
use crate::output;

/// Serve a protocol in every dialect with made-up or given replies, and log each call as a JSON line
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub(crate) struct Mock {
    /// The protocol
    file: Input,
    /// HOST:PORT, where port 0 picks a free one, or unix:///PATH
    #[arg(long, value_name = "ADDR")]
    listen: String,
    /// A JSON object of message names and their results; {"$error": ERROR} as a result raises that error
    #[arg(long, value_name = "FILE")]
    replies: Option<Input>,
    /// Another seed makes up other replies
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Require TLS, with this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<Input>,
    /// The PEM private key of --cert
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<Input>,
    /// Require a client certificate that one in this PEM file has issued
    #[arg(long, value_name = "FILE", requires = "cert")]
    client_ca: Option<Input>,
    #[command(flatten)]
    imports: Imports,
    #[command(flatten)]
    style: JsonStyle,
}

const EXAMPLE: &str = r#"Example:
  echo '{"add": 5, "divide": {"$error": {"ByZero": {}}}}' > replies.json
  avroctl mock calculator.avdl --listen 127.0.0.1:9090 --replies replies.json"#;

impl Mock {
    pub(super) async fn run(self) -> Result {
        let protocol = self.imports.protocol(&self.file)?;
        let mut replies = Replies::new(&protocol, self.style, self.seed);
        if let Some(file) = &self.replies {
            replies.give(&protocol, &file.text()?).at(file)?;
        }
        let (replies, (stop, mut log_failures)) = (Arc::new(replies), mpsc::channel(1));
        let service = tower::service_fn(move |request| ready(answer(&request, &replies, &stop)));
        let mut server = Server::with_protocol(&protocol, service).dialects(Dialect::ALL).deflate();
        if let (Some(chain), Some(key)) = (&self.cert, &self.key) {
            server = server.tls(self.server_tls(chain.text()?.as_bytes(), key.text()?.as_bytes())?);
        }
        let mut log_failure = None;
        self.serve(server, async { log_failure = log_failures.recv().await }).await?;
        log_failure.map_or(Ok(()), Err)
    }

    fn server_tls(&self, chain: &[u8], key: &[u8]) -> Result<ServerTls> {
        match &self.client_ca {
            Some(roots) => ServerTls::mutual(chain, key, roots.text()?.as_bytes()).map_err(Failure::input),
            None => ServerTls::new(chain, key).map_err(Failure::input),
        }
    }

    async fn serve(&self, server: Server<impl CallService>, stop: impl Future) -> Result {
        let place = format!("cannot listen on {}", self.listen);
        #[cfg(unix)]
        if let Some(path) = self.listen.strip_prefix("unix://") {
            let bind = || Ok((tokio::net::UnixListener::bind(path).at(&place)?, path.into()));
            let (listener, _socket_file) = crate::interruption::Litter::create(bind)?;
            announce(&self.listen)?;
            server.listen(listener).serve_until(stop).await;
            return Ok(());
        }
        let listening = server.bind(&self.listen).await.at(&place)?;
        announce(&listening.local_addr().at(&place)?.to_string())?;
        listening.serve_until(stop).await;
        Ok(())
    }
}

fn announce(address: &str) -> Result {
    output::write(format!("listening on {address}\n").as_bytes())
}

/// Logs before it replies, so that a caller who has its reply can count on the line.
fn answer(
    request: &Request,
    replies: &Replies,
    stop: &mpsc::Sender<Failure>,
) -> std::result::Result<Response, SystemError> {
    let message = request.message();
    let parameters = json::of_payload(replies.parameter_codec(message), request.parameters())
        .map_err(|error| SystemError::new(format!("the mock cannot read the parameters: {error}")))?;
    let reply = replies.next(message);
    let name = Json::String(message.name().into());
    let metadata = json::of_metadata(request.metadata().iter().map(|(key, value)| (key, &value[..])));
    let line =
        format!(r#"{{"message":{name},"parameters":{parameters},"metadata":{metadata},"reply":{}}}"#, reply.json);
    if let Err(failure) = output::write((line + "\n").as_bytes()) {
        // If the channel is full, the server is stopping already.
        _ = stop.try_send(failure);
    }
    reply.outcome
}
