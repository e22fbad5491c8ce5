//! Running a plan over one datum.

use super::output::Output;
use super::plan::{Action, Arm, Pair, Plan, Promotion, ROOT, RecordPlan, Step, StepId};
use super::report::{MISSING_FIELD, mismatch, missing_symbol};
use crate::binary::{Reader, Writer};
use crate::schema::{Field, Kind};
use crate::skip::{pass, text, walk_record};
use crate::{DecodeError, DecodeErrorKind};

type Outcome = Result<(), DecodeError>;

/// Without `CHECK_TEXT`, strings that go into the output are not checked for UTF-8.
pub(super) fn resolve<const CHECK_TEXT: bool>(plan: &Plan, reader: &mut Reader<'_>, writer: &mut Writer) -> Outcome {
    let mut run = Run::<CHECK_TEXT> { plan, output: Output::new(reader, writer) };
    run.step(ROOT, reader)?;
    run.output.insert(reader).map(drop)
}

/// Moves an error that was found in the reader's bytes to the place in the writer's that they came from.
#[cold]
pub(super) fn relocate(plan: &Plan, mut reader: Reader<'_>, error: &mut DecodeError) {
    let (start, mut unused) = (reader.offset(), Writer::new());
    let mut run = Run::<false> { plan, output: Output::new(&reader, &mut unused) };
    let traced = run.output.begin_groups(&mut reader).and_then(|()| run.step(ROOT, &mut reader));
    let origin = traced.ok().and_then(|()| {
        run.output.end_group(&reader);
        run.output.origin(error.offset())
    });
    *error = error.clone().at(start + origin.unwrap_or(0));
}

struct Run<'p, 'a, 'o, const CHECK_TEXT: bool> {
    plan: &'p Plan,
    output: Output<'a, 'o>,
}

impl<const CHECK_TEXT: bool> Run<'_, '_, '_, CHECK_TEXT> {
    // An unoptimised build would pay for the inlined code in each frame of the recursion.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&mut self, id: StepId, reader: &mut Reader<'_>) -> Outcome {
        let plan = self.plan;
        match &plan.steps[id] {
            Step::Keep(node) => pass::<CHECK_TEXT>(&plan.writer, *node, reader),
            Step::StringToBytes => text::<false>(reader).map(drop),
            Step::BytesToString => text::<CHECK_TEXT>(reader).map(drop),
            Step::Promote(promotion) => self.promote(*promotion, reader),
            Step::Enum(pair, indexes) => self.symbol(*pair, indexes, reader),
            Step::Array(items) => self.array(*items, reader),
            Step::Map(values) => self.map(*values, reader),
            Step::Record(record) => self.record(record, reader),
            Step::Union(_, arms) => self.union(arms, reader),
            Step::Wrap(index, inner) => self.wrap(*index, *inner, reader),
            Step::Fail(pair) => Err(unreadable(reader.offset(), mismatch(plan, *pair))),
        }
    }

    #[inline(never)]
    fn record(&mut self, record: &RecordPlan, reader: &mut Reader<'_>) -> Outcome {
        let (written, read) = self.plan.fields(record.pair);
        let is_reordered = !record.order.is_empty();
        walk_record(reader, |reader| {
            if is_reordered {
                self.output.begin_groups(reader)?;
            }
            for action in &record.actions {
                match *action {
                    Action::Read(field, step) => {
                        self.step(step, reader).map_err(|error| error.in_field(&written[field].name))?;
                    }
                    Action::Drop(field) => self.drop_field(&written[field], reader)?,
                    Action::Default(field) => self.insert_default(&read[field], reader)?,
                    Action::EndGroup => self.output.end_group(reader),
                }
            }
            if is_reordered { self.output.reorder(&record.order, reader) } else { Ok(()) }
        })
    }

    #[inline]
    fn drop_field(&mut self, field: &Field, reader: &mut Reader<'_>) -> Outcome {
        let start = self.output.position(reader);
        pass::<true>(&self.plan.writer, field.node, reader).map_err(|error| error.in_field(&field.name))?;
        self.output.replace(start, reader).map(drop)
    }

    #[inline]
    fn insert_default(&mut self, field: &Field, reader: &mut Reader<'_>) -> Outcome {
        let Some(default) = &field.default else {
            return Err(unreadable(reader.offset(), MISSING_FIELD.to_owned()).in_field(&field.name));
        };
        reader.charge(default.encoded.len().max(1))?;
        self.output.insert(reader)?.fixed(&default.encoded);
        Ok(())
    }

    #[inline(never)]
    fn array(&mut self, items: StepId, reader: &mut Reader<'_>) -> Outcome {
        reader.collection(|reader| {
            let mut done = 0;
            while let count @ 1.. = self.block(reader)? {
                for item in done..done + count {
                    self.inner(items, reader).map_err(|error| error.in_item(item))?;
                }
                done += count;
            }
            Ok(())
        })
    }

    #[inline(never)]
    fn map(&mut self, values: StepId, reader: &mut Reader<'_>) -> Outcome {
        reader.collection(|reader| {
            while let count @ 1.. = self.block(reader)? {
                for _ in 0..count {
                    let key = text::<CHECK_TEXT>(reader)?;
                    self.inner(values, reader).map_err(|error| error.in_key(&String::from_utf8_lossy(key)))?;
                }
            }
            Ok(())
        })
    }

    /// Reads a block's count. A negative one is followed by a size in bytes, which would no longer be true.
    #[inline]
    fn block(&mut self, reader: &mut Reader<'_>) -> Result<usize, DecodeError> {
        let start = self.output.position(reader);
        let is_sized = reader.rest().first().is_some_and(|byte| byte & 1 == 1);
        let count = reader.block(0)?;
        if is_sized {
            self.output.replace(start, reader)?.length(count);
        }
        Ok(count)
    }

    #[inline(never)]
    fn union(&mut self, arms: &[Arm], reader: &mut Reader<'_>) -> Outcome {
        let step = self.branch(arms, reader)?;
        self.inner(step, reader)
    }

    #[inline]
    fn branch(&mut self, arms: &[Arm], reader: &mut Reader<'_>) -> Result<StepId, DecodeError> {
        let start = self.output.position(reader);
        let written = reader.index(arms.len())?;
        let Arm { index, step } = arms[written];
        if index != Some(written) {
            let writer = self.output.replace(start, reader)?;
            index.into_iter().for_each(|index| writer.index(index));
        }
        Ok(step)
    }

    #[inline(never)]
    fn wrap(&mut self, index: usize, inner: StepId, reader: &mut Reader<'_>) -> Outcome {
        reader.charge(1)?;
        self.output.insert(reader)?.index(index);
        self.inner(inner, reader)
    }

    /// A step for an item or a branch. Unlike a field, a null here has been counted already.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inner(&mut self, id: StepId, reader: &mut Reader<'_>) -> Outcome {
        match self.plan.steps[id] {
            Step::Keep(node) if matches!(self.plan.writer[node].kind, Kind::Null) => Ok(()),
            _ => self.step(id, reader),
        }
    }

    fn symbol(&mut self, pair: Pair, indexes: &[Option<usize>], reader: &mut Reader<'_>) -> Outcome {
        let (start, offset) = (self.output.position(reader), reader.offset());
        let written = reader.index(indexes.len())?;
        match indexes[written] {
            Some(index) if index == written => {}
            Some(index) => self.output.replace(start, reader)?.index(index),
            None => return Err(unreadable(offset, missing_symbol(self.plan, pair, written))),
        }
        Ok(())
    }

    #[inline]
    fn promote(&mut self, promotion: Promotion, reader: &mut Reader<'_>) -> Outcome {
        let start = self.output.position(reader);
        let double = match promotion {
            Promotion::IntToFloat | Promotion::LongToFloat => {
                let is_int = matches!(promotion, Promotion::IntToFloat);
                // Straight to a float: by way of a double, a long would be rounded twice.
                let float = if is_int { reader.int()? as f32 } else { reader.long()? as f32 };
                return self.output.replace(start, reader).map(|writer| writer.float(float));
            }
            Promotion::IntToDouble => reader.int()?.into(),
            Promotion::LongToDouble => reader.long()? as f64,
            Promotion::FloatToDouble => reader.float()?.into(),
        };
        self.output.replace(start, reader).map(|writer| writer.double(double))
    }
}

#[cold]
fn unreadable(offset: usize, cause: String) -> DecodeError {
    DecodeError::new(DecodeErrorKind::Mismatch, offset, cause)
}
