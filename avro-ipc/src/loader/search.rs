//! Finds the file on the search path that defines a type.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use avro_core::SchemaError;
use avro_core::schema::build::Builder;
use avro_core::schema::{Name, Parser};

use super::files;

/// The names that the files in one folder define.
#[derive(Default)]
pub(super) struct Catalog {
    definers: HashMap<Name, Vec<PathBuf>>,
    /// Files that could not be read, by the name of the type that each is called after.
    broken: HashMap<String, PathBuf>,
}

impl Catalog {
    /// A fault in a file that turns out not to be needed must not stop a load, so none is reported here.
    pub(super) fn read(folder: &Path, parser: &Parser) -> Result<Self, SchemaError> {
        let mut catalog = Self::default();
        for path in files::list(folder)? {
            let mut builder = Builder::new(*parser);
            let text = files::read(&path, parser);
            if !text.is_ok_and(|text| files::draft(&mut builder, 0, (&path, &text), None).is_ok()) {
                catalog.broken.insert(stem(&path), path.clone());
            }
            for name in builder.defined() {
                catalog.definers.entry(name.clone()).or_default().push(path.clone());
            }
        }
        Ok(catalog)
    }

    /// The files to load for `name`: all that define it, so that a disagreement between them is seen.
    pub(super) fn definers(&self, name: &Name) -> Option<&[PathBuf]> {
        self.definers.get(name).map(Vec::as_slice)
    }

    /// A file that may have been meant to define `name`. Its own fault says more than "unknown type" would.
    pub(super) fn suspect(&self, name: &Name) -> Option<&[PathBuf]> {
        let named_after = |text: &str| self.broken.get(&text.to_lowercase());
        named_after(name.full()).or_else(|| named_after(name.short())).map(std::slice::from_ref)
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}
