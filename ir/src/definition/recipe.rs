//! Recipes, which tell a generator of programs how to build an op that its definition does not
//! fully describe. No definition says what goes into a region, or how to make a loop end.

use std::sync::Arc;

use foldcheck_numbers::Bits;
use smallvec::SmallVec;

use crate::{
    Block, Context, InsertPoint, Module, Op, OpDef, OpState, PropertyDef, Region, Type, Types,
    Value,
};

/// Builds one op at the end of the current block, or gives `None` having built nothing.
pub type Recipe = fn(&mut dyn Generating) -> Option<()>;

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

/// Something that is valid today, and that some releases or passes refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    UnreachableBlock,
    /// A loop that counts in another type than `index`.
    IntegerLoop,
    /// A counted loop whose step is a constant below 1.
    NonPositiveStep,
    /// An elementwise op on vectors of rank 0.
    RankZeroElementwise,
    /// A position of -1, which stands for poison.
    NegativePosition,
}

/// Where a generator is in the function that it builds.
pub struct Cursor {
    /// Where ops go.
    pub block: Block,
    /// Whether the region of `block` may have more blocks.
    pub can_branch: bool,
    /// The results and block arguments that ops here may use, oldest first.
    pub scope: Vec<Value>,
}

/// A function that is being generated, as a [`Recipe`] sees it.
pub trait Generating {
    fn module(&mut self) -> &mut Module;
    fn cursor(&mut self) -> &mut Cursor;

    /// Whether programs may have this construct.
    fn has(&self, construct: Construct) -> bool;
    /// Whether programs may have this op for its own sake.
    fn allows(&self, def: &OpDef) -> bool;
    /// Whether this property must be left out.
    fn omits(&self, def: &OpDef, property: &PropertyDef) -> bool;

    /// A random number below `bound`.
    fn below(&mut self, bound: usize) -> usize;
    /// True about `percent` times in 100.
    fn chance(&mut self, percent: usize) -> bool;
    /// `index`, or an integer type of at least 4 bits.
    fn integer_type(&mut self) -> Type;
    /// A number of an integer or index type, often a small one or a corner.
    fn number(&mut self, ty: Type) -> Bits;
    /// Makes later constants likely to be `number`, or related to it.
    fn favour(&mut self, number: Bits);

    /// The constant `value`.
    fn integer(&mut self, ty: Type, value: i64) -> Value;
    /// An argument of the function.
    fn argument(&mut self, ty: Type) -> Value;
    /// An earlier value, a constant or an argument.
    fn operand(&mut self, ty: Type) -> Value;
    /// An operand that is less often a constant than usual.
    fn variable(&mut self, ty: Type) -> Value;
    /// A value for a terminator to pass on: by preference the newest one that nothing uses.
    fn passed(&mut self, ty: Type) -> Value;
    /// An earlier value of any type, or else a new one.
    fn any_value(&mut self) -> Value;
    /// The unused values from `scope[start]` on, and now and then one that is used.
    fn outputs(&mut self, start: usize) -> Values;
    /// Adds a few random ops, as the inside of a region or branch.
    fn grow_nested(&mut self);

    fn context(&mut self) -> Arc<Context> {
        self.module().context().clone()
    }

    fn state(&mut self, def: &OpDef) -> OpState {
        self.module().context().state(def)
    }

    /// Inserts an op whose results only the recipe uses.
    fn insert(&mut self, state: OpState) -> Op {
        let end = InsertPoint::End(self.cursor().block);
        self.module().create_op_at(end, state)
    }

    /// Inserts an op with one result, and gives that.
    fn build(&mut self, state: OpState) -> Value {
        let op = self.insert(state);
        self.module().result(op, 0)
    }

    /// Inserts an op, and lets later ops use its results.
    fn define(&mut self, state: OpState) -> Option<()> {
        let op = self.insert(state);
        let results = self.module().results(op);
        self.cursor().scope.extend(results);
        Some(())
    }
}

impl dyn Generating + '_ {
    pub fn one_of<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.below(N)]
    }

    /// A number from `low` to `high`, both included.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1) as usize) as i64
    }

    /// One [`passed`](Generating::passed) value of each type.
    pub fn all_passed(&mut self, types: &[Type]) -> Values {
        types.iter().map(|&ty| self.passed(ty)).collect()
    }

    /// A few values for a loop to carry, or a branch to pass.
    pub fn carried(&mut self, at_least: usize) -> Values {
        let count = at_least + self.below(3).min(self.below(3));
        (0..count).map(|_| self.any_value()).collect()
    }

    /// Ends the block with the terminator `def`, and gives the types of its operands.
    pub fn terminate(&mut self, def: &OpDef, operands: &[Value]) -> Types {
        let state = self.state(def).operands(operands);
        self.insert(state);
        self.module().types_of(operands)
    }

    /// A new region, and its entry block.
    pub fn new_region(&mut self, arguments: &[Type]) -> (Region, Block) {
        let region = self.module().create_region();
        (region, self.module().append_new_block(region, arguments))
    }

    /// Goes on in `block`, with its arguments in scope.
    pub fn enter(&mut self, block: Block) {
        let arguments = Values::from(self.module().block_arguments(block));
        self.cursor().block = block;
        self.cursor().scope.extend(arguments);
    }

    /// Fills `block`, and has `finish` end it. That learns where the block's own values start in
    /// the scope. Afterwards ops go where they went before.
    pub fn nested<T>(
        &mut self,
        block: Block,
        can_branch: bool,
        finish: impl FnOnce(&mut Self, usize) -> T,
    ) -> T {
        let cursor = self.cursor();
        let (outer, start) = ((cursor.block, cursor.can_branch), cursor.scope.len());
        cursor.can_branch = can_branch;
        self.enter(block);
        self.grow_nested();
        let finished = finish(self, start);
        let cursor = self.cursor();
        (cursor.block, cursor.can_branch) = outer;
        cursor.scope.truncate(start);
        finished
    }
}
