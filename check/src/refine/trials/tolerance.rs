//! Judges a difference between two runs that computed transcendental functions.
//!
//! A difference in a result that no estimate reaches counts in full. So does any difference if the
//! rewrite left the functions alone, since our library is then as good a witness as any other. That
//! is taken to be so if both sides have as many ops for each function, run them equally often, and
//! do so equally often on constants.
//!
//! Otherwise a function was folded or expanded, and its result may be off. How far that moves the
//! results of the program depends on the rest of it, which may cancel, round or branch. So both
//! sides are run again with an error added to each estimate, as in Monte Carlo arithmetic, and the
//! difference is measured against how far their results move. One that small errors can explain is
//! close. One that even large errors cannot is a counterexample, if the operands were ordinary.

use std::collections::BTreeSet;
use std::mem::discriminant;

use foldcheck_ir::OpKind;
use foldcheck_numbers::{Bits, FloatFormat};
use foldcheck_semantics::{Element, Estimate, Execution, Layout, Values};
use rustc_hash::FxHashMap;

use super::super::mismatch::{Agreement, fault, observations};
use super::super::observe::{Observed, Place, Walk};
use super::{Tester, Trial};

/// The magnitudes of an ordinary operand, beside 0. Sound expansions overflow or cancel outside them.
const ORDINARY: std::ops::RangeInclusive<f64> = 0.0625..=8.0;

/// With fewer bits of precision, no error can be called large.
const MIN_PRECISION: u32 = 8;

/// How far off an estimate is taken to be.
#[derive(Clone, Copy, PartialEq)]
enum Error {
    /// In so many units in the last place.
    Ulps(f64),
    /// In the last third of its bits: the tolerance.
    Small,
    /// In the last two thirds.
    Large,
}

impl Error {
    fn of(self, estimate: &Estimate) -> f64 {
        let (size, precision) = (estimate.value.abs(), estimate.format.precision());
        match self {
            Error::Ulps(count) => count * (size.log2().floor() + 1.0 - f64::from(precision)).exp2(),
            // An expansion may cancel, so near 0 its error is absolute. That of a fold never is.
            Error::Small if estimate.is_constant => size * tolerance(estimate.format),
            Error::Small => size.max(*ORDINARY.start()) * tolerance(estimate.format),
            Error::Large => size.max(1.0) * 0.5f64.powi(precision as i32 / 3),
        }
    }
}

fn tolerated_exponent(format: FloatFormat) -> i32 {
    -(2 * format.precision() as i32 / 3)
}

/// The relative error that is allowed in a function of this format.
fn tolerance(format: FloatFormat) -> f64 {
    2f64.powi(tolerated_exponent(format))
}

/// The tolerance, in words, for the formats that were estimated.
pub(super) fn describe(formats: &BTreeSet<FloatFormat>) -> String {
    let describe =
        |&format: &FloatFormat| format!("2^{} in {}", tolerated_exponent(format), format.name());
    let each: Vec<String> = formats.iter().map(describe).collect();
    format!("a relative error of {}", each.join(" and "))
}

/// The uses of one function in one format.
#[derive(Default)]
struct Uses {
    /// On each side. Ops that are dead or repeat another do not count, since a pass may drop them.
    counts: [u64; 2],
    on_constants: [u64; 2],
    has_unusual_operand: [bool; 2],
}

/// `runs` differ on `input`.
pub(super) fn judge(
    tester: &mut Tester<'_>,
    input: &Values,
    fuel: u64,
    runs: [&Execution; 2],
) -> Trial {
    let Some(mut rewritten) = uses(tester, input, fuel) else {
        return Trial::Suspect;
    };
    let changes = tester.changes();
    rewritten.retain(|&(kind, _), uses| {
        let [old, new] = changes.count(kind);
        old != new
            || uses.counts[0] != uses.counts[1]
            || uses.on_constants[0] != uses.on_constants[1]
    });
    if rewritten.is_empty() || differ_beyond_estimates(tester, input, fuel) {
        return Trial::Refutes;
    }
    tester
        .estimated_formats
        .extend(rewritten.keys().map(|&(_, format)| format));
    // What an expansion passes to other functions is its own business.
    let is_any_lost = rewritten
        .values()
        .any(|uses| uses.counts[0] > uses.counts[1]);
    let is_ordinary = rewritten
        .values()
        .all(|uses| !uses.has_unusual_operand[usize::from(!is_any_lost)]);
    let is_precise = rewritten
        .keys()
        .all(|(_, format)| format.precision() >= MIN_PRECISION);

    let results = tester.results.clone();
    let gaps = gaps(runs, &results);
    let mut radii = vec![0.0; gaps.len()];
    let is_close = |radii: &[f64]| {
        gaps.iter().zip(radii).all(|(gap, radius)| {
            gap.size <= gap.slack || radius.is_finite() && gap.size <= gap.slack + radius
        })
    };
    if is_close(&radii) {
        tester.repeat_usual_runs(input, fuel);
        return Trial::Close;
    }
    let mut is_matched = false;
    for error in [
        Error::Ulps(1.0),
        Error::Ulps(2.0),
        Error::Small,
        Error::Large,
    ] {
        if error == Error::Large && !is_ordinary {
            break;
        }
        let mut moved = [vec![0.0f64; gaps.len()], vec![0.0; gaps.len()]];
        for (side, signs) in [0, 1]
            .into_iter()
            .flat_map(|side| SIGNS.map(|signs| (side, signs)))
        {
            if !runs[side].variation.is_estimated {
                continue;
            }
            let Some(variant) = run_with_error(tester, side, input, fuel, error, signs) else {
                return Trial::Suspect;
            };
            let pair = if side == 0 {
                [&variant, runs[1]]
            } else {
                [runs[0], &variant]
            };
            is_matched |= variant.calls.len() != runs[side].calls.len()
                || Agreement::between(pair[0], pair[1], &results) != Agreement::Differ;
            let shifts = self::gaps([runs[side], &variant], &results);
            let shifts: FxHashMap<_, _> = shifts
                .iter()
                .map(|shift| (&shift.spot, shift.size))
                .collect();
            // A run that ends in another way may have anything anywhere.
            let elsewhere = if shifts.contains_key(&None) {
                f64::INFINITY
            } else {
                0.0
            };
            for (moved, gap) in moved[side].iter_mut().zip(&gaps) {
                *moved = moved.max(shifts.get(&gap.spot).copied().unwrap_or(elsewhere));
            }
        }
        for (lane, radius) in radii.iter_mut().enumerate() {
            *radius = radius.max(moved[0][lane] + moved[1][lane]);
        }
        if error != Error::Large && (is_matched || is_close(&radii)) {
            tester.repeat_usual_runs(input, fuel);
            return Trial::Close;
        }
    }
    let is_far = gaps
        .iter()
        .zip(&radii)
        .any(|(gap, radius)| gap.size > gap.slack + radius);
    match is_ordinary {
        false => Trial::Outlier,
        true if is_far && is_precise && !is_matched => Trial::Refutes,
        true => Trial::Suspect,
    }
}

/// Whether some lane of the results differs, and on neither side depends on an estimate.
fn differ_beyond_estimates(tester: &mut Tester<'_>, input: &Values, fuel: u64) -> bool {
    let runs = [0, 1].map(|side| {
        tester.sides[side].interpreter.leave_estimates_open(true);
        let run = tester.run(side, input, fuel, &mut |estimate| estimate.value);
        tester.sides[side].interpreter.leave_estimates_open(false);
        run.ok().filter(|run| !run.variation.path)
    });
    let [Some(before), Some(after)] = runs else {
        return false;
    };
    let mut differs = discriminant(&before.outcome) != discriminant(&after.outcome);
    visit_places([&before, &after], &tester.results, &mut |_, _, old, new| {
        let is_fixed = |side: &Observed| side.open.as_ref().is_some_and(Bits::is_zero);
        differs |= is_fixed(&old) && is_fixed(&new) && fault(&old, &new).is_some();
    });
    differs
}

/// The sign of the error in each estimate in turn, as bits that repeat.
const SIGNS: [u64; 4] = [0, u64::MAX, 0x5555_5555_5555_5555, 0x9E37_79B9_7F4A_7C16];

fn run_with_error(
    tester: &mut Tester<'_>,
    side: usize,
    input: &Values,
    fuel: u64,
    error: Error,
    mut signs: u64,
) -> Option<Execution> {
    let mut perturb = |estimate: Estimate| {
        signs = signs.rotate_right(1);
        let error = if estimate.value.is_finite() {
            error.of(&estimate)
        } else {
            0.0
        };
        if signs >> 63 == 0 {
            estimate.value + error
        } else {
            estimate.value - error
        }
    };
    tester.run(side, input, fuel, &mut perturb).ok()
}

/// Nothing if time runs out.
fn uses(
    tester: &mut Tester<'_>,
    input: &Values,
    fuel: u64,
) -> Option<FxHashMap<(OpKind, FloatFormat), Uses>> {
    let mut all = FxHashMap::<_, Uses>::default();
    for side in [0, 1] {
        let mut by_op = FxHashMap::<_, (u64, bool, bool)>::default();
        tester
            .run(side, input, fuel, &mut |estimate| {
                let (count, is_constant, is_unusual) =
                    by_op.entry((estimate.op, estimate.format)).or_default();
                *count += 1;
                *is_constant |= estimate.is_constant;
                *is_unusual |= !is_ordinary(&estimate);
                estimate.value
            })
            .ok()?;
        let (module, changes) = (tester.sides[side].function.module(), tester.changes());
        let mut by_number = FxHashMap::<_, u64>::default();
        for ((op, format), (count, is_constant, is_unusual)) in by_op {
            if !changes.dead[side].contains(&op) {
                let function = (module.kind(op), format);
                let uses = all.entry(function).or_default();
                let counted = by_number.entry(changes.numbers[side][&op]).or_default();
                let fresh = count.saturating_sub(*counted);
                uses.counts[side] += fresh;
                uses.on_constants[side] += if is_constant { fresh } else { 0 };
                uses.has_unusual_operand[side] |= is_unusual;
                *counted = count.max(*counted);
            }
        }
    }
    Some(all)
}

fn is_ordinary(estimate: &Estimate) -> bool {
    let is_in_range = |operand: &f64| *operand == 0.0 || ORDINARY.contains(&operand.abs());
    let is_held = estimate.value.abs()
        <= estimate
            .format
            .to_f64(&estimate.format.largest(false))
            .sqrt();
    estimate.is_constant || is_held && estimate.operands.iter().all(is_in_range)
}

/// A place, with the number of the event that sees it. Nothing stands for how a run ends.
type Spot = Option<(Option<usize>, Place)>;

/// How far apart two runs are in one respect.
struct Gap {
    spot: Spot,
    /// Anything but two finite floats is infinitely far apart.
    size: f64,
    /// What rounding the result may account for. It is infinite where the first run leaves it open.
    slack: f64,
}

type SpotVisitor<'v> = dyn FnMut(&dyn Fn() -> Spot, Element, Observed, Observed) + 'v;

fn visit_places(runs: [&Execution; 2], results: &[Layout], visit: &mut SpotVisitor<'_>) {
    for (call, [old, new]) in observations(runs, results) {
        Walk::whole(old, new, &mut |place, element, old, new| {
            visit(&|| Some((call, place())), element, old, new)
        });
    }
}

/// One for each respect in which two runs differ.
fn gaps(runs: [&Execution; 2], results: &[Layout]) -> Vec<Gap> {
    let mut gaps = Vec::new();
    if discriminant(&runs[0].outcome) != discriminant(&runs[1].outcome) {
        gaps.push(Gap {
            spot: None,
            size: f64::INFINITY,
            slack: 0.0,
        });
    }
    visit_places(runs, results, &mut |spot, element, old, new| {
        let size = match (element, &old.bits, &new.bits) {
            (_, Some(old), Some(new)) if element.is_same_value(old, new) => return,
            (_, None, None) => return,
            (Element::Float(format), Some(old), Some(new)) => {
                (format.to_f64(old) - format.to_f64(new)).abs()
            }
            _ => f64::INFINITY,
        };
        let slack = match (element, &old.bits, &old.open) {
            (_, None, _) | (.., None) => f64::INFINITY,
            (Element::Float(format), Some(old), _)
                if !format.to_f64(old).is_finite() || format.is_zero(old) =>
            {
                0.0
            }
            (.., Some(open)) if !open.is_zero() => f64::INFINITY,
            (Element::Float(format), Some(old), _) => format.to_f64(old).abs() * tolerance(format),
            _ => 0.0,
        };
        gaps.push(Gap {
            spot: spot(),
            size: if size.is_nan() { f64::INFINITY } else { size },
            slack,
        });
    });
    gaps
}
