//! A build script's dealings with Cargo.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use crate::Error;

/// The file for the output `name`, which no earlier call in this process may have taken.
pub(crate) fn claim_output(name: &str) -> Result<PathBuf, Error> {
    static TAKEN: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

    let folder = env::var_os("OUT_DIR")
        .ok_or_else(|| Error::new("OUT_DIR is not set: call `compile` from build.rs, or use `Config::generate`"))?;
    let file = Path::new(&folder).join(format!("{name}.rs"));
    if !TAKEN.lock().unwrap_or_else(PoisonError::into_inner).insert(file.clone()) {
        return Err(Error::new(format_args!(
            "an earlier call of `compile` wrote the output {name:?}: pass all inputs to one call of \
             `Config::compile`, or give each call its own `Config::output`"
        )));
    }
    Ok(file)
}

pub(crate) fn write(file: &Path, code: &str) -> Result<(), Error> {
    fs::write(file, code).map_err(|error| Error::new(format_args!("cannot write {}: {error}", file.display())))
}

/// Has the script run again when one of `sources` changes.
pub(crate) fn watch(sources: &[PathBuf]) {
    for source in sources {
        // What follows a line break in a file's name would be an instruction to Cargo. Its folder stands in for it.
        let printable = source.ancestors().find_map(|path| path.to_str().filter(|path| !path.contains(['\n', '\r'])));
        println!("cargo::rerun-if-changed={}", printable.filter(|path| !path.is_empty()).unwrap_or("."));
    }
}
