//! The data structures, against plain models of them.

use foldcheck_ir::{
    Block, CloneMap, DominatorTree, InsertPoint, Module, Op, OpState, PrintOptions, Type, Value,
    print, verify,
};

use crate::{assert_refused, context, read};

fn new_op(module: &Module) -> OpState {
    OpState::new(module.context().op_kind("u.op")).results(&[Type::I8])
}

fn assert_matches(module: &Module, model: &[Op]) {
    assert_eq!(Vec::from_iter(module.ops(module.body())), model);
    assert!(
        model
            .windows(2)
            .all(|pair| module.is_before_in_block(pair[0], pair[1]))
    );
    let mut by_operand: Vec<(Value, Op, usize)> = Vec::new();
    let mut by_use_list = Vec::new();
    for &op in model {
        by_operand.extend(
            module
                .operands(op)
                .iter()
                .enumerate()
                .map(|(index, &value)| (value, op, index)),
        );
        let value = module.result(op, 0);
        by_use_list.extend(
            module
                .uses(value)
                .map(|used| (value, module.user(used), module.operand_index(used))),
        );
    }
    by_operand.sort();
    by_use_list.sort();
    assert_eq!(by_operand, by_use_list);
}

#[test]
fn random_edits_keep_order_and_use_lists() {
    for seed in 0..50 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut module = Module::new(&context());
        let mut model = vec![module.create_op_at(InsertPoint::End(module.body()), new_op(&module))];
        for _ in 0..200 {
            let at = random.usize(..model.len());
            let op = model[at];
            let values = Vec::from_iter(
                (0..random.usize(1..4))
                    .map(|_| module.result(model[random.usize(..model.len())], 0)),
            );
            match random.u8(..7) {
                0 => model.insert(
                    at,
                    module.create_op_at(InsertPoint::Before(op), new_op(&module).operands(&values)),
                ),
                1 | 2 => model.insert(
                    at + 1,
                    module.create_op_at(InsertPoint::After(op), new_op(&module)),
                ),
                3 => module.set_operands(op, &values),
                4 => module.replace_all_uses(module.result(op, 0), values[0]),
                5 => {
                    module.insert_op(op, InsertPoint::Start(module.body()));
                    model[..=at].rotate_right(1);
                }
                _ if model.len() > 1 && !module.has_used_results(op) => {
                    module.erase_op(model.remove(at))
                }
                _ => {}
            }
            assert_matches(&module, &model);
        }
    }
}

#[test]
fn many_insertions_at_one_place_stay_ordered() {
    let mut module = Module::new(&context());
    let ends =
        [(); 2].map(|()| module.create_op_at(InsertPoint::End(module.body()), new_op(&module)));
    let mut insert = |point| module.create_op_at(point, new_op(&module));
    let mut early: Vec<_> = (0..20_000)
        .map(|_| insert(InsertPoint::After(ends[0])))
        .collect();
    let late: Vec<_> = (0..20_000)
        .map(|_| insert(InsertPoint::Before(ends[1])))
        .collect();
    early.reverse();
    assert_matches(&module, &[&ends[..1], &early, &late, &ends[1..]].concat());
}

/// The blocks that can be reached from the first without passing `avoided`.
fn reachable(module: &Module, entry: Block, avoided: Option<Block>) -> Vec<Block> {
    let (mut seen, mut pending) = (Vec::new(), vec![entry]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !seen.contains(&block) {
            seen.push(block);
            pending.extend(module.block_successors(block));
        }
    }
    seen
}

#[test]
fn dominance_follows_its_definition() {
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut module = Module::new(&context());
        let region = module.create_region();
        let blocks: Vec<_> = (0..random.usize(2..10))
            .map(|_| module.append_new_block(region, &[]))
            .collect();
        let branches: Vec<_> = blocks
            .iter()
            .map(|&block| module.create_op_at(InsertPoint::End(block), new_op(&module)))
            .collect();
        // Twice over, so that the lists of predecessors lose entries as well as gain them.
        for &branch in branches.iter().chain(&branches) {
            let targets: Vec<_> = (0..random.usize(..4))
                .map(|_| blocks[random.usize(1..blocks.len())])
                .collect();
            module.set_successors(branch, &targets);
        }
        let tree = DominatorTree::new(&module, region);
        for &above in &blocks {
            assert_eq!(
                tree.is_reachable(above),
                reachable(&module, blocks[0], None).contains(&above)
            );
            assert!(
                module
                    .predecessors(above)
                    .all(|(branch, index)| module.successors(branch)[index] == above)
            );
            let around = reachable(&module, blocks[0], Some(above));
            for &below in &blocks {
                assert_eq!(
                    tree.dominates(above, below),
                    !around.contains(&below),
                    "seed {seed}"
                );
            }
        }
    }
}

const NESTED: &str = r#""u.a"() ({
  "u.b"(%late)[^next] : (i8) -> ()
^next(%x: i8):
  %late = "u.c"(%x) <{p}> ({}, {
    "u.d"(%x) {k = 1} : (i8) -> ()
  }) : (i8) -> i8
}, {
  "u.e"() : () -> ()
}) : () -> ()"#;

fn nested() -> Module {
    foldcheck_ir::parse(
        &context(),
        &foldcheck_ir::Source::new("f", NESTED),
        &Default::default(),
    )
    .unwrap()
}

#[test]
fn walks_visit_every_op_in_order() {
    let module = nested();
    let top = module.first_op(module.body()).unwrap();
    let letters =
        |ops: Vec<Op>| String::from_iter(ops.into_iter().map(|op| &module.op_name(op)[2..]));
    assert_eq!(letters(module.walk(top).collect()), "abcde");
    assert_eq!(letters(module.walk_post_order(top).collect()), "bdcea");
}

#[test]
fn a_copy_in_another_module_prints_the_same_and_keeps_its_names() {
    let module = nested();
    let mut other = module.empty_like();
    let copy = other.clone_op_from(
        &module,
        module.first_op(module.body()).unwrap(),
        &mut CloneMap::default(),
    );
    other.insert_op(copy, InsertPoint::End(other.body()));
    assert_eq!(
        print(&other, &PrintOptions::GENERIC),
        print(&module, &PrintOptions::GENERIC)
    );
    let names: Vec<_> = other
        .walk(copy)
        .flat_map(|op| other.operands(op))
        .filter_map(|&value| other.value_name(value))
        .collect();
    assert_eq!(names, ["%late", "%x", "%x"]);
}

#[test]
fn a_use_of_an_erased_op_is_invalid() {
    let mut module = read("%a = \"u.a\"() : () -> i8\n\"u.b\"(%a) : (i8) -> ()").unwrap();
    module.erase_op_unchecked(module.first_op(module.body()).unwrap());
    assert_refused(verify(&module), "has been erased");
}
