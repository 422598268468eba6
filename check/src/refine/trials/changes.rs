//! Which ops a rewrite changed, by value numbering across both sides.
//!
//! Two ops get one number if they have the same name, attributes and types, sit at the same place
//! in ops with one number, and take operands with the same numbers. An op that has effects or
//! regions must also follow such an op with the same number, so its order counts. An op counts as changed if its
//! number is not equally common on both sides. That takes in every user of a changed op, which only
//! asks more of the tests.

use foldcheck_ir::{Block, Op, OpKind, Trait, Value};
use foldcheck_semantics::Signature;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Function;

pub(super) type Number = usize;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// The function under test, whatever its name.
    Function,
    Op {
        signature: Signature,
        /// The block, or for an op whose order counts, the last such op in it.
        place: Option<Number>,
        operands: Vec<Number>,
        successors: Vec<Number>,
    },
    /// By the op, the position of the region in it, and that of the block in the region.
    Block(Number, usize, usize),
    /// A result of an op or an argument of a block, by position.
    Value(Number, usize),
    /// An op with an operand that is defined later in the text. It is like no other.
    Unique(usize),
}

pub(super) struct Changes {
    /// The number of each op of each side.
    pub numbers: [FxHashMap<Op, Number>; 2],
    /// The ops whose results are, in the end, never used.
    pub dead: [FxHashSet<Op>; 2],
    changed: [Vec<Op>; 2],
    /// The numbers of the live ops of each kind.
    counts: [FxHashMap<OpKind, FxHashSet<Number>>; 2],
}

impl Changes {
    pub fn between(before: Function<'_>, after: Function<'_>) -> Changes {
        let mut keys = FxHashMap::default();
        let sides =
            [before, after].map(|function| (function, function.program.reachable_ops(function.op)));
        let numbers = sides
            .each_ref()
            .map(|(function, ops)| number_ops(*function, ops, &mut keys));
        let mut surplus = vec![0isize; keys.len()];
        for (numbers, sign) in numbers.iter().zip([1, -1]) {
            numbers.values().for_each(|&number| surplus[number] += sign);
        }
        let changed = [0, 1].map(|side| {
            let (function, ops) = &sides[side];
            // A function is not executed as an op, but its body is.
            let is_run = |op: Op| !function.module().has_trait(op, Trait::Function);
            ops.iter()
                .copied()
                .filter(|&op| is_run(op) && surplus[numbers[side][&op]] != 0)
                .collect()
        });
        let dead = sides
            .each_ref()
            .map(|(function, ops)| dead_ops(*function, ops));
        let counts = [0, 1].map(|side| {
            let (function, ops) = &sides[side];
            let mut counts = FxHashMap::<_, FxHashSet<_>>::default();
            for op in ops.iter().filter(|op| !dead[side].contains(op)) {
                counts
                    .entry(function.module().kind(*op))
                    .or_default()
                    .insert(numbers[side][op]);
            }
            counts
        });
        Changes {
            counts,
            numbers,
            dead,
            changed,
        }
    }

    /// How many different live ops of one kind each side has.
    pub fn count(&self, kind: OpKind) -> [usize; 2] {
        self.counts
            .each_ref()
            .map(|counts| counts.get(&kind).map_or(0, FxHashSet::len))
    }

    /// A changed op that is not among the `reached` ones of its side, and that side.
    pub fn unreached(&self, reached: &[FxHashSet<Op>; 2]) -> Option<(usize, Op)> {
        let mut changed =
            (0..2).flat_map(|side| self.changed[side].iter().map(move |&op| (side, op)));
        changed.find(|(side, op)| !reached[*side].contains(op))
    }
}

/// `ops` has each op before those inside it.
fn number_ops(
    function: Function<'_>,
    ops: &[Op],
    keys: &mut FxHashMap<Key, Number>,
) -> FxHashMap<Op, Number> {
    let module = function.module();
    let mut number = |key: Option<Key>| {
        let next = keys.len();
        *keys.entry(key.unwrap_or(Key::Unique(next))).or_insert(next)
    };
    let mut values = FxHashMap::<Value, Number>::default();
    let mut blocks = FxHashMap::<Block, Number>::default();
    let mut last_ordered = FxHashMap::<Number, Number>::default();
    let mut numbers = FxHashMap::default();
    for &op in ops {
        let block = module
            .parent_block(op)
            .and_then(|block| blocks.get(&block).copied());
        let is_ordered = !module.has_trait(op, Trait::Pure) || !module.regions(op).is_empty();
        let last = block
            .filter(|_| is_ordered)
            .and_then(|block| last_ordered.get(&block).copied());
        let place = last.or(block);
        let key = if op == function.op {
            Some(Key::Function)
        } else {
            let operands = module
                .operands(op)
                .iter()
                .map(|value| values.get(value).copied());
            operands.collect::<Option<_>>().map(|operands| Key::Op {
                signature: Signature::of(module, op),
                place,
                operands,
                successors: module
                    .successors(op)
                    .iter()
                    .map(|block| blocks[block])
                    .collect(),
            })
        };
        let own = number(key);
        numbers.insert(op, own);
        last_ordered.extend(block.filter(|_| is_ordered).map(|block| (block, own)));
        for (position, result) in module.results(op).enumerate() {
            values.insert(result, number(Some(Key::Value(own, position))));
        }
        for (region_position, &region) in module.regions(op).iter().enumerate() {
            for (position, block) in module.blocks(region).enumerate() {
                let block_number = number(Some(Key::Block(own, region_position, position)));
                blocks.insert(block, block_number);
                for (position, &argument) in module.block_arguments(block).iter().enumerate() {
                    values.insert(argument, number(Some(Key::Value(block_number, position))));
                }
            }
        }
    }
    numbers
}

fn dead_ops(function: Function<'_>, ops: &[Op]) -> FxHashSet<Op> {
    let (module, mut dead) = (function.module(), FxHashSet::default());
    for &op in ops.iter().rev() {
        let mut users = module.results(op).flat_map(|result| module.users(result));
        if module.has_trait(op, Trait::Pure)
            && !module.results(op).is_empty()
            && users.all(|user| dead.contains(&user))
        {
            dead.insert(op);
        }
    }
    dead
}
