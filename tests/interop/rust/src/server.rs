//! Starting servers.

use std::sync::{Arc, Mutex};

use avro_core::Value;
use avro_core::json::{Codec, Style};
use avro_ipc::{CallService, Context, DynamicService, Server, SystemError};
use avro_tests::{v1, v2};
use serde_json::{Value as Json, json};

use crate::Result;
use crate::setup::{Code, HOST, Setup};
use crate::shelf::Store;

/// The parameters of a server's one-way and canned calls.
#[derive(Clone, Default)]
pub(crate) struct Received(Arc<Mutex<Vec<Json>>>);

impl Received {
    pub(crate) fn push(&self, parameters: Json) {
        self.0.lock().expect("no holder panics").push(parameters);
    }

    pub(crate) fn all(&self) -> Json {
        json!(*self.0)
    }
}

pub(crate) async fn start(setup: &Setup) -> Result<(u16, Received)> {
    let received = Received::default();
    let store = Store(received.clone());
    let port = match setup.protocol()? {
        (_, Code::OldShelf) => listen(setup, Server::new(v1::ShelfServer::new(store))).await?,
        (_, Code::NewShelf) => listen(setup, Server::new(v2::ShelfServer::new(store))).await?,
        (protocol, Code::Dynamic) => {
            let (replies, received) = (setup.replies.clone(), received.clone());
            let service = DynamicService::new(&protocol, move |cx: Arc<Context>, parameters| {
                std::future::ready(answer(&cx, &parameters, replies.get(cx.message().name()), &received))
            });
            listen(setup, Server::new(service)).await?
        }
    };
    Ok((port, received))
}

async fn listen(setup: &Setup, server: Server<impl CallService>) -> Result<u16> {
    let server = setup.configure(server)?.bind((HOST, 0)).await?;
    let port = server.local_addr()?.port();
    tokio::spawn(server.serve());
    Ok(port)
}

fn answer(cx: &Context, parameters: &Value, reply: Option<&Json>, received: &Received) -> Result<Value> {
    let message = cx.message();
    let reply = reply.ok_or_else(|| SystemError::new(format!("no reply for {}", message.name())))?;
    received.push(Codec::new(message.request(), Style::Avro).encode(parameters)?.parse()?);
    Ok(Codec::new(message.response(), Style::Avro).decode(&reply.to_string())?)
}
