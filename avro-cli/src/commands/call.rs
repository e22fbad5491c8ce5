use avro_core::syntax::indent;

use crate::failure::{Failure, Result, Status};
use crate::invocation::{Invocation, declared_failure};
use crate::{json, output};

/// Call a message, and print its result as JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl call tcp://localhost:9090 add '{\"a\": 2, \"b\": 3}'")]
pub(crate) struct Call {
    #[command(flatten)]
    invocation: Invocation,
}

impl Call {
    pub(super) async fn run(self) -> Result {
        let (endpoint, request) = self.invocation.prepare().await?;
        let message = request.message().clone();
        let response = self.invocation.connect(&endpoint, &request).await?.send(request).await?;
        let (schema, datum) = match response.body() {
            Ok(result) => (message.response(), result),
            Err(error) => (message.errors(), error),
        };
        let json = json::of_payload(&self.invocation.style.codec(schema), datum)
            .map_err(|error| Failure::new(Status::NoReply, format_args!("the reply cannot be read: {error}")))?;
        output::print(if output::is_terminal() { indent(&json) } else { json })?;
        response.body().map(drop).map_err(|error| declared_failure(&message, error))
    }
}
