//! Grows one function, an op at a time. Each op continues from a value made before it.

use foldcheck_ir::{
    Block, Cursor, FUNCTION_TYPE, Generating, Module, Op, OpDef, OpKind, OpState,
    SYMBOL_VISIBILITY, Slot, Trait, Type, Value,
};
use smallvec::SmallVec;

use super::entropy::Entropy;
use super::propose::Proposer;
use super::{Candidate, Generator};

/// How many ops are drawn for one step.
const OP_DRAWS: usize = 12;
/// How many ops are drawn in search of one from a given dialect.
const DIALECT_DRAWS: usize = 24;
/// How deeply regions, branches and calls nest.
const MAX_DEPTH: usize = 3;
/// Out of 100 functions, how many end in a comparison with a constant.
const COMPARED_SHARE: usize = 12;
const CALLEE_OPS: usize = 3;

pub(super) struct Body<'a, 'e, 'bytes> {
    pub propose: Proposer<'a, 'e, 'bytes>,
    pub module: &'a mut Module,
    name: &'a str,
    /// Arguments are added to this block as they are needed.
    pub entry: Block,
    pub cursor: Cursor,
    /// The ops drawn so far.
    drawn: Vec<Candidate>,
    /// How many more ops to draw.
    pub budget: usize,
    pub depth: usize,
}

impl<'a, 'e, 'bytes> Body<'a, 'e, 'bytes> {
    /// Appends a function of up to about `max_ops` ops, which returns every value that nothing uses.
    pub fn function(
        generator: &'a Generator,
        module: &'a mut Module,
        entropy: &'a mut Entropy<'e, 'bytes>,
        name: &'a str,
        max_ops: usize,
        depth: usize,
    ) -> Op {
        let region = module.create_region();
        let entry = module.append_new_block(region, &[]);
        let propose = Proposer::new(generator, entropy, max_ops);
        let size = propose.bias.size;
        let mut body = Body {
            propose,
            module,
            name,
            entry,
            cursor: Cursor {
                block: entry,
                can_branch: true,
                scope: Vec::new(),
            },
            drawn: Vec::new(),
            budget: size,
            depth,
        };
        body.grow(size);
        if max_ops > size && body.chance(COMPARED_SHARE) {
            body.compare_last();
        }

        let results = body.outputs(0);
        let kinds = generator.scaffold.function_kinds;
        body.module
            .finish_function(kinds, name, body.cursor.block, &results)
    }

    pub fn entropy(&mut self) -> &mut Entropy<'e, 'bytes> {
        self.propose.entropy
    }

    /// Draws up to `count` ops.
    pub fn grow(&mut self, count: usize) {
        for _ in 0..count {
            if self.budget == 0 {
                return;
            }
            self.budget -= 1;
            self.step();
            if self.entropy().is_exhausted() {
                self.budget = 0;
            }
        }
    }

    /// Compares the last value with a constant. That is how a pass shows what it believes of a value.
    fn compare_last(&mut self) -> Option<()> {
        let last = *self.cursor.scope.last()?;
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
        let comparison = **self
            .propose
            .entropy
            .pick(&comparisons.collect::<Vec<_>>())?;
        self.propose.bias.constant_share = 100;
        self.plain_op(comparison, Some(last))
    }

    fn step(&mut self) {
        let bias = self.propose.bias;
        let latest = self.cursor.scope.last().copied();
        // The arguments of a block are all equally new.
        let follows_op = latest.is_some_and(|value| self.module.defining_op(value).is_some());
        let anchor = match self.chance(if follows_op { 20 } else { 60 }) {
            _ if self.chance(bias.new_chain_share) => None,
            true => self.propose.entropy.recent(&self.cursor.scope).copied(),
            false => latest,
        };
        for attempt in 0..OP_DRAWS {
            let Some(candidate) = self.draw() else { return };
            // Late attempts start a new chain, since perhaps no op takes the anchor's type.
            let anchor = anchor.filter(|_| attempt < OP_DRAWS - 2);
            let built = match candidate.def.recipe {
                _ if !candidate.has_recipe() => self.plain_op(candidate, anchor),
                _ if self.depth >= MAX_DEPTH || bias.folding_share == 100 => None,
                Some(recipe) => recipe(self),
                None => call(self, candidate.kind),
            };
            if built.is_some() {
                return self.drawn.push(candidate);
            }
        }
    }

    fn draw(&mut self) -> Option<Candidate> {
        let Proposer {
            generator,
            entropy,
            bias,
            ..
        } = &mut self.propose;
        if self.drawn.is_empty() || !entropy.chance(bias.related_share) {
            return generator.candidates.pick(entropy).copied();
        }
        let earlier = entropy.recent(&self.drawn)?;
        if earlier.def.has_trait(Trait::Cast) && entropy.chance(60) {
            // Any two casts may merge into one.
            let casts = generator
                .candidates
                .iter()
                .filter(|other| other.def.has_trait(Trait::Cast));
            return entropy.pick(&casts.collect::<Vec<_>>()).map(|&&cast| cast);
        }
        if entropy.chance(25) {
            let dialect = earlier.def.dialect();
            let mut draws = (0..DIALECT_DRAWS).filter_map(|_| generator.candidates.pick(entropy));
            return draws
                .find(|other| other.def.dialect() == dialect)
                .or(Some(earlier))
                .copied();
        }
        // Ops that are registered side by side, such as an op and its inverse, are rewritten together.
        let earlier = earlier.kind.index();
        let wanted = earlier.saturating_add_signed(entropy.one_of([0, 0, 0, 1, -1, 1, -1, 2, -2]));
        generator
            .candidates
            .iter()
            .min_by_key(|other| other.kind.index().abs_diff(wanted))
            .copied()
    }

    fn plain_op(
        &mut self,
        Candidate { kind, def }: Candidate,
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
                    Slot::Operand(self.below(def.operands.len()))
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
        self.define(form.with_operands(&operands))
    }

    /// A group of operands that takes the type; more often an early one, where rewrites look first.
    fn slot_for(&mut self, def: &OpDef, ty: Type) -> Option<Slot> {
        let context = self.propose.context();
        let takers = (0..def.operands.len())
            .filter(|&group| def.operands[group].constraint.accepts(context, ty));
        let takers: SmallVec<[usize; 4]> = takers.collect();
        let index = if self.chance(80) {
            self.below(takers.len())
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
        body.propose.entropy,
        &name,
        CALLEE_OPS,
        body.depth + 1,
    );
    body.module
        .set_attr(callee, SYMBOL_VISIBILITY, context.string_attr("private"));
    let (inputs, results) =
        context.signature(context.as_type(body.module.attr(callee, FUNCTION_TYPE)?)?)?;
    for _ in 0..=body.entropy().skewed(2) {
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
