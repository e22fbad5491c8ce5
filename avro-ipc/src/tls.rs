//! TLS with rustls, under HTTP and under every stream dialect.
//!
//! The feature `tls-ring` brings ring's cryptography, which builds quickly but has no post-quantum key exchange. A
//! provider that you install as rustls's process default, such as aws-lc-rs, comes first, and needs only `tls`.

use std::io;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
pub use rustls;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::server::WebPkiClientVerifier;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use crate::transport::BoxStream;
use crate::{Cause, Dialect, Peer};

/// Why certificates, a key or a name could not be used.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct TlsError(String);

impl TlsError {
    fn about<E: std::fmt::Display>(subject: &str) -> impl Fn(E) -> Self {
        move |error| Self(format!("{subject}: {error}"))
    }
}

/// Whom a client trusts, and who it is. The server's certificate must always be for the URL's host.
#[derive(Clone, Debug)]
pub struct ClientTls {
    config: Arc<ClientConfig>,
    server_name: Option<ServerName<'static>>,
}

impl ClientTls {
    /// Trusts the roots of the operating system.
    ///
    /// # Errors
    /// If it has none.
    pub fn system_roots() -> Result<Self, TlsError> {
        static ROOTS: OnceLock<Arc<RootCertStore>> = OnceLock::new();
        let roots = ROOTS.get_or_init(|| {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
            Arc::new(roots)
        });
        if roots.is_empty() {
            return Err(TlsError("the system has no trusted roots".into()));
        }
        Self::trusting(roots.clone())
    }

    /// Trusts only the roots in `pem`.
    ///
    /// # Errors
    /// If it holds no certificate, or an invalid one.
    pub fn with_roots(pem: &[u8]) -> Result<Self, TlsError> {
        Self::trusting(roots(pem)?)
    }

    /// Shows this certificate chain to a server that asks for one. Both arguments are PEM.
    ///
    /// # Errors
    /// If either is invalid, or they do not belong together.
    pub fn identity(mut self, chain: &[u8], key: &[u8]) -> Result<Self, TlsError> {
        let identity = identity(chain, key, self.config.crypto_provider())?;
        Arc::make_mut(&mut self.config).client_auth_cert_resolver = identity;
        Ok(self)
    }

    /// Expects a certificate for `name`, in place of the URL's host.
    ///
    /// # Errors
    /// If it is neither a DNS name nor an IP address.
    pub fn server_name(self, name: &str) -> Result<Self, TlsError> {
        Ok(Self { server_name: Some(server_name(name)?), ..self })
    }

    fn trusting(roots: Arc<RootCertStore>) -> Result<Self, TlsError> {
        let builder = ClientConfig::builder_with_provider(provider()?).with_safe_default_protocol_versions();
        Ok(builder.map_err(TlsError::about("the provider"))?.with_root_certificates(roots).with_no_client_auth().into())
    }
}

impl From<ClientConfig> for ClientTls {
    fn from(config: ClientConfig) -> Self {
        Self { config: Arc::new(config), server_name: None }
    }
}

/// Who a server is, and which clients it takes.
#[derive(Clone, Debug)]
pub struct ServerTls {
    config: Arc<ServerConfig>,
    pub(crate) is_required: bool,
}

impl ServerTls {
    /// A server with this certificate chain and private key, both PEM.
    ///
    /// # Errors
    /// If either is invalid, or they do not belong together.
    pub fn new(chain: &[u8], key: &[u8]) -> Result<Self, TlsError> {
        let provider = provider()?;
        let identity = identity(chain, key, &provider)?;
        Ok(server_builder(provider)?.with_no_client_auth().with_cert_resolver(identity).into())
    }

    /// A server as [`new`](Self::new) makes, which takes only clients with a certificate from one of `client_roots`.
    ///
    /// # Errors
    /// As [`new`](Self::new), and if `client_roots` holds no certificate, or an invalid one.
    pub fn mutual(chain: &[u8], key: &[u8], client_roots: &[u8]) -> Result<Self, TlsError> {
        let provider = provider()?;
        let identity = identity(chain, key, &provider)?;
        let verifier = WebPkiClientVerifier::builder_with_provider(roots(client_roots)?, provider.clone()).build();
        let verifier = verifier.map_err(TlsError::about("the clients' roots"))?;
        Ok(server_builder(provider)?.with_client_cert_verifier(verifier).with_cert_resolver(identity).into())
    }

    /// Also serves connections without TLS, and so without a client certificate: for moving clients over gradually.
    #[must_use]
    pub fn danger_allow_plaintext(self) -> Self {
        Self { is_required: false, ..self }
    }

    pub(crate) async fn accept(&self, stream: BoxStream, peer: &mut Peer) -> io::Result<BoxStream> {
        let stream = TlsAcceptor::from(self.config.clone()).accept(stream).await?;
        let chain = stream.get_ref().1.peer_certificates().unwrap_or_default();
        peer.is_encrypted = true;
        peer.certificates = chain.iter().map(|certificate| Bytes::copy_from_slice(certificate)).collect();
        if let Some(own) = chain.first().and_then(|own| webpki::EndEntityCert::try_from(own).ok()) {
            peer.certificate_names = own.valid_dns_names().chain(own.valid_uri_names()).map(Into::into).collect();
        }
        Ok(Box::new(stream))
    }
}

/// Offers HTTP/2 and HTTP/1.1 through ALPN, unless `config` has a list. The stream dialects use none.
impl From<ServerConfig> for ServerTls {
    fn from(mut config: ServerConfig) -> Self {
        if config.alpn_protocols.is_empty() {
            config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        }
        Self { config: Arc::new(config), is_required: true }
    }
}

pub(crate) async fn connect(
    tls: Option<&ClientTls>,
    host: &str,
    dialect: Dialect,
    stream: BoxStream,
) -> io::Result<BoxStream> {
    let tls = tls.cloned().map_or_else(ClientTls::system_roots, Ok).map_err(io::Error::other)?;
    let name = tls.server_name.map_or_else(|| server_name(host), Ok).map_err(io::Error::other)?;
    let mut config = tls.config;
    if dialect == Dialect::Http {
        Arc::make_mut(&mut config).alpn_protocols = vec![b"http/1.1".to_vec()];
    }
    Ok(Box::new(TlsConnector::from(config).connect(name, stream).await?))
}

/// Whether a failure to connect could mean that the server does not speak TLS at all.
pub(crate) fn may_mean_no_tls(error: &io::Error) -> bool {
    error.get_ref().is_none_or(|inner| match inner.downcast_ref() {
        Some(error) => matches!(error, rustls::Error::InvalidMessage(_)),
        None => !inner.is::<TlsError>(),
    })
}

/// Whether the server refused the session. TLS 1.3 reports a client's certificate as refused only at the first read.
pub(crate) fn is_alert(cause: &Cause) -> bool {
    let mut inner = cause.errors().filter_map(|error| error.downcast_ref::<io::Error>()?.get_ref());
    inner.any(|error| matches!(error.downcast_ref(), Some(rustls::Error::AlertReceived(_))))
}

fn provider() -> Result<Arc<CryptoProvider>, TlsError> {
    let installed = CryptoProvider::get_default().cloned();
    #[cfg(feature = "tls-ring")]
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, as this module's page says")]
    let installed = installed.or_else(|| Some(Arc::new(rustls::crypto::ring::default_provider())));
    installed
        .ok_or_else(|| TlsError("rustls has no provider: install one, or turn on avro-ipc's feature tls-ring".into()))
}

fn server_builder(
    provider: Arc<CryptoProvider>,
) -> Result<rustls::ConfigBuilder<ServerConfig, rustls::WantsVerifier>, TlsError> {
    ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(TlsError::about("the provider"))
}

fn server_name(name: &str) -> Result<ServerName<'static>, TlsError> {
    ServerName::try_from(name.to_owned()).map_err(TlsError::about("the server's name"))
}

fn certificates(pem: &[u8], subject: &str) -> Result<Vec<CertificateDer<'static>>, TlsError> {
    let all: Vec<_> = CertificateDer::pem_slice_iter(without_mark(pem))
        .collect::<Result<_, _>>()
        .map_err(TlsError::about(subject))?;
    if all.is_empty() { Err(TlsError::about(subject)("found no certificate in PEM form")) } else { Ok(all) }
}

fn roots(pem: &[u8]) -> Result<Arc<RootCertStore>, TlsError> {
    let mut roots = RootCertStore::empty();
    certificates(pem, "the roots")?
        .into_iter()
        .try_for_each(|root| roots.add(root))
        .map_err(TlsError::about("the roots"))?;
    Ok(Arc::new(roots))
}

fn identity(chain: &[u8], key: &[u8], provider: &CryptoProvider) -> Result<Arc<SingleCertAndKey>, TlsError> {
    let chain = certificates(chain, "the certificate chain")?;
    let key = PrivateKeyDer::from_pem_slice(without_mark(key)).map_err(TlsError::about("the private key"))?;
    Ok(Arc::new(CertifiedKey::from_der(chain, key, provider).map_err(TlsError::about("the private key"))?.into()))
}

/// A byte order mark would hide a file's first certificate.
fn without_mark(pem: &[u8]) -> &[u8] {
    pem.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pem)
}
