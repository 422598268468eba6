//! Ops per second through the parser, verifier and printer.

use std::fmt::Write;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{ParseOptions, PrintOptions, Source, parse, print, verify};

/// One function of `count` additions. In a chain each uses the last; otherwise all use the argument.
fn one_function(count: usize, is_chain: bool) -> String {
    let mut text = String::from("func.func @f(%v0: i32) -> i32 {\n");
    for index in 0..count {
        let operand = if is_chain { index } else { 0 };
        writeln!(
            text,
            "  %v{} = arith.addi %v{operand}, %v0 : i32",
            index + 1
        )
        .unwrap();
    }
    text + &format!("  return %v{count} : i32\n}}\n")
}

fn text(criterion: &mut Criterion) {
    let semantics = foldcheck_dialects::standard();
    let context = semantics.context();
    let generator = Generator::new(&context, &Profile::new(&semantics));
    let inputs = [
        ("10 functions", generator.batch(0, 10).to_string()),
        ("10000 functions", generator.batch(0, 10_000).to_string()),
        ("long chain", one_function(100_000, true)),
        ("wide fan-out", one_function(100_000, false)),
    ];
    for (name, text) in inputs {
        let module = parse(&context, &Source::new(name, text), &ParseOptions::default()).unwrap();
        let mut group = criterion.benchmark_group(name);
        group.sample_size(20).throughput(Throughput::Elements(
            module.walk(module.root()).count() as u64
        ));
        group.bench_function("verify", |bencher| {
            bencher.iter(|| verify(&module).unwrap())
        });
        for (form, generic) in [("custom", false), ("generic", true)] {
            let options = PrintOptions {
                generic,
                assume_verified: true,
            };
            let source = Source::new(name, print(&module, &options));
            group.bench_function(format!("print {form}"), |bencher| {
                bencher.iter(|| print(&module, &options))
            });
            group.bench_function(format!("parse {form}"), |bencher| {
                bencher.iter(|| parse(&context, &source, &ParseOptions::default()).unwrap())
            });
        }
    }
}

criterion_group!(benches, text);
criterion_main!(benches);
