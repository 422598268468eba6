//! Recipes for branches between blocks. Each ends the current block, and goes on in a new one.

use foldcheck_ir::{Block, OPERAND_SEGMENT_SIZES, OpKind, OpState, Type, Value};
use foldcheck_numbers::Bits;

use super::body::{Body, Recipe, Values};
use crate::Construct;

pub(super) const RECIPES: &[(&str, Recipe)] = &[
    ("cf.br", jump),
    ("cf.cond_br", diamond_or_loop),
    ("cf.switch", switch),
];

/// A successor and what is passed to it.
#[derive(Clone)]
struct Edge {
    to: Block,
    values: Values,
}

impl Body<'_, '_, '_> {
    /// The op for a plain jump, if the current region may have more blocks.
    fn jumps(&self) -> Option<OpKind> {
        self.kind("cf.br").filter(|_| self.can_branch)
    }

    fn new_block(&mut self, arguments: &[Type]) -> Block {
        let region = self
            .module
            .block_region(self.block)
            .expect("ops go into a region");
        self.module.append_new_block(region, arguments)
    }

    /// A new block, and an edge that passes it `values`.
    fn edge_to_new_block(&mut self, values: Values) -> Edge {
        Edge {
            to: self.new_block(&self.module.types_of(&values)),
            values,
        }
    }

    fn edge_to(&mut self, to: Block) -> Edge {
        Edge {
            to,
            values: self.all_passed(&self.module.types_of(self.module.block_arguments(to))),
        }
    }

    fn jump(&mut self, jumps: OpKind, edge: &Edge) {
        self.insert(
            OpState::new(jumps)
                .operands(&edge.values)
                .successors(&[edge.to]),
        );
    }

    /// Ends the block with a branch whose operands are a selector, then those of the first edge,
    /// then those of the rest.
    fn branch(&mut self, mut state: OpState, selector: Value, edges: &[Edge]) {
        let context = self.propose.context();
        state.operands.push(selector);
        for edge in edges {
            state.operands.extend_from_slice(&edge.values);
            state.successors.push(edge.to);
        }
        let first = edges[0].values.len();
        let sizes = [1, first, state.operands.len() - 1 - first].map(|size| size as i64);
        self.insert(state.attributes(&[context.named(
            OPERAND_SEGMENT_SIZES,
            context.int_array_attr(Type::I32, &sizes),
        )]));
    }

    /// `count` ways to reach one new block, which is returned too. Some are direct, some go
    /// through blocks of their own, and some share those.
    fn converging_edges(&mut self, jumps: OpKind, count: usize) -> (Vec<Edge>, Block) {
        let sample = self.carried(1);
        let join = self.new_block(&self.module.types_of(&sample));
        let mut edges: Vec<Edge> = Vec::new();
        for _ in 0..count {
            edges.push(match (self.dice().below(8), edges.last()) {
                (0, _) => self.edge_to(join),
                (1, Some(other)) => self.edge_to(other.to),
                _ => self.detour(jumps, join),
            });
        }
        if self.dice().chance(5)
            && self
                .propose
                .generator
                .profile
                .has(Construct::UnreachableBlock)
        {
            // Nothing takes this edge, so its block is unreachable.
            self.detour(jumps, join);
        }
        // Blocks read best in the order that they run.
        let region = self
            .module
            .block_region(join)
            .expect("the block is in a region");
        self.module.detach_block(join);
        self.module.insert_block_before(join, region, None);
        (edges, join)
    }

    /// An edge to a new block that goes on to `join`. Now and then it claims to be unreachable, or
    /// goes round for ever.
    fn detour(&mut self, jumps: OpKind, join: Block) -> Edge {
        let values = self.carried(0);
        let edge = self.edge_to_new_block(values);
        let unreachable = self
            .kind("ub.unreachable")
            .filter(|&kind| self.propose.generator.profile.allows(kind));
        // If no edge gets to `join`, that is unreachable.
        let may_stop = self
            .propose
            .generator
            .profile
            .has(Construct::UnreachableBlock);
        self.nested(edge.to, true, |body, _| match unreachable {
            Some(kind) if may_stop && body.dice().chance(5) => {
                body.insert(OpState::new(kind));
            }
            _ if may_stop && body.dice().chance(3) => {
                for _ in 0..body.dice().below(3) {
                    let step = body.edge_to_new_block(Values::new());
                    body.jump(jumps, &step);
                    body.enter(step.to);
                }
                let back = body.edge_to(edge.to);
                body.jump(jumps, &back);
            }
            _ => {
                let onward = body.edge_to(join);
                body.jump(jumps, &onward);
            }
        });
        edge
    }
}

fn jump(body: &mut Body, _: OpKind) -> Option<()> {
    let jumps = body.jumps()?;
    let values = body.carried(0);
    let edge = body.edge_to_new_block(values);
    body.jump(jumps, &edge);
    body.enter(edge.to);
    Some(())
}

fn diamond_or_loop(body: &mut Body, kind: OpKind) -> Option<()> {
    if body.dice().chance(35) {
        return cycle(body, kind);
    }
    let jumps = body.jumps()?;
    let condition = body.passed(Type::I1);
    let (edges, join) = body.converging_edges(jumps, 2);
    body.branch(OpState::new(kind), condition, &edges);
    body.enter(join);
    Some(())
}

fn cycle(body: &mut Body, kind: OpKind) -> Option<()> {
    let (jumps, counting) = (body.jumps()?, body.counting()?);
    let ty = body.integer_type();
    let (start, limit) = (body.bound(ty, 0, 2), body.bound(ty, 0, 7));
    let mut initial = body.carried(0);
    let others = body.module.types_of(&initial);
    initial.insert(0, start);
    let entry = body.edge_to_new_block(initial);
    let (header, counter) = (entry.to, body.module.block_arguments(entry.to)[0]);
    body.jump(jumps, &entry);
    body.enter(header);
    body.grow_nested();

    let goes_on = body.goes_on(counting, counter, limit);
    let again = if body.dice().chance(60) {
        let latch = body.edge_to_new_block(Values::new());
        body.nested(latch.to, true, |body, _| {
            let values = body.next_trip(counting, counter, &others);
            body.jump(jumps, &Edge { to: header, values });
        });
        latch
    } else {
        Edge {
            to: header,
            values: body.next_trip(counting, counter, &others),
        }
    };
    let results = body.carried(1);
    let exit = body.edge_to_new_block(results);
    body.branch(OpState::new(kind), goes_on, &[again, exit.clone()]);
    body.enter(exit.to);
    Some(())
}

fn switch(body: &mut Body, kind: OpKind) -> Option<()> {
    let (context, jumps) = (body.propose.context(), body.jumps()?);
    let ty = Some(body.integer_type())
        .filter(|&ty| ty != Type::INDEX)
        .unwrap_or(Type::I32);
    let width = context.int_width(ty)?;
    let (selector, cases) = (body.passed(ty), body.cases(ty));
    let (mut edges, join) = body.converging_edges(jumps, cases.len() + 1);
    for value in &mut edges[0].values {
        // MLIR cannot read `%0#1` back on the default edge, though it prints it so.
        if body
            .module
            .defining_op(*value)
            .is_some_and(|op| body.module.results(op).len() > 1)
        {
            *value = body.argument(body.module.value_type(*value));
        }
    }
    let sizes: Vec<i64> = edges[1..]
        .iter()
        .map(|edge| edge.values.len() as i64)
        .collect();
    let mut state = OpState::new(kind).attributes(&[context.named(
        "case_operand_segments",
        context.int_array_attr(Type::I32, &sizes),
    )]);
    if !cases.is_empty() {
        let values: Vec<Bits> = cases
            .iter()
            .map(|&case| Bits::from_i64(width, case))
            .collect();
        let values = context.dense_attr(context.vector_type(&[cases.len() as i64], ty), values);
        state.attributes.push(context.named("case_values", values));
    }
    body.branch(state, selector, &edges);
    body.enter(join);
    Some(())
}
