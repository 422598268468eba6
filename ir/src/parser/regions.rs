//! Regions, blocks and their labels.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::values::ValueScope;
use crate::{
    Block, InsertPoint, OpDef, OpParser, Operands, ParseResult, ParsedOperand, Region, Span, Trait,
    Type, Value,
};

/// An argument of a region's entry block that the op's own syntax declares.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    name: Span,
    pub ty: Type,
}

/// The blocks of one region by label, each with where it was first used if it is not yet defined.
pub(super) type Labels<'a> = FxHashMap<&'a str, (Block, Option<usize>)>;

impl OpParser<'_> {
    /// `%name`, which declares an argument. Its type is `none` until the caller sets it.
    pub fn argument(&mut self) -> ParseResult<Argument> {
        Ok(Argument {
            name: self.value_name()?,
            ty: Type::NONE,
        })
    }

    /// `%name: type`.
    pub(crate) fn typed_argument(&mut self) -> ParseResult<Argument> {
        Ok(Argument {
            name: self.value_name()?,
            ty: self.colon_type()?,
        })
    }

    /// `(%argument = %operand, ...)`. The caller sets the types of the arguments.
    pub fn assignments(&mut self) -> ParseResult<(Vec<Argument>, Operands)> {
        let (mut arguments, mut operands) = (Vec::new(), SmallVec::<[ParsedOperand; 4]>::new());
        self.list("(", ")", |parser| {
            arguments.push(parser.argument()?);
            parser.expect("=")?;
            parser.operand().map(|operand| operands.push(operand))
        })?;
        Ok((arguments, operands))
    }

    /// `^label`.
    pub fn successor(&mut self) -> ParseResult<Block> {
        let start = self.position;
        let label = self.sigil_name(b'^', "a block such as `^bb1`")?;
        Ok(self
            .labels
            .entry(label)
            .or_insert_with(|| (self.module.create_block(&[]), Some(start)))
            .0)
    }

    /// `^label` or `^label(%a, %b : type, type)`.
    pub fn successor_with_operands(&mut self) -> ParseResult<(Block, SmallVec<[Value; 4]>)> {
        let block = self.successor()?;
        if !self.eat("(") {
            return Ok((block, SmallVec::new()));
        }
        let operands = self.typed_operands()?;
        self.expect(")")?;
        Ok((block, operands))
    }

    /// `{ blocks }`. If there are `arguments`, they are the entry block's, and it has no label.
    pub fn region(&mut self, arguments: &[Argument]) -> ParseResult<Region> {
        self.expect("{")?;
        let outer_values = self
            .is_isolated
            .then(|| std::mem::replace(&mut self.values, ValueScope::for_function()));
        let (outer_labels, mark) = (std::mem::take(&mut self.labels), self.values.mark());
        let region = self.module.create_region();
        self.nested(|parser| parser.blocks(region, arguments))?;
        self.check_all_labels_defined()?;
        self.labels = outer_labels;
        match outer_values {
            Some(outer_values) => {
                self.check_all_values_defined()?;
                self.values = outer_values;
            }
            None => self.values.forget_since(mark),
        }
        Ok(region)
    }

    /// Ends a region with an op of `terminator` that has no operands, unless it has a terminator.
    /// An empty region first gets a block.
    pub fn ensure_terminator(&mut self, region: Region, terminator: &OpDef) {
        let span = self.span_from(self.previous_end - 1);
        let module = &mut self.module;
        let block = module
            .last_block(region)
            .unwrap_or_else(|| module.append_new_block(region, &[]));
        if !module
            .last_op(block)
            .is_some_and(|last| module.has_trait(last, Trait::Terminator))
        {
            module.create_op_at(
                InsertPoint::End(block),
                self.context.state(terminator).at(span),
            );
        }
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument]) -> ParseResult<()> {
        if self.peek("^") && !arguments.is_empty() {
            return Err(self.error(
                "the entry block cannot have a label, since its arguments are already named",
            ));
        }
        if !(self.peek("^") || self.peek("}")) || !arguments.is_empty() {
            let entry = self.module.append_new_block(region, &[]);
            arguments
                .iter()
                .try_for_each(|&argument| self.add_argument(entry, argument))?;
            self.block_body(entry)?;
        }
        while !self.eat("}") {
            let block = self.block_header(region)?;
            self.block_body(block)?;
        }
        Ok(())
    }

    fn block_header(&mut self, region: Region) -> ParseResult<Block> {
        let (start, label) = (self.position, self.sigil_name(b'^', "a label")?);
        let (block, first_use) = self
            .labels
            .entry(label)
            .or_insert_with(|| (self.module.create_block(&[]), Some(start)));
        let block = *block;
        if first_use.take().is_none() {
            return Err(self.error_at(start, format!("the block `{label}` is defined twice")));
        }
        self.module.insert_block_before(block, region, None);
        if self.peek("(") {
            self.list("(", ")", |parser| {
                let argument = parser.typed_argument()?;
                parser.skip_location()?;
                parser.add_argument(block, argument)
            })?;
        }
        self.expect(":")?;
        Ok(block)
    }

    fn add_argument(&mut self, block: Block, argument: Argument) -> ParseResult<()> {
        let value = self.module.add_block_argument(block, argument.ty);
        self.define(argument.name, value, 1)
    }

    fn block_body(&mut self, block: Block) -> ParseResult<()> {
        while !matches!(self.byte_at(0), b'^' | b'}') {
            if self.at_end() {
                return Err(self.expected("`}`"));
            }
            self.operation(block)?;
        }
        Ok(())
    }

    pub(super) fn check_all_labels_defined(&self) -> ParseResult<()> {
        match self
            .labels
            .iter()
            .filter_map(|(&label, &(_, first_use))| Some((first_use?, label)))
            .min()
        {
            Some((start, label)) => Err(self.error_at(
                start,
                format!("the block `{label}` is not defined in this region"),
            )),
            None => Ok(()),
        }
    }
}
