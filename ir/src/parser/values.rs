//! The names of values: using them, defining them, and uses that come before the definition.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Diagnostic, OpParser, OpState, ParseResult, Span, Type, Value};

/// `%name` or `%name#1`, not yet looked up because its type is not yet known.
#[derive(Clone, Copy, Debug)]
pub struct ParsedOperand {
    pub(super) name: Span,
    pub(super) index: u32,
}

/// A short list of operands.
pub type Operands = SmallVec<[ParsedOperand; 4]>;

/// The names in one op that is isolated from above.
#[derive(Default)]
pub(super) struct ValueScope<'a> {
    /// The first value of each name, and how many consecutive values it covers.
    defined: FxHashMap<&'a str, (Value, u32)>,
    /// The names in `defined`, oldest first, so that a region can take its own away.
    order: Vec<&'a str>,
    /// A stand-in for each value that has been used but not defined, and where it was used.
    pending: FxHashMap<(&'a str, u32), (Value, Span)>,
}

impl ValueScope<'_> {
    pub fn mark(&self) -> usize {
        self.order.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for name in self.order.drain(mark..) {
            self.defined.remove(name);
        }
    }

    /// Room for the names of a typical function, which saves growing the tables step by step.
    pub fn for_function() -> Self {
        const TYPICAL: usize = 28;
        let defined = FxHashMap::with_capacity_and_hasher(TYPICAL, Default::default());
        Self {
            defined,
            order: Vec::with_capacity(TYPICAL),
            pending: FxHashMap::default(),
        }
    }
}

impl<'a> OpParser<'a> {
    fn name_text(&self, name: Span) -> &'a str {
        &self.text[name.start as usize..name.end as usize]
    }

    pub(super) fn value_name(&mut self) -> ParseResult<Span> {
        let start = self.position;
        self.sigil_name(b'%', "a value such as `%x`")?;
        Ok(self.span_from(start))
    }

    /// Whether an operand is next.
    pub fn at_operand(&self) -> bool {
        self.byte_at(0) == b'%'
    }

    /// An operand.
    pub fn operand(&mut self) -> ParseResult<ParsedOperand> {
        let name = self.value_name()?;
        let mut index = 0;
        if self.byte_at(0) == b'#' && self.byte_at(1).is_ascii_digit() {
            self.position += 1;
            index = self.unsigned()?;
        }
        Ok(ParsedOperand { name, index })
    }

    /// Any number of operands with commas between them. A comma before anything else is left.
    pub fn operands(&mut self) -> ParseResult<Operands> {
        let mut operands = Operands::new();
        while self.at_operand() {
            operands.push(self.operand()?);
            let before = (self.position, self.previous_end);
            if !(self.eat(",") && self.at_operand()) {
                (self.position, self.previous_end) = before;
                break;
            }
        }
        Ok(operands)
    }

    /// Operands inside `open` and `close`.
    pub fn enclosed_operands(&mut self, open: &str, close: &str) -> ParseResult<Operands> {
        self.enclosed(open, close, Self::operands)
    }

    /// The value that an operand names, which must have type `ty`.
    pub fn resolve(&mut self, operand: ParsedOperand, ty: Type) -> ParseResult<Value> {
        let name = self.name_text(operand.name);
        let value = match self.values.defined.get(name) {
            Some(&(first, count)) if operand.index < count => {
                Value::from_u32(first.as_u32() + operand.index)
            }
            Some(&(_, count)) => {
                let problem = format!("`{name}` has no result #{}; it has {count}", operand.index);
                return Err(self.error_at(operand.name.start as usize, problem));
            }
            None => {
                self.values
                    .pending
                    .entry((name, operand.index))
                    .or_insert_with(|| (self.module.create_stand_in(ty), operand.name))
                    .0
            }
        };
        if self.module.value_type(value) != ty {
            return Err(self.type_mismatch(operand.name, ty, self.module.value_type(value)));
        }
        Ok(value)
    }

    /// An operand of type `ty`, added to the op.
    pub fn add_operand(&mut self, state: &mut OpState, ty: Type) -> ParseResult<()> {
        let operand = self.operand()?;
        state.operands.push(self.resolve(operand, ty)?);
        Ok(())
    }

    /// The values that operands name, given one type for each.
    pub fn resolve_all(
        &mut self,
        operands: &[ParsedOperand],
        types: &[Type],
    ) -> ParseResult<SmallVec<[Value; 4]>> {
        if operands.len() != types.len() {
            let start = operands
                .first()
                .map_or(self.previous_end, |first| first.name.start as usize);
            let problem = format!(
                "there are {} operands but {} types for them",
                operands.len(),
                types.len()
            );
            return Err(self.error_at(start, problem));
        }
        operands
            .iter()
            .zip(types)
            .map(|(&operand, &ty)| self.resolve(operand, ty))
            .collect()
    }

    /// `%a, %b : type, type`, or nothing if no operand is next.
    pub fn typed_operands(&mut self) -> ParseResult<SmallVec<[Value; 4]>> {
        let operands = self.operands()?;
        if operands.is_empty() {
            return Ok(SmallVec::new());
        }
        self.expect(":")?;
        let types = self.types()?;
        self.resolve_all(&operands, &types)
    }

    #[cold]
    fn type_mismatch(&self, used_at: Span, used_as: Type, actual: Type) -> Diagnostic {
        let used_as = self.context.display_type(used_as);
        let actual = self.context.display_type(actual);
        self.error_at(
            used_at.start as usize,
            format!(
                "`{}` is used as `{used_as}`, but its type is `{actual}`",
                self.name_text(used_at)
            ),
        )
    }

    /// Gives a name to `count` consecutive values.
    pub(super) fn define(&mut self, span: Span, first: Value, count: u32) -> ParseResult<()> {
        let name = self.name_text(span);
        let Entry::Vacant(entry) = self.values.defined.entry(name) else {
            return Err(self.error_at(span.start as usize, format!("`{name}` is defined twice")));
        };
        entry.insert((first, count));
        self.values.order.push(name);
        for index in 0..count {
            let value = Value::from_u32(first.as_u32() + index);
            self.module.set_value_name(value, span);
            if !self.values.pending.is_empty()
                && let Some((stand_in, used_at)) = self.values.pending.remove(&(name, index))
            {
                let used_as = self.module.value_type(stand_in);
                let actual = self.module.value_type(value);
                if used_as != actual {
                    return Err(self.type_mismatch(used_at, used_as, actual));
                }
                self.module.replace_all_uses(stand_in, value);
            }
        }
        Ok(())
    }

    pub(super) fn check_all_values_defined(&self) -> ParseResult<()> {
        match self
            .values
            .pending
            .values()
            .map(|&(_, used_at)| used_at)
            .min_by_key(|used_at| used_at.start)
        {
            Some(first) => Err(self.error_at(
                first.start as usize,
                format!("`{}` is not defined", self.name_text(first)),
            )),
            None => Ok(()),
        }
    }
}
