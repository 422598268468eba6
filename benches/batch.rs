//! Inputs per second on the batch evaluator and on the reference evaluator, for a graph of about 50 terms.

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use foldcheck_numbers::{FloatFormat, Rounding};
use foldcheck_semantics::batch::{BatchEvaluator, LANES};
use foldcheck_semantics::term::{Evaluator, FloatPrim, Term, Terms};

/// Arithmetic with its overflow conditions, as the meanings of flagged ops build it.
fn integer_graph(terms: &mut Terms, width: u32) -> Term {
    let [mut x, y] = [(); 2].map(|()| terms.variable(width));
    let mut poison = Term::FALSE;
    for round in 1..=4 {
        let constant = terms.int(width, round);
        let sum = terms.add(x, constant);
        let product = terms.mul(sum, y);
        let scaled = if round == 4 {
            terms.sdiv(product, y)
        } else {
            terms.ashr(product, constant)
        };
        let overflows = [
            terms.add_overflows_signed(x, constant),
            terms.mul_overflows_unsigned(sum, y),
        ];
        poison = terms.any([poison, overflows[0], overflows[1]]);
        let (is_less, mixed) = (terms.slt(scaled, x), terms.xor(scaled, y));
        x = terms.ite(is_less, mixed, sum);
    }
    let differs = terms.ne(x, y);
    terms.unless(differs, poison)
}

fn float_graph(terms: &mut Terms, format: FloatFormat) -> Term {
    let [x, y] = [(); 2].map(|()| terms.variable(format.width()));
    let prims = [
        FloatPrim::Add,
        FloatPrim::Mul,
        FloatPrim::Sub,
        FloatPrim::Div,
    ];
    let prims = prims.into_iter().cycle().take(48);
    let result = prims.fold(x, |x, prim| {
        terms.float(prim(Rounding::NearestEven), format, &[x, y])
    });
    terms.float(FloatPrim::Lt, format, &[result, y])
}

fn sample(batch: &mut BatchEvaluator, root: Term) -> Option<usize> {
    for index in 0..batch.variables().len() {
        batch.fill_mixed(batch.variables()[index], &[], 0, index as u64);
    }
    batch.run();
    batch.first_true(root)
}

fn compare(criterion: &mut Criterion, name: &str, graph: impl FnOnce(&mut Terms) -> Term) {
    let mut terms = Terms::new();
    let root = graph(&mut terms);
    let mut batch = BatchEvaluator::compile(&terms, &[root]);
    sample(&mut batch, root);
    let inputs: Vec<_> = (0..LANES)
        .map(|lane| batch.assignment(&terms, lane))
        .collect();

    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(LANES as u64));
    group.bench_function("reference", |bencher| {
        bencher.iter(|| {
            inputs
                .iter()
                .filter(|input| Evaluator::new(input).holds(&terms, root))
                .count()
        });
    });
    group.bench_function("batch", |bencher| bencher.iter(|| sample(&mut batch, root)));
    group.bench_function("compile and run once", |bencher| {
        bencher.iter(|| sample(&mut BatchEvaluator::compile(&terms, &[root]), root));
    });
}

fn batch(criterion: &mut Criterion) {
    for width in [8, 32, 64, 128] {
        compare(criterion, &format!("i{width}"), |terms| {
            integer_graph(terms, width)
        });
    }
    for format in [FloatFormat::F16, FloatFormat::F32] {
        compare(criterion, format.name(), |terms| float_graph(terms, format));
    }
}

criterion_group!(benches, batch);
criterion_main!(benches);
