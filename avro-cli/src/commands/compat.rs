use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fmt::{self, Display};

use avro_core::resolve::incompatibilities;
use avro_core::schema::Parser;
use avro_core::syntax::Printable;
use avro_ipc::Definition;

use crate::definitions::{Schemas, label, named_types};
use crate::failure::{At, Failure, Result};
use crate::input::Input;
use crate::output::{self, ACCENT, ALARM};
use crate::remote::Remote;

/// List the breaking changes between two schemas or protocols, and fail if there is one
#[derive(clap::Args)]
#[command(after_help = "Example:\n  avroctl compat tcp://localhost:9090 shop.avdl --direction backward")]
pub(crate) struct Compat {
    /// The earlier version: a file, or a server's URL
    old: OsString,
    /// The later version: a file, or a server's URL
    new: OsString,
    /// Check this direction only
    #[arg(long)]
    direction: Option<Direction>,
    #[command(flatten)]
    schemas: Schemas,
    #[command(flatten)]
    remote: Remote,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Direction {
    /// NEW reads the data of OLD, and serves its clients
    Backward,
    /// OLD reads the data of NEW, and serves its clients
    Forward,
}

impl Compat {
    pub(super) async fn run(self) -> Result {
        let (old, new) = (self.version(&self.old).await?, self.version(&self.new).await?);
        let mut lines = Vec::new();
        for direction in self.direction.map_or(vec![Direction::Backward, Direction::Forward], |only| vec![only]) {
            let [(from, sender), (to, receiver)] = match direction {
                Direction::Backward => [("old", &old), ("new", &new)],
                Direction::Forward => [("new", &new), ("old", &old)],
            };
            let ([sends, receives], reasons) = compare(sender, receiver)?;
            let heading = format!("{ALARM}{direction}{ALARM:#} ({from} {sends}, {to} {receives})");
            lines.extend(reasons.iter().map(|reason| format!("{heading}: {}", Printable(reason))));
        }
        match lines.len() {
            0 => output::print(format_args!("{ACCENT}compatible{ACCENT:#}")),
            count => {
                output::print(lines.join("\n"))?;
                Err(Failure::input(format_args!("{count} breaking change{}", if count == 1 { "" } else { "s" })))
            }
        }
    }

    async fn version(&self, argument: &OsString) -> Result<Definition> {
        match argument.to_str().filter(|text| text.contains("://")) {
            Some(url) => {
                let endpoint = self.remote.endpoint(url)?;
                self.schemas.narrow(Definition::Protocol(endpoint.describe().await?)).at(endpoint)
            }
            None => {
                let file = Input::from(argument.clone());
                self.schemas.narrow(self.schemas.imports.definition(&file, Parser::new())?).at(file)
            }
        }
    }
}

/// The roles of the two sides, and each reason why `receiver` can fail on what `sender` sends.
fn compare(sender: &Definition, receiver: &Definition) -> Result<([&'static str; 2], Vec<String>)> {
    const DATA: [&str; 2] = ["writer", "reader"];
    match (sender, receiver) {
        (Definition::Protocol(client), Definition::Protocol(server))
            if has_messages(sender) || has_messages(receiver) =>
        {
            Ok((["client", "server"], texts(client.incompatibilities_with(server))))
        }
        (Definition::Schema(writer), Definition::Schema(reader)) => {
            Ok((DATA, texts(incompatibilities(writer, reader))))
        }
        _ if has_messages(sender) || has_messages(receiver) => {
            Err(Failure::input("one is a protocol and the other is not; name a type that both have, with --type"))
        }
        _ => Ok((DATA, compare_types(sender, receiver)?)),
    }
}

/// Compares by name, for files that only hold types. A type is passed over if one that uses it has been compared.
fn compare_types(writers: &Definition, readers: &Definition) -> Result<Vec<String>> {
    let (writers, readers) = (named_types(writers), named_types(readers));
    if writers.is_empty() != readers.is_empty() {
        return Err(Failure::input("one holds named types and the other has none, so they cannot be compared"));
    }
    let aliases =
        readers.iter().flat_map(|reader| reader.node().kind.aliases().iter().map(move |it| (it.full(), reader)));
    let by_name: HashMap<_, _> = aliases.chain(readers.iter().map(|reader| (label(reader), reader))).collect();
    let (mut reasons, mut covered) = (Vec::new(), HashSet::new());
    for writer in writers.iter().rev() {
        if covered.contains(&writer.root()) {
            continue;
        }
        covered.extend(writer.named_types().iter().map(|used| used.root()));
        let found = by_name.get(label(writer)).map(|reader| texts(incompatibilities(writer, reader)));
        let found = found.unwrap_or_else(|| vec!["the reader lacks it".to_owned()]);
        reasons.extend(found.iter().map(|reason| format!("type `{}`: {reason}", label(writer))));
    }
    Ok(reasons)
}

fn has_messages(definition: &Definition) -> bool {
    matches!(definition, Definition::Protocol(protocol) if !protocol.messages().is_empty())
}

fn texts(reasons: Vec<impl Display>) -> Vec<String> {
    reasons.iter().map(ToString::to_string).collect()
}

impl Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Backward => "backward",
            Self::Forward => "forward",
        })
    }
}
