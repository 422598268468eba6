//! Grows one function, an op at a time. Each op continues from a value made before it.

use foldcheck_ir::{
    Block, FUNCTION_TYPE, InsertPoint, Module, Op, OpDef, OpKind, OpState, SYMBOL_VISIBILITY, Slot,
    Trait, Type, Value,
};
use smallvec::SmallVec;

use super::dice::Dice;
use super::propose::Proposer;
use super::{Candidate, Generator, branches, operands, regions};

/// How many ops are drawn for one step.
const OP_DRAWS: usize = 12;
/// How many ops are drawn in search of one from a given dialect.
const DIALECT_DRAWS: usize = 24;
/// How deeply regions, branches and calls nest.
const MAX_DEPTH: usize = 3;
/// Out of 100 functions, how many end in a comparison with a constant.
const COMPARED_SHARE: usize = 12;
const CALLEE_OPS: usize = 3;

pub(super) type Values = SmallVec<[Value; 4]>;

/// Builds an op of this kind at the end of the current block, or gives `None` having built none.
pub(super) type Recipe = fn(&mut Body, OpKind) -> Option<()>;

pub(super) fn recipe_for(def: &OpDef) -> Option<Recipe> {
    if def.call.is_some() {
        return Some(call);
    }
    let mut recipes = [regions::RECIPES, branches::RECIPES, operands::RECIPES]
        .into_iter()
        .flatten();
    recipes
        .find(|(name, _)| *name == def.name)
        .map(|&(_, recipe)| recipe)
}

pub(super) struct Body<'a, 'dice, 'bytes> {
    pub propose: Proposer<'a, 'dice, 'bytes>,
    pub module: &'a mut Module,
    name: &'a str,
    /// Arguments are added to this block as they are needed.
    pub entry: Block,
    /// Where ops go.
    pub block: Block,
    /// Whether the region of `block` may have more blocks.
    pub can_branch: bool,
    /// The values that ops here may use, oldest first, but for arguments and constants.
    pub scope: Vec<Value>,
    /// The ops drawn so far.
    drawn: Vec<Candidate>,
    /// How many more ops to draw.
    budget: usize,
    depth: usize,
}

impl<'a, 'dice, 'bytes> Body<'a, 'dice, 'bytes> {
    /// Appends a function of up to about `max_ops` ops, which returns every value that nothing uses.
    pub fn function(
        generator: &'a Generator,
        module: &'a mut Module,
        dice: &'a mut Dice<'dice, 'bytes>,
        name: &'a str,
        max_ops: usize,
        depth: usize,
    ) -> Op {
        let region = module.create_region();
        let entry = module.append_new_block(region, &[]);
        let propose = Proposer::new(generator, dice, max_ops);
        let size = propose.style.size;
        let mut body = Body {
            propose,
            module,
            name,
            entry,
            block: entry,
            can_branch: true,
            scope: Vec::new(),
            drawn: Vec::new(),
            budget: size,
            depth,
        };
        body.grow(size);
        if max_ops > size && body.dice().chance(COMPARED_SHARE) {
            body.compare_last();
        }

        let results = body.outputs(0);
        generator
            .scaffold
            .finish_function(body.module, name, body.block, &results)
    }

    pub fn dice(&mut self) -> &mut Dice<'dice, 'bytes> {
        self.propose.dice
    }

    /// The kind of an op that a recipe needs beside its own.
    pub fn kind(&self, name: &str) -> Option<OpKind> {
        self.propose.context().registry().kind_named(name)
    }

    pub fn insert(&mut self, state: OpState) -> Op {
        self.module
            .create_op_at(InsertPoint::End(self.block), state)
    }

    /// Inserts an op, and lets later ops use its results.
    pub fn define(&mut self, state: OpState) -> Op {
        let op = self.insert(state);
        self.scope.extend(self.module.results(op));
        op
    }

    /// The values from `scope[start]` on that nothing uses, and now and then one that something does.
    pub fn outputs(&mut self, start: usize) -> Values {
        let mut outputs: Values = self.scope[start..]
            .iter()
            .copied()
            .filter(|&value| !self.module.has_uses(value))
            .collect();
        if outputs.len() > 1 && self.dice().chance(15) {
            // Some rewrites wait for a result to be dead.
            outputs.remove(self.dice().below(outputs.len()));
        }
        if outputs.is_empty() || self.dice().chance(10) {
            outputs.extend(self.propose.dice.pick(&self.scope).copied());
        }
        let is_nested = self.block != self.entry;
        if is_nested && !outputs.is_empty() && self.dice().chance(20) {
            let twice = outputs[self.dice().below(outputs.len())];
            outputs.push(twice);
        }
        outputs
    }

    /// Draws up to `count` ops.
    fn grow(&mut self, count: usize) {
        for _ in 0..count {
            if self.budget == 0 {
                return;
            }
            self.budget -= 1;
            self.step();
            if self.dice().is_spent() {
                self.budget = 0;
            }
        }
    }

    /// Compares the last value with a constant. That is how a pass shows what it believes of a value.
    fn compare_last(&mut self) -> Option<()> {
        let last = *self.scope.last()?;
        let (context, ty) = (self.propose.context(), self.module.value_type(last));
        let comparisons = self.propose.generator.candidates.iter().filter(|other| {
            let has_predicate = other.def.property_named("predicate").is_some();
            has_predicate
                && other
                    .def
                    .operands
                    .first()
                    .is_some_and(|lhs| lhs.constraint.accepts(context, ty))
        });
        let comparison = **self.propose.dice.pick(&comparisons.collect::<Vec<_>>())?;
        self.propose.style.constant_share = 100;
        self.plain_op(comparison, Some(last))
    }

    /// Goes on in `block`, with its arguments in scope.
    pub fn enter(&mut self, block: Block) {
        self.block = block;
        self.scope
            .extend_from_slice(self.module.block_arguments(block));
    }

    /// Draws a few ops for the inside of a region or branch.
    pub fn grow_nested(&mut self) {
        let count = self.dice().one_of([0, 1, 1, 1, 2, 2, 3]);
        // Even the last op of a function should have something in it.
        self.budget = self.budget.max(count.min(1));
        self.depth += 1;
        self.grow(count);
        self.depth -= 1;
    }

    /// Fills `block`, and ends it with what `finish` builds, which learns where the block's own
    /// values start in the scope. Afterwards ops go where they went before.
    pub fn nested<T>(
        &mut self,
        block: Block,
        can_branch: bool,
        finish: impl FnOnce(&mut Self, usize) -> T,
    ) -> T {
        let outer = (self.block, self.can_branch, self.scope.len());
        self.can_branch = can_branch;
        self.enter(block);
        self.grow_nested();
        let finished = finish(self, outer.2);
        (self.block, self.can_branch) = (outer.0, outer.1);
        self.scope.truncate(outer.2);
        finished
    }

    fn step(&mut self) {
        let style = self.propose.style;
        let latest = self.scope.last().copied();
        // The arguments of a block are all equally new.
        let follows_op = latest.is_some_and(|value| self.module.defining_op(value).is_some());
        let anchor = match self.dice().chance(if follows_op { 20 } else { 60 }) {
            _ if self.dice().chance(style.loose_share) => None,
            true => self.propose.dice.recent(&self.scope).copied(),
            false => latest,
        };
        for attempt in 0..OP_DRAWS {
            let Some(candidate) = self.draw() else { return };
            // Late attempts start a new chain, since perhaps no op takes the anchor's type.
            let anchor = anchor.filter(|_| attempt < OP_DRAWS - 2);
            let built = match candidate.recipe {
                Some(recipe) if self.depth < MAX_DEPTH && style.folding_share < 100 => {
                    recipe(self, candidate.kind)
                }
                Some(_) => None,
                None => self.plain_op(candidate, anchor),
            };
            if built.is_some() {
                return self.drawn.push(candidate);
            }
        }
    }

    fn draw(&mut self) -> Option<Candidate> {
        let Proposer {
            generator,
            dice,
            style,
            ..
        } = &mut self.propose;
        if self.drawn.is_empty() || !dice.chance(style.kin_share) {
            return generator.candidates.pick(dice).copied();
        }
        let kin = dice.recent(&self.drawn)?;
        if kin.def.has_trait(Trait::Cast) && dice.chance(60) {
            // Any two casts may merge into one.
            let casts = generator
                .candidates
                .iter()
                .filter(|other| other.def.has_trait(Trait::Cast));
            return dice.pick(&casts.collect::<Vec<_>>()).map(|&&cast| cast);
        }
        if dice.chance(25) {
            let dialect = kin.def.dialect();
            let mut draws = (0..DIALECT_DRAWS).filter_map(|_| generator.candidates.pick(dice));
            return draws
                .find(|other| other.def.dialect() == dialect)
                .or(Some(kin))
                .copied();
        }
        // Ops that are registered side by side, such as an op and its inverse, are rewritten together.
        let kin = kin.kind.index();
        let wanted = kin.saturating_add_signed(dice.one_of([0, 0, 0, 1, -1, 1, -1, 2, -2]));
        generator
            .candidates
            .iter()
            .min_by_key(|other| other.kind.index().abs_diff(wanted))
            .copied()
    }

    fn plain_op(
        &mut self,
        Candidate { kind, def, .. }: Candidate,
        anchor: Option<Value>,
    ) -> Option<()> {
        let (slot, ty) = match anchor {
            Some(value) if !def.operands.is_empty() => {
                let ty = self.module.value_type(value);
                (self.slot_for(def, ty)?, ty)
            }
            _ => {
                let slot = if def.operands.is_empty() {
                    Slot::Result(0)
                } else {
                    Slot::Operand(self.dice().below(def.operands.len()))
                };
                let group = def
                    .operands
                    .first()
                    .or(def.results.first())
                    .map(|_| def.group(slot))?;
                (slot, self.propose.first_type(&group.constraint)?)
            }
        };
        let form = self.propose.form(kind, def, slot, ty)?;
        let position = def.group_range(
            self.propose.context(),
            slot,
            form.operands.len(),
            &form.attributes,
        );
        let position = position
            .filter(|_| !form.operands.is_empty())
            .map(|range| range.start);
        let operands = self.operands(&form.operands, position, anchor, def.dialect());
        self.define(form.with_operands(&operands));
        Some(())
    }

    /// A group of operands that takes the type; more often an early one, where rewrites look first.
    fn slot_for(&mut self, def: &OpDef, ty: Type) -> Option<Slot> {
        let context = self.propose.context();
        let takers = (0..def.operands.len())
            .filter(|&group| def.operands[group].constraint.accepts(context, ty));
        let takers: SmallVec<[usize; 4]> = takers.collect();
        let index = if self.dice().chance(80) {
            self.dice().below(takers.len())
        } else {
            0
        };
        takers.get(index).map(|&group| Slot::Operand(group))
    }
}

/// A new private function, and a call or two of it.
fn call(body: &mut Body, kind: OpKind) -> Option<()> {
    let (generator, context) = (body.propose.generator, body.propose.context());
    let property = context.op_def(kind)?.call?.callee;
    let name = format!("{}_callee{}", body.name, body.module.op_capacity());
    let callee = Body::function(
        generator,
        body.module,
        body.propose.dice,
        &name,
        CALLEE_OPS,
        body.depth + 1,
    );
    body.module
        .set_attr(callee, SYMBOL_VISIBILITY, context.string_attr("private"));
    let (inputs, results) =
        context.signature(context.as_type(body.module.attr(callee, FUNCTION_TYPE)?)?)?;
    for _ in 0..=body.dice().skewed(2) {
        let operands = body.operands(inputs, None, None, "");
        let callee = context.named(property, context.symbol_ref_attr(&name));
        body.define(
            OpState::new(kind)
                .operands(&operands)
                .results(results)
                .attributes(&[callee]),
        );
    }
    Some(())
}
