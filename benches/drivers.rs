//! Each driver on modules of several shapes. Each shape comes in two sizes, ten times apart, so
//! that a cost which is more than linear shows as a fall in throughput.

use std::time::Duration;

use criterion::{
    BatchSize, BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use foldcheck_dialects::passes::standard_passes;
use foldcheck_drivers::{Builder, FoldApplyMode, Pipeline};
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Module, Op, Rewriter, StepKind, parse_and_verify};

const SIZES: [usize; 2] = [2_000, 20_000];

const PASSES: [(&str, &str); 9] = [
    ("greedy", "canonicalize"),
    ("greedy-bottom-up", "canonicalize{top-down=false}"),
    (
        "greedy-aggressive",
        "canonicalize{region-simplify=aggressive}",
    ),
    ("folder", "fold"),
    ("sccp", "sccp"),
    ("cse", "cse"),
    ("licm", "loop-invariant-code-motion"),
    ("conversion", "arith-expand"),
    (
        "conversion-no-rollback",
        "arith-expand{allow-pattern-rollback=false}",
    ),
];

/// The text that leads from `%v{n}` to `%v{next}`, in a function that is all such links.
type Link = fn(n: usize, next: usize) -> String;

const SHAPES: [(&str, Link); 7] = [
    ("forwarding", |n, next| {
        format!("%v{next} = arith.muli %v{n}, %one : i32\n\"other.use\"(%v{next}) : (i32) -> ()")
    }),
    ("line-of-blocks", |n, next| {
        format!(
            "%a{n} = arith.muli %v{n}, %y : i32\ncf.br ^next{n}(%a{n} : i32)\n^next{n}(%v{next}: i32):"
        )
    }),
    ("chain", |n, next| {
        format!(
            "%a{n} = arith.addi %v{n}, %one : i32\n%b{n} = arith.addi %a{n}, %one : i32\n%v{next} = arith.maxsi %b{n}, %y : i32"
        )
    }),
    ("fan-out", |n, next| {
        format!(
            "%a{n} = arith.muli %y, %one : i32\n%b{n} = arith.ceildivui %v0, %a{n} : i32\n%v{next} = arith.addi %v{n}, %b{n} : i32"
        )
    }),
    ("partial-folds", |n, next| {
        format!(
            "%a{n}:2 = arith.mulsi_extended %v{n}, %one : i32\n%v{next} = arith.xori %a{n}#0, %a{n}#1 : i32"
        )
    }),
    ("blocks", |n, next| {
        format!(
            "%c{n} = arith.cmpi slt, %v{n}, %y : i32\ncf.cond_br %c{n}, ^then{n}, ^join{n}(%v{n}, %one : i32, i32)
            ^then{n}:\n%a{n} = arith.minui %v{n}, %y : i32\ncf.br ^join{n}(%a{n}, %one : i32, i32)
            ^join{n}(%v{next}: i32, %unused{n}: i32):"
        )
    }),
    ("loops", |n, next| {
        format!(
            "%v{next} = scf.for %i = %one to %y step %one iter_args(%sum = %v{n}) -> i32 : i32 {{
            %a = arith.muli %v{n}, %y : i32\n%b = arith.maxui %a, %i : i32\n%c = arith.addi %sum, %b : i32\nscf.yield %c : i32 }}"
        )
    }),
];

fn one_function(link: Link, links: usize) -> String {
    let body: Vec<String> = (0..links).map(|n| link(n, n + 1)).collect();
    let body = body.join("\n");
    format!(
        "func.func @f(%v0: i32, %y: i32) -> i32 {{\n%one = arith.constant 1 : i32\n{body}\nreturn %v{links} : i32\n}}"
    )
}

fn try_fold_each(rewriter: &mut Rewriter, root: Op) {
    for op in rewriter.walk(root).skip(1).collect::<Vec<_>>() {
        if let Some(tried) = rewriter.try_fold(op, FoldApplyMode::Partial) {
            rewriter
                .finish_step(StepKind::Fold, tried.rule, op)
                .expect("nothing listens");
        }
    }
}

fn drivers(criterion: &mut Criterion) {
    let semantics = foldcheck_dialects::standard();
    let context = semantics.context();
    let generator = Generator::new(&context, &Profile::new(&semantics));
    let mut modules = vec![("small", 10, generator.batch(0, 10))];
    for size in SIZES {
        modules.push(("functions", size, generator.batch(0, size)));
        for (shape, link) in SHAPES {
            let module = parse_and_verify(&context, shape, &one_function(link, size));
            modules.push((shape, size, module.expect("the shape is valid")));
        }
    }
    let mut measure = |driver: &str, run: &dyn Fn(&mut Rewriter, Op)| {
        let mut group = criterion.benchmark_group(driver);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group
            .warm_up_time(Duration::from_millis(100))
            .measurement_time(Duration::from_millis(500));
        for (shape, size, module) in &modules {
            let root = module.root();
            group.throughput(Throughput::Elements(module.walk(root).count() as u64));
            group.bench_function(BenchmarkId::new(*shape, size), |bencher| {
                let routine = |module: &mut Module| run(&mut Rewriter::new(module), root);
                bencher.iter_batched_ref(|| module.clone(), routine, BatchSize::PerIteration);
            });
        }
    };
    for (driver, passes) in PASSES {
        let pipeline = Pipeline::parse(
            &format!("any({passes})"),
            &standard_passes(),
            semantics.registry(),
        );
        let pipeline = pipeline.expect("the passes exist");
        measure(driver, &|rewriter, root| {
            pipeline.run(rewriter, root).expect("the pass succeeds")
        });
    }
    measure("builder", &try_fold_each);
}

criterion_group!(benches, drivers);
criterion_main!(benches);
