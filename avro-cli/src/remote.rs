//! How to reach a server.

use std::env;
use std::ffi::OsString;
use std::time::Duration;

use avro_ipc::Endpoint;
use avro_ipc::http::{HeaderName, HeaderValue};
use avro_ipc::sasl::PlainLogin;
use avro_ipc::tls::ClientTls;

use crate::failure::{At, Failure, Result};
use crate::input::Input;

pub(crate) const URL_HELP: &str =
    "The server: http://, https://, tcp://, tls://, unix://, avro://, socket:// or yaq://";

const PASSWORD_VARIABLE: &str = "AVROCTL_PASSWORD";

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
pub(crate) struct Remote {
    /// Use TLS whatever the URL's scheme; the other TLS options imply it
    #[arg(long)]
    tls: bool,
    /// Trust the certificates in this PEM file, in place of the system's
    #[arg(long, value_name = "FILE")]
    ca: Option<Input>,
    /// Show the server this PEM certificate chain
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<Input>,
    /// The PEM private key of --cert
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<Input>,
    /// Expect the server's certificate to be for this name, in place of the URL's host
    #[arg(long, value_name = "NAME")]
    server_name: Option<String>,
    /// Log in to an avro:// server, with the password in AVROCTL_PASSWORD or --password-file
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Take the password from this file's first line
    #[arg(long, value_name = "FILE", requires = "user")]
    password_file: Option<Input>,
    /// Send the password even without TLS, where anyone on the way can read it
    #[arg(long, requires = "user")]
    danger_allow_plaintext: bool,
    /// Add an HTTP header, or with @FILE one from each line of a file (may be repeated)
    #[arg(short = 'H', long = "header", value_name = "NAME: VALUE")]
    headers: Vec<String>,
    /// Send this metadata with each call (may be repeated)
    #[arg(short, long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub(crate) metadata: Vec<(String, String)>,
    /// Compress the connection, as Flume's compression-type=deflate does
    #[arg(long)]
    deflate: bool,
    /// Compress after encrypting, as Flume 1.11 does with TLS
    #[arg(long, conflicts_with = "deflate")]
    deflate_outside_tls: bool,
    /// How long to wait for a connection, and for each reply
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    pub(crate) timeout: Duration,
    /// The largest message to send or receive, if not 64 MiB
    #[arg(long, value_name = "BYTES")]
    max_message_size: Option<usize>,
}

impl Remote {
    pub(crate) fn endpoint(&self, url: &str) -> Result<Endpoint> {
        let mut endpoint = Endpoint::new(url)?.connect_timeout(self.timeout);
        if self.tls || self.ca.is_some() || self.cert.is_some() || self.server_name.is_some() {
            endpoint = endpoint.tls(self.client_tls()?);
        }
        if let Some(user) = &self.user {
            let login = PlainLogin::new(user, self.password()?);
            endpoint = endpoint.login(if self.danger_allow_plaintext { login.danger_allow_plaintext() } else { login });
        }
        for argument in &self.headers {
            for line in text_or_file(argument)?.lines().filter(|line| !line.trim().is_empty()) {
                // The line is left out of the message, as it may hold a token.
                let (name, value) = header(line).ok_or_else(|| Failure::usage("a header must be `NAME: VALUE`"))?;
                endpoint = endpoint.header(name, value);
            }
        }
        if let Some(bytes) = self.max_message_size {
            endpoint = endpoint.max_message_size(bytes);
        }
        Ok(match (self.deflate, self.deflate_outside_tls) {
            (true, _) => endpoint.deflate(),
            (_, true) => endpoint.deflate_outside_tls(),
            _ => endpoint,
        })
    }

    fn client_tls(&self) -> Result<ClientTls> {
        let mut tls = match &self.ca {
            Some(roots) => ClientTls::with_roots(roots.text()?.as_bytes()).at(roots)?,
            None => ClientTls::system_roots().map_err(Failure::input)?,
        };
        if let (Some(chain), Some(key)) = (&self.cert, &self.key) {
            tls = tls.identity(chain.text()?.as_bytes(), key.text()?.as_bytes()).at("--cert and --key")?;
        }
        match &self.server_name {
            Some(name) => tls.server_name(name).map_err(Failure::usage),
            None => Ok(tls),
        }
    }

    fn password(&self) -> Result<String> {
        match &self.password_file {
            Some(file) => Ok(file.text()?.lines().next().unwrap_or_default().to_owned()),
            None => env::var(PASSWORD_VARIABLE)
                .map_err(|_| Failure::usage(format_args!("--user needs --password-file or {PASSWORD_VARIABLE}"))),
        }
    }
}

/// The file that an argument stands for, if it is `@FILE` or `-`.
pub(crate) fn file_in(argument: &str) -> Option<Input> {
    argument.strip_prefix('@').or((argument == "-").then_some(argument)).map(|name| OsString::from(name).into())
}

pub(crate) fn text_or_file(argument: &str) -> Result<String> {
    file_in(argument).map_or_else(|| Ok(argument.to_owned()), |file| file.text())
}

pub(crate) fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    let seconds = text.parse().ok().filter(|seconds: &f64| *seconds > 0.0);
    seconds.map(|seconds| Duration::from_secs_f64(seconds.min(YEAR))).ok_or("expected a number of seconds above 0")
}

fn header(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
}

fn key_and_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("expected KEY=VALUE")
}
