//! Ops per second on the interpreter, for a loop of multiply-adds.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use foldcheck_semantics::{Assumptions, Concrete, Interpreter, Program};

const TRIPS: u64 = 100_000;

/// Each trip runs the two ops of its body, the yield, and the loop's own step.
const OPS_PER_TRIP: u64 = 4;

fn multiply_adds(criterion: &mut Criterion) {
    let semantics = foldcheck_dialects::standard();
    let mut group = criterion.benchmark_group("multiply-add");
    group.throughput(Throughput::Elements(TRIPS * OPS_PER_TRIP));
    for (ty, suffix, factor) in [
        ("f64", 'f', "0.999"),
        ("f16", 'f', "0.999"),
        ("i32", 'i', "31"),
    ] {
        let text = format!(
            "func.func @f(%x: {ty}) -> {ty} {{
              %zero = arith.constant 0 : index
              %one = arith.constant 1 : index
              %trips = arith.constant {TRIPS} : index
              %r = scf.for %i = %zero to %trips step %one iter_args(%s = %x) -> {ty} {{
                %product = arith.mul{suffix} %s, %x : {ty}
                %sum = arith.add{suffix} %product, %x : {ty}
                scf.yield %sum : {ty}
              }}
              return %r : {ty}
            }}"
        );
        let module = foldcheck_ir::parse_and_verify(&semantics.context(), ty, &text).unwrap();
        let function = module.child_ops(module.root()).next().unwrap();
        let (program, assumptions) = (Program::new(&module, &semantics), Assumptions::default());
        let layout = program.layout(
            module.function_signature(function).unwrap().0[0],
            assumptions,
        );
        let arguments = [Concrete::parse(factor, layout.unwrap()).unwrap()];
        let mut interpreter = Interpreter::new(&program, assumptions);
        group.bench_function(ty, |bencher| {
            bencher.iter(|| interpreter.run(function, &arguments).unwrap())
        });
    }
}

criterion_group!(benches, multiply_adds);
criterion_main!(benches);
