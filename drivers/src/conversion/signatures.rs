//! Converting the arguments of blocks and the types of functions.

use std::collections::BTreeSet;

use foldcheck_ir::{Block, FUNCTION_TYPE, InsertPoint, Op, OpState, Trait, Type, Types, Value};

use super::ConversionRewriter;
use crate::Values;

impl ConversionRewriter<'_, '_> {
    /// Gives a block arguments of the converted types, and makes each branch to it pass those.
    /// Declines if one of the branches is unknown.
    pub fn convert_block_signature(&mut self, block: Block) -> Option<()> {
        let old_arguments = self.block_arguments(block).to_vec();
        let old_types = self.types_of(&old_arguments);
        if self.convert_types(&old_types) == old_types {
            return Some(());
        }
        let branches: BTreeSet<Op> = self.predecessors(block).map(|(branch, _)| branch).collect();
        let passed = branches.iter().map(|&branch| self.passed_operands(branch));
        let passed: Vec<_> = passed.collect::<Option<_>>()?;
        for (branch, mut passed) in branches.into_iter().zip(passed) {
            for (successor, values) in passed.iter_mut().enumerate() {
                if self.successors(branch)[successor] == block {
                    *values = self.remapped_all(values)?.into();
                }
            }
            self.set_passed_operands(branch, &passed);
        }
        let mut arguments = Vec::new();
        for (old, ty) in old_arguments.into_iter().zip(old_types) {
            let types = self.convert_type(ty);
            if types[..] == [ty] {
                arguments.push(old);
                continue;
            }
            let parts: Values = types
                .iter()
                .map(|&ty| self.add_block_argument(block, ty))
                .collect();
            let joined = self.join(InsertPoint::Start(block), old, &parts)?;
            self.redirect(old, joined, &parts);
            arguments.extend(parts);
        }
        self.set_block_arguments(block, &arguments);
        Some(())
    }

    /// Converts the type of a function along with its entry block, its returns and `calls`, which
    /// must be all that refers to it.
    pub fn convert_function_signature(&mut self, function: Op, calls: &[Op]) -> Option<()> {
        let (inputs, results) = self.function_signature(function)?;
        let ty = self
            .context()
            .function_type(&self.convert_types(inputs), &self.convert_types(results));
        let ty = self.context().type_attr(ty);
        self.modify(function, |module| {
            module.set_attr(function, FUNCTION_TYPE, ty)
        });
        let body = *self.regions(function).first()?;
        if let Some(entry) = self.entry_block(body) {
            self.convert_block_signature(entry)?;
        }
        let terminators = self.blocks(body).filter_map(|block| self.last_op(block));
        let returns: Vec<Op> = terminators
            .filter(|&op| self.has_trait(op, Trait::ReturnLike))
            .collect();
        for op in returns {
            let operands = self.remapped_operands(op)?;
            self.modify(op, |module| module.set_operands(op, &operands));
        }
        calls
            .iter()
            .try_for_each(|&call| self.convert_op_types(call))
    }

    /// Replaces an op without regions or successors by one like it, whose operands and results are
    /// the values that stand for its own.
    pub fn convert_op_types(&mut self, op: Op) -> Option<()> {
        let old_types = self.result_types(op);
        let state = OpState::new(self.kind(op))
            .operands(&self.remapped_operands(op)?)
            .results(&self.convert_types(&old_types))
            .attributes(self.attrs(op))
            .at(self.span(op));
        let new = self.at(InsertPoint::Before(op), |at| at.create(state));
        let results: Vec<Value> = self.results(new).collect();
        let mut rest = &results[..];
        let take = |&ty: &Type| rest.split_off(..self.convert_type(ty).len());
        let parts: Vec<&[Value]> = old_types.iter().map(take).collect::<Option<_>>()?;
        self.replace_with_parts(op, &parts)
    }

    fn remapped_operands(&mut self, op: Op) -> Option<Vec<Value>> {
        let operands = Values::from_slice(self.operands(op));
        self.remapped_all(&operands)
    }

    fn convert_types(&self, types: &[Type]) -> Types {
        types.iter().flat_map(|&ty| self.convert_type(ty)).collect()
    }
}
