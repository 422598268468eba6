//! Our folds and passes on memory and tensors, beside what the real compiler makes of each function.

use foldcheck_dialects::passes::standard_passes;
use foldcheck_drivers::Pipeline;
use foldcheck_ir::{
    Module, Op, PrintOptions, Rewriter, Trait, Value, ValueOwner, parse_and_verify, print_op,
};

use crate::tools::{Answer, MLIR_OPT, opt_each};

const PASSES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/passes");

/// What a function does, whatever its constants are called and however its affine maps are spelled.
fn outline(module: &Module) -> Vec<String> {
    let context = module.context();
    let origin = |&value: &Value| match (module.constant_value(value), module.value_owner(value)) {
        (Some(constant), _) => context.display_attr(constant).to_string(),
        (_, ValueOwner::Result(op, index)) => format!("{}#{index}", module.op_name(op)),
        (_, ValueOwner::Argument(_, index)) => format!("argument {index}"),
    };
    let line = |op: Op| {
        let mut operands = Vec::from_iter(module.operands(op).iter().map(origin));
        let mut attributes = context.display_attr(module.attr_dictionary(op)).to_string();
        if module.op_name(op).starts_with("affine.") {
            operands.sort();
            attributes.clear();
        }
        let depth = module.ancestors(op).count();
        format!("{depth} {} {operands:?} {attributes}", module.op_name(op))
    };
    let ops = module.walk(module.root());
    let mut lines = Vec::from_iter(
        ops.filter(|&op| !module.has_trait(op, Trait::ConstantLike))
            .map(line),
    );
    lines.sort();
    lines
}

/// A function after a comment that starts with `UNLIKE MLIR` must come out differently, and any other
/// alike. The compiler must accept what we make of each.
#[test]
fn each_function_comes_out_as_it_does_from_the_compiler_unless_it_says_why_not() {
    let semantics = foldcheck_dialects::standard();
    let read = |text: &str| parse_and_verify(&semantics.context(), "function", text).unwrap();
    let (mut compared, mut faults) = (0, Vec::new());
    for entry in std::fs::read_dir(PASSES).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if !(name.starts_with("memory-") && name.ends_with(".mlir")) {
            continue;
        }
        let text = std::fs::read_to_string(format!("{PASSES}/{name}")).unwrap();
        let pass = text
            .lines()
            .find_map(|line| line.strip_prefix("// CHANGES: "))
            .unwrap();
        let pipeline = format!("builtin.module({pass})");
        let pipeline =
            Pipeline::parse(&pipeline, &standard_passes(), semantics.registry()).unwrap();
        let file = read(&text);
        let functions = Vec::from_iter(
            file.child_ops(file.root())
                .map(|op| print_op(&file, op, &PrintOptions::default())),
        );
        let ours = Vec::from_iter(functions.iter().map(|function| {
            let mut module = read(function);
            let root = module.root();
            pipeline.run(&mut Rewriter::new(&mut module), root).unwrap();
            module
        }));
        let reread = opt_each(
            MLIR_OPT,
            &[],
            &Vec::from_iter(ours.iter().map(Module::to_string)),
        );
        let theirs = opt_each(MLIR_OPT, &[&format!("--{pass}")], &functions);
        let lines_before = text
            .split("\nfunc.func")
            .map(|part| part.lines().last().unwrap());
        for (((ours, reread), theirs), line_before) in
            ours.iter().zip(reread).zip(theirs).zip(lines_before)
        {
            let is_alike = matches!(&theirs, Answer::Printed(theirs) if outline(&read(theirs)) == outline(ours));
            if !matches!(reread, Answer::Printed(_)) {
                faults.push(format!("{name}: {MLIR_OPT} refuses\n{ours}"));
            } else if is_alike == line_before.starts_with("// UNLIKE MLIR") {
                faults.push(format!(
                    "{name}: alike is {is_alike} for\n{ours}and {theirs:?}"
                ));
            }
            compared += 1;
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(compared > 50, "{compared}");
}
