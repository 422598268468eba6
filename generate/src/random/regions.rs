//! Recipes for structured control flow, and the counters that make most loops end soon.

use foldcheck_ir::{
    AffineExpr, AffineMap, AttrKind, Attribute, Block, OPERAND_SEGMENT_SIZES, OpKind, OpState,
    Region, Type, Types, Value,
};

use super::body::{Body, Recipe, Values};
use super::style::Taste;
use crate::Construct;

pub(super) const RECIPES: &[(&str, Recipe)] = &[
    ("scf.if", conditional),
    ("scf.for", counted_loop),
    ("affine.for", affine_loop),
    ("scf.while", general_loop),
    ("scf.index_switch", switch),
    ("scf.execute_region", inline_region),
];

/// The ops with which a loop counts its trips.
#[derive(Clone, Copy)]
pub(super) struct Counting {
    add: OpKind,
    compare: OpKind,
}

impl Body<'_, '_, '_> {
    /// `index` or an integer type of at least 4 bits.
    pub fn integer_type(&mut self) -> Type {
        let ty = match self.propose.generator.profile.index && self.dice().chance(25) {
            true => Type::INDEX,
            false => self.propose.scalar(),
        };
        let is_roomy = self
            .propose
            .context()
            .int_width(ty)
            .is_some_and(|width| width >= 4);
        let ty = if is_roomy {
            ty
        } else if self.propose.generator.profile.index {
            Type::INDEX
        } else {
            Type::I32
        };
        self.propose.scalars.push(ty);
        ty
    }

    /// A few values for a loop to carry, or a branch to pass.
    pub fn carried(&mut self, at_least: usize) -> Values {
        (0..at_least + self.dice().skewed(3))
            .map(|_| self.any_value())
            .collect()
    }

    /// Distinct numbers, mostly small, for the cases of a switch.
    pub fn cases(&mut self, ty: Type) -> Vec<i64> {
        let (context, palette) = (self.propose.context(), &self.propose.generator.palette);
        let mut cases = Vec::new();
        for _ in 0..self.dice().one_of([1, 2, 2, 3, 0]) {
            let unusual = palette
                .number(context, ty, Taste::Mixed, &[], self.dice())
                .and_then(|number| number.to_i64());
            let case = unusual
                .filter(|_| self.dice().chance(25))
                .unwrap_or_else(|| self.dice().between(0, 4));
            // MLIR's verifier keeps the two largest numbers for itself, and calls them duplicates.
            if !cases.contains(&case) && case < i64::MAX - 1 {
                cases.push(case);
            }
        }
        cases
    }

    /// One end of a loop's range: mostly a small constant, else a variable that is often masked.
    pub fn bound(&mut self, ty: Type, low: i64, high: i64) -> Value {
        if !self.dice().chance(35) {
            let value = self.dice().between(low, high);
            return self.integer(ty, value);
        }
        let value = self.variable(ty);
        match self.kind("arith.andi") {
            Some(and) if self.dice().chance(50) => {
                let mask = self.dice().one_of([3, 7, 1]);
                self.with_constant(and, value, mask)
            }
            _ => value,
        }
    }

    fn with_constant(&mut self, kind: OpKind, value: Value, constant: i64) -> Value {
        let ty = self.module.value_type(value);
        let constant = self.integer(ty, constant);
        let op = self.insert(
            OpState::new(kind)
                .operands(&[value, constant])
                .results(&[ty]),
        );
        self.module.result(op, 0)
    }

    pub fn counting(&self) -> Option<Counting> {
        Some(Counting {
            add: self.kind("arith.addi")?,
            compare: self.kind("arith.cmpi")?,
        })
    }

    /// Whether a loop goes on: mostly, whether its counter is below the limit.
    pub fn goes_on(&mut self, counting: Counting, counter: Value, limit: Value) -> Value {
        let context = self.propose.context();
        let property = context
            .op_def(counting.compare)
            .and_then(|def| def.property_named("predicate"));
        let keyword = self
            .dice()
            .one_of(["slt", "slt", "slt", "ult", "sle", "ne", ""]);
        let predicate = property.and_then(|property| {
            let predicates = property.enum_def()?;
            Some(context.named(
                property.name,
                context.enum_attr(predicates, predicates.value_of(keyword)?),
            ))
        });
        let Some(predicate) = predicate else {
            return self.passed(Type::I1);
        };
        let state = OpState::new(counting.compare)
            .operands(&[counter, limit])
            .results(&[Type::I1]);
        let op = self.insert(state.attributes(&[predicate]));
        self.module.result(op, 0)
    }

    /// What a loop passes to its next trip: the counter, advanced, and values of the other types.
    pub fn next_trip(&mut self, counting: Counting, counter: Value, others: &[Type]) -> Values {
        let step = self.dice().one_of([1, 1, 1, 2, 3]);
        let mut values = self.all_passed(others);
        values.insert(0, self.with_constant(counting.add, counter, step));
        values
    }

    fn new_region(&mut self, arguments: &[Type]) -> (Region, Block) {
        let region = self.module.create_region();
        (region, self.module.append_new_block(region, arguments))
    }

    /// Adds what a counted loop carries, and a body that also takes an induction variable.
    fn with_loop_body(&mut self, state: OpState, induction: Type, yields: OpKind) -> OpState {
        let mut initial = self.carried(1);
        if self.dice().chance(50) {
            // So that the body can mix the induction variable into what it carries.
            initial[0] = self.variable(induction);
        }
        let types = self.module.types_of(&initial);
        let (region, block) = self.new_region(&[&[induction], &types[..]].concat());
        self.nested(block, false, |body, _| {
            let values = body.all_passed(&types);
            body.insert(OpState::new(yields).operands(&values));
        });
        state.operands(&initial).results(&types).region(region)
    }

    /// Adds a region that yields the op's results. The first such region decides their types.
    fn add_yielding_region(&mut self, state: &mut OpState, yields: OpKind, can_branch: bool) {
        let (region, block) = self.new_region(&[]);
        let is_first = state.regions.is_empty();
        state.result_types = self.nested(block, can_branch, |body, start| {
            let mut values = if is_first {
                body.outputs(start)
            } else {
                body.all_passed(&state.result_types)
            };
            if is_first && (values.is_empty() || body.dice().chance(25)) {
                values.push(body.any_value());
            }
            body.insert(OpState::new(yields).operands(&values));
            body.module.types_of(&values)
        });
        state.regions.push(region);
    }
}

fn conditional(body: &mut Body, kind: OpKind) -> Option<()> {
    let yields = body.kind("scf.yield")?;
    let mut state = OpState::new(kind).operands(&[body.passed(Type::I1)]);
    for _ in 0..2 {
        body.add_yielding_region(&mut state, yields, false);
    }
    body.define(state);
    Some(())
}

fn switch(body: &mut Body, kind: OpKind) -> Option<()> {
    let (context, yields) = (body.propose.context(), body.kind("scf.yield")?);
    let cases = body.cases(Type::INDEX);
    let mut state = OpState::new(kind)
        .operands(&[body.passed(Type::INDEX)])
        .attributes(&[context.named("cases", context.int_array_attr(Type::I64, &cases))]);
    for _ in 0..=cases.len() {
        body.add_yielding_region(&mut state, yields, false);
    }
    body.define(state);
    Some(())
}

fn inline_region(body: &mut Body, kind: OpKind) -> Option<()> {
    let (mut state, yields) = (OpState::new(kind), body.kind("scf.yield")?);
    body.add_yielding_region(&mut state, yields, true);
    body.define(state);
    Some(())
}

fn counted_loop(body: &mut Body, kind: OpKind) -> Option<()> {
    const UNSIGNED: &str = "unsignedCmp";
    let (context, yields) = (body.propose.context(), body.kind("scf.yield")?);
    let add = body.counting()?.add;
    let ty = match body.propose.generator.profile.has(Construct::IntegerLoop) {
        true => body.integer_type(),
        false => Type::INDEX,
    };
    let range = if body.dice().chance(15) {
        let mut range = [(); 3].map(|()| body.operand(ty, None, ""));
        let step = body
            .module
            .constant_value(range[2])
            .and_then(|step| context.as_splat(step));
        if step.is_some_and(|step| step.is_zero() || step.is_negative())
            && !body
                .propose
                .generator
                .profile
                .has(Construct::NonPositiveStep)
        {
            // Only a literal is refused.
            let zero = body.integer(ty, 0);
            range[2] = body.with_constant(add, zero, 0);
        }
        range
    } else {
        let (lower, upper, step) = (
            body.bound(ty, -1, 2),
            body.bound(ty, 0, 7),
            body.dice().one_of([1, 1, 1, 2, 3, 4]),
        );
        [lower, upper, body.integer(ty, step)]
    };
    let mut state = body.with_loop_body(OpState::new(kind).operands(&range), ty, yields);
    if body.dice().chance(12) && !body.propose.generator.profile.omits(kind, UNSIGNED) {
        state
            .attributes
            .push(context.named(UNSIGNED, Attribute::UNIT));
    }
    body.define(state);
    Some(())
}

fn affine_loop(body: &mut Body, kind: OpKind) -> Option<()> {
    let (context, yields) = (body.propose.context(), body.kind("affine.yield")?);
    let mut state = OpState::new(kind);
    let mut sizes = Vec::new();
    for (name, highest) in [("lowerBoundMap", 2), ("upperBoundMap", 7)] {
        let constant = AffineExpr::Constant(body.dice().between(-1, highest));
        let (symbols, results) = match body.dice().below(6) {
            0..=3 => (0, vec![constant]),
            4 => (1, vec![AffineExpr::Symbol(0), constant]),
            _ => (1, vec![AffineExpr::Symbol(0)]),
        };
        // A function's arguments are valid symbols at any depth.
        state
            .operands
            .extend((0..symbols).map(|_| body.argument(Type::INDEX)));
        let map = AffineMap {
            dims: 0,
            symbols,
            results,
        };
        state
            .attributes
            .push(context.named(name, context.intern_attr(AttrKind::AffineMap(map))));
        sizes.push(symbols.into());
    }
    let step = context.i64_attr(Type::INDEX, body.dice().one_of([1, 1, 2, 3]));
    let state = body.with_loop_body(state, Type::INDEX, yields);
    sizes.push(state.result_types.len() as i64);
    let sizes = context.int_array_attr(Type::I32, &sizes);
    body.define(state.attributes(&[
        context.named("step", step),
        context.named(OPERAND_SEGMENT_SIZES, sizes),
    ]));
    Some(())
}

fn general_loop(body: &mut Body, kind: OpKind) -> Option<()> {
    let (yields, condition, counting) = (
        body.kind("scf.yield")?,
        body.kind("scf.condition")?,
        body.counting()?,
    );
    let ty = body.integer_type();
    let (start, limit) = (body.bound(ty, 0, 2), body.bound(ty, 0, 7));
    let mut initial = body.carried(0);
    initial.insert(0, start);
    let types = body.module.types_of(&initial);

    let (before, block) = body.new_region(&types);
    // A condition that comes first can steer the rest of the region too.
    let counter = body.module.block_arguments(block)[0];
    let early = body.dice().chance(40).then(|| {
        let outer = std::mem::replace(&mut body.block, block);
        let goes_on = body.goes_on(counting, counter, limit);
        body.block = outer;
        goes_on
    });
    body.scope.extend(early);
    let results: Types = body.nested(block, false, |body, start| {
        let goes_on = early.unwrap_or_else(|| body.goes_on(counting, counter, limit));

        let mut forwarded = body.outputs(start);
        forwarded.insert(0, counter);
        body.insert(
            OpState::new(condition)
                .operands(&[goes_on])
                .operands(&forwarded),
        );
        body.module.types_of(&forwarded)
    });
    body.scope.pop_if(|&mut last| Some(last) == early);
    let (after, block) = body.new_region(&results);
    body.nested(block, false, |body, start| {
        let values = body.next_trip(counting, body.scope[start], &types[1..]);
        body.insert(OpState::new(yields).operands(&values));
    });
    body.define(
        OpState::new(kind)
            .operands(&initial)
            .results(&results)
            .region(before)
            .region(after),
    );
    Some(())
}
