use std::collections::BTreeMap;

use avro_core::Schema;
use avro_core::schema::Name;
use avro_ipc::{Loaded, Protocol};

use crate::Error;

/// Each part is a module, and indents all that is inside it.
const MAX_NAMESPACE_PARTS: usize = 64;

/// All that the input files define. It is sorted by name, so the order of the files cannot show in the output.
pub(crate) struct Inputs {
    pub(crate) types: BTreeMap<Name, Schema>,
    pub(crate) protocols: BTreeMap<Name, Protocol>,
}

impl Inputs {
    pub(crate) fn new(loaded: &Loaded) -> Result<Self, Error> {
        let types =
            loaded.types().iter().filter_map(|schema| Some((schema.node().kind.name()?.clone(), schema.clone())));
        let protocols = loaded.protocols().iter().map(|protocol| (protocol.name().clone(), protocol.clone()));
        let inputs = Self { types: types.collect(), protocols: protocols.collect() };
        if let Some(name) = inputs.names().find(|name| name.full().matches('.').count() > MAX_NAMESPACE_PARTS) {
            let (short, most) = (name.short(), MAX_NAMESPACE_PARTS);
            return Err(Error::new(format_args!("the namespace of `{short}` has more than {most} parts")));
        }
        Ok(inputs)
    }

    /// The names of the types and of the protocols.
    pub(crate) fn names(&self) -> impl Iterator<Item = &Name> {
        self.types.keys().chain(self.protocols.keys())
    }
}
