//! What the recipes for control flow share: the cases of switches, and counters that make most
//! loops end soon.

use foldcheck_ir::{Generating, OpDef, OpState, Type, Value, Values};

use crate::arith::{ADDI, ANDI, CMPI, CMPI_PREDICATE};

/// Distinct numbers, mostly small, for the cases of a switch.
pub(crate) fn cases(body: &mut dyn Generating, ty: Type) -> Vec<i64> {
    let mut cases = Vec::new();
    for _ in 0..body.one_of([1, 2, 2, 3, 0]) {
        let unusual = body.number(ty).to_i64().filter(|_| body.chance(25));
        let case = unusual.unwrap_or_else(|| body.between(0, 4));
        // MLIR's verifier keeps the two largest numbers for itself, and calls them duplicates.
        if !cases.contains(&case) && case < i64::MAX - 1 {
            cases.push(case);
        }
    }
    cases
}

/// One end of a loop's range: mostly a small constant, else a variable that is often masked.
pub(crate) fn bound(body: &mut dyn Generating, ty: Type, low: i64, high: i64) -> Value {
    if !body.chance(35) {
        let value = body.between(low, high);
        return body.integer(ty, value);
    }
    let value = body.variable(ty);
    if !body.chance(50) {
        return value;
    }
    let mask = body.one_of([3, 7, 1]);
    with_constant(body, &ANDI, value, mask)
}

pub(crate) fn with_constant(
    body: &mut dyn Generating,
    def: &OpDef,
    value: Value,
    constant: i64,
) -> Value {
    let ty = body.module().value_type(value);
    let state = body
        .state(def)
        .operands(&[value, body.integer(ty, constant)]);
    body.build(state.results(&[ty]))
}

/// What enters a loop that counts for itself, with the counter first, and the counter's limit.
pub(crate) fn first_trip(body: &mut dyn Generating) -> (Values, Value) {
    let ty = body.integer_type();
    let (start, limit) = (bound(body, ty, 0, 2), bound(body, ty, 0, 7));
    let mut initial = body.carried(0);
    initial.insert(0, start);
    (initial, limit)
}

/// Whether a loop goes on: mostly, whether its counter is below the limit.
pub(crate) fn goes_on(body: &mut dyn Generating, counter: Value, limit: Value) -> Value {
    let (context, predicates) = (body.context(), CMPI_PREDICATE.enum_def().expect("an enum"));
    let keyword = body.one_of(["slt", "slt", "slt", "ult", "sle", "ne", ""]);
    let Some(predicate) = predicates.value_of(keyword) else {
        return body.passed(Type::I1);
    };
    let predicate = context.named(
        CMPI_PREDICATE.name,
        context.enum_attr(predicates, predicate),
    );
    let state = body.state(&CMPI).operands(&[counter, limit]);
    body.build(state.results(&[Type::I1]).attributes(&[predicate]))
}

/// What a loop passes to its next trip: the counter, advanced, and values of the other types.
pub(crate) fn next_trip(body: &mut dyn Generating, counter: Value, others: &[Type]) -> Values {
    let step = body.one_of([1, 1, 1, 2, 3]);
    let mut values = body.all_passed(others);
    values.insert(0, with_constant(body, &ADDI, counter, step));
    values
}

/// Adds what a counted loop carries, and a body that also takes an induction variable.
pub(crate) fn with_loop_body(
    body: &mut dyn Generating,
    state: OpState,
    induction: Type,
    end: &OpDef,
) -> OpState {
    let mut initial = body.carried(1);
    if body.chance(50) {
        // So that the body can mix the induction variable into what it carries.
        initial[0] = body.variable(induction);
    }
    let types = body.module().types_of(&initial);
    let (region, block) = body.new_region(&[&[induction], &types[..]].concat());
    body.nested(block, false, |body, _| {
        let values = body.all_passed(&types);
        body.terminate(end, &values);
    });
    state.operands(&initial).results(&types).region(region)
}
