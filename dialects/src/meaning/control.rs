//! Steering by values that may be poison, and counting through a range.

use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Data, Datum, Edge, Flow, Lane, OpenPoint, Step, Target, Unsupported};
use rustc_hash::FxHashSet;

use super::{Comparison, Wrapping};
use crate::memref::ALLOCA;
use crate::memref::types::MEMREF;

const POISON_STEERS: &str = "control flow depends on poison";

/// The bits of the op's operand at `index`, which it is UB to branch on if they are poison.
pub fn branch_condition(step: &mut Step<'_>, index: usize) -> Term {
    let condition = step.operand(index).scalar();
    step.ub_if(condition.poison, POISON_STEERS);
    condition.bits
}

/// Takes one of `edges`, whose conditions read `steering`. If any of those lanes is poison, that
/// is UB, or in the other reading of O10 makes the op's results poison.
pub fn steer(
    step: &mut Step<'_>,
    steering: &[Lane],
    mut edges: Vec<Edge>,
) -> Result<Flow, Unsupported> {
    let poison = step.any(steering.iter().map(|lane| lane.poison));
    if poison != Term::FALSE && step.takes_alternative(OpenPoint::PoisonControl) {
        let results = 0..step.module().results(step.op()).len();
        let values = results
            .map(|index| Ok(step.result_layout(index)?.poison(step)))
            .collect::<Result<Data, Unsupported>>()?;
        edges.insert(
            0,
            Edge {
                when: poison,
                to: Target::Exit,
                values,
            },
        );
    } else {
        step.ub_if(poison, POISON_STEERS);
    }
    Ok(Flow::Branch(edges))
}

/// Each trip of a loop is an allocation scope. The blocks of a trip are left alive, which only a loop
/// that carries a memref can show.
fn may_carry_stack_block(step: &Step<'_>) -> bool {
    let (module, op) = (step.module(), step.op());
    let is_memref = |result| MEMREF.accepts(module.context(), module.value_type(result));
    if !module.results(op).any(is_memref) {
        return false;
    }
    // The ops that give a stack block or a view of one. Only a region or a terminator can hand it on.
    let mut sources = Vec::from_iter(module.walk(op).filter(|&inner| module.is(inner, &ALLOCA)));
    let mut seen = FxHashSet::default();
    while let Some(source) = sources.pop() {
        let views = module.results(source).filter(|&result| is_memref(result));
        for user in views.flat_map(|view| module.users(view)) {
            let has_memref_arguments = (module.regions(user).iter()).any(|&region| {
                module
                    .entry_arguments(region)
                    .iter()
                    .copied()
                    .any(is_memref)
            });
            if module.next_op(user).is_none() || has_memref_arguments {
                return true;
            }
            sources.extend(seen.insert(user).then_some(user));
        }
    }
    false
}

/// A loop through a half-open range. Its one region takes the induction variable and the carried
/// values, whose initial values are the op's last operands.
#[derive(Clone, Copy, Debug)]
pub struct CountedLoop {
    pub lower: Lane,
    pub upper: Lane,
    pub stride: Lane,
    pub signed: bool,
}

impl CountedLoop {
    /// The flow into the loop, or on from the trip that has just ended.
    pub fn flow(self, step: &mut Step<'_>) -> Result<Flow, Unsupported> {
        let stride = self.stride.bits;
        if let Some(trip) = step.resumed() {
            let counter = trip.arguments[0].scalar().bits;
            let overflows = Wrapping::Add.overflows(step, self.signed, counter, stride);
            step.ub_if(overflows, "the induction variable overflows");
            let next = step.add(counter, stride);
            return Ok(Flow::Branch(self.edges(step, next, trip.yielded)));
        }
        if may_carry_stack_block(step) {
            return Err(Unsupported::no_model(
                "may carry a stack buffer past the trip that made it",
            ));
        }
        self.require_positive_step(step);
        let first_carried = step.operands().len() - step.module().results(step.op()).len();
        let edges = self.edges(step, self.lower.bits, &step.operands()[first_carried..]);
        steer(step, &[self.lower, self.upper, self.stride], edges)
    }

    pub(super) fn require_positive_step(self, step: &mut Step<'_>) {
        let stride = self.stride.bits;
        let zero = step.int_like(stride, 0);
        let is_signed = self.signed || step.takes_alternative(OpenPoint::UnsignedStep);
        let not_positive = if is_signed {
            step.sle(stride, zero)
        } else {
            step.eq(stride, zero)
        };
        let not_positive = step.unless(not_positive, self.stride.poison);
        step.ub_if(not_positive, "the step is not positive");
    }

    /// On every trip, the induction variable is defined, within the bounds, and whole steps from the first.
    pub fn invariant(self, step: &mut Step<'_>, arguments: &[Datum]) -> Term {
        let counter = arguments[0].scalar();
        let [below_upper, below_lower] =
            [self.upper, self.lower].map(|bound| self.less().holds(step, counter.bits, bound.bits));
        let mut in_range = step.unless(below_upper, below_lower);
        // Passes simplify `floordiv` and `mod` by the step. Other steps would need a division.
        if let Some(stride @ 2..) = step.known(self.stride.bits)
            && stride.count_ones() == 1
        {
            let distance = step.difference(counter.bits, self.lower.bits);
            let low_bits = step.int_like(distance, stride - 1);
            let excess = step.and(distance, low_bits);
            let is_on_step = step.eq_int(excess, 0);
            in_range = step.and(in_range, is_on_step);
        }
        step.unless(in_range, counter.poison)
    }

    fn less(self) -> Comparison {
        if self.signed {
            Comparison::Slt
        } else {
            Comparison::Ult
        }
    }

    /// Into the body or out of the loop, for this value of the induction variable.
    fn edges(self, step: &mut Step<'_>, counter: Term, carried: &[Datum]) -> Vec<Edge> {
        let when = self.less().holds(step, counter, self.upper.bits);
        let values = std::iter::once(Lane::defined(counter).into())
            .chain(carried.iter().cloned())
            .collect();
        vec![
            Edge {
                when,
                to: Target::Region(0),
                values,
            },
            Edge::always(Target::Exit, carried.into()),
        ]
    }
}
