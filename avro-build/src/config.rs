use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{panic, thread};

use avro_ipc::{Loaded, Loader};

use crate::inputs::Inputs;
use crate::options::Options;
use crate::plan::Plan;
use crate::{Error, cargo, emit};

/// Build scripts are not optimised, and there syn needs megabytes to parse the code for the deepest valid schema.
const STACK_SIZE: usize = 64 << 20;

/// What to generate, and how.
///
/// Several options take a *selector*: a type's full name, a namespace (with those below it), or `""` for everything. A
/// union's enum goes with the record or protocol that it is written in. A selector that matches nothing is an error.
///
/// ```no_run
/// use avro_build::{Config, MapType};
///
/// Config::new()
///     .search_path("../common/avro")
///     .map_type(MapType::BTree)
///     .serde(true)
///     .attribute("com.acme.Status", "#[non_exhaustive]")
///     .extern_type("com.acme.Money", "crate::Money")
///     .server(false)
///     .compile(["protocols"])?;
/// # Ok::<(), avro_build::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    search_path: Vec<PathBuf>,
    pub(crate) output: String,
    pub(crate) derives: Vec<(String, String)>,
    pub(crate) attributes: Vec<(String, String)>,
    pub(crate) field_attributes: Vec<(String, String)>,
    pub(crate) extern_types: BTreeMap<String, String>,
    pub(crate) extern_namespaces: BTreeMap<String, String>,
    pub(crate) map_type: MapType,
    pub(crate) serde: bool,
    pub(crate) views: bool,
    pub(crate) client: bool,
    pub(crate) server: bool,
}

/// The Rust type for Avro's maps.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapType {
    /// `std::collections::HashMap`.
    #[default]
    Hash,
    /// `std::collections::BTreeMap`, with which equal values always have equal bytes.
    BTree,
    /// The path of another type `M<String, V>`, such as `indexmap::IndexMap`.
    ///
    /// It needs `Clone`, `Debug`, `Default`, `PartialEq`, `FromIterator`, and an `iter()` that knows its length.
    Other(String),
}

impl Config {
    /// Types, clients and servers, with every option at its default.
    pub fn new() -> Self {
        Self {
            search_path: Vec::new(),
            output: "avro".to_owned(),
            derives: Vec::new(),
            attributes: Vec::new(),
            field_attributes: Vec::new(),
            extern_types: BTreeMap::new(),
            extern_namespaces: BTreeMap::new(),
            map_type: MapType::default(),
            serde: false,
            views: false,
            client: true,
            server: true,
        }
    }

    /// Adds a folder in which to look for imports, and for types that the inputs use but do not define.
    pub fn search_path(mut self, folder: impl Into<PathBuf>) -> Self {
        self.search_path.push(folder.into());
        self
    }

    /// Names the output, for `include_generated!("name")`. Each call of [`compile`](Self::compile) needs its own.
    pub fn output(self, name: impl Into<String>) -> Self {
        Self { output: name.into(), ..self }
    }

    /// Derives a trait, given by its path, for the selected types.
    pub fn derive(mut self, selector: impl Into<String>, path: impl Into<String>) -> Self {
        self.derives.push((selector.into(), path.into()));
        self
    }

    /// Puts attributes, such as `#[non_exhaustive]`, on the selected types.
    pub fn attribute(mut self, selector: impl Into<String>, attributes: impl Into<String>) -> Self {
        self.attributes.push((selector.into(), attributes.into()));
        self
    }

    /// Puts attributes on one field, named as in `com.acme.Order.customerId`.
    pub fn field_attribute(mut self, field: impl Into<String>, attributes: impl Into<String>) -> Self {
        self.field_attributes.push((field.into(), attributes.into()));
        self
    }

    /// Derives `Serialize` and `Deserialize` for every type, under the schema's names. Default: false.
    ///
    /// The package then needs `serde` with its `derive` feature.
    pub fn serde(self, serde: bool) -> Self {
        Self { serde, ..self }
    }

    /// Chooses the type for maps. Default: [`MapType::Hash`].
    pub fn map_type(self, map_type: MapType) -> Self {
        Self { map_type, ..self }
    }

    /// Uses the type at `path` for the named type `name`, and generates none.
    ///
    /// It needs `Encode` and `Decode` for that schema, `Clone`, `Debug` and `PartialEq`.
    pub fn extern_type(mut self, name: impl Into<String>, path: impl Into<String>) -> Self {
        self.extern_types.insert(name.into(), path.into());
        self
    }

    /// Takes all that is in and below `namespace` from the generated module at `path`, such as another crate's.
    pub fn extern_namespace(mut self, namespace: impl Into<String>, path: impl Into<String>) -> Self {
        self.extern_namespaces.insert(namespace.into(), path.into());
        self
    }

    /// Adds a `FooView<'a>`, which borrows from its input, beside each `Foo` with strings, bytes or maps. Default: false.
    pub fn views(self, views: bool) -> Self {
        Self { views, ..self }
    }

    /// Generates a client for each protocol. Default: true.
    pub fn client(self, client: bool) -> Self {
        Self { client, ..self }
    }

    /// Generates a trait and a server for each protocol. Default: true.
    pub fn server(self, server: bool) -> Self {
        Self { server, ..self }
    }

    /// In a build script: writes the code for these files and folders, and tells Cargo what it was made from.
    ///
    /// # Errors
    /// As [`generate`](Self::generate), and if Cargo is not the caller, or the output is taken or cannot be written.
    pub fn compile(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<(), Error> {
        let file = cargo::claim_output(&self.output)?;
        let loaded = self.load(inputs)?;
        cargo::write(&file, &self.generate_from(&loaded)?)?;
        cargo::watch(loaded.paths());
        Ok(())
    }

    /// The code for these files and folders: one module tree, to put at a crate's root or inside any module.
    ///
    /// # Errors
    /// If a file is unreadable or invalid, two files define a name differently, or as [`generate_from`](Self::generate_from).
    pub fn generate(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<String, Error> {
        self.generate_from(&self.load(inputs)?)
    }

    /// As [`generate`](Self::generate), for what a [`Loader`] of your own has loaded.
    ///
    /// # Errors
    /// If an option is invalid, a namespace has over 64 parts, or a protocol is too large to send.
    pub fn generate_from(&self, loaded: &Loaded) -> Result<String, Error> {
        let inputs = &Inputs::new(loaded)?;
        let generate = || {
            let options = Options::new(self, inputs)?;
            Ok(emit::module_tree(&Plan::new(inputs, &options)?, &options))
        };
        thread::scope(|scope| {
            let worker = thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, generate);
            let worker = worker.map_err(|error| Error::new(format_args!("cannot start a thread: {error}")))?;
            worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
        })
    }

    fn load(&self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Loaded, Error> {
        self.search_path.iter().fold(Loader::new(), Loader::search_path).load(inputs).map_err(Error::new)
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::new()
    }
}
