//! The reference evaluation of terms: one input at a time, at any width.

use std::cmp::Ordering;

use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{FloatPrim, Prim, Term, Terms, Var};

/// Values for unknowns. An unknown that is left out is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assignment(FxHashMap<Var, Bits>);

impl Assignment {
    pub fn set(&mut self, var: Var, value: Bits) {
        self.0.insert(var, value);
    }

    pub fn get(&self, var: Var) -> Option<&Bits> {
        self.0.get(&var)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Var, &Bits)> {
        self.0.iter().map(|(&var, value)| (var, value))
    }
}

impl FromIterator<(Var, Bits)> for Assignment {
    fn from_iter<I: IntoIterator<Item = (Var, Bits)>>(values: I) -> Assignment {
        Assignment(values.into_iter().collect())
    }
}

/// Evaluates terms under one assignment, each at most once.
pub struct Evaluator<'a> {
    assignment: &'a Assignment,
    values: FxHashMap<Term, Bits>,
}

impl<'a> Evaluator<'a> {
    pub fn new(assignment: &'a Assignment) -> Evaluator<'a> {
        Evaluator {
            assignment,
            values: FxHashMap::default(),
        }
    }

    pub fn value(&mut self, terms: &Terms, root: Term) -> Bits {
        // An explicit stack, because a long function is a deep term.
        let mut stack: SmallVec<[Term; 16]> = SmallVec::from_slice(&[root]);
        while let Some(&term) = stack.last() {
            if !self.values.contains_key(&term) {
                let node = terms.node(term);
                let depth = stack.len();
                stack.extend(
                    node.args()
                        .iter()
                        .copied()
                        .filter(|arg| !self.values.contains_key(arg)),
                );
                if stack.len() > depth {
                    continue;
                }
                let value = self.value_from_arguments(terms, term);
                self.values.insert(term, value);
            }
            stack.pop();
        }
        self.values[&root].clone()
    }

    /// Whether a condition is true.
    pub fn holds(&mut self, terms: &Terms, condition: Term) -> bool {
        self.value(terms, condition).is_one()
    }

    fn value_from_arguments(&self, terms: &Terms, term: Term) -> Bits {
        let node = terms.node(term);
        match node.prim {
            Prim::Const(id) => terms.constants[id].clone(),
            Prim::Var(var) => self
                .assignment
                .get(var)
                .cloned()
                .unwrap_or(Bits::zero(node.width)),
            prim => {
                let args: SmallVec<[&Bits; 3]> =
                    node.args().iter().map(|arg| &self.values[arg]).collect();
                evaluate_prim(prim, &args, node.width)
            }
        }
    }
}

/// What a primitive with arguments gives, as a value of `width` bits. This is the definition that
/// the batch evaluator, the solver encoding and the simplifier are tested against.
pub fn evaluate_prim(prim: Prim, args: &[&Bits], width: u32) -> Bits {
    let first = args[0];
    let count = |count: u32| Bits::from_u64(width, count.into());
    match prim {
        Prim::Const(_) | Prim::Var(_) => panic!("{prim:?} takes no arguments"),
        Prim::Not => first.not(),
        Prim::Neg => first.wrapping_neg(),
        Prim::And => first.and(args[1]),
        Prim::Or => first.or(args[1]),
        Prim::Xor => first.xor(args[1]),
        Prim::Add => first.wrapping_add(args[1]),
        Prim::Sub => first.wrapping_sub(args[1]),
        Prim::Mul => first.wrapping_mul(args[1]),
        Prim::UDiv => first.udiv(args[1]),
        Prim::SDiv => first.sdiv(args[1]),
        Prim::URem => first.urem(args[1]),
        Prim::SRem => first.srem(args[1]),
        Prim::Shl => first.shl(args[1]),
        Prim::LShr => first.lshr(args[1]),
        Prim::AShr => first.ashr(args[1]),
        Prim::Eq => Bits::from_bool(first == args[1]),
        Prim::Ult => Bits::from_bool(first.ult(args[1])),
        Prim::Slt => Bits::from_bool(first.slt(args[1])),
        Prim::UAddOverflows => Bits::from_bool(first.uadd_overflows(args[1])),
        Prim::SAddOverflows => Bits::from_bool(first.sadd_overflows(args[1])),
        Prim::SSubOverflows => Bits::from_bool(first.ssub_overflows(args[1])),
        Prim::UMulOverflows => Bits::from_bool(first.umul_overflows(args[1])),
        Prim::SMulOverflows => Bits::from_bool(first.smul_overflows(args[1])),
        Prim::LeadingZeros => count(first.leading_zeros()),
        Prim::TrailingZeros => count(first.trailing_zeros()),
        Prim::CountOnes => count(first.count_ones()),
        Prim::Ite => if first.is_one() { args[1] } else { args[2] }.clone(),
        Prim::ZExt => first.zext(width),
        Prim::SExt => first.sext(width),
        Prim::Extract { low } => first.extract(low, width),
        Prim::Concat => first.concat(args[1]),
        Prim::Float(prim, format) => evaluate_float(prim, format, args, width),
    }
}

fn evaluate_float(prim: FloatPrim, format: FloatFormat, args: &[&Bits], width: u32) -> Bits {
    let nearest = Rounding::NearestEven;
    let first = args[0];
    let ordered = |ordering| Bits::from_bool(format.compare(first, args[1]) == Some(ordering));
    let to_integer = |width, signed| format.to_int(first, width, signed, Rounding::TowardZero);
    match prim {
        FloatPrim::Add(rounding) => format.add(first, args[1], rounding).bits,
        FloatPrim::Sub(rounding) => format.sub(first, args[1], rounding).bits,
        FloatPrim::Mul(rounding) => format.mul(first, args[1], rounding).bits,
        FloatPrim::Div(rounding) => format.div(first, args[1], rounding).bits,
        FloatPrim::Rem => format.fmod(first, args[1]).bits,
        FloatPrim::Fma(rounding) => format.fma(first, args[1], args[2], rounding).bits,
        FloatPrim::Sqrt => format.sqrt(first, nearest).bits,
        FloatPrim::RoundToIntegral(rounding) => format.round_to_integral(first, rounding).bits,
        FloatPrim::Neg => format.negate(first),
        FloatPrim::Abs if first.is_negative() => format.negate(first),
        FloatPrim::Abs => first.clone(),
        FloatPrim::Eq => ordered(Ordering::Equal),
        FloatPrim::Lt => ordered(Ordering::Less),
        FloatPrim::IsNan => Bits::from_bool(format.is_nan(first)),
        FloatPrim::IsInfinite => Bits::from_bool(format.is_infinite(first)),
        FloatPrim::Convert(to, rounding) => format.convert(first, to, rounding).bits,
        FloatPrim::FromInteger { signed } => format.convert_from_int(first, signed, nearest).bits,
        FloatPrim::ToInteger { signed } => to_integer(width, signed).bits,
        FloatPrim::FitsInteger { signed, width } => {
            Bits::from_bool(!to_integer(width, signed).unrepresentable)
        }
        FloatPrim::Canonical => match format.nan() {
            Some(nan) if format.is_nan(first) => nan,
            _ => first.clone(),
        },
        FloatPrim::WithNan if format.is_nan(first) && format.is_nan(args[1]) => args[1].clone(),
        FloatPrim::WithNan => first.clone(),
    }
}
