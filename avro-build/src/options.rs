//! A [`Config`] that has been checked against the inputs, with its Rust parsed.

use std::collections::HashMap;

use avro_core::schema::{Kind, Name};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Path, Type};

use crate::inputs::Inputs;
use crate::{Config, Error, MapType};

pub(crate) struct Options {
    pub(crate) output: String,
    derives: Vec<(String, Path)>,
    attributes: Vec<(String, Vec<Attribute>)>,
    field_attributes: HashMap<String, Vec<Attribute>>,
    pub(crate) extern_types: HashMap<String, Type>,
    extern_namespaces: Vec<(String, Path)>,
    pub(crate) map_type: MapType,
    /// The path of [`MapType::Other`].
    pub(crate) map_path: Option<Path>,
    pub(crate) serde: bool,
    pub(crate) views: bool,
    pub(crate) client: bool,
    pub(crate) server: bool,
}

impl Options {
    pub(crate) fn new(config: &Config, inputs: &Inputs) -> Result<Self, Error> {
        let any = Targets {
            noun: "type or namespace",
            exists: &|selector| selector.is_empty() || inputs.names().any(|name| selects(selector, name)),
        };
        let types = Targets { noun: "type", exists: &|name| inputs.types.contains_key(&Name::new(name, None)) };
        let fields = Targets { noun: "field", exists: &|path| has_field(inputs, path) };
        let namespaces =
            Targets { noun: "namespace", exists: &|namespace| inputs.names().any(|name| is_below(name, namespace)) };

        let mut derives = any.check("derive", pairs(&config.derives), Path::parse)?;
        if config.serde {
            let serde = [syn::parse_quote!(::serde::Serialize), syn::parse_quote!(::serde::Deserialize)];
            derives.splice(..0, serde.map(|path| (String::new(), path)));
        }
        let mut field_attributes = HashMap::<_, Vec<_>>::new();
        for (field, attributes) in
            fields.check("field_attribute", pairs(&config.field_attributes), Attribute::parse_outer)?
        {
            field_attributes.entry(field).or_default().extend(attributes);
        }
        Ok(Self {
            output: config.output.clone(),
            derives,
            attributes: any.check("attribute", pairs(&config.attributes), Attribute::parse_outer)?,
            field_attributes,
            extern_types: types.check("extern_type", &config.extern_types, Type::parse)?.into_iter().collect(),
            extern_namespaces: namespaces.check(
                "extern_namespace",
                &config.extern_namespaces,
                Path::parse_mod_style,
            )?,
            map_type: config.map_type.clone(),
            map_path: match &config.map_type {
                MapType::Other(path) => Some(parse("map_type", path, Path::parse_mod_style)?),
                _ => None,
            },
            serde: config.serde,
            views: config.views,
            client: config.client,
            server: config.server,
        })
    }

    pub(crate) fn derives(&self, name: &Name) -> impl Iterator<Item = &Path> {
        self.derives.iter().filter(|(selector, _)| selects(selector, name)).map(|(_, path)| path)
    }

    pub(crate) fn attributes(&self, name: &Name) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|(selector, _)| selects(selector, name)).flat_map(|(_, attributes)| attributes)
    }

    pub(crate) fn field_attributes(&self, record: &Name, field: &str) -> &[Attribute] {
        self.field_attributes.get(&format!("{record}.{field}")).map_or(&[], Vec::as_slice)
    }

    /// The innermost extern namespace around `name`: its module, and the number of its parts.
    pub(crate) fn extern_module(&self, name: &Name) -> Option<(&Path, usize)> {
        let around = self.extern_namespaces.iter().filter(|(namespace, _)| is_below(name, namespace));
        around.map(|(namespace, path)| (path, namespace.split_terminator('.').count())).max_by_key(|(_, parts)| *parts)
    }
}

/// The things that an option can be about.
struct Targets<'a> {
    noun: &'a str,
    exists: &'a dyn Fn(&str) -> bool,
}

impl Targets<'_> {
    fn check<'a, T>(
        &self,
        option: &str,
        settings: impl IntoIterator<Item = (&'a String, &'a String)>,
        parser: fn(ParseStream<'_>) -> syn::Result<T>,
    ) -> Result<Vec<(String, T)>, Error> {
        let check = |(target, code): (&String, &String)| {
            if !(self.exists)(target) {
                return Err(Error::new(format_args!(
                    "{option}: the inputs have no {} with the full name {target:?}",
                    self.noun
                )));
            }
            Ok((target.clone(), parse(option, code, parser)?))
        };
        settings.into_iter().map(check).collect()
    }
}

fn parse<T>(option: &str, code: &str, parser: fn(ParseStream<'_>) -> syn::Result<T>) -> Result<T, Error> {
    parser.parse_str(code).map_err(|error| Error::new(format_args!("{option}: {code:?} is not valid here: {error}")))
}

fn pairs(settings: &[(String, String)]) -> impl Iterator<Item = (&String, &String)> {
    settings.iter().map(|(target, code)| (target, code))
}

fn selects(selector: &str, name: &Name) -> bool {
    name.full() == selector || is_below(name, selector)
}

fn is_below(name: &Name, namespace: &str) -> bool {
    namespace.is_empty() || name.full().strip_prefix(namespace).is_some_and(|rest| rest.starts_with('.'))
}

fn has_field(inputs: &Inputs, path: &str) -> bool {
    let Some((record, field)) = path.rsplit_once('.') else { return false };
    let kind = inputs.types.get(&Name::new(record, None)).map(|schema| &schema.node().kind);
    matches!(kind, Some(Kind::Record(record)) if record.field(field).is_some())
}
