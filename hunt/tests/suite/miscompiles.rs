//! Real faults of mlir-opt, from what it once printed. The conformance tests rerun the compiler.

use foldcheck_check::{Options, pair_by_name};
use foldcheck_ir::parse_and_verify;
use foldcheck_tool::harness::{check_modules, collect};

#[path = "../cases/mod.rs"]
mod cases;

#[test]
fn each_saved_output_gets_its_verdict() {
    let semantics = foldcheck_dialects::standard();
    let mut cases = cases::all();
    cases.retain(|case| case.folder.join("after.mlir").exists());
    cases::assert_verdicts(&cases, |case| {
        let context = semantics.context();
        let [before, after] = ["before.mlir", "after.mlir"]
            .map(|name| parse_and_verify(&context, name, &case.read(name)).unwrap());
        let options = Options {
            index_width: case.index_width,
            ..Options::default()
        };
        let pairs = pair_by_name(&before, &after);
        vec![
            collect(|sink| check_modules(&semantics, &before, &after, &pairs, &options, sink))
                .unwrap(),
        ]
    });
}
