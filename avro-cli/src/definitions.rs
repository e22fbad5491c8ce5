//! Schemas and protocols from files.

use std::path::PathBuf;

use avro_core::Schema;
use avro_core::schema::Parser;
use avro_core::syntax::Printable;
use avro_ipc::{Definition, Loaded, Loader, Protocol};

use crate::failure::{At, Failure, Result};
use crate::input::Input;

#[derive(clap::Args)]
pub(crate) struct Imports {
    /// Look in this folder for imports, and for types that are defined elsewhere (may be repeated)
    #[arg(short = 'I', long = "include", value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl Imports {
    pub(crate) fn load(&self, inputs: &[Input], parser: Parser) -> Result<Loaded> {
        let loader = self.folders.iter().fold(Loader::new().parser(parser), Loader::search_path);
        let piped = inputs.iter().filter(|input| input.path().is_none());
        let texts = piped.map(|input| Ok((input.to_string(), input.text()?))).collect::<Result<Vec<_>>>()?;
        loader.load_with_texts(inputs.iter().filter_map(Input::path), texts).map_err(Failure::input)
    }

    pub(crate) fn definition(&self, input: &Input, parser: Parser) -> Result<Definition> {
        match self.load(std::slice::from_ref(input), parser)?.definitions() {
            [Definition::Types(types)] if types.is_empty() => Err("it defines nothing").at(input),
            [definition] => Ok(definition.clone()),
            _ => Err("it is a folder; name one of its files, and give the folder with -I").at(input),
        }
    }

    pub(crate) fn protocol(&self, input: &Input) -> Result<Protocol> {
        match self.definition(input, Parser::new())? {
            Definition::Protocol(protocol) => Ok(protocol),
            _ => Err("it holds a schema, and a protocol is needed").at(input),
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct Schemas {
    #[command(flatten)]
    pub(crate) imports: Imports,
    /// Use this named type of a schema or protocol file, in place of the whole
    #[arg(long = "type", value_name = "NAME")]
    type_name: Option<String>,
}

impl Schemas {
    pub(crate) fn load(&self, input: &Input) -> Result<Schema> {
        self.load_with(input, Parser::new())
    }

    /// Faults that do not bear on the encoding, such as a bad default, must not keep old data from being read.
    pub(crate) fn load_writer(&self, input: &Input) -> Result<Schema> {
        self.load_with(input, Parser::new().lenient())
    }

    /// The type that `--type` names, if it is given, or else all of `definition`.
    pub(crate) fn narrow(&self, definition: Definition) -> std::result::Result<Definition, String> {
        let Some(name) = &self.type_name else { return Ok(definition) };
        let types = named_types(&definition);
        let is_full = types.iter().any(|schema| label(schema) == name);
        let spelled = |schema| if is_full || name.contains('.') { label(schema) } else { short_name(schema) };
        match types.iter().filter(|schema| spelled(schema) == name).collect::<Vec<_>>()[..] {
            [schema] => Ok(Definition::Schema(schema.clone())),
            [] => Err(avro_core::unknown("type", name, types.iter().map(spelled))),
            [first, second, ..] => Err(format!("`{name}` could be `{}` or `{}`", label(first), label(second))),
        }
    }

    fn load_with(&self, input: &Input, parser: Parser) -> Result<Schema> {
        let definition = self.narrow(self.imports.definition(input, parser)?).at(input)?;
        match (&definition, &named_types(&definition)[..]) {
            (Definition::Schema(schema), _) | (_, [schema]) => Ok(schema.clone()),
            (_, []) => Err("it holds no schema").at(input),
            (_, [.., last]) => {
                Err(format!("it holds several types; choose one, as with `--type {}`", Printable(label(last))))
                    .at(input)
            }
        }
    }
}

/// Each comes after those that it uses.
pub(crate) fn named_types(definition: &Definition) -> Vec<Schema> {
    match definition {
        Definition::Schema(schema) => schema.named_types(),
        Definition::Protocol(protocol) => protocol.types().to_vec(),
        Definition::Types(types) => types.clone(),
    }
}

pub(crate) fn label(schema: &Schema) -> &str {
    schema.node().kind.label()
}

fn short_name(schema: &Schema) -> &str {
    schema.node().kind.name().map_or("", |name| name.short())
}
