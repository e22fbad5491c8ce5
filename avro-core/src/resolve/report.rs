//! The reasons why a plan can fail, read off the plan itself, so that the report and the resolver cannot disagree.

use std::collections::VecDeque;
use std::fmt::{self, Display};

use super::compile::{MAX_COMPARISONS, compile};
use super::matching::{meanings_match, names_match};
use super::plan::{Action, Pair, Plan, ROOT, Step, StepId};
use crate::Schema;
use crate::binary::error::Path;
use crate::describe::{quoted, type_of};
use crate::schema::{Field, Kind};

/// A path shows this many of its last steps.
const LONGEST_PATH: usize = 32;

/// Every reason why `reader` cannot read all that `writer` can write. There are none if it can.
///
/// A named type that is used in several places is reported at the first.
///
/// ```
/// use avro_core::{Schema, resolve::incompatibilities};
///
/// let writer = Schema::parse(r#"{"type": "array", "items": ["int", "string"]}"#)?;
/// let reader = Schema::parse(r#"{"type": "array", "items": "long"}"#)?;
/// let reasons = incompatibilities(&writer, &reader);
/// assert_eq!(reasons[0].to_string(), "[]: the writer's string cannot be read as long");
/// assert_eq!(reasons.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn incompatibilities(writer: &Schema, reader: &Schema) -> Vec<Incompatibility> {
    match compile(writer, reader) {
        Ok(plan) => Search::new(&plan, Scope::Possible).run(),
        Err(ResolveError(reason)) => vec![*reason],
    }
}

/// One reason why a reader schema cannot read something that a writer schema can write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incompatibility {
    path: String,
    cause: String,
}

impl Incompatibility {
    /// Where it lies, such as `items[].tags{}`: `[]` is any item of an array, and `{}` any value of a map.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What is wrong there.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl Display for Incompatibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() { f.write_str(&self.cause) } else { write!(f, "{}: {}", self.path, self.cause) }
    }
}

/// Why a pair of schemas has no [`Resolver`](super::Resolver). It gives the first reason; see [`incompatibilities`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResolveError(Box<Incompatibility>);

impl ResolveError {
    /// The reason.
    pub fn incompatibility(&self) -> &Incompatibility {
        &self.0
    }

    pub(super) fn too_costly() -> Self {
        let cause = format!("resolving these schemas takes more than the fixed limit of {MAX_COMPARISONS} comparisons");
        Self(Box::new(Incompatibility { path: String::new(), cause }))
    }
}

impl Display for ResolveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for ResolveError {}

pub(super) fn refuse_certain_failure(plan: &Plan) -> Result<(), ResolveError> {
    let first = Search::new(plan, Scope::Certain).run().into_iter().next();
    first.map_or(Ok(()), |reason| Err(ResolveError(Box::new(reason))))
}

pub(super) fn mismatch(plan: &Plan, pair: Pair) -> String {
    let (writer, reader) = (&plan.writer[pair.writer], &plan.reader[pair.reader]);
    let (written, read) = (type_of(&plan.writer, pair.writer), type_of(&plan.reader, pair.reader));
    let same_kind = writer.kind.type_name() == reader.kind.type_name();
    if matches!(reader.kind, Kind::Union(_)) {
        format!("the writer's {written} has no branch in the reader's {read}")
    } else if !meanings_match(writer.logical_type, reader.logical_type) {
        format!("the writer's {written} would change its meaning if read as {read}")
    } else if same_kind && !names_match(&writer.kind, &reader.kind) {
        format!("the writer's {written} cannot be read as {read}, which has no alias for that name")
    } else {
        format!("the writer's {written} cannot be read as {read}")
    }
}

pub(super) fn missing_symbol(plan: &Plan, pair: Pair, index: usize) -> String {
    let Kind::Enum(written) = &plan.writer[pair.writer].kind else { unreachable!("only an enum has symbols") };
    let (symbol, read) = (quoted(&written.symbols[index]), type_of(&plan.reader, pair.reader));
    format!("the reader's {read} lacks the symbol {symbol}, and has no default")
}

pub(super) const MISSING_FIELD: &str = "the writer lacks this field, and the reader has no default for it";

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// The first failure that does not depend on a branch or a symbol.
    Certain,
    /// All that some datum meets.
    Possible,
}

/// One step of a path.
#[derive(Clone, Copy)]
enum Place<'p> {
    Field(&'p Field),
    Items,
    Values,
    /// A record in a union, where a field's name alone would not say which record it is in.
    Branch(&'p str),
}

/// A position in [`Search::places`], or `None` for the datum itself.
type At = Option<usize>;

/// Breadth first, so that each path is a shortest one.
struct Search<'p> {
    plan: &'p Plan,
    scope: Scope,
    queue: VecDeque<(StepId, At)>,
    seen: Vec<bool>,
    places: Vec<(At, Place<'p>)>,
    found: Vec<Incompatibility>,
}

impl<'p> Search<'p> {
    fn new(plan: &'p Plan, scope: Scope) -> Self {
        let (queue, seen) = ([(ROOT, None)].into(), vec![false; plan.steps.len()]);
        Self { plan, scope, queue, seen, places: Vec::new(), found: Vec::new() }
    }

    fn run(mut self) -> Vec<Incompatibility> {
        while let Some((id, at)) = self.queue.pop_front() {
            self.visit(id, at);
        }
        self.found
    }

    fn visit(&mut self, id: StepId, at: At) {
        let plan = self.plan;
        let is_first_visit = !std::mem::replace(&mut self.seen[id], true);
        match &plan.steps[id] {
            Step::Fail(pair) => self.report(at, || mismatch(plan, *pair)),
            Step::Wrap(_, inner) => self.queue.push_back((*inner, at)),
            Step::Array(items) => self.enter(*items, at, Place::Items),
            Step::Map(values) => self.enter(*values, at, Place::Values),
            Step::Record(record) if is_first_visit => {
                let (written, read) = plan.fields(record.pair);
                for action in &record.actions {
                    match *action {
                        Action::Read(field, step) => self.enter(step, at, Place::Field(&written[field])),
                        Action::Default(field) if read[field].default.is_none() => {
                            let at = self.within(at, Place::Field(&read[field]));
                            self.report(at, || MISSING_FIELD.to_owned());
                        }
                        _ => {}
                    }
                }
            }
            _ if self.scope == Scope::Certain => {}
            Step::Enum(pair, indexes) if is_first_visit => {
                for (index, _) in indexes.iter().enumerate().filter(|(_, read)| read.is_none()) {
                    self.report(at, || missing_symbol(plan, *pair, index));
                }
            }
            Step::Union(union, arms) => {
                let branches = || plan.writer[*union].kind.children().map(|branch| &plan.writer[branch].kind);
                let has_several_records = branches().filter(|kind| matches!(kind, Kind::Record(_))).count() > 1;
                for (arm, branch) in arms.iter().zip(branches()) {
                    if has_several_records && matches!(plan.steps[arm.step], Step::Record(_)) {
                        self.enter(arm.step, at, Place::Branch(branch.label()));
                    } else {
                        self.queue.push_back((arm.step, at));
                    }
                }
            }
            _ => {}
        }
    }

    fn within(&mut self, at: At, place: Place<'p>) -> At {
        self.places.push((at, place));
        Some(self.places.len() - 1)
    }

    fn enter(&mut self, step: StepId, at: At, place: Place<'p>) {
        let at = self.within(at, place);
        self.queue.push_back((step, at));
    }

    fn report(&mut self, at: At, cause: impl FnOnce() -> String) {
        if self.scope == Scope::Possible || self.found.is_empty() {
            self.found.push(Incompatibility { path: self.path(at), cause: cause() });
        }
    }

    fn path(&self, at: At) -> String {
        let mut outwards = std::iter::successors(at, |&at| self.places[at].0).map(|at| match self.places[at].1 {
            Place::Field(field) => format!(".{}", Path::printable(&field.name)),
            Place::Items => "[]".to_owned(),
            Place::Values => "{}".to_owned(),
            Place::Branch(label) => format!("<{}>", Path::printable(label)),
        });
        let mut steps: Vec<String> = outwards.by_ref().take(LONGEST_PATH).collect();
        steps.extend(outwards.next().map(|_| "…".to_owned()));
        steps.reverse();
        steps.concat().trim_start_matches('.').to_owned()
    }
}
