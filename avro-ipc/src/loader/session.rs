//! One run of a [`Loader`].

use std::collections::hash_map::Entry as Slot;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use avro_core::schema::build::{Builder, Problem, Source};
use avro_core::schema::{Name, SchemaErrorKind};
use avro_core::syntax::Json;
use avro_core::{Schema, SchemaError};

use super::search::Catalog;
use super::{Definition, Loaded, Loader, files};
use crate::Protocol;
use crate::protocol::draft::{Draft, Entry, Format, Import, Subject};

pub(super) struct Session<'a> {
    loader: &'a Loader,
    builder: Builder,
    files: Files,
    /// The number of each file, by its [`files::identity`].
    numbers: HashMap<PathBuf, usize>,
    inputs: Vec<usize>,
    paths: BTreeSet<PathBuf>,
}

/// Lists that each have an item for a file, at the number by which problems refer to it.
#[derive(Default)]
struct Files {
    texts: Vec<(PathBuf, String)>,
    drafts: Vec<Draft>,
    /// The numbers of the files that each imports. It is shorter than the others until all imports are followed.
    imports: Vec<Vec<usize>>,
}

impl<'a> Session<'a> {
    pub(super) fn new(loader: &'a Loader) -> Self {
        let builder = Builder::new(loader.parser);
        Self {
            loader,
            builder,
            files: Files::default(),
            numbers: HashMap::new(),
            inputs: Vec::new(),
            paths: BTreeSet::new(),
        }
    }

    pub(super) fn add_input(&mut self, input: &Path) -> Result<(), SchemaError> {
        self.paths.insert(input.to_owned());
        let paths = if input.is_dir() { files::list(input)? } else { vec![input.to_owned()] };
        if paths.is_empty() {
            let message = format!("no .avsc, .avpr or .avdl file is in {}", input.display());
            return Err(SchemaError::new(SchemaErrorKind::Io, &message));
        }
        for path in paths {
            // Inputs come before all other files, so one that has an earlier number was given twice.
            if self.open(&path, None)? == self.inputs.len() {
                self.inputs.push(self.inputs.len());
            }
        }
        Ok(())
    }

    pub(super) fn add_text(&mut self, path: &Path, text: &str) -> Result<(), SchemaError> {
        let number = self.add(path, text.into(), None)?;
        self.inputs.push(number);
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Loaded, SchemaError> {
        self.follow_imports()?;
        self.search_for_types()?;
        let Self { loader, builder, files, inputs, paths, .. } = self;
        let assemble = || {
            let schemas = builder.finish()?;
            let definitions = inputs.iter().map(|&input| files.definition(input, &schemas, loader));
            let definitions = definitions.collect::<Result<Vec<_>, _>>()?;
            let protocols = files.distinct_protocols(inputs.iter().copied().zip(&definitions))?;
            let types = named_types(files.entries(&inputs), &schemas, &protocols);
            Ok(Loaded { definitions, types, protocols, paths: paths.into_iter().collect() })
        };
        assemble().map_err(|problem| files.locate(problem))
    }

    /// Reads a file unless it has been read, and gives its number.
    fn open(&mut self, path: &Path, imported_as: Option<Format>) -> Result<usize, SchemaError> {
        if let Some(&number) = self.numbers.get(&files::identity(path)) {
            return Ok(number);
        }
        self.paths.insert(path.to_owned());
        self.add(path, files::read(path, &self.loader.parser)?, imported_as)
    }

    fn add(&mut self, path: &Path, text: String, imported_as: Option<Format>) -> Result<usize, SchemaError> {
        let number = self.files.texts.len();
        let draft = files::draft(&mut self.builder, number, (path, &text), imported_as);
        self.numbers.insert(files::identity(path), number);
        self.files.texts.push((path.to_owned(), text));
        self.files.drafts.push(draft.map_err(|problem| self.files.locate(problem))?);
        Ok(number)
    }

    fn follow_imports(&mut self) -> Result<(), SchemaError> {
        while let Some(draft) = self.files.drafts.get(self.files.imports.len()) {
            let imports: Vec<Import> = draft.imports().cloned().collect();
            let numbers = imports.iter().map(|import| self.open(&self.find(import)?, Some(import.format)));
            let numbers = numbers.collect::<Result<_, _>>()?;
            self.files.imports.push(numbers);
        }
        Ok(())
    }

    fn find(&self, import: &Import) -> Result<PathBuf, SchemaError> {
        let (importer, _) = &self.files.texts[import.place.source];
        let beside = importer.with_file_name(&import.path);
        // The search path stands for Java's class path.
        let resource =
            import.path.strip_prefix("classpath:").map_or(import.path.as_str(), |it| it.trim_start_matches('/'));
        let searched = self.loader.search_path.iter().map(|folder| folder.join(resource));
        std::iter::once(beside).chain(searched).find(|path| path.is_file()).ok_or_else(|| {
            let message = format!("cannot find `{}` beside this file or on the search path", import.path);
            self.files.locate(Problem::new(SchemaErrorKind::Io, import.place, message))
        })
    }

    /// Loads files from the search path until every type is defined or none can help.
    fn search_for_types(&mut self) -> Result<(), SchemaError> {
        let Loader { parser, search_path } = self.loader;
        let mut checked = 0;
        let mut wanted = self.builder.undefined(&mut checked);
        if wanted.is_empty() {
            return Ok(());
        }
        self.paths.extend(search_path.iter().cloned());
        let catalogs = search_path.iter().map(|folder| Catalog::read(folder, parser)).collect::<Result<Vec<_>, _>>()?;
        let mut looked_up = HashSet::new();
        while !wanted.is_empty() {
            for (name, fallback) in wanted.into_iter().filter(|names| looked_up.insert(names.clone())) {
                let definers = |name: &Name| catalogs.iter().find_map(|catalog| catalog.definers(name));
                let found = definers(&name).or_else(|| definers(fallback.as_ref()?));
                let suspect = || catalogs.iter().find_map(|catalog| catalog.suspect(&name));
                for path in found.or_else(suspect).unwrap_or_default() {
                    self.open(path, None)?;
                }
            }
            self.follow_imports()?;
            wanted = self.builder.undefined(&mut checked);
        }
        Ok(())
    }
}

impl Files {
    fn locate(&self, problem: Problem) -> SchemaError {
        problem.locate(|number| Source { path: Some(&self.texts[number].0), text: &self.texts[number].1 })
    }

    /// The entries of these files, with those of each imported file in the place of its first import.
    fn entries(&self, numbers: &[usize]) -> Vec<&Entry> {
        let mut entries = Vec::new();
        let mut seen = HashSet::new();
        let mut enter = |&number: &usize| {
            seen.insert(number).then(|| (self.drafts[number].entries.iter(), self.imports[number].iter()))
        };
        for number in numbers {
            let mut open = Vec::from_iter(enter(number));
            while let Some((own, imports)) = open.last_mut() {
                match own.next() {
                    Some(Entry::Import(_)) => {
                        let imported = imports.next().and_then(&mut enter);
                        open.extend(imported);
                    }
                    Some(entry) => entries.push(entry),
                    None => drop(open.pop()),
                }
            }
        }
        entries
    }

    fn definition(&self, number: usize, schemas: &[Schema], loader: &Loader) -> Result<Definition, Problem> {
        Ok(match &self.drafts[number].subject {
            Subject::Schema(position) => Definition::Schema(schemas[*position].clone()),
            Subject::Protocol(header) => {
                Definition::Protocol(Protocol::assemble(header, self.entries(&[number]), schemas, &loader.parser)?)
            }
            Subject::Nothing => Definition::Types(named_types(self.entries(&[number]), schemas, &[])),
        })
    }

    /// Keeps one protocol of each name. One with no messages only holds types, and gives way to any other.
    fn distinct_protocols<'d>(
        &self,
        definitions: impl Iterator<Item = (usize, &'d Definition)>,
    ) -> Result<Vec<Protocol>, Problem> {
        let mut kept = Vec::new();
        let mut positions = HashMap::new();
        for (number, definition) in definitions {
            let (Definition::Protocol(protocol), Subject::Protocol(header)) =
                (definition, &self.drafts[number].subject)
            else {
                continue;
            };
            let position = match positions.entry(protocol.name()) {
                Slot::Occupied(slot) => *slot.get(),
                Slot::Vacant(slot) => {
                    kept.push((protocol, header.place));
                    *slot.insert(kept.len() - 1)
                }
            };
            let (earlier, place) = kept[position];
            if earlier.messages().is_empty() {
                kept[position] = (protocol, header.place);
            } else if !protocol.messages().is_empty() && !same_messages(earlier, protocol) {
                let message = format!("the protocol `{}` has two definitions that differ", protocol.name());
                return Err(Problem::invalid(header.place, message).with_note("the other definition", place));
            }
        }
        Ok(kept.into_iter().map(|(protocol, _)| protocol.clone()).collect())
    }
}

/// The named types that `entries` and the messages of `protocols` declare or use.
fn named_types(entries: Vec<&Entry>, schemas: &[Schema], protocols: &[Protocol]) -> Vec<Schema> {
    let declared = entries.into_iter().filter_map(|entry| match entry {
        Entry::Type(position) => Some(&schemas[*position]),
        _ => None,
    });
    let roots = declared.chain(protocols.iter().flat_map(Protocol::types)).map(Schema::root);
    schemas.first().map(|graph| graph.named_types_of(roots)).unwrap_or_default()
}

/// Messages name their types, and those have been compared already.
fn same_messages(a: &Protocol, b: &Protocol) -> bool {
    let messages = |protocol: &Protocol| Json::parse(protocol.text()).ok()?.get("messages").cloned();
    a.hash() == b.hash() || messages(a).is_some_and(|own| Some(own) == messages(b))
}
