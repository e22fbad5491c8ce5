use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use avro_core::Schema;
use avro_core::schema::Name;
use avro_ipc::{Loaded, Loader, Protocol};

use crate::Error;

/// All that the input files define. It is sorted by name, so the order of the files cannot show in the output.
pub(crate) struct Inputs {
    pub(crate) types: BTreeMap<Name, Schema>,
    pub(crate) protocols: BTreeMap<Name, Protocol>,
    /// The files that were read, and the folders that were listed.
    pub(crate) sources: Vec<PathBuf>,
}

impl Inputs {
    pub(crate) fn load(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        search_path: &[PathBuf],
    ) -> Result<Self, Error> {
        let loader = search_path.iter().fold(Loader::new(), Loader::search_path);
        Ok(Self::new(&loader.load(paths).map_err(Error::new)?))
    }

    pub(crate) fn new(loaded: &Loaded) -> Self {
        let types =
            loaded.types().iter().filter_map(|schema| Some((schema.node().kind.name()?.clone(), schema.clone())));
        let protocols = loaded.protocols().iter().map(|protocol| (protocol.name().clone(), protocol.clone()));
        Self { types: types.collect(), protocols: protocols.collect(), sources: loaded.paths().to_vec() }
    }
}
