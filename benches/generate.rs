//! Generated functions per second.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use foldcheck_generate::{Generator, Profile};

const FUNCTIONS: usize = 1000;

fn generate(criterion: &mut Criterion) {
    let semantics = foldcheck_dialects::standard();
    let everything = Profile::new(&semantics);
    let arith = everything
        .clone()
        .only_dialects(semantics.registry(), &["arith", "ub"]);
    let mut group = criterion.benchmark_group("generate");
    group.throughput(Throughput::Elements(FUNCTIONS as u64));
    for (name, profile) in [("arith", arith), ("every dialect", everything)] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| Generator::new(&semantics.context(), &profile).batch(0, FUNCTIONS));
        });
    }
}

criterion_group!(benches, generate);
criterion_main!(benches);
