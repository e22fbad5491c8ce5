//! What a pair of schemas compiles to.

use crate::Schema;
use crate::schema::{Field, Kind, NodeId};

/// A position in [`Plan::steps`].
pub(super) type StepId = usize;

/// The step for the two schemas themselves.
pub(super) const ROOT: StepId = 0;

pub(super) struct Plan {
    pub(super) writer: Schema,
    pub(super) reader: Schema,
    /// One for each pair of types that can meet.
    pub(super) steps: Vec<Step>,
    pub(super) is_identity: bool,
}

/// A type of the writer's, and the reader's that it is read as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub(super) writer: NodeId,
    pub(super) reader: NodeId,
}

/// How one value of the writer's becomes the reader's.
#[repr(u8)]
pub(super) enum Step {
    /// The bytes stay, once checked as this type of the writer's.
    Keep(NodeId),
    StringToBytes,
    BytesToString,
    Promote(Promotion),
    /// The reader's index for each of the writer's symbols.
    Enum(Pair, Box<[Option<usize>]>),
    Array(StepId),
    Map(StepId),
    Record(RecordPlan),
    /// An arm for each branch of the writer's union.
    Union(NodeId, Box<[Arm]>),
    /// Only the reader has a union, and this is the index of the branch.
    Wrap(usize, StepId),
    Fail(Pair),
}

#[derive(Clone, Copy)]
pub(super) enum Promotion {
    IntToFloat,
    IntToDouble,
    LongToFloat,
    LongToDouble,
    FloatToDouble,
}

#[derive(Clone, Copy)]
pub(super) struct Arm {
    /// The reader's branch, if the reader has a union.
    pub(super) index: Option<usize>,
    pub(super) step: StepId,
}

pub(super) struct RecordPlan {
    pub(super) pair: Pair,
    /// In the writer's order.
    pub(super) actions: Box<[Action]>,
    /// The groups that [`Action::EndGroup`] closes, in the reader's order. Empty if no field moves.
    pub(super) order: Box<[usize]>,
}

/// What to do about a field, which is given by its position.
#[derive(Clone, Copy)]
pub(super) enum Action {
    /// Resolve this field of the writer's.
    Read(usize, StepId),
    /// Pass over this field of the writer's.
    Drop(usize),
    /// Insert the default of this field of the reader's, which fails if there is none.
    Default(usize),
    /// End a run of fields that move together.
    EndGroup,
}

impl Plan {
    pub(super) fn memory_size(&self) -> usize {
        let tables = self.steps.iter().map(|step| match step {
            Step::Enum(_, indexes) => size_of_val(&**indexes),
            Step::Record(record) => size_of_val(&*record.actions) + size_of_val(&*record.order),
            Step::Union(_, arms) => size_of_val(&**arms),
            _ => 0,
        });
        size_of::<Self>() + self.steps.capacity() * size_of::<Step>() + tables.sum::<usize>()
    }

    /// The writer's fields and the reader's.
    #[inline]
    pub(super) fn fields(&self, pair: Pair) -> (&[Field], &[Field]) {
        match (&self.writer[pair.writer].kind, &self.reader[pair.reader].kind) {
            (Kind::Record(writer), Kind::Record(reader)) => (&writer.fields, &reader.fields),
            _ => unreachable!("only a pair of records compiles to a record's plan"),
        }
    }
}
