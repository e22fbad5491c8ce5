//! What the driver says about a client or a server that it wants.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use avro_ipc::sasl::PlainCheck;
use avro_ipc::tls::{ClientTls, ServerTls};
use avro_ipc::{Dialect, Endpoint, Loader, Protocol, Server};
use avro_tests::{v1, v2};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::Result;

pub(crate) const HOST: &str = "127.0.0.1";

#[derive(Deserialize)]
pub(crate) struct Setup {
    protocol: PathBuf,
    scheme: String,
    #[serde(default)]
    port: u16,
    deflate: Option<Deflate>,
    /// PEM files by their role.
    tls: Option<HashMap<String, PathBuf>>,
    login: Option<Login>,
    #[serde(default)]
    pub(crate) replies: HashMap<String, Json>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Deflate {
    InsideTls,
    OutsideTls,
}

#[derive(Clone, Deserialize)]
struct Login {
    user: String,
    password: String,
}

/// The shelf service goes through generated code, and any other protocol is loaded at run time.
#[derive(Clone, Copy)]
pub(crate) enum Code {
    OldShelf,
    NewShelf,
    Dynamic,
}

impl Setup {
    pub(crate) fn protocol(&self) -> Result<(Protocol, Code)> {
        Ok(if self.protocol.ends_with("shelf/v1.avpr") {
            (v1::ShelfClient::protocol().clone(), Code::OldShelf)
        } else if self.protocol.ends_with("shelf/v2.avpr") {
            (v2::ShelfClient::protocol().clone(), Code::NewShelf)
        } else {
            let loaded = Loader::new().load([&self.protocol])?;
            (loaded.protocols().first().ok_or("the file holds no protocol")?.clone(), Code::Dynamic)
        })
    }

    pub(crate) fn endpoint(&self) -> Result<Endpoint> {
        let mut endpoint = Endpoint::new(&format!("{}://{HOST}:{}", self.scheme, self.port))?;
        if let Some(authority) = self.pem("authority")? {
            let tls = ClientTls::with_roots(&authority)?;
            endpoint = endpoint.tls(match self.pem("certificate")?.zip(self.pem("key")?) {
                Some((certificate, key)) => tls.identity(&certificate, &key)?,
                None => tls,
            });
        }
        Ok(match self.deflate {
            Some(Deflate::InsideTls) => endpoint.deflate(),
            Some(Deflate::OutsideTls) => endpoint.deflate_outside_tls(),
            None => endpoint,
        })
    }

    /// Every dialect is on, whatever the scheme, so each client also tests how the port tells them apart.
    pub(crate) fn configure<S>(&self, server: Server<S>) -> Result<Server<S>> {
        let mut server = server.dialects(Dialect::ALL).deflate();
        if let Some((certificate, key)) = self.pem("certificate")?.zip(self.pem("key")?) {
            server = server.tls(match self.pem("authority")? {
                Some(authority) => ServerTls::mutual(&certificate, &key, &authority)?,
                None => ServerTls::new(&certificate, &key)?,
            });
        }
        if let Some(login) = self.login.clone() {
            server = server.login(PlainCheck::new(move |user: String, password: String| {
                std::future::ready(user == login.user && password == login.password)
            }));
        }
        Ok(server)
    }

    fn pem(&self, role: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.tls.as_ref().and_then(|files| files.get(role)).map(fs::read).transpose()?)
    }
}
