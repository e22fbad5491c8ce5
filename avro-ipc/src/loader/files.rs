//! Finds files, and reads one into a builder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use avro_core::SchemaError;
use avro_core::schema::build::{Builder, Problem, Source};
use avro_core::schema::{Parser, SchemaErrorKind};
use avro_core::syntax::{Scanner, Token};

use crate::idl;
use crate::protocol::draft::{Draft, Format};

/// The `.avsc`, `.avpr` and `.avdl` files at any depth in `folder`, sorted. Hidden ones are left out.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>, SchemaError> {
    let mut files = Vec::new();
    let mut listed = HashSet::new();
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        // A link may lead back to a folder that is being listed.
        if !listed.insert(identity(&folder)) {
            continue;
        }
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = entries.map_err(|error| unreadable(&folder, &error))?;
        entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        entries.sort_by_key(fs::DirEntry::file_name);
        for path in entries.iter().map(fs::DirEntry::path) {
            if path.is_dir() {
                folders.push(path);
            } else if format_of(&path).is_some() {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}

/// What two paths to one file have in common. A pipe has only the path that it was given by.
pub(super) fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

pub(super) fn read(path: &Path, parser: &Parser) -> Result<String, SchemaError> {
    let size = fs::metadata(path).map_err(|error| unreadable(path, &error))?.len();
    let checked = parser.check_size(0, size.try_into().unwrap_or(usize::MAX));
    checked.map_err(|problem| problem.locate(|_| Source { path: Some(path), text: "" }))?;
    fs::read_to_string(path).map_err(|error| unreadable(path, &error))
}

/// Adds the text numbered `source` to `builder`, in the format that an import gave, or else that it appears to have.
pub(super) fn draft(
    builder: &mut Builder,
    source: usize,
    (path, text): (&Path, &str),
    imported_as: Option<Format>,
) -> Result<Draft, Problem> {
    let is_idl = match imported_as.or(format_of(path)) {
        Some(format) => format == Format::Idl,
        None => !matches!(Scanner::new(text).peek(), Ok(Token::Object | Token::Array | Token::String)),
    };
    if is_idl {
        return idl::read(builder, source, text);
    }
    let tree = builder.parser().read_json(source, text)?;
    let is_protocol = match (tree.get("protocol"), tree.get("type")) {
        (Some(_), None) => true,
        (None, Some(_)) => false,
        _ => imported_as.or(format_of(path)) == Some(Format::Protocol),
    };
    if is_protocol { Draft::from_protocol(builder, source, &tree) } else { Draft::from_schema(builder, source, &tree) }
}

fn format_of(path: &Path) -> Option<Format> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "avdl" => Some(Format::Idl),
        "avpr" => Some(Format::Protocol),
        "avsc" => Some(Format::Schema),
        _ => None,
    }
}

fn unreadable(path: &Path, error: &io::Error) -> SchemaError {
    SchemaError::new(SchemaErrorKind::Io, &format!("cannot read {}: {error}", path.display()))
}
