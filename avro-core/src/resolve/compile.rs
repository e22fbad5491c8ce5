//! From two schemas to a plan. Nothing here recurses, as a peer can chain any number of named types.

use std::collections::HashMap;

use super::matching::{Branches, field_targets, meanings_match, names_match};
use super::plan::{Action, Arm, Pair, Plan, Promotion, ROOT, RecordPlan, Step, StepId};
use super::report::ResolveError;
use crate::Schema;
use crate::schema::{Enum, Kind, NodeId, Record};

/// How many types, fields, branches and symbols one compilation may compare. Each of the writer's types can meet each
/// of the reader's, so the schemas' sizes alone would allow their product.
pub(super) const MAX_COMPARISONS: usize = 1 << 21;

/// Looking up a long name counts as one comparison for each so many bytes.
const NAME_BYTES: usize = 64;

pub(super) fn compile(writer: &Schema, reader: &Schema) -> Result<Plan, ResolveError> {
    let mut compiler = Compiler {
        writer,
        reader,
        branches: Branches::new(reader),
        ids: HashMap::new(),
        pairs: Vec::new(),
        current: ROOT,
        comparisons: 0,
    };
    compiler.step_for(writer.root(), reader.root());
    let mut steps = Vec::new();
    while let Some(&Queued { pair, .. }) = compiler.pairs.get(steps.len()) {
        compiler.current = steps.len();
        steps.push(compiler.step(pair));
        if compiler.comparisons > MAX_COMPARISONS {
            return Err(ResolveError::too_costly());
        }
    }
    compiler.spread_changes();
    for (step, queued) in steps.iter_mut().zip(&compiler.pairs) {
        if !queued.differs {
            *step = Step::Keep(queued.pair.writer);
        }
    }
    let is_identity = !compiler.pairs[ROOT].differs;
    if is_identity {
        steps.truncate(1);
    }
    steps.shrink_to_fit();
    Ok(Plan { writer: writer.clone(), reader: reader.clone(), steps, is_identity })
}

struct Compiler<'s> {
    writer: &'s Schema,
    reader: &'s Schema,
    branches: Branches<'s>,
    ids: HashMap<Pair, StepId>,
    /// Every pair met so far, in the order of their steps.
    pairs: Vec<Queued>,
    current: StepId,
    comparisons: usize,
}

struct Queued {
    pair: Pair,
    /// Whether the two types differ in their bytes, or in which bytes are valid.
    differs: bool,
    parents: Vec<StepId>,
}

impl<'s> Compiler<'s> {
    /// The id of a pair inside the current one. Its step is compiled later, and once.
    fn step_for(&mut self, writer: NodeId, reader: NodeId) -> StepId {
        let pair = Pair { writer, reader };
        let id = *self.ids.entry(pair).or_insert(self.pairs.len());
        if id == self.pairs.len() {
            self.pairs.push(Queued { pair, differs: false, parents: Vec::new() });
        }
        self.pairs[id].parents.push(self.current);
        self.comparisons += 1;
        id
    }

    fn differs_if(&mut self, differs: bool, step: Step) -> Step {
        self.pairs[self.current].differs = differs;
        step
    }

    /// A pair differs if one inside it does. What is left, cycles included, can be kept as it is.
    fn spread_changes(&mut self) {
        let mut changed: Vec<StepId> = (0..self.pairs.len()).filter(|&id| self.pairs[id].differs).collect();
        while let Some(id) = changed.pop() {
            for parent in std::mem::take(&mut self.pairs[id].parents) {
                if !std::mem::replace(&mut self.pairs[parent].differs, true) {
                    changed.push(parent);
                }
            }
        }
    }

    fn step(&mut self, pair: Pair) -> Step {
        let (writer, reader) = (&self.writer[pair.writer], &self.reader[pair.reader]);
        let keep = Step::Keep(pair.writer);
        if pair.writer == pair.reader && self.writer.shares_graph(self.reader) {
            return keep;
        }
        self.comparisons += reader.kind.aliases().len() + reader.kind.label().len() / NAME_BYTES;
        let named_alike = names_match(&writer.kind, &reader.kind);
        let changed = match (&writer.kind, &reader.kind) {
            (Kind::Union(union), _) => return self.union(pair, &union.branches),
            (_, Kind::Union(_)) => match self.choose(pair.writer, pair.reader) {
                Some((index, branch)) => Step::Wrap(index, self.step_for(pair.writer, branch)),
                None => Step::Fail(pair),
            },
            _ if !meanings_match(writer.logical_type, reader.logical_type) => Step::Fail(pair),
            (Kind::Null, Kind::Null)
            | (Kind::Boolean, Kind::Boolean)
            | (Kind::Int, Kind::Int)
            | (Kind::Long, Kind::Long)
            | (Kind::Float, Kind::Float)
            | (Kind::Double, Kind::Double)
            | (Kind::Bytes, Kind::Bytes)
            | (Kind::String, Kind::String) => return keep,
            (Kind::Fixed(written), Kind::Fixed(read)) if named_alike && written.size == read.size => return keep,
            (Kind::Enum(written), Kind::Enum(read)) if named_alike => return self.symbols(pair, written, read),
            (Kind::Record(written), Kind::Record(read)) if named_alike => return self.record(pair, written, read),
            (Kind::Array(written), Kind::Array(read)) => return Step::Array(self.step_for(*written, *read)),
            (Kind::Map(written), Kind::Map(read)) => return Step::Map(self.step_for(*written, *read)),
            (Kind::Int, Kind::Long) => keep,
            (Kind::Int, Kind::Float) => Step::Promote(Promotion::IntToFloat),
            (Kind::Int, Kind::Double) => Step::Promote(Promotion::IntToDouble),
            (Kind::Long, Kind::Float) => Step::Promote(Promotion::LongToFloat),
            (Kind::Long, Kind::Double) => Step::Promote(Promotion::LongToDouble),
            (Kind::Float, Kind::Double) => Step::Promote(Promotion::FloatToDouble),
            (Kind::String, Kind::Bytes) => Step::StringToBytes,
            (Kind::Bytes, Kind::String) => Step::BytesToString,
            _ => Step::Fail(pair),
        };
        self.differs_if(true, changed)
    }

    /// The index and the type of the branch that takes `written`, if `read` is a union that has one.
    fn choose(&mut self, written: NodeId, read: NodeId) -> Option<(usize, NodeId)> {
        let Kind::Union(union) = &self.reader[read].kind else { return None };
        let written = &self.writer[written].kind;
        self.comparisons += written.label().len() / NAME_BYTES;
        self.branches.choose(read, union, written).map(|index| (index, union.branches[index]))
    }

    fn union(&mut self, pair: Pair, branches: &[NodeId]) -> Step {
        let arm = |&branch| match self.choose(branch, pair.reader) {
            Some((index, read)) => Arm { index: Some(index), step: self.step_for(branch, read) },
            None => Arm { index: None, step: self.step_for(branch, pair.reader) },
        };
        let arms: Box<[Arm]> = branches.iter().map(arm).collect();
        let same_width =
            matches!(&self.reader[pair.reader].kind, Kind::Union(read) if read.branches.len() == arms.len());
        let same = same_width && arms.iter().enumerate().all(|(index, arm)| arm.index == Some(index));
        self.differs_if(!same, Step::Union(pair.writer, arms))
    }

    fn symbols(&mut self, pair: Pair, written: &Enum, read: &Enum) -> Step {
        self.comparisons += written.symbols.len();
        let indexes = written.symbols.iter().map(|symbol| read.position(symbol).or(read.default)).collect();
        self.differs_if(written.symbols != read.symbols, Step::Enum(pair, indexes))
    }

    fn record(&mut self, pair: Pair, written: &'s Record, read: &'s Record) -> Step {
        self.comparisons += read.fields.iter().map(|field| 1 + field.aliases.len()).sum::<usize>();
        let targets = field_targets(written, read);
        let mut is_written = vec![false; read.fields.len()];
        targets.iter().flatten().for_each(|&target| is_written[target] = true);
        // Each default follows the reader's field before it, wherever the writer has that one.
        let defaults_from = |start: usize| (start..is_written.len()).take_while(|&target| !is_written[target]);

        let mut actions: Vec<Action> = defaults_from(0).map(Action::Default).collect();
        let mut next = actions.len();
        let mut group_starts = vec![0];
        for (source, target) in targets.into_iter().enumerate() {
            let Some(target) = target else {
                self.comparisons += 1;
                actions.push(Action::Drop(source));
                continue;
            };
            if next == 0 {
                group_starts[0] = target;
            } else if target != next {
                actions.push(Action::EndGroup);
                group_starts.push(target);
            }
            actions.push(Action::Read(source, self.step_for(written.fields[source].node, read.fields[target].node)));
            actions.extend(defaults_from(target + 1).map(Action::Default));
            next = target + 1 + defaults_from(target + 1).count();
        }

        let mut order = Vec::new();
        if group_starts.len() > 1 {
            actions.push(Action::EndGroup);
            order.extend(0..group_starts.len());
            order.sort_by_key(|&group| group_starts[group]);
        }
        let same = actions.iter().all(|action| matches!(action, Action::Read(..)));
        self.differs_if(!same, Step::Record(RecordPlan { pair, actions: actions.into(), order: order.into() }))
    }
}
