use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::{fmt, io};

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Uri};
use http_body_util::BodyExt;
use tower::util::BoxCloneSyncService;
use tower::{Service, ServiceExt};

use super::http::{HttpStack, ReplyBody};
use crate::call::BoxFuture;
use crate::sasl::{ClientMechanism, ErasedClient};
use crate::settings::{Settings, setters};
use crate::transport::BoxStream;
use crate::{BoxError, Channel, ConnectError, Dialect, HttpBody, Protocol, Stream};

/// Where a server is, and how to talk to it.
///
/// | URL | Dialect |
/// |---|---|
/// | `http://host/path`, `https://host/path` | [`Dialect::Http`] |
/// | `tcp://host:port`, `tls://host:port`, `unix:///path` | [`Dialect::Netty`] |
/// | `avro://host:port` | [`Dialect::Sasl`] |
/// | `socket://host:port` | [`Dialect::Socket`] |
/// | `yaq://host:port` | [`Dialect::Yaq`] |
///
/// ```
/// use std::time::Duration;
///
/// let endpoint = avro_ipc::Endpoint::new("tcp://localhost:4141")?.deflate().connect_timeout(Duration::from_secs(2));
/// assert_eq!(endpoint.dialect(), avro_ipc::Dialect::Netty);
/// # Ok::<(), avro_ipc::ConnectError>(())
/// ```
#[derive(Clone)]
pub struct Endpoint {
    /// Without any query, which may hold a token.
    pub(super) shown_url: String,
    pub(super) uri: Uri,
    pub(super) dialect: Dialect,
    pub(super) target: Target,
    pub(super) uses_tls: bool,
    #[cfg(feature = "tls")]
    pub(super) tls: Option<crate::tls::ClientTls>,
    pub(super) compression: Compression,
    pub(super) login: Option<Arc<dyn ErasedClient>>,
    pub(super) headers: HeaderMap,
    pub(super) http_stack: Option<HttpStack>,
    pub(super) settings: Settings,
}

#[derive(Clone)]
pub(super) enum Target {
    Tcp { port: u16 },
    Unix(PathBuf),
    Custom(Arc<dyn Fn() -> BoxFuture<'static, io::Result<BoxStream>> + Send + Sync>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Compression {
    None,
    InsideTls,
    OutsideTls,
}

impl Endpoint {
    /// An endpoint with the default settings.
    ///
    /// # Errors
    /// If the URL is malformed, has an unknown scheme, lacks a port that it needs, or holds a password.
    pub fn new(url: &str) -> Result<Self, ConnectError> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let scheme = scheme.to_ascii_lowercase();
        let (dialect, default_port) = match scheme.as_str() {
            "http" => (Dialect::Http, Some(80)),
            "https" => (Dialect::Http, Some(443)),
            "tcp" | "tls" | "unix" => (Dialect::Netty, None),
            "avro" => (Dialect::Sasl, None),
            "socket" => (Dialect::Socket, None),
            "yaq" => (Dialect::Yaq, None),
            _ => {
                let schemes = "http://, https://, tcp://, tls://, unix://, avro://, socket:// or yaq://";
                return Err(ConnectError::invalid(format!("a URL must start with {schemes}")));
            }
        };
        let (uri, target) = if scheme == "unix" {
            (Uri::from_static("unix://localhost"), Target::Unix(rest.into()))
        } else {
            let uri: Uri =
                url.parse().map_err(|error| ConnectError::invalid(format!("the URL is malformed: {error}")))?;
            let port = port_of(&uri, default_port).map_err(ConnectError::invalid)?;
            (uri, Target::Tcp { port })
        };
        Ok(Self {
            shown_url: url.split('?').next().unwrap_or(url).to_owned(),
            uri,
            dialect,
            target,
            uses_tls: matches!(scheme.as_str(), "https" | "tls"),
            #[cfg(feature = "tls")]
            tls: None,
            compression: Compression::None,
            login: None,
            headers: HeaderMap::new(),
            http_stack: None,
            settings: Settings::default(),
        })
    }

    /// The dialect that the URL's scheme stands for.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// Uses TLS, whatever the scheme. Without this, `https://` and `tls://` trust the system's roots.
    #[cfg(feature = "tls")]
    #[must_use]
    pub fn tls(self, tls: crate::tls::ClientTls) -> Self {
        Self { uses_tls: true, tls: Some(tls), ..self }
    }

    /// Compresses the connection, as Flume's `compression-type=deflate` does. With TLS, it compresses first.
    #[must_use]
    pub fn deflate(self) -> Self {
        Self { compression: Compression::InsideTls, ..self }
    }

    /// Encrypts first and compresses after, which gains nothing but is what Flume 1.11 expects with TLS.
    #[must_use]
    pub fn deflate_outside_tls(self) -> Self {
        Self { compression: Compression::OutsideTls, ..self }
    }

    /// Logs in with `mechanism`, on an `avro://` URL. Without this, the login is anonymous.
    #[must_use]
    pub fn login(self, mechanism: impl ClientMechanism) -> Self {
        Self { login: Some(Arc::new(mechanism)), ..self }
    }

    /// Adds a header to every HTTP request, handshakes included.
    #[must_use]
    pub fn header(mut self, name: HeaderName, mut value: HeaderValue) -> Self {
        value.set_sensitive(true);
        self.headers.append(name, value);
        self
    }

    /// Sends HTTP requests through your own tower stack, which then sees to connections, TLS and proxies.
    #[must_use]
    pub fn http_stack<S, B>(self, stack: S) -> Self
    where
        S: Service<http::Request<HttpBody>, Response = http::Response<B>, Error: Into<BoxError>, Future: Send>,
        S: Clone + Send + Sync + 'static,
        B: http_body::Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
    {
        let boxed = |response: http::Response<B>| response.map(|body| ReplyBody::new(body.map_err(Into::into)));
        Self { http_stack: Some(BoxCloneSyncService::new(stack.map_err(Into::into).map_response(boxed))), ..self }
    }

    /// Opens each connection with `connect` in place of the URL's address: for a proxy, a simulator or a pipe.
    #[must_use]
    pub fn connector<S: Stream, F>(self, connect: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<S>> + Send + 'static,
    {
        let connect = move || -> BoxFuture<'static, io::Result<BoxStream>> {
            let connecting = connect();
            Box::pin(async { Ok(Box::new(connecting.await?) as BoxStream) })
        };
        Self { target: Target::Custom(Arc::new(connect)), ..self }
    }

    setters!(settings);

    /// Asks the server for its protocol. Any peer that gets as far as a handshake can.
    ///
    /// # Errors
    /// As [`Channel::connect`].
    pub async fn describe(&self) -> Result<Protocol, ConnectError> {
        let text = r#"{"protocol": "Describe", "namespace": "avro.ipc"}"#;
        let stranger = Protocol::parse(text).expect("the text is a valid protocol");
        Ok(Channel::connect(self, &stranger).await?.server_protocol())
    }

    /// The host's name or address, without the brackets of IPv6.
    pub(super) fn host(&self) -> &str {
        self.uri.host().unwrap_or_default().trim_matches(['[', ']'])
    }

    /// Refuses settings that would be ignored, or that would give a secret away.
    pub(super) fn check(&self) -> Result<(), ConnectError> {
        let is_http = self.dialect == Dialect::Http;
        let fault = match &self.login {
            Some(_) if self.dialect != Dialect::Sasl => Some("a login needs an avro:// URL".into()),
            Some(login) if !self.uses_tls => login.refusal_without_tls(),
            _ if !is_http && !self.headers.is_empty() => Some("headers need an http:// or https:// URL".into()),
            _ if !is_http && self.http_stack.is_some() => Some("an HTTP stack needs an http:// or https:// URL".into()),
            _ if self.http_stack.is_some() && self.has_stream_settings() => Some(
                "an HTTP stack opens its own connections, so TLS settings, deflate or a connector belong in it".into(),
            ),
            _ if self.uses_tls && self.http_stack.is_none() && !cfg!(feature = "tls") => {
                Some("TLS needs avro-ipc's feature tls-ring or tls".into())
            }
            _ => None,
        };
        fault.map_or(Ok(()), |fault: String| Err(ConnectError::invalid(fault)))
    }

    fn has_stream_settings(&self) -> bool {
        #[cfg(feature = "tls")]
        if self.tls.is_some() {
            return true;
        }
        self.compression != Compression::None || matches!(self.target, Target::Custom(_))
    }
}

fn port_of(uri: &Uri, default: Option<u16>) -> Result<u16, &'static str> {
    let authority = uri.authority().filter(|authority| !authority.host().is_empty()).ok_or("the URL has no host")?;
    if authority.as_str().contains('@') {
        return Err("a URL ends up in logs, so it cannot hold a user or a password: use a login or a header");
    }
    if authority.as_str() == authority.host() {
        return default.ok_or("the URL needs a port");
    }
    authority.port_u16().ok_or("the URL's port is not a number from 0 to 65535")
}

impl FromStr for Endpoint {
    type Err = ConnectError;

    fn from_str(url: &str) -> Result<Self, ConnectError> {
        Self::new(url)
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shown_url)
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("url", &self.shown_url)
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

/// A URL or an [`Endpoint`].
#[diagnostic::on_unimplemented(note = "a URL's scheme picks the dialect, as in `format!(\"tcp://{{address}}\")`")]
pub trait IntoEndpoint {
    /// Converts.
    ///
    /// # Errors
    /// As [`Endpoint::new`].
    fn into_endpoint(self) -> Result<Endpoint, ConnectError>;
}

impl IntoEndpoint for Endpoint {
    fn into_endpoint(self) -> Result<Endpoint, ConnectError> {
        Ok(self)
    }
}

impl IntoEndpoint for &Endpoint {
    fn into_endpoint(self) -> Result<Endpoint, ConnectError> {
        Ok(self.clone())
    }
}

impl IntoEndpoint for &str {
    fn into_endpoint(self) -> Result<Endpoint, ConnectError> {
        Endpoint::new(self)
    }
}

impl IntoEndpoint for String {
    fn into_endpoint(self) -> Result<Endpoint, ConnectError> {
        Endpoint::new(&self)
    }
}

impl IntoEndpoint for &String {
    fn into_endpoint(self) -> Result<Endpoint, ConnectError> {
        Endpoint::new(self)
    }
}
