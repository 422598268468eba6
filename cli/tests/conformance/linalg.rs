//! Our table of named ops against the compiler's, and the interpreter against compiled code.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use foldcheck_ir::{PrintOptions, SPLIT_MARKER, parse_and_verify, print};

use foldcheck_hunt::runner::DECOMPOSITION;

use crate::project::Project;

/// The ops that release 22 lacks, and those that are tested by other means.
const NOT_NAMED: &[&str] = &[
    "generic",
    "index",
    "yield",
    "batch_matmul_transpose_a",
    "batch_matmul_transpose_b",
    "matmul_transpose_a",
    "matmul_transpose_b",
];

const TRANSPOSED_MAPS: &str = "indexing_maps = [affine_map<(i, j, k) -> (k, i)>, \
    affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]";

/// One use of an op. In its text, `OPERANDS`, and the types `FIRST` and `OUT`, are filled in later.
struct Case {
    name: String,
    text: String,
    /// The shape and element type of each operand. A scalar has no shape.
    operands: Vec<(Option<Vec<usize>>, &'static str)>,
}

impl Case {
    fn of(name: &str) -> Case {
        let twos = |ranks: &[usize]| Vec::from_iter(ranks.iter().map(|&rank| vec![2; rank]));
        let (mut before, mut after, mut is_float) = (String::new(), " -> OUT", false);
        let shapes = match name.trim_start_matches("quantized_") {
            "abs" | "ceil" | "erf" | "exp" | "floor" | "log" | "negf" | "reciprocal" | "round"
            | "rsqrt" | "sqrt" | "square" | "tanh" | "softmax" => {
                is_float = true;
                before.extend((name == "softmax").then_some("dimension(0)"));
                twos(&[2, 2])
            }
            "powf" => {
                is_float = true;
                twos(&[2, 2, 2])
            }
            "add" | "sub" | "mul" | "div" | "div_unsigned" | "max" | "min" | "matmul" => {
                twos(&[2, 2, 2])
            }
            "elementwise" => {
                before += "kind=#linalg.elementwise_kind<min_unsigned>";
                twos(&[2, 2, 2])
            }
            "contract" => {
                before = format!("{TRANSPOSED_MAPS} {{cast = #linalg.type_fn<cast_unsigned>}}");
                twos(&[2, 2, 2])
            }
            "map" => {
                (before, after) = ("{ arith.subi }".into(), "");
                twos(&[2, 2, 2])
            }
            "reduce" => {
                (before, after) = ("{ arith.subi }".into(), " dimensions = [0, 2]");
                twos(&[3, 1])
            }
            "transpose" => {
                after = " permutation = [1, 2, 0]";
                twos(&[3, 3])
            }
            "broadcast" => {
                after = " dimensions = [1]";
                twos(&[2, 3])
            }
            "pack" => vec![vec![3, 2, 4], vec![2, 2, 2, 2, 2]],
            "unpack" => vec![vec![2, 2, 2, 2, 2], vec![3, 2, 4]],
            "select" => twos(&[2, 2, 2, 2]),
            "copy" => twos(&[2, 2]),
            "fill" => twos(&[2]),
            "dot" => twos(&[1, 1, 0]),
            "matvec" => twos(&[2, 1, 1]),
            "vecmat" => twos(&[1, 2, 1]),
            "batch_matmul" => twos(&[3, 3, 3]),
            "batch_reduce_matmul" => twos(&[3, 3, 2]),
            "batch_matvec" => twos(&[3, 2, 2]),
            "batch_vecmat" => twos(&[2, 3, 2]),
            "mmt4d" => twos(&[4, 4, 4]),
            "batch_mmt4d" => twos(&[5, 5, 5]),
            _ => windowed_shapes(name, &mut before),
        };
        let casts = name == "copy" || shapes.len() == 3 && is_reduction(name);
        let element = |is_output: bool| match (is_float, casts && !is_output) {
            (true, _) => "f32",
            (false, true) => "i8",
            (false, false) => "i32",
        };
        let last = shapes.len() - 1;
        let operand = |(at, shape)| (Some(shape), element(at == last));
        let mut operands = Vec::from_iter(shapes.into_iter().enumerate().map(operand));
        match name {
            "select" => operands[0].1 = "i1",
            "fill" => operands.insert(0, (None, "i32")),
            "pack" => operands.insert(1, (None, "i32")),
            _ if name.starts_with("quantized") || name.ends_with("_q") => {
                operands.splice(2..2, [(None, "i32"), (None, "i32")]);
            }
            _ => {}
        }
        let tiles = "outer_dims_perm = [1, 2, 0] inner_dims_pos = [2, 0] inner_tiles = [2, 2]";
        let text = match name {
            "pack" => format!("%a0 padding_value(%a1 : i32) {tiles} into %a2 : FIRST -> OUT"),
            "unpack" => format!("%a0 {tiles} into %a1 : FIRST -> OUT"),
            _ => format!("{before} OPERANDS{after}"),
        };
        Case {
            name: name.into(),
            text,
            operands,
        }
    }

    fn types(&self, is_dynamic: bool) -> Vec<String> {
        let size = |size: &usize| match is_dynamic {
            true => "?x".to_owned(),
            false => format!("{size}x"),
        };
        let ty = |(shape, element): &(Option<Vec<usize>>, &str)| match shape {
            Some(shape) => format!(
                "tensor<{}{element}>",
                String::from_iter(shape.iter().map(size))
            ),
            None => (*element).to_owned(),
        };
        self.operands.iter().map(ty).collect()
    }

    /// `%r = ...`, on `%a0`, `%a1` and so on.
    fn op(&self, types: &[String]) -> String {
        let (output, inputs) = types.split_last().unwrap();
        let names = Vec::from_iter((0..inputs.len()).map(|at| format!("%a{at}"))).join(", ");
        let (last, inputs) = (inputs.len(), inputs.join(", "));
        let operands = format!("ins({names} : {inputs}) outs(%a{last} : {output})");
        let text = self.text.replace("OPERANDS", &operands);
        let text = text.replace("FIRST", &types[0]).replace("OUT", output);
        format!("%r = linalg.{} {text}", self.name)
    }

    /// A function of operands whose sizes are all dynamic.
    fn function(&self) -> String {
        let (types, name) = (self.types(true), &self.name);
        let arguments = types.iter().enumerate();
        let arguments = Vec::from_iter(arguments.map(|(at, ty)| format!("%a{at}: {ty}")));
        let (arguments, op, output) =
            (arguments.join(", "), self.op(&types), types.last().unwrap());
        format!("func.func @{name}({arguments}) -> {output} {{\n{op}\nreturn %r : {output}\n}}\n")
    }

    /// A function of no arguments that runs the op on random constants, and returns each element.
    /// Also gives the lines that call it and print those.
    fn closed_function(&self, random: &mut fastrand::Rng) -> [String; 2] {
        let (types, name, mut body) = (self.types(false), &self.name, String::new());
        for (at, ((shape, element), ty)) in self.operands.iter().zip(&types).enumerate() {
            let mut number = || match *element {
                "f32" => format!("{:?}", f32::from(random.u8(1..40)) / 8.0),
                "i1" => random.bool().to_string(),
                _ => (random.i8(1..100) * if random.bool() { 1 } else { -1 }).to_string(),
            };
            let value = match shape {
                Some(shape) => format!("dense<{}>", nested(shape, &mut number)),
                None => number(),
            };
            writeln!(body, "%a{at} = arith.constant {value} : {ty}").unwrap();
        }
        writeln!(body, "{}", self.op(&types)).unwrap();
        let ((shape, element), output) = (self.operands.last().unwrap(), types.last().unwrap());
        let shape = shape.as_deref().unwrap();
        let count = shape.iter().product();
        let mut prints = String::new();
        for at in 0..count {
            let strides = (1..=shape.len()).map(|inner| shape[inner..].iter().product::<usize>());
            let index = strides.zip(shape).map(|(stride, size)| at / stride % size);
            let index = Vec::from_iter(index.map(|part| format!("%c{part}"))).join(", ");
            writeln!(body, "%e{at} = tensor.extract %r[{index}] : {output}").unwrap();
            writeln!(prints, "vector.print %{name}#{at} : {element}").unwrap();
        }
        let constants = (0..4).map(|at| format!("%c{at} = arith.constant {at} : index\n"));
        let constants = String::from_iter(constants);
        let elements = Vec::from_iter((0..count).map(|at| format!("%e{at}"))).join(", ");
        let results = vec![*element; count].join(", ");
        [
            format!(
                "func.func @run_{name}() -> ({results}) {{\n{constants}{body}return {elements} : {results}\n}}\n"
            ),
            format!("%{name}:{count} = call @run_{name}() : () -> ({results})\n{prints}"),
        ]
    }
}

fn is_reduction(name: &str) -> bool {
    let words = ["mat", "mmt", "dot", "contract", "conv", "pooling"];
    words.iter().any(|word| name.contains(word))
}

/// The shapes for a convolution or a pooling, from the layouts in its name. Each window has its
/// own stride and dilation, which go to `attributes`.
fn windowed_shapes(name: &str, attributes: &mut String) -> Vec<Vec<usize>> {
    let mut layouts = name.split('_').skip_while(|word| !word.starts_with('n'));
    let Some(input) = layouts.next() else {
        let rank = name.trim_matches(char::is_alphabetic).trim_matches('_');
        return [3, 2, 2]
            .map(|size| vec![size; rank.parse().unwrap()])
            .into();
    };
    let is_spatial = |letter| "dhw".contains(letter);
    let windows = input.matches(is_spatial).count();
    let [strides, dilations] = [[2, 1, 3], [1, 3, 2]].map(|steps| steps[..windows].to_vec());
    *attributes = format!(
        "{{strides = dense<{strides:?}> : tensor<{windows}xi64>, dilations = dense<{dilations:?}> : tensor<{windows}xi64>}}"
    );
    let (kernel, is_multiplied) = match layouts.next().unwrap() {
        _ if name.starts_with("pooling") => (windows, false),
        kernel => (kernel.len(), kernel.ends_with('m')),
    };
    let size = |letter| if is_spatial(letter) { 6 } else { 2 };
    let output = input.len() + usize::from(is_multiplied);
    vec![
        input.chars().map(size).collect(),
        vec![2; kernel],
        vec![2; output],
    ]
}

fn nested(shape: &[usize], number: &mut dyn FnMut() -> String) -> String {
    let Some((&size, inner)) = shape.split_first() else {
        return number();
    };
    let rows = Vec::from_iter((0..size).map(|_| nested(inner, number)));
    format!("[{}]", rows.join(", "))
}

/// A case for every op that is registered, so that a new row cannot go untested.
fn cases() -> Vec<Case> {
    let semantics = foldcheck_dialects::standard();
    let names = semantics.registry().ops();
    let names = names.filter_map(|(_, def)| def.name.strip_prefix("linalg."));
    let names = names.filter(|name| !NOT_NAMED.contains(name));
    names.map(Case::of).collect()
}

/// What a tool prints for a file of the project.
fn output_of(project: &Project, line: &str, file: &str) -> String {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap());
    let output = command
        .args(words)
        .arg(project.path(file))
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{line}: {errors}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_named_op_is_what_the_compiler_generalises_it_to() {
    let mut cases = cases();
    cases.retain(|case| !["pack", "unpack", "softmax"].contains(&&*case.name));
    let project = Project::new();
    project.write(
        "a.mlir",
        String::from_iter(cases.iter().map(Case::function)),
    );
    let generalised = output_of(
        &project,
        "mlir-opt-22 --linalg-generalize-named-ops",
        "a.mlir",
    );
    // The compiler may leave a map as it is.
    assert!(generalised.matches("linalg.generic").count() + 1 >= cases.len());
    project.write("b.mlir", generalised);
    let run = project.run("check a.mlir b.mlir --format json --timeout 60s");
    assert_eq!(run.exits(0).json().len(), cases.len());
}

#[test]
fn the_compiler_reads_what_we_print_as_what_we_read() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/linalg/valid.mlir");
    let corpus = std::fs::read_to_string(corpus).unwrap();
    let mut inputs = Vec::from_iter(corpus.split(SPLIT_MARKER).map(str::to_owned));
    let mut random = fastrand::Rng::with_seed(1);
    let named = cases()
        .into_iter()
        .map(|case| case.closed_function(&mut random));
    inputs.push(named.map(|[function, _]| function).collect());
    let (project, context) = (Project::new(), foldcheck_dialects::standard().context());
    let through_compiler = |chunks: &[String]| {
        project.write("a.mlir", chunks.join(&format!("\n{SPLIT_MARKER}\n")));
        // Our generic form spells out this default, which the compiler then keeps.
        let default_cast = " {cast = #linalg.type_fn<cast_signed>}";
        let text = output_of(&project, "mlir-opt-22 --split-input-file", "a.mlir");
        text.replace(default_cast, "")
            .replace("cast = #linalg.type_fn<cast_signed>, ", "")
    };
    let expected = through_compiler(&inputs);
    for options in [PrintOptions::default(), PrintOptions::GENERIC] {
        let ours = |text: &str| print(&parse_and_verify(&context, "a", text).unwrap(), &options);
        let printed = Vec::from_iter(expected.split(SPLIT_MARKER).map(ours));
        snapbox::assert_data_eq!(
            through_compiler(&printed),
            snapbox::Data::text(&expected).raw()
        );
    }
}

const LOWERING: &str = "mlir-opt-22 --transform-interpreter=entry-point=decompose_for_runner \
    --test-transform-dialect-erase-schedule --one-shot-bufferize --convert-linalg-to-loops --expand-strided-metadata --lower-affine \
    --convert-math-to-llvm --convert-math-to-libm --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm \
    --reconcile-unrealized-casts";

#[test]
fn the_interpreter_gives_what_compiled_code_prints() {
    let (cases, project, mut random) = (cases(), Project::new(), fastrand::Rng::with_seed(2));
    let (mut functions, mut calls, mut ours) = (String::new(), String::new(), Vec::new());
    for case in &cases {
        let [function, call] = case.closed_function(&mut random);
        let run = project.write("one.mlir", &function).run("run one.mlir");
        let elements = run.exits(0).out;
        ours.extend(
            elements
                .lines()
                .map(|line| (&case.name, line.parse::<f64>().unwrap())),
        );
        functions += &function;
        calls += &call;
    }
    let program = format!("{functions}func.func @main() {{\n{calls}return\n}}{DECOMPOSITION}");
    let lowered = output_of(project.write("all.mlir", program), LOWERING, "all.mlir");
    let library = foldcheck_hunt::runner::runner_library("mlir-runner-22");
    let library = library.expect("mlir-runner-22 is on the path");
    let line = format!(
        "mlir-runner-22 -O0 --entry-point-result=void --shared-libs={}",
        library.display()
    );
    let theirs = output_of(project.write("llvm.mlir", lowered), &line, "llvm.mlir");
    assert_eq!(theirs.lines().count(), ours.len());
    for ((name, ours), theirs) in ours.into_iter().zip(theirs.lines()) {
        // The runner prints six digits of a float, and all of an integer.
        let tolerance = if theirs.contains('.') {
            1e-5 * ours.abs()
        } else {
            0.5
        };
        let difference = (ours - theirs.parse::<f64>().unwrap()).abs();
        assert!(
            difference <= tolerance,
            "linalg.{name}: {ours}, not {theirs}"
        );
    }
}
