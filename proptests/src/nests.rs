//! Small loop nests over three 6x6 buffers, and the changes that loop passes make to them.
//!
//! Every access is in bounds and nothing overflows into poison, so a program is defined on every
//! input, however its arguments overlap. A change may or may not keep its meaning.

use std::fmt::Write;

use fastrand::Rng;
use foldcheck_ir::parse_and_verify;
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Assumptions, Concrete, Interpreter, Outcome, Program};

const BUFFER: &str = "memref<6x6xi32>";
const BUFFERS: usize = 3;
const CELLS: u32 = 36;

/// Where each argument starts in the one block that a driver gives them, in cells.
pub type Placement = [u32; BUFFERS];

/// The placement in which no two arguments overlap.
pub const APART: Placement = [0, CELLS, 2 * CELLS];

/// Ways to see at least 5x5 cells of `%source` as `%view`, each with the type of the view.
const VIEWS: [(&str, &str); 6] = [
    (
        "%view = memref.transpose %source (i, j) -> (j, i) : BUFFER to VIEW",
        "memref<6x6xi32, strided<[1, 6]>>",
    ),
    (
        "%view = memref.subview %source[1, 0] [5, 5] [1, 1] : BUFFER to VIEW",
        "memref<5x5xi32, strided<[6, 1], offset: 6>>",
    ),
    (
        "%view = memref.subview %source[%c1, %c1] [5, 5] [1, 1] : BUFFER to VIEW",
        "memref<5x5xi32, strided<[6, 1], offset: ?>>",
    ),
    (
        "%view = memref.cast %source : BUFFER to VIEW",
        "memref<?x?xi32>",
    ),
    (
        "%view = memref.reinterpret_cast %source to offset: [3], sizes: [5, 5], strides: [7, 1] : BUFFER to VIEW",
        "memref<5x5xi32, strided<[7, 1], offset: 3>>",
    ),
    (
        "%view_flat = memref.collapse_shape %source [[0, 1]] : BUFFER into memref<36xi32>
  %view_part = memref.subview %view_flat[2] [30] [1] : memref<36xi32> to memref<30xi32, strided<[1], offset: 2>>
  %view = memref.expand_shape %view_part [[0, 1]] output_shape [6, 5] : memref<30xi32, strided<[1], offset: 2>> into VIEW",
        "memref<6x5xi32, strided<[5, 1], offset: 2>>",
    ),
];

/// One of the two induction variables, plus -1, 0 or 1.
#[derive(Clone, Copy, PartialEq)]
struct Subscript {
    variable: usize,
    shift: i64,
}

#[derive(Clone, PartialEq)]
struct Access {
    /// An argument, or after those a view.
    memref: usize,
    subscripts: [Subscript; 2],
}

/// Stores a function of the first two accesses through the third.
#[derive(Clone, PartialEq)]
struct Statement {
    accesses: [Access; 3],
    operator: &'static str,
}

#[derive(Clone, PartialEq)]
struct Nest {
    /// The upper bound and the step of each variable. Both start at 1.
    ranges: [(i64, i64); 2],
    /// The variables, outermost first.
    order: [usize; 2],
    is_affine: bool,
    statements: Vec<Statement>,
}

/// A function of two nests.
#[derive(Clone, PartialEq)]
pub struct Nests {
    /// For each view, its argument and its row of [`VIEWS`].
    views: Vec<(usize, usize)>,
    nests: Vec<Nest>,
}

/// A change to a function of nests.
#[derive(Clone, Copy, Debug)]
pub enum Mutation {
    Interchange,
    Fuse,
    /// Swaps two nests, or two statements.
    Reorder,
    /// Moves a subscript or a bound by one.
    Nudge,
}

impl Mutation {
    pub const ALL: [Self; 4] = [Self::Interchange, Self::Fuse, Self::Reorder, Self::Nudge];
}

impl Access {
    fn new(memrefs: usize, random: &mut Rng) -> Self {
        let first = usize::from(random.u8(..6) == 0);
        let subscripts = [first, 1 - first].map(|variable| Subscript {
            variable,
            shift: [0, 0, 0, 0, -1, 1][random.usize(..6)],
        });
        let memref = random.usize(..memrefs);
        Self { memref, subscripts }
    }
}

impl Nests {
    /// A random function that also reaches its arguments through this many views.
    pub fn new(views: usize, random: &mut Rng) -> Self {
        let upper = if views == 0 { 5 } else { 4 };
        let ranges = [(); 2].map(|()| (upper, [1, 1, 1, 2][random.usize(..4)]));
        let statement = |random: &mut Rng| Statement {
            accesses: [(); 3].map(|()| Access::new(BUFFERS + views, random)),
            operator: ["addi", "addi", "xori", "muli"][random.usize(..4)],
        };
        let nests = [(); 2].map(|()| Nest {
            ranges,
            order: [0, 1],
            is_affine: random.u8(..3) > 0,
            statements: (0..random.usize(1..=2))
                .map(|_| statement(random))
                .collect(),
        });
        let view = |_| (random.usize(..BUFFERS), random.usize(..VIEWS.len()));
        Self {
            views: (0..views).map(view).collect(),
            nests: nests.into(),
        }
    }

    /// This function, which [`Nests::new`] made, after one change.
    pub fn mutated(&self, mutation: Mutation, random: &mut Rng) -> Self {
        let mut changed = self.clone();
        let nests = &mut changed.nests;
        let nest = &mut nests[random.usize(..2)];
        match mutation {
            Mutation::Interchange => nest.order.reverse(),
            Mutation::Fuse => {
                let second = nests.remove(1);
                nests[0].statements.extend(second.statements);
            }
            Mutation::Reorder if nest.statements.len() > 1 => nest.statements.reverse(),
            Mutation::Reorder => nests.reverse(),
            Mutation::Nudge if random.u8(..4) == 0 => nest.ranges[random.usize(..2)].0 -= 1,
            Mutation::Nudge => {
                let statement = random.usize(..nest.statements.len());
                let access = &mut nest.statements[statement].accesses[random.usize(..3)];
                let shift = &mut access.subscripts[random.usize(..2)].shift;
                *shift = if *shift == 0 { 1 } else { 0 };
            }
        }
        changed
    }

    /// Whether the interpreter shows `other` to differ, on random contents in one of `placements`.
    ///
    /// # Panics
    /// If a run does not return, since every one is defined.
    pub fn differs(&self, other: &Self, placements: &[Placement], random: &mut Rng) -> bool {
        let semantics = foldcheck_dialects::standard();
        let text = [self.text("a"), other.text("b"), driver("a"), driver("b")].concat();
        let module =
            parse_and_verify(&semantics.context(), "nests", &text).expect("nests are valid");
        let program = Program::new(&module, &semantics);
        let drivers = Vec::from_iter(module.ops(module.body()).skip(2));
        placements.iter().any(|&placement| {
            let number =
                |number: u32| Concrete::from_iter([Some(Bits::from_i64(32, number.into()))]);
            let arguments =
                Vec::from_iter([random.u32(..)].into_iter().chain(placement).map(number));
            let [first, second] = [drivers[0], drivers[1]].map(|driver| {
                let run =
                    Interpreter::new(&program, Assumptions::default()).run(driver, &arguments);
                match run.expect("every op has a meaning").outcome {
                    Outcome::Returned(results) => results,
                    other => panic!("a defined program ended with {other:?}\n{text}"),
                }
            });
            first != second
        })
    }

    /// The function in MLIR, as `@name`.
    pub fn text(&self, name: &str) -> String {
        let mut text =
            format!("func.func @{name}(%m0: {BUFFER}, %m1: {BUFFER}, %m2: {BUFFER}) {{\n");
        for number in -1..=5 {
            writeln!(text, "  %c{number} = arith.constant {number} : index").unwrap();
        }
        text += "  %three = arith.constant 3 : i32\n";
        for (number, &(argument, kind)) in self.views.iter().enumerate() {
            let (ops, ty) = VIEWS[kind];
            let ops = (ops.replace("BUFFER", BUFFER).replace("VIEW", ty))
                .replace("%source", &format!("%m{argument}"))
                .replace("%view", &format!("%m{}", BUFFERS + number));
            writeln!(text, "  {ops}").unwrap();
        }
        for nest in &self.nests {
            for variable in nest.order {
                let (upper, step) = nest.ranges[variable];
                text += &match nest.is_affine {
                    true => format!("  affine.for %i{variable} = 1 to {upper} step {step} {{\n"),
                    false => {
                        format!("  scf.for %i{variable} = %c1 to %c{upper} step %c{step} {{\n")
                    }
                };
            }
            for (number, statement) in nest.statements.iter().enumerate() {
                self.write_statement(&mut text, nest.is_affine, &format!("%s{number}"), statement);
            }
            text += "  }\n  }\n";
        }
        text + "  return\n}\n"
    }

    fn write_statement(
        &self,
        text: &mut String,
        is_affine: bool,
        name: &str,
        statement: &Statement,
    ) {
        let [lhs, rhs, target] = [0, 1, 2].map(|position| {
            let Access { memref, subscripts } = &statement.accesses[position];
            let [row, column] = [0, 1].map(|axis| {
                let Subscript { variable, shift } = subscripts[axis];
                if is_affine {
                    return format!("%i{variable} + {shift}");
                }
                let index = format!("{name}_{position}_{axis}");
                writeln!(
                    text,
                    "    {index} = arith.addi %i{variable}, %c{shift} : index"
                )
                .unwrap();
                index
            });
            let view = memref.checked_sub(BUFFERS);
            let ty = view.map_or(BUFFER, |view| VIEWS[self.views[view].1].1);
            format!("%m{memref}[{row}, {column}] : {ty}")
        });
        let (dialect, operator) = (
            if is_affine { "affine" } else { "memref" },
            statement.operator,
        );
        // Tripling one side keeps equal cells from cancelling.
        writeln!(
            text,
            "    {name}_lhs = {dialect}.load {lhs}
    {name}_rhs = {dialect}.load {rhs}
    {name}_tripled = arith.muli {name}_lhs, %three : i32
    {name} = arith.{operator} {name}_tripled, {name}_rhs : i32
    {dialect}.store {name}, {target}"
        )
        .unwrap();
    }
}

/// The function `@run_NAME`. It takes a seed and a [`Placement`], fills one block with odd numbers,
/// calls `@NAME` on three parts of it, and returns a hash of the block. Any arguments will do.
pub fn driver(name: &str) -> String {
    let parts = (0..BUFFERS).map(|part| {
        format!(
            "  %wrapped{part} = arith.remui %start{part}, %starts : i32
  %cell{part} = arith.index_castui %wrapped{part} : i32 to index
  %byte{part} = arith.muli %cell{part}, %four : index
  %m{part} = memref.view %block[%byte{part}][] : memref<432xi8> to {BUFFER}\n"
        )
    });
    let parts: String = parts.collect();
    format!(
        "func.func @run_{name}(%seed: i32, %start0: i32, %start1: i32, %start2: i32) -> i64 {{
  %zero = arith.constant 0 : index
  %four = arith.constant 4 : index
  %one = arith.constant 1 : i32
  %starts = arith.constant 73 : i32
  %factor = arith.constant 1664525 : i32
  %increment = arith.constant 1013904223 : i32
  %prime = arith.constant 1099511628211 : i64
  %block = memref.alloc() : memref<432xi8>
  %cells = memref.view %block[%zero][] : memref<432xi8> to memref<108xi32>
  %last = affine.for %i = 0 to 108 iter_args(%state = %seed) -> i32 {{
    %scaled = arith.muli %state, %factor : i32
    %next = arith.addi %scaled, %increment : i32
    %odd = arith.ori %next, %one : i32
    affine.store %odd, %cells[%i] : memref<108xi32>
    affine.yield %next : i32
  }}
{parts}  func.call @{name}(%m0, %m1, %m2) : ({BUFFER}, {BUFFER}, {BUFFER}) -> ()
  %hash = affine.for %i = 0 to 108 iter_args(%state = %prime) -> i64 {{
    %cell = affine.load %cells[%i] : memref<108xi32>
    %wide = arith.extui %cell : i32 to i64
    %mixed = arith.xori %state, %wide : i64
    %next = arith.muli %mixed, %prime : i64
    affine.yield %next : i64
  }}
  memref.dealloc %block : memref<432xi8>
  return %hash : i64
}}\n"
    )
}

/// A placement in which the arguments are likely to overlap, wholly or in part.
pub fn overlapping(random: &mut Rng) -> Placement {
    [(); BUFFERS].map(|()| [0, 0, 1, 6, 7, random.u32(..=2 * CELLS)][random.usize(..6)])
}
