//! Sparse conditional constant propagation, within each function.
//!
//! Values start unknown and blocks unreached, and both only ever move up. Folds run on constants
//! that may yet prove wrong, which is safe because a fold cannot change the IR.

use foldcheck_ir::{
    Attribute, Block, Constant, Module, Op, OpKind, RegionEdge, Replacement, Rewriter, StepKind,
    Stopped, Trait, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::constants::ConstantPool;
use crate::scope::{Nesting, is_isolated, ops_of_scope, scopes};
use crate::side_table::SideTable;
use crate::worklist::Worklist;

/// Replaces each value inside `root` that is the same constant on every path that can be taken,
/// and erases the ops that this leaves unused.
pub fn propagate_constants(rewriter: &mut Rewriter, root: Op) -> Result<(), Stopped> {
    for scope in scopes(rewriter, root) {
        let facts = Solver::solve(rewriter, scope);
        // The constants are right together, not one by one, so they make one step.
        if replace_constants(rewriter, scope, &facts) {
            rewriter.finish_step(StepKind::Driver, "propagate-constants", scope)?;
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Lattice {
    /// Nothing has reached the value yet.
    #[default]
    Unknown,
    /// With the kind of op that folded to it, whose dialect will materialise it.
    Constant(Attribute, OpKind),
    Overdefined,
}

impl Lattice {
    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => known,
            (Self::Constant(ours, _), Self::Constant(theirs, _)) if ours == theirs => self,
            _ => Self::Overdefined,
        }
    }
}

type Facts = SideTable<Value, Lattice>;

struct Solver<'a> {
    module: &'a Module,
    scope: Op,
    facts: Facts,
    is_reached: SideTable<Block, bool>,
    worklist: Worklist,
    /// Terminators and other ops with many operands wait, so as not to be visited for each one.
    postponed: Worklist,
    /// Ops that fold to a value which is not among their operands.
    forwarders: FxHashMap<Value, SmallVec<[Op; 2]>>,
    graph_blocks: Vec<Block>,
}

/// The most operands of an op that is visited as soon as one of them changes.
const FEW_OPERANDS: usize = 4;

impl<'a> Solver<'a> {
    fn solve(module: &'a Module, scope: Op) -> Facts {
        let mut solver = Self {
            module,
            scope,
            facts: Facts::default(),
            is_reached: SideTable::default(),
            worklist: Worklist::default(),
            postponed: Worklist::default(),
            forwarders: FxHashMap::default(),
            graph_blocks: Vec::new(),
        };
        solver.enter_all_regions(scope);
        loop {
            while let Some(op) = solver.worklist.pop().or_else(|| solver.postponed.pop()) {
                solver.visit(op);
            }
            // Values on a cycle of a graph region wait for each other, yet they do exist.
            let Some(block) = solver.graph_blocks.pop() else {
                return solver.facts;
            };
            for result in module.ops(block).flat_map(|op| module.results(op)) {
                if solver.facts.get(result) == Lattice::Unknown {
                    solver.join(result, Lattice::Overdefined);
                }
            }
        }
    }

    fn fact(&self, value: Value) -> Lattice {
        let fact = self.facts.get(value);
        if fact == Lattice::Unknown && !self.module.is_defined_in(self.scope, value) {
            return Lattice::Overdefined;
        }
        fact
    }

    fn join(&mut self, value: Value, fact: Lattice) {
        let joined = self.facts.get(value).join(fact);
        if self.facts.set(value, joined) == joined {
            return;
        }
        let forwarders = self.forwarders.remove(&value).unwrap_or_default();
        for op in self.module.users(value).chain(forwarders) {
            if self.module.operands(op).len() > FEW_OPERANDS {
                self.postponed.push(op);
            } else {
                self.worklist.push(op);
            }
        }
    }

    /// Gives `inputs`, from position `first` on, the facts of `passed`. The others vary.
    fn pass(&mut self, inputs: impl Iterator<Item = Value>, first: usize, passed: &[Value]) {
        for (index, input) in inputs.enumerate() {
            let source = index.checked_sub(first).and_then(|index| passed.get(index));
            let source = source
                .filter(|&&each| self.module.value_type(each) == self.module.value_type(input));
            self.join(
                input,
                source.map_or(Lattice::Overdefined, |&source| self.fact(source)),
            );
        }
    }

    fn enter(&mut self, block: Block, first: usize, passed: &[Value]) {
        let module = self.module;
        if !self.is_reached.set(block, true) {
            let last = module.last_op(block);
            for op in std::iter::successors(last, |&op| module.previous_op(op)) {
                self.worklist.push(op);
            }
            if module
                .block_region(block)
                .is_some_and(|region| module.is_graph_region(region))
            {
                self.graph_blocks.push(block);
            }
        }
        self.pass(module.block_arguments(block).iter().copied(), first, passed);
    }

    /// Takes every region of an op to run, on any arguments.
    fn enter_all_regions(&mut self, holder: Op) {
        let module = self.module;
        for entry in module
            .regions(holder)
            .iter()
            .filter_map(|&region| module.entry_block(region))
        {
            self.enter(entry, 0, &[]);
        }
    }

    fn mark_overdefined(&mut self, op: Op) {
        self.pass(self.module.results(op), 0, &[]);
        if !is_isolated(self.module, op) {
            self.enter_all_regions(op);
        }
    }

    fn visit(&mut self, op: Op) {
        let module = self.module;
        if !module
            .parent_block(op)
            .is_some_and(|block| self.is_reached.get(block))
        {
            return;
        }
        let mut constants = SmallVec::<[Option<Attribute>; 4]>::new();
        for &operand in module.operands(op) {
            constants.push(match self.fact(operand) {
                Lattice::Unknown => return,
                Lattice::Constant(value, _) => Some(value),
                Lattice::Overdefined => None,
            });
        }
        if module.regions(op).is_empty() {
            self.fold(op, &constants);
        } else {
            self.follow_region_edges(op, op, &constants);
        }
        if !module.successors(op).is_empty() {
            self.follow_branch(op, &constants);
        } else if module.next_op(op).is_none()
            && let Some(holder) = module.parent_op(op).filter(|&holder| holder != self.scope)
        {
            self.follow_region_edges(holder, op, &constants);
        }
    }

    fn fold(&mut self, op: Op, constants: &[Option<Attribute>]) {
        let module = self.module;
        let Some(first) = module.results(op).next() else {
            return;
        };
        if let Some(value) = module.constant_value(first) {
            return self.join(first, Lattice::Constant(value, module.kind(op)));
        }
        let mut replacements = module.fold_speculatively(op, constants).into_iter();
        for result in module.results(op) {
            let fact = match replacements.next().unwrap_or(Replacement::Keep) {
                Replacement::Keep => Lattice::Overdefined,
                Replacement::Constant(value) => Lattice::Constant(value, module.kind(op)),
                Replacement::Value(value) => {
                    self.forwarders.entry(value).or_default().push(op);
                    self.fact(value)
                }
            };
            self.join(result, fact);
        }
    }

    fn follow_branch(&mut self, op: Op, constants: &[Option<Attribute>]) {
        let module = self.module;
        let branch = module.def(op).and_then(|def| def.branch);
        let taken = branch.and_then(|branch| (branch.taken_successor)(module, op, constants));
        for (index, &block) in module.successors(op).iter().enumerate() {
            if taken.is_none_or(|taken| taken == index) {
                let count = module.block_arguments(block).len();
                let passed = module
                    .successor_operands(op, index)
                    .filter(|passed| passed.len() == count);
                self.enter(block, 0, passed.unwrap_or_default());
            }
        }
    }

    /// Follows control from `from`, which is `holder` or the last op of a block in it.
    fn follow_region_edges(&mut self, holder: Op, from: Op, constants: &[Option<Attribute>]) {
        let module = self.module;
        let is_understood = !is_isolated(module, holder)
            && (from == holder || module.has_trait(from, Trait::Terminator));
        let Some(interface) = module
            .def(holder)
            .and_then(|def| def.region_branch)
            .filter(|_| is_understood)
        else {
            return self.mark_overdefined(holder);
        };
        for RegionEdge {
            target,
            operands,
            first_input,
        } in (interface.edges)(module, holder, from, constants)
        {
            let passed = &module.operands(from)[operands];
            match target.and_then(|index| module.entry_block(module.regions(holder)[index])) {
                Some(entry) => self.enter(entry, first_input, passed),
                None => self.pass(module.results(holder), first_input, passed),
            }
        }
    }
}

/// Says whether it changed anything.
fn replace_constants(rewriter: &mut Rewriter, scope: Op, facts: &Facts) -> bool {
    let mut pool = ConstantPool::new(scope);
    let mut changed = false;
    let mut replace = |rewriter: &mut Rewriter, value: Value, place: Op| {
        let Lattice::Constant(attr, origin) = facts.get(value) else {
            return false;
        };
        let ty = rewriter.value_type(value);
        let constant = Constant::choose(rewriter.context(), origin, attr, ty);
        if let Some(constant) = constant.filter(|_| rewriter.has_uses(value)) {
            rewriter.start_at(place);
            let new = pool.value(rewriter, constant, place);
            rewriter.replace_all_uses(value, new);
            changed = true;
        }
        true
    };
    let mut folded = Vec::new();
    for op in ops_of_scope(rewriter, scope, Nesting::OuterFirst) {
        if let Some(block) = rewriter
            .parent_block(op)
            .filter(|&block| rewriter.last_op(block) == Some(op))
        {
            let first = rewriter.first_op(block).unwrap_or(op);
            for index in 0..rewriter.block_arguments(block).len() {
                replace(rewriter, rewriter.block_arguments(block)[index], first);
            }
        }
        if Constant::of(rewriter, op).is_none() {
            let known = rewriter
                .results(op)
                .filter(|&result| replace(rewriter, result, op));
            folded.extend((known.count() > 0).then_some(op));
        }
    }
    for op in folded.into_iter().rev() {
        if rewriter.is_trivially_dead(op) {
            rewriter.erase(op);
            changed = true;
        }
    }
    changed
}
