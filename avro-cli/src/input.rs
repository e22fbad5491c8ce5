//! A file that is named on the command line, where `-` is standard input.

use std::ffi::OsString;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use avro_core::syntax::Printable;

use crate::failure::{At, Failure, Result};

#[derive(Clone)]
pub(crate) enum Input {
    Standard,
    File(PathBuf),
}

pub(crate) type Stream = Box<dyn Read + Send>;

impl Input {
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::Standard => None,
            Self::File(path) => Some(path),
        }
    }

    pub(crate) fn open(&self) -> Result<Stream> {
        static IS_TAKEN: AtomicBool = AtomicBool::new(false);
        match self {
            Self::Standard if IS_TAKEN.swap(true, Ordering::Relaxed) => {
                Err(Failure::usage("standard input is needed for two things; give one of them as a file"))
            }
            Self::Standard => Ok(Box::new(io::stdin())),
            Self::File(path) if path.is_dir() => Err("it is a folder, not a file").at(self),
            Self::File(path) => Ok(Box::new(File::open(path).at(self)?)),
        }
    }

    pub(crate) fn text(&self) -> Result<String> {
        let text = io::read_to_string(self.open()?).at(self)?;
        Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
    }

    /// The size in bytes, which a pipe does not have.
    pub(crate) fn size(&self) -> Option<u64> {
        let metadata = fs::metadata(self.path().unwrap_or(Path::new("/dev/stdin"))).ok()?;
        metadata.is_file().then_some(metadata.len())
    }
}

impl From<OsString> for Input {
    fn from(argument: OsString) -> Self {
        if argument == "-" { Self::Standard } else { Self::File(argument.into()) }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Standard => f.write_str("<stdin>"),
            Self::File(path) => write!(f, "{}", Printable(&path.to_string_lossy())),
        }
    }
}
