//! Proofs that are composed from changed neighbourhoods, held to the interpreter.
//!
//! Each case is a small float kernel and a copy with local edits, some right and some wrong. The
//! interpreter lists what each op may give under every choice, and from those lists the test works
//! out all that each side may return. Proofs and refutations must both agree with that.

use std::collections::{BTreeSet, HashMap};

use foldcheck_check::{Options, Verdict, check_pair, pair_src_tgt};
use foldcheck_dialects::standard;
use foldcheck_ir::parse_and_verify;
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Assumptions, Concrete, Interpreter, Outcome, Program, Semantics};

const TYPE: &str = "f8E5M2";
const CASES: u64 = 250;

/// 1, -0, -2, infinity, the canonical NaN, a signalling one, and a negative one with a payload.
const CORNERS: [u8; 7] = [0x3C, 0x80, 0xC0, 0x7C, 0x7E, 0x7D, 0xFF];

/// Each op, its number of operands, and the widths of the choices that it makes.
const OPS: [(&str, usize, &[u32]); 9] = [
    ("arith.mulf", 2, &[4]),
    ("arith.negf", 1, &[]),
    ("arith.addf", 2, &[4]),
    ("arith.divf", 2, &[4]),
    ("arith.maximumf", 2, &[4]),
    ("arith.minnumf", 2, &[1, 4]),
    ("math.copysign", 2, &[]),
    ("math.absf", 1, &[]),
    ("math.ceil", 1, &[3]),
];
const MULF: usize = 0;
const NEGF: usize = 1;

/// The two arguments come first among the values, then the corners, then the results of `ops`.
const FIRST_RESULT: usize = 2 + CORNERS.len();
const ONE: usize = 2;

#[derive(Clone)]
struct Kernel {
    ops: Vec<(usize, [usize; 2])>,
    results: [usize; 2],
}

impl Kernel {
    fn random(random: &mut fastrand::Rng) -> Kernel {
        let mut ops = Vec::new();
        for defined in FIRST_RESULT..FIRST_RESULT + random.usize(1..4) {
            let latest = if ops.is_empty() { 0 } else { defined - 1 };
            let other = if random.bool() {
                1
            } else {
                random.usize(..defined)
            };
            ops.push((random.usize(..OPS.len()), [latest, other]));
        }
        let last = FIRST_RESULT + ops.len() - 1;
        let results = [last, random.usize(FIRST_RESULT..=last)];
        Kernel { ops, results }
    }

    /// Puts an op before the one at `position`, and gives its value.
    fn insert(&mut self, position: usize, op: (usize, [usize; 2])) -> usize {
        let value = FIRST_RESULT + position;
        let uses = self
            .ops
            .iter_mut()
            .flat_map(|op| &mut op.1)
            .chain(&mut self.results);
        uses.filter(|used| **used >= value)
            .for_each(|used| *used += 1);
        self.ops.insert(position, op);
        value
    }

    fn edit(&mut self, random: &mut fastrand::Rng) {
        let at = random.usize(..self.ops.len());
        let (op, [lhs, rhs]) = self.ops[at];
        match random.u8(..6) {
            0 => self.ops[at].1 = [rhs, lhs],
            1 => self.ops[at + 1].1[0] = self.insert(at, (MULF, [lhs, ONE])),
            2 => {
                let negated = [(at, lhs), (at + 1, rhs)]
                    .map(|(at, value)| self.insert(at, (NEGF, [value; 2])));
                self.ops[at + 2].1 = negated;
            }
            3 => self.results[1] = self.insert(at, (op, [lhs, rhs])),
            4 => self.ops[at].1[1] = random.usize(..FIRST_RESULT + at),
            _ => self.ops[at].0 = random.usize(..OPS.len()),
        }
    }

    fn text(&self, name: &str) -> String {
        let mut text =
            format!("func.func @{name}(%0: {TYPE}, %1: {TYPE}) -> ({TYPE}, {TYPE}) {{\n");
        for (value, bits) in (2..).zip(CORNERS) {
            text += &format!("%{value} = arith.constant {bits:#X} : {TYPE}\n");
        }
        for (value, (op, operands)) in (FIRST_RESULT..).zip(&self.ops) {
            let (name, arity, _) = OPS[*op];
            let operands = operands.map(|operand| format!("%{operand}"))[..arity].join(", ");
            text += &format!("%{value} = {name} {operands} : {TYPE}\n");
        }
        let [first, second] = self.results;
        text + &format!("return %{first}, %{second} : {TYPE}, {TYPE}\n}}\n")
    }
}

struct Oracle {
    semantics: Semantics,
    known: HashMap<(usize, [u8; 2]), BTreeSet<u8>>,
}

impl Oracle {
    /// All that one op may give, by the interpreter.
    fn results(&mut self, op: usize, operands: [u8; 2]) -> &BTreeSet<u8> {
        self.known.entry((op, operands)).or_insert_with(|| {
            let kernel = Kernel {
                ops: vec![(op, [0, 1])],
                results: [FIRST_RESULT; 2],
            };
            let module =
                parse_and_verify(&self.semantics.context(), "op", &kernel.text("f")).unwrap();
            let program = Program::new(&module, &self.semantics);
            let function = module.child_ops(module.root()).next().unwrap();
            let arguments =
                operands.map(|bits| Concrete::from_iter([Some(Bits::from_i64(8, bits.into()))]));
            let widths = OPS[op].2;
            let result = |mut number: i64| {
                let choice = |&width: &u32| {
                    let choice = Bits::from_i64(width, number);
                    number >>= width;
                    choice
                };
                let run = Interpreter::new(&program, Assumptions::default())
                    .with_nondets(widths.iter().map(choice).collect())
                    .run(function, &arguments);
                let Outcome::Returned(results) = run.unwrap().outcome else {
                    panic!("a float op has no UB");
                };
                results[0].lanes()[0].as_ref().unwrap().low_u128() as u8
            };
            (0..1 << widths.iter().sum::<u32>()).map(result).collect()
        })
    }

    /// All that a kernel may return.
    fn returns(&mut self, kernel: &Kernel, arguments: [u8; 2]) -> BTreeSet<[u8; 2]> {
        let mut runs = vec![[&arguments[..], &CORNERS].concat()];
        for &(op, operands) in &kernel.ops {
            let extend = |values: Vec<u8>| {
                let results = self
                    .results(op, operands.map(|operand| values[operand]))
                    .iter();
                Vec::from_iter(results.map(|&result| [&values[..], &[result]].concat()))
            };
            runs = runs.into_iter().flat_map(extend).collect();
        }
        runs.iter()
            .map(|values| kernel.results.map(|result| values[result]))
            .collect()
    }

    fn refines(&mut self, before: &Kernel, after: &Kernel, arguments: [u8; 2]) -> bool {
        self.returns(after, arguments)
            .is_subset(&self.returns(before, arguments))
    }
}

#[test]
fn composed_verdicts_agree_with_all_that_the_interpreter_allows() {
    let mut oracle = Oracle {
        semantics: standard(),
        known: HashMap::new(),
    };
    let (context, mut proved, mut refuted) = (oracle.semantics.context(), 0, 0);
    for seed in 0..CASES {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut sides = [0, 1].map(|_| Kernel::random(&mut fastrand::Rng::with_seed(seed)));
        for _ in 0..random.usize(1..3) {
            // Edits that add ops are right more often when they are undone.
            sides[usize::from(random.u8(..3) == 0)].edit(random);
        }
        let [before, after] = &sides;
        let text = before.text("src") + &after.text("tgt");
        let module = parse_and_verify(&context, "kernels", &text).unwrap();
        let program = Program::new(&module, &oracle.semantics);
        let report = check_pair(
            &program,
            &program,
            &pair_src_tgt(&module)[0],
            &Options::default(),
        );
        match report.unwrap().verdict {
            Verdict::Proved { .. } => {
                proved += 1;
                for arguments in CORNERS.into_iter().flat_map(|x| CORNERS.map(|y| [x, y])) {
                    assert!(
                        oracle.refines(before, after, arguments),
                        "{arguments:X?} in\n{text}"
                    );
                }
            }
            Verdict::Refuted(found) => {
                refuted += 1;
                let ty = module
                    .function_signature(module.child_ops(module.root()).next().unwrap())
                    .unwrap()
                    .0[0];
                let layout = program.layout(ty, Assumptions::default()).unwrap();
                let arguments = [0, 1].map(|index| {
                    let value = Concrete::parse(&found.arguments[index].value, layout).unwrap();
                    value.lanes()[0].as_ref().map(|bits| bits.low_u128() as u8)
                });
                if let [Some(x), Some(y)] = arguments {
                    assert!(
                        !oracle.refines(before, after, [x, y]),
                        "{arguments:X?} in\n{text}"
                    );
                }
            }
            _ => {}
        }
    }
    assert!(
        proved.min(refuted) > CASES / 4,
        "{proved} proved and {refuted} refuted"
    );
    assert!(
        proved + refuted > CASES * 19 / 20,
        "{proved} proved and {refuted} refuted"
    );
}
