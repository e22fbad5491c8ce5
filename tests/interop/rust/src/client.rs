//! Calling, through generated stubs where there are any.

use avro_core::binary::{Reader, Writer};
use avro_core::json::{Codec, Style};
use avro_core::{Encode, Schema, Value};
use avro_ipc::{CallError, Channel, Client, DynamicError, Message, Protocol};
use avro_tests::{v1, v2};
use futures_util::TryStreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::{Value as Json, json};

use crate::Result;
use crate::setup::{Code, Setup};

pub(crate) struct Caller {
    protocol: Protocol,
    code: Code,
    channel: Channel,
}

impl Caller {
    pub(crate) async fn connect(setup: &Setup) -> Result<Self> {
        let (protocol, code) = setup.protocol()?;
        let channel = Channel::connect(setup.endpoint()?, &protocol).await?;
        Ok(Self { protocol, code, channel })
    }

    pub(crate) async fn ping(&self) -> Result<()> {
        self.channel.ping().await?;
        Ok(())
    }

    pub(crate) async fn naps(&self, lengths: &[i32]) -> Result<Json> {
        let client = v2::ShelfClient::new(self.channel.clone());
        let naps: FuturesUnordered<_> = lengths.iter().map(|&ms| client.nap(ms)).collect();
        Ok(json!(naps.try_collect::<Vec<_>>().await?))
    }

    pub(crate) async fn call(&self, name: &str, parameters: &Json) -> Result<Json> {
        let message = self.protocol.message(name).ok_or("no such message")?;
        let encoded = Codec::new(message.request(), Style::Avro).to_binary(&parameters.to_string())?;
        let input = &mut Reader::new(&encoded);
        match self.code {
            Code::OldShelf => self.call_old(message, input).await,
            Code::NewShelf => self.call_new(message, input).await,
            Code::Dynamic => self.call_dynamic(message, input).await,
        }
    }

    async fn call_old(&self, message: &Message, input: &mut Reader<'_>) -> Result<Json> {
        let client = v1::ShelfClient::new(self.channel.clone());
        match message.name() {
            "add" => report(message, client.add(input.int()?, input.int()?).await, |never| match never {}),
            "get" => report(message, client.get(input.str()?).await, |missing| json!({"key": missing.key})),
            "echo" => report(message, client.echo(&input.bytes()?).await, |never| match never {}),
            other => Err(format!("no scenario calls {other} from the old client").into()),
        }
    }

    async fn call_new(&self, message: &Message, input: &mut Reader<'_>) -> Result<Json> {
        let client = v2::ShelfClient::new(self.channel.clone());
        let never = |never| match never {};
        match message.name() {
            "add" => report(message, client.add(input.int()?, input.int()?, input.int()?).await, never),
            "get" => report(message, client.get(input.str()?).await, |error| match error {
                v2::ShelfGetError::Missing(missing) => json!({"key": missing.key}),
                v2::ShelfGetError::Locked(locked) => json!({"owner": locked.owner}),
            }),
            "echo" => report(message, client.echo(&input.bytes()?).await, never),
            "clear" => report(message, client.clear().await, never),
            "log" => report(message, client.log(input.str()?).await, never),
            other => Err(format!("no scenario calls {other} from the new client").into()),
        }
    }

    async fn call_dynamic(&self, message: &Message, input: &mut Reader<'_>) -> Result<Json> {
        let client = Client::new(&self.protocol, self.channel.clone());
        match client.call(message.name(), Value::read(message.request(), input)?).await {
            Ok(result) => {
                let text = Codec::new(message.response(), Style::Avro).encode(&result)?;
                Ok(json!({"result": text.parse::<Json>()?}))
            }
            Err(error) => Ok(report_error(error, |declared: DynamicError| json!(declared.to_string()))),
        }
    }
}

fn report<E: std::error::Error>(
    message: &Message,
    outcome: Result<impl Encode, CallError<E>>,
    show: impl FnOnce(E) -> Json,
) -> Result<Json> {
    Ok(match outcome {
        Ok(result) => json!({"result": to_json(message.response(), &result)?}),
        Err(error) => report_error(error, show),
    })
}

fn report_error<E: std::error::Error>(error: CallError<E>, show: impl FnOnce(E) -> Json) -> Json {
    match error {
        CallError::Declared(declared) => json!({"declared": show(declared)}),
        CallError::System(system) => json!({"system": system.text()}),
        other => json!({"failed": other.to_string()}),
    }
}

fn to_json(schema: &Schema, value: &impl Encode) -> Result<Json> {
    let mut writer = Writer::new();
    value.write(&mut writer);
    Ok(Codec::new(schema, Style::Avro).to_json(&writer.into_vec())?.parse()?)
}
