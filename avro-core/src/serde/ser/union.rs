//! Choosing a union's branch for a struct or an enum's variant.

use serde::ser::SerializeStruct;

use super::members::Members;
use super::scalar::Scalar;
use super::{Serializer, Stop};
use crate::EncodeError;
use crate::schema::{Kind, Node, Union};
use crate::serde::names::{best_named, has_unit_of, may_be_null, plainly_names, symbol_for};

impl<'a> Serializer<'a> {
    pub(super) fn prefers_text(&self, union: &Union) -> bool {
        let is_text = |(_, branch): (usize, &Node)| matches!(branch.kind, Kind::String);
        let is_compact = |(index, branch): (usize, &Node)| branch.logical_type.is_some() && !is_text((index, branch));
        self.branches(union).any(is_text) && !self.branches(union).any(is_compact)
    }

    pub(super) fn branches(&self, union: &'a Union) -> impl Iterator<Item = (usize, &'a Node)> + Clone + use<'a> {
        let schema = self.schema;
        union.branches.iter().map(|&branch| &schema[branch]).enumerate()
    }

    /// The index of the record called `name`.
    pub(super) fn record_named(&self, union: &'a Union, name: &'a str) -> Option<usize> {
        let records = self.branches(union).filter(|(_, branch)| matches!(branch.kind, Kind::Record(_)));
        best_named(records.map(|(index, branch)| (index, name, branch)))
    }

    /// Moves on to the branch that a variant stands for. Outside a union the variant leaves no trace.
    #[inline]
    pub(super) fn variant(self, position: u32, variant: &'a str) -> Result<Self, EncodeError> {
        // Inside `Some`, the likely place is after a leading null.
        let index = position as usize + usize::from(self.is_optional);
        if let Kind::Union(union) = &self.node.kind
            && let Some(&branch) = union.branches.get(index)
            && plainly_names(variant, &self.schema[branch])
        {
            return Ok(self.enter(index, branch));
        }
        self.search_for_variant(position, variant)
    }

    #[inline(never)]
    fn search_for_variant(self, position: u32, variant: &'a str) -> Result<Self, EncodeError> {
        match &self.node.kind {
            Kind::Union(union) => {
                if let Some(index) = self.branch_named(union, variant).or_else(|| self.branch_at(union, position)) {
                    return Ok(self.enter(index, union.branches[index]));
                }
            }
            _ if best_named([((), variant, self.node)].into_iter()).is_some() => return Ok(self),
            _ => {}
        }
        Err(self.mismatch(Scalar::Symbol(variant)))
    }

    #[inline(never)]
    pub(super) fn unit_variant(self, name: &'a str, position: u32, variant: &'a str) -> Result<(), EncodeError> {
        let Kind::Union(union) = &self.node.kind else {
            return match self.node.kind {
                Kind::Null | Kind::Record(_) => self.variant(position, variant)?.unit_struct(variant),
                _ => self.scalar(Scalar::Symbol(variant)),
            };
        };
        let enums = self.branches(union).filter(|(_, branch)| match &branch.kind {
            Kind::Enum(symbols) => symbol_for(symbols, variant).is_some(),
            _ => false,
        });
        let own_enum = best_named(enums.clone().map(|(index, branch)| (index, name, branch)));
        let is_unit = |index: &usize| matches!(self.schema[union.branches[*index]].kind, Kind::Null | Kind::Record(_));
        let index = own_enum
            .or_else(|| self.branch_named(union, variant).filter(is_unit))
            .or_else(|| enums.map(|(index, _)| index).next())
            .or_else(|| self.branch_at(union, position).filter(is_unit));
        let is_null = |index: usize| matches!(self.schema[union.branches[index]].kind, Kind::Null);
        match index {
            Some(index) if is_null(index) && !may_be_null(self.schema, union, variant) => {
                let advice = "rename it `Null`, or make it a symbol of an enum inside an `Option`";
                Err(self.mismatch(format_args!("the variant {variant}, which stands in null's place; {advice}")))
            }
            Some(index) if is_unit(&index) => self.enter(index, union.branches[index]).unit_struct(variant),
            Some(index) => self.enter(index, union.branches[index]).scalar(Scalar::Symbol(variant)),
            None => self.scalar(Scalar::Symbol(variant)),
        }
    }

    /// Moves on to a type that takes a count of the logical type `clock`.
    #[inline]
    pub(super) fn clock(self, clock: &'a str) -> Result<Self, EncodeError> {
        let takes = |node: &Node| matches!(node.kind, Kind::Int | Kind::Long) && has_unit_of(clock, node);
        match &self.node.kind {
            Kind::Union(union) => {
                let candidates = self.branches(union).filter(|(_, branch)| takes(branch));
                match candidates
                    .max_by_key(|(_, branch)| (branch.logical_type.is_some(), matches!(branch.kind, Kind::Long)))
                {
                    Some((index, _)) => Ok(self.enter(index, union.branches[index])),
                    None => Err(self.mismatch(clock)),
                }
            }
            _ if takes(self.node) => Ok(self),
            _ => Err(self.mismatch(clock)),
        }
    }

    /// Writes null, or a record of defaults.
    pub(super) fn unit_struct(self, name: &'a str) -> Result<(), EncodeError> {
        match &self.node.kind {
            Kind::Union(union) if let Some(index) = self.record_named(union, name) => {
                self.enter(index, union.branches[index]).unit_struct(name)
            }
            Kind::Record(_) => Members::new(self, Some(name), Some(0))?.end().map_err(|stop| match stop {
                Stop::Error(error) => error,
                retry => EncodeError::new(retry),
            }),
            _ => self.scalar(Scalar::Null),
        }
    }

    fn branch_named(&self, union: &'a Union, variant: &'a str) -> Option<usize> {
        best_named(self.branches(union).map(|(index, branch)| (index, variant, branch)))
    }

    fn branch_at(&self, union: &'a Union, position: u32) -> Option<usize> {
        let has_variant = |(_, branch): &(usize, &Node)| !(self.is_optional && matches!(branch.kind, Kind::Null));
        self.branches(union).filter(has_variant).nth(position as usize).map(|(index, _)| index)
    }
}
