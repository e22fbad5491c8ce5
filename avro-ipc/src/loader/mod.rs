//! Loads files and folders of schemas, protocols and IDL.

mod files;
mod loaded;
mod search;
mod session;

use std::path::{Path, PathBuf};

use avro_core::SchemaError;
use avro_core::schema::Parser;
pub use loaded::{Definition, Loaded};
use session::Session;

/// Loads `.avsc`, `.avpr` and `.avdl` files that may use each other's types, in any order.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// std::fs::write(folder.join("shop.avdl"), "protocol Shop { Price quote(string item); }")?;
/// std::fs::write(folder.join("price.avsc"), r#"{"type": "fixed", "name": "Price", "size": 8}"#)?;
///
/// let loaded = avro_ipc::Loader::new().load([folder])?;
/// assert_eq!(loaded.protocols()[0].types()[0].node().kind.label(), "Price");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    parser: Parser,
    search_path: Vec<PathBuf>,
}

impl Loader {
    /// A strict loader with the default limits and no search path.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a folder to look in for an import that is not beside its importer, and for a type that no input defines.
    /// Folders are tried in the order added.
    #[must_use]
    pub fn search_path(mut self, folder: impl Into<PathBuf>) -> Self {
        self.search_path.push(folder.into());
        self
    }

    /// Sets the limits, and whether to be lenient.
    #[must_use]
    pub fn parser(self, parser: Parser) -> Self {
        Self { parser, ..self }
    }

    /// Loads files, and the `.avsc`, `.avpr` and `.avdl` files at any depth in folders.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or is invalid, a folder has no such file, an import or a type cannot be found, or a
    /// name has two definitions that differ.
    pub fn load<P: AsRef<Path>>(&self, inputs: impl IntoIterator<Item = P>) -> Result<Loaded, SchemaError> {
        self.load_with_texts(inputs, None::<(&Path, &str)>)
    }

    /// Loads a text as if it were the file at `path`, which need not exist.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn load_text(&self, path: impl AsRef<Path>, text: &str) -> Result<Loaded, SchemaError> {
        self.load_with_texts(None::<&Path>, [(path, text)])
    }

    /// Loads files and folders together with texts, each of which stands for the file at its path.
    ///
    /// # Errors
    ///
    /// As [`load`](Self::load).
    pub fn load_with_texts(
        &self,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
        texts: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<str>)>,
    ) -> Result<Loaded, SchemaError> {
        let mut session = Session::new(self);
        for (path, text) in texts {
            session.add_text(path.as_ref(), text.as_ref())?;
        }
        for input in inputs {
            session.add_input(input.as_ref())?;
        }
        session.finish()
    }
}
