//! Which branch of a union a JSON value means, whether it is wrapped in the branch's name or bare.

use super::parse::{Outcome, Parser};
use super::scalar::Scalar;
use super::{ParseError, Style};
use crate::Schema;
use crate::describe::{quoted, type_of, unknown};
use crate::schema::{Kind, NodeId, Union};
use crate::syntax::Token;

/// What an object stands for.
enum Object {
    Wrapper(usize),
    Bare(usize),
}

impl Parser<'_, '_> {
    pub(super) fn union(&mut self, node: NodeId, union: &Union, token: Token) -> Outcome {
        let index = match token {
            Token::Object => match self.object(node, union)? {
                Object::Wrapper(index) => return self.wrapped(union, index),
                Object::Bare(index) => index,
            },
            Token::Array => {
                let array = kinds(&self.codec.schema, union).find(|(_, kind)| matches!(kind, Kind::Array(_)));
                array.ok_or_else(|| self.unexpected(node, token))?.0
            }
            _ => return self.bare_scalar(node, union, token),
        };
        self.writer.index(index);
        self.value(union.branches[index])
    }

    fn wrapped(&mut self, union: &Union, index: usize) -> Outcome {
        self.writer.index(index);
        self.value(union.branches[index])?;
        self.end_wrapper()
    }

    fn end_wrapper(&mut self) -> Outcome {
        let Some(key) = self.scanner.next_key()? else { return Ok(()) };
        let cause = format!("an object that names a union's branch has no other key, but here is {}", quoted(&key));
        Err(self.error(self.scanner.offset() - 1, cause))
    }

    /// Tells by an object's first key. For a wrapper, it reads that key.
    fn object(&mut self, node: NodeId, union: &Union) -> Result<Object, ParseError> {
        let schema = &self.codec.schema;
        let mut inside = self.scanner.clone();
        inside.begin_object()?;
        let Some(key) = inside.next_key()? else { return self.bare_object(node, union).map(Object::Bare) };

        let objects = || kinds(schema, union).filter(|(_, kind)| is_object(kind));
        let may_be_bare = || objects().any(|(_, kind)| takes_key(kind, &key));
        let wrapper = match schema.branch(union, &key) {
            // Plain JSON needs no wrapper for a union's only kind of object, so it has none.
            Some(_) if self.codec.style == Style::Plain && only(objects()).is_some() && may_be_bare() => None,
            Some(index) => Some(index),
            None if may_be_bare() => None,
            None => only(kinds(schema, union).filter(|(_, kind)| kind.name().is_some_and(|name| name.short() == key))),
        };
        if let Some(index) = wrapper {
            *self.scanner = inside;
            return Ok(Object::Wrapper(index));
        }
        if only(objects()).is_none() && !may_be_bare() {
            let labels = kinds(schema, union).map(|(_, kind)| kind.label());
            return Err(self.error(inside.offset() - 1, unknown("branch", &key, labels)));
        }
        self.bare_object(node, union).map(Object::Bare)
    }

    /// Looks ahead at an object's keys, until only one record or map can have them.
    fn bare_object(&self, node: NodeId, union: &Union) -> Result<usize, ParseError> {
        let objects = || kinds(&self.codec.schema, union).filter(|(_, kind)| is_object(kind));
        if let Some(index) = only(objects()) {
            return Ok(index);
        }
        let (mut fitting, mut keys): (Vec<_>, _) = (objects().collect(), std::collections::HashSet::new());
        let mut ahead = self.scanner.clone();
        ahead.begin_object()?;
        while let Some(key) = ahead.next_key()? {
            fitting.retain(|(_, kind)| takes_key(kind, &key));
            if fitting.len() <= 1 {
                return self.choose(node, &fitting, || "an object".to_owned(), self.scanner.offset());
            }
            keys.insert(key);
            ahead.skip()?;
        }
        fitting.retain(|(_, kind)| match kind {
            Kind::Record(record) => {
                record.fields.iter().all(|field| field.default.is_some() || keys.contains(field.name.as_str()))
            }
            _ => true,
        });
        self.choose(node, &fitting, || "an object".to_owned(), self.scanner.offset())
    }

    fn bare_scalar(&mut self, node: NodeId, union: &Union, token: Token) -> Outcome {
        let (schema, style, offset) = (&self.codec.schema, self.codec.style, self.scanner.offset());
        let scalar = Scalar::read(token, self.scanner)?;
        // Null, and anything else in a nullable type, can mean only one branch.
        let is_null = matches!(scalar, Scalar::Null);
        let index = match only(kinds(schema, union).filter(|(_, kind)| matches!(kind, Kind::Null) == is_null)) {
            Some(index) => index,
            None => self.nearest_branch(node, union, &scalar, offset)?,
        };
        self.writer.index(index);
        let branch = union.branches[index];
        let written = scalar.write(&schema[branch], style, self.writer);
        written.map_err(|misfit| self.error(offset, scalar.explain(misfit, schema, branch)))
    }

    fn nearest_branch(
        &mut self,
        node: NodeId,
        union: &Union,
        scalar: &Scalar<'_>,
        offset: usize,
    ) -> Result<usize, ParseError> {
        let (schema, style, start) = (&self.codec.schema, self.codec.style, self.writer.len());
        let (mut nearest, mut least) = (Vec::new(), u8::MAX);
        for (index, branch) in union.branches.iter().map(|&branch| &schema[branch]).enumerate() {
            let distance = scalar.distance(branch, style);
            if distance <= least && scalar.write(branch, style, self.writer).is_ok() {
                if distance < least {
                    nearest.clear();
                }
                least = distance;
                nearest.push((index, &branch.kind));
            }
            self.writer.truncate(start);
        }
        self.choose(node, &nearest, || scalar.describe(), offset)
    }

    fn choose(
        &self,
        node: NodeId,
        fitting: &[(usize, &Kind)],
        found: impl FnOnce() -> String,
        offset: usize,
    ) -> Result<usize, ParseError> {
        let cause = match fitting {
            [(index, _)] => return Ok(*index),
            [] => format!("found {}, which fits no branch of {}", found(), type_of(&self.codec.schema, node)),
            [(_, first), (_, second), ..] => {
                let (first, second) = (quoted(first.label()), quoted(second.label()));
                format!("{} fits both {first} and {second}; wrap it in an object whose key is the branch", found())
            }
        };
        Err(self.error(offset, cause))
    }
}

fn kinds<'s>(schema: &'s Schema, union: &Union) -> impl Iterator<Item = (usize, &'s Kind)> + Clone {
    union.branches.iter().map(|&branch| &schema[branch].kind).enumerate()
}

/// The index of the one branch there is.
fn only<'s>(mut branches: impl Iterator<Item = (usize, &'s Kind)>) -> Option<usize> {
    branches.next().filter(|_| branches.next().is_none()).map(|(index, _)| index)
}

fn is_object(kind: &Kind) -> bool {
    matches!(kind, Kind::Record(_) | Kind::Map(_))
}

fn takes_key(object: &Kind, key: &str) -> bool {
    if let Kind::Record(record) = object { record.position(key).is_some() } else { true }
}
