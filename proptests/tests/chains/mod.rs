//! Seeded chains of tensor and linalg ops on 4x4 integers, for tests and benchmarks.

use std::fmt::Write;

use foldcheck_ir::{SymbolTable, parse_and_verify};
use foldcheck_semantics::{Assumptions, Concrete, Interpreter, Outcome, Program, Semantics};

const TYPE: &str = "tensor<4x4xi32>";

/// A few ops that make `%out` from `%in`. `T` stands for the tensor type, and each `$N` for one of
/// the choices at position N. The other values that it defines start with `%_`.
struct Link {
    text: &'static str,
    choices: &'static [&'static [&'static str]],
}

const UP_TO_2: &[&str] = &["0", "1", "2"];
const UP_TO_3: &[&str] = &["0", "1", "2", "3"];
const ARGUMENTS: &[&str] = &["%a", "%b"];
const MAPS: &[&str] = &["(i, j)", "(j, i)"];

const LINKS: &[Link] = &[
    Link {
        text: "%_s = tensor.extract_slice %in[$0, 1] [2, 2] [1, $1] : T to tensor<2x2xi32>
            %out = tensor.insert_slice %_s into $2[0, $3] [2, 2] [$4, 1] : tensor<2x2xi32> into T",
        choices: &[UP_TO_2, &["1", "2"], ARGUMENTS, UP_TO_2, &["1", "2", "3"]],
    },
    Link {
        text: "%_row = tensor.extract_slice $0[$1, 0] [1, 4] [1, 1] : T to tensor<4xi32>
            %out = tensor.insert_slice %_row into %in[0, $2] [4, 1] [1, 1] : tensor<4xi32> into T",
        choices: &[&["%in", "%a", "%b"], UP_TO_3, UP_TO_3],
    },
    Link {
        text: "%_v = arith.constant $0 : i32
            %_p = tensor.pad %in $1 {
            ^bb0(%_i: index, %_j: index):
              tensor.yield %_v : i32
            } : T to tensor<6x5xi32>
            %out = tensor.extract_slice %_p[$2, $3] [4, 4] [1, 1] : tensor<6x5xi32> to T",
        choices: &[
            UP_TO_2,
            &["low[0, 0] high[2, 1]", "low[1, 1] high[1, 0]", "low[2, 0] high[0, 1]"],
            UP_TO_2,
            &["0", "1"],
        ],
    },
    Link {
        text: "%_flat = tensor.collapse_shape %in [[0, 1]] : T into tensor<16xi32>
            %_wide = tensor.expand_shape %_flat [[0, 1]] output_shape [2, 8] : tensor<16xi32> into tensor<2x8xi32>
            %_p = tensor.extract_slice %_wide[0, $0] [2, 4] [1, 1] : tensor<2x8xi32> to tensor<2x4xi32>
            %_q = tensor.extract_slice %_wide[0, $1] [2, 4] [1, 2] : tensor<2x8xi32> to tensor<2x4xi32>
            %out = tensor.concat dim(0) $2 : (tensor<2x4xi32>, tensor<2x4xi32>) -> T",
        choices: &[UP_TO_3, &["0", "1"], &["%_p, %_q", "%_q, %_p"]],
    },
    Link {
        text: "%_i = arith.constant $0 : index
            %_j = arith.constant $1 : index
            %_x = tensor.extract $2[%_j, %_i] : T
            %out = tensor.insert %_x into %in[%_i, %_j] : T",
        choices: &[UP_TO_3, UP_TO_3, &["%in", "%a"]],
    },
    Link {
        text: "%_by = arith.constant $0 : index
            %_size = arith.constant 4 : index
            %out = tensor.generate {
            ^bb0(%_i: index, %_j: index):
              %_sum = arith.addi %_j, %_by : index
              %_k = arith.remui %_sum, %_size : index
              %_x = tensor.extract %in[$1] : T
              tensor.yield %_x : i32
            } : T",
        choices: &[&["0", "1", "3", "4"], &["%_i, %_k", "%_k, %_i"]],
    },
    Link {
        text: "%out = linalg.transpose ins(%in : T) outs($0 : T) permutation = [$1]",
        choices: &[ARGUMENTS, &["0, 1", "1, 0"]],
    },
    Link {
        text: "%out = linalg.generic {indexing_maps = [affine_map<(i, j) -> $0>, affine_map<(i, j) -> $1>, affine_map<(i, j) -> (i, j)>], iterator_types = [\"parallel\", \"parallel\"]} ins(%in, $2 : T, T) outs($3 : T) {
            ^bb0(%_x: i32, %_y: i32, %_z: i32):
              %_r = arith.$4 : i32
              linalg.yield %_r : i32
            } -> T",
        choices: &[MAPS, MAPS, ARGUMENTS, ARGUMENTS, &["addi %_x, %_y", "addi %_y, %_x", "subi %_x, %_y"]],
    },
    Link {
        text: "%out = linalg.matmul ins($0 : T, T) outs($1 : T) -> T",
        choices: &[&["%in, %a", "%in, %b", "%b, %in"], ARGUMENTS],
    },
];

/// Links by their position in [`LINKS`], each with what it chose.
#[derive(Clone)]
pub struct Chain(Vec<(usize, Vec<usize>)>);

impl Chain {
    pub fn new(random: &mut fastrand::Rng) -> Chain {
        let length = random.usize(2..=5);
        let link = |_| {
            let link = random.usize(..LINKS.len());
            let choices = LINKS[link].choices.iter();
            (
                link,
                choices
                    .map(|choices| random.usize(..choices.len()))
                    .collect(),
            )
        };
        Chain((0..length).map(link).collect())
    }

    /// The same chain with one choice changed.
    pub fn changed(&self, random: &mut fastrand::Rng) -> Chain {
        let mut changed = self.clone();
        let (link, chosen) = &mut changed.0[random.usize(..self.0.len())];
        let place = random.usize(..chosen.len());
        let count = LINKS[*link].choices[place].len();
        chosen[place] = (chosen[place] + random.usize(1..count)) % count;
        changed
    }

    /// A function of two tensors.
    pub fn function(&self, name: &str) -> String {
        let mut text = format!("func.func @{name}(%a: {TYPE}, %b: {TYPE}) -> {TYPE} {{\n");
        let mut last = "%a".to_owned();
        for (number, (link, chosen)) in self.0.iter().enumerate() {
            let Link {
                text: template,
                choices,
            } = LINKS[*link];
            let mut ops = template
                .replace('T', TYPE)
                .replace("\n            ", "\n  ");
            for (place, &choice) in chosen.iter().enumerate() {
                ops = ops.replace(&format!("${place}"), choices[place][choice]);
            }
            let result = format!("%t{number}");
            let ops = ops.replace("%in", &last).replace("%out", &result);
            writeln!(text, "  {}", ops.replace("%_", &format!("{result}_"))).unwrap();
            last = result;
        }
        text + &format!("  return {last} : {TYPE}\n}}\n")
    }

    /// A function of no arguments that gives each element of the chain's result, on inputs whose
    /// elements all differ.
    pub fn with_inputs(&self, name: &str) -> String {
        let input = |first: u32| {
            let element = |position: u32| {
                (first + position)
                    .wrapping_mul(0x9E37_79B9)
                    .rotate_left(position) as i32
            };
            let rows =
                [0, 4, 8, 12].map(|start| [0, 1, 2, 3].map(|column| element(start + column)));
            format!("arith.constant dense<{rows:?}> : {TYPE}")
        };
        let mut text = self.function(&format!("{name}_chain"));
        let types = ["i32"; 16].join(", ");
        writeln!(
            text,
            "func.func @{name}() -> ({types}) {{\n  %a = {}\n  %b = {}",
            input(1),
            input(17)
        )
        .unwrap();
        writeln!(
            text,
            "  %t = call @{name}_chain(%a, %b) : ({TYPE}, {TYPE}) -> {TYPE}"
        )
        .unwrap();
        for position in 0..4 {
            writeln!(text, "  %c{position} = arith.constant {position} : index").unwrap();
        }
        for position in 0..16 {
            writeln!(
                text,
                "  %e{position} = tensor.extract %t[%c{}, %c{}] : {TYPE}",
                position / 4,
                position % 4
            )
            .unwrap();
        }
        let elements = Vec::from_iter((0..16).map(|position| format!("%e{position}")));
        text + &format!("  return {} : {types}\n}}\n", elements.join(", "))
    }

    /// What the interpreter gives for [`Chain::with_inputs`].
    pub fn interpret(&self, semantics: &Semantics) -> Vec<i64> {
        let module =
            parse_and_verify(&semantics.context(), "chain", &self.with_inputs("main")).unwrap();
        let program = Program::new(&module, semantics);
        let main = SymbolTable::new(&module, module.root()).get("main");
        let run = Interpreter::new(&program, Assumptions::default()).run(main.unwrap(), &[]);
        let Outcome::Returned(elements) = run.unwrap().outcome else {
            panic!("a chain is defined:\n{}", self.function("chain"));
        };
        let number = |element: &Concrete| element.lanes()[0].as_ref()?.to_i64();
        elements
            .iter()
            .map(|element| number(element).expect("no element is poison"))
            .collect()
    }
}
