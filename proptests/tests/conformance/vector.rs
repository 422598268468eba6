//! The `vector` ops that the generator leaves out, against the real compiler and runner.

use std::fmt::Write;

use fastrand::Rng;
use foldcheck_ir::{PrintOptions, parse_and_verify, print};
use foldcheck_proptests::{cases, seed};

use crate::runner;
use crate::syntax_corpus::{corpus, read};
use crate::tools::{Answer, MLIR_OPT, opt_each};

const GENERIC: &str = "--mlir-print-op-generic";

#[test]
fn vector_ops_are_written_as_the_compilers_write_them() {
    let (context, inputs) = (
        foldcheck_dialects::standard().context(),
        corpus(&["vector"], "valid"),
    );
    for (flags, options) in [
        (&[][..], PrintOptions::default()),
        (&[GENERIC], PrintOptions::GENERIC),
    ] {
        for (input, answer) in inputs.iter().zip(opt_each(MLIR_OPT, flags, &inputs)) {
            let Answer::Printed(theirs) = answer else {
                panic!("refused: {input}");
            };
            assert_eq!(
                print(&read(&context, input).unwrap(), &options).trim(),
                theirs.trim()
            );
        }
    }
    let answers = opt_each(MLIR_OPT, &[], &corpus(&["vector"], "invalid"));
    assert!(answers.iter().all(|answer| *answer == Answer::Refused));
}

#[test]
fn every_release_gives_the_same_vector_ops() {
    let context = foldcheck_dialects::standard().context();
    let inputs = &corpus(&["vector"], "valid")[..3];
    let ours = |text: &str| print(&read(&context, text).unwrap(), &PrintOptions::GENERIC);
    let generic = Vec::from_iter(inputs.iter().map(|input| ours(input)));
    for (tool, flags, inputs) in [
        ("mlir-opt-16", &[][..], inputs),
        ("mlir-opt-16", &[GENERIC], inputs),
        ("mlir-opt-19", &[], inputs),
        ("mlir-opt-19", &[GENERIC], inputs),
        ("iree-opt", &[GENERIC], &generic),
    ] {
        for (expected, answer) in generic.iter().zip(opt_each(tool, flags, inputs)) {
            let Answer::Printed(theirs) = answer else {
                panic!("{tool} refused: {expected}");
            };
            assert_eq!(&ours(&theirs), expected, "{tool}");
        }
    }
}

const BUFFER: &str = "memref<3x4xi32>";
const INTEGER_KINDS: [&str; 9] = [
    "add", "mul", "minui", "minsi", "maxui", "maxsi", "and", "or", "xor",
];

/// A function that does something to `%m`, which it returns as well as `%r`.
#[derive(Default)]
struct Sample {
    parameters: String,
    body: String,
    result: Option<String>,
}

fn vector(shape: &[usize], element: &str) -> String {
    let sizes: String = shape.iter().map(|size| format!("{size}x")).collect();
    format!("vector<{sizes}{element}>")
}

impl Sample {
    /// Adds a parameter, and gives its type.
    fn takes(&mut self, name: &str, shape: &[usize], element: &str) -> String {
        let ty = vector(shape, element);
        write!(self.parameters, ", {name}: {ty}").unwrap();
        ty
    }

    fn gives(&mut self, op: &str, ty: &str) {
        writeln!(self.body, "%r = {op}").unwrap();
        self.result = Some(ty.into());
    }

    /// As [`Sample::gives`], and at random inside a `vector.mask` of this shape.
    fn gives_masked(&mut self, random: &mut Rng, op: &str, shape: &[usize], ty: &str) {
        if random.bool() {
            return self.gives(op, ty);
        }
        let mask = self.takes("%k", shape, "i1");
        self.gives(&format!("vector.mask %k {{ {op} }} : {mask} -> {ty}"), ty);
    }

    /// The buffer is filled and read with scalar accesses. `%i` and `%j` are from 0 to 3.
    fn text(&self, name: usize) -> String {
        let (mut fill, mut read, mut cells) = (String::new(), String::new(), Vec::new());
        for (i, j) in (0..3).flat_map(|i| (0..4).map(move |j| (i, j))) {
            writeln!(
                fill,
                "%old{i}{j} = vector.extract %old[{i}, {j}] : i32 from vector<3x4xi32>"
            )
            .unwrap();
            writeln!(fill, "memref.store %old{i}{j}, %m[%c{i}, %c{j}] : {BUFFER}").unwrap();
            writeln!(read, "%new{i}{j} = memref.load %m[%c{i}, %c{j}] : {BUFFER}").unwrap();
            cells.push(format!("%new{i}{j}"));
        }
        let constants: String = (0..4)
            .map(|n| format!("%c{n} = arith.constant {n} : index\n"))
            .collect();
        let (value, ty) = self.result.as_ref().map_or(("%p", "i32"), |ty| ("%r", ty));
        format!(
            "func.func @f{name}(%old: vector<3x4xi32>, %x: index, %y: index, %p: i32{}) -> (vector<12xi32>, {ty}) {{
             {constants} %i = arith.andi %x, %c3 : index %j = arith.andi %y, %c3 : index
             %m = memref.alloca() : {BUFFER}
             {fill}{}{read}
             %new = vector.from_elements {} : vector<12xi32>
             return %new, {value} : vector<12xi32>, {ty}\n}}\n",
            self.parameters,
            self.body,
            cells.join(", ")
        )
    }
}

fn transfer(random: &mut Rng, sample: &mut Sample) {
    let (writes, mut dims) = (random.bool(), vec!["a", "b"]);
    dims.extend((!writes).then_some("0"));
    random.shuffle(&mut dims);
    dims.truncate(random.usize(1..=2));
    let shape = Vec::from_iter(dims.iter().map(|_| random.usize(1..=3)));
    let in_bounds = Vec::from_iter(dims.iter().map(|&dim| dim == "0" || random.u8(..4) == 0));
    let position = |name| dims.iter().position(|&dim| dim == name);
    let masked = Vec::from_iter(
        ["a", "b"]
            .into_iter()
            .filter_map(position)
            .map(|at| shape[at]),
    );
    let mut rest = String::new();
    if !masked.is_empty() && random.bool() {
        sample.takes("%k", &masked, "i1");
        rest += ", %k";
    }
    let map = dims.join(", ");
    write!(
        rest,
        " {{in_bounds = {in_bounds:?}, permutation_map = affine_map<(a, b) -> ({map})>}}"
    )
    .unwrap();
    let ty = sample.takes("%v", &shape, "i32");
    if writes {
        sample.body = format!("vector.transfer_write %v, %m[%i, %j]{rest} : {ty}, {BUFFER}\n");
    } else {
        sample.gives(
            &format!("vector.transfer_read %m[%i, %j], %p{rest} : {BUFFER}, {ty}"),
            &ty,
        );
    }
}

fn access(random: &mut Rng, sample: &mut Sample) {
    let shape = [random.usize(1..=4)];
    let (ty, mask) = (
        sample.takes("%v", &shape, "i32"),
        sample.takes("%k", &shape, "i1"),
    );
    let offsets = sample.takes("%o", &shape, "i2");
    let masked = format!("%m[%i, %j], %k, %v : {BUFFER}, {mask}, {ty}");
    let indexed = format!("%m[%i, %j] [%o], %k, %v : {BUFFER}, {offsets}, {mask}, {ty}");
    let choices = [
        (format!("load %m[%i, %j] : {BUFFER}, {ty}"), true),
        (format!("store %v, %m[%i, %j] : {BUFFER}, {ty}"), false),
        (format!("maskedload {masked} into {ty}"), true),
        (format!("maskedstore {masked}"), false),
        (format!("expandload {masked} into {ty}"), true),
        (format!("compressstore {masked}"), false),
        (format!("gather {indexed} into {ty}"), true),
        (format!("scatter {indexed}"), false),
    ];
    match random.choice(choices).unwrap() {
        (op, true) => sample.gives(&format!("vector.{op}"), &ty),
        (op, false) => sample.body = format!("vector.{op}\n"),
    }
}

fn reduction(random: &mut Rng, sample: &mut Sample) {
    let (shape, dimension) = (
        [random.usize(2..=3), random.usize(2..=3)],
        random.usize(..2),
    );
    let kind = random.choice(INTEGER_KINDS).unwrap();
    let (all, rest) = (
        sample.takes("%v", &shape, "i32"),
        sample.takes("%c", &[shape[1 - dimension]], "i32"),
    );
    match random.u8(..4) {
        0 => {
            let op = format!("vector.reduction <{kind}>, %c, %p : {rest} into i32");
            sample.gives_masked(random, &op, &[shape[1 - dimension]], "i32");
        }
        1 => {
            let op =
                format!("vector.multi_reduction <{kind}>, %v, %c [{dimension}] : {all} to {rest}");
            sample.gives_masked(random, &op, &shape, &rest);
        }
        2 => {
            let (lhs, rhs) = (
                sample.takes("%a", &shape[..1], "i32"),
                sample.takes("%b", &shape[1..], "i32"),
            );
            let op = format!(
                "vector.outerproduct %a, %b, %v {{kind = #vector.kind<{kind}>}} : {lhs}, {rhs}"
            );
            sample.gives_masked(random, &op, &shape, &all);
        }
        _ => {
            let (results, ty) = random
                .choice([("%r, %s", &all), ("%s, %r", &rest)])
                .unwrap();
            let attributes = format!("inclusive = {}, reduction_dim = {dimension}", random.bool());
            sample.body = format!(
                "{results} = vector.scan <{kind}>, %v, %c {{{attributes}}} : {all}, {rest}\n"
            );
            sample.result = Some(ty.clone());
        }
    }
}

fn contraction(random: &mut Rng, sample: &mut Sample) {
    let sizes = [(); 3].map(|()| random.usize(2..=3));
    let [(lhs_map, lhs), (rhs_map, rhs), (map, ty)] =
        [("%a", [0, 2]), ("%b", [2, 1]), ("%c", [0, 1])].map(|(name, mut loops)| {
            random.shuffle(&mut loops);
            let map = format!("affine_map<(d0, d1, d2) -> (d{}, d{})>", loops[0], loops[1]);
            (
                map,
                sample.takes(name, &loops.map(|each| sizes[each]), "i32"),
            )
        });
    let op = format!(
        r#"vector.contract {{indexing_maps = [{lhs_map}, {rhs_map}, {map}], iterator_types = ["parallel", "parallel", "reduction"]}}
           %a, %b, %c : {lhs}, {rhs} into {ty}"#
    );
    sample.gives(&op, &ty);
}

fn slice(random: &mut Rng, sample: &mut Sample) {
    let (rows, columns) = (random.usize(1..=3), random.usize(1..=4));
    let offsets = [random.usize(..=3 - rows), random.usize(..=4 - columns)];
    let (part, whole) = (
        sample.takes("%v", &[rows, columns], "i32"),
        "vector<3x4xi32>",
    );
    let (twice, mask) = (
        vector(&[rows, 2 * columns], "i32"),
        vector(&[rows, columns], "i1"),
    );
    let extract = format!(
        "extract_strided_slice %old {{offsets = {offsets:?}, sizes = [{rows}, {columns}], strides = [1, 1]}} : {whole} to {part}"
    );
    match random.u8(..6) {
        0 => sample.gives(&format!("vector.{extract}"), &part),
        1 => sample.gives(&format!("vector.insert_strided_slice %v, %old {{offsets = {offsets:?}, strides = [1, 1]}} : {part} into {whole}"), whole),
        2 => {
            sample.takes("%w", &[rows, columns], "i32");
            sample.gives(&format!("vector.interleave %v, %w : {part} -> {twice}"), &twice);
        }
        3 => {
            sample.takes("%w", &[rows, 2 * columns], "i32");
            let results = random.choice(["%r, %s", "%s, %r"]).unwrap();
            sample.body = format!("{results} = vector.deinterleave %w : {twice} -> {part}\n");
            sample.result = Some(part);
        }
        4 => sample.gives(&format!("vector.constant_mask [{}, {}] : {mask}", random.usize(1..=rows), random.usize(1..=columns)), &mask),
        _ => {
            sample.body = "%n = arith.subi %j, %c1 : index\n".into();
            sample.gives(&format!("vector.create_mask %i, %n : {mask}"), &mask);
        }
    }
}

#[test]
fn the_interpreter_matches_the_runner_on_vector_ops() {
    let mut random = Rng::with_seed(seed());
    let text: String = (0..cases(250) as usize)
        .map(|name| {
            let mut sample = Sample::default();
            let families = [
                transfer,
                transfer,
                access,
                access,
                reduction,
                contraction,
                slice,
            ];
            random.choice(families).unwrap()(&mut random, &mut sample);
            sample.text(name)
        })
        .collect();
    let semantics = foldcheck_dialects::standard();
    let module = parse_and_verify(&semantics.context(), "samples", &text).unwrap();
    let lowering = [
        "--test-vector-scan-lowering",
        "--lower-vector-multi-reduction",
        "--convert-vector-to-scf=full-unroll",
    ];
    runner::check(
        &lowering,
        &semantics,
        &module,
        &Vec::from_iter(module.ops(module.body())),
    );
}
