//! Loop nests, with every kind of bound.

use super::algebra::Expression;
use super::expressions::{applied_map, applied_set};
use crate::writing::{Role, Ty, Var, Writer, size, size_of, symbol};

/// One `affine.for`, without its body.
#[derive(Clone)]
pub(super) struct Loop {
    pub variable: Var,
    /// All that stands between the `=` and the body.
    pub bounds: String,
}

impl Loop {
    fn new(w: &Writer, low: i64, end: i64, bounds: String) -> Loop {
        let variable = w.fresh(&Ty::INDEX).within(low, low.max(end - 1));
        Loop {
            variable: variable.with_role(Role::Dimension),
            bounds,
        }
    }

    pub fn plain(w: &Writer, low: i64, end: i64) -> Loop {
        Loop::new(w, low, end, format!("{low} to {end}"))
    }

    /// A loop over about `count` numbers. Its bounds may depend on the variable of an `outer` one.
    pub fn any(w: &Writer, count: i64, outer: Option<&Var>) -> Loop {
        let step = w.one_of([1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3]);
        let mut drawn = Loop::with_unit_step(w, count, outer);
        if step > 1 {
            drawn.bounds += &format!(" step {step}");
        }
        drawn
    }

    fn with_unit_step(w: &Writer, count: i64, outer: Option<&Var>) -> Loop {
        let (number, variable) = (Expression::constant, |low, high| {
            Expression::of(&symbol(w, low, high))
        });
        let (lower, upper) = match (w.below(24), outer.map(Expression::of)) {
            (0 | 1, _) => {
                let low = w.one_of([1, 1, 2, -1, -2, -3]);
                return Loop::plain(w, low, low + count);
            }
            (2, _) => return Loop::plain(w, 1, w.one_of([1, 0, 2, 2, count])),
            (3, _) => return Loop::plain(w, 0, count + w.one_of([1, 3, count])),
            (4 | 5, _) => (vec![number(0)], vec![variable(w.one_of([0, 0, -1]), count)]),
            (6, _) => (
                vec![variable(w.one_of([0, -1]), 2)],
                vec![w.one_of([number(count), variable(0, count)])],
            ),
            (7, _) => (vec![number(0)], vec![variable(0, count + 2), number(count)]),
            (8, _) => (vec![variable(-1, 2), number(0)], vec![number(count)]),
            (9, _) => {
                let start = variable(0, 2);
                (vec![start.clone()], vec![start.shifted(count.min(3))])
            }
            (10, Some(outer)) => (vec![number(0)], vec![outer.shifted(w.between(0, 1))]),
            (11, Some(outer)) => (vec![outer], vec![number(count)]),
            (12, Some(outer)) => {
                let ends = [outer.clone().shifted(2), number(count)];
                (vec![outer], ends[..w.one_of([1, 2, 2])].to_vec())
            }
            _ => return Loop::plain(w, 0, count),
        };
        let low = lower
            .iter()
            .map(|bound| bound.range().0)
            .fold(i64::MIN, i64::max);
        let end = upper
            .iter()
            .map(|bound| bound.range().1)
            .fold(i64::MAX, i64::min);
        let text = |keyword, bounds: &[Expression]| {
            format!(
                "{}{}",
                if bounds.len() > 1 { keyword } else { "" },
                applied_map(bounds)
            )
        };
        Loop::new(
            w,
            low,
            end,
            format!("{} to {}", text("max ", &lower), text("min ", &upper)),
        )
    }
}

/// Loops, outermost first. Sibling nests may share one, and so have the same bounds.
#[derive(Clone)]
pub(super) struct Nest(Vec<Loop>);

impl Nest {
    /// Loops over about the cells of `buffer`. Often they leave a margin, so that subscripts can shift.
    pub fn over(w: &Writer, buffer: &Var) -> Nest {
        let (ty, margin) = (&buffer.ty, w.one_of([0, 0, 0, 1, 1]));
        let (is_plain, is_outermost) = (w.chance(55), w.depth() == 0);
        let extra = usize::from(ty.rank() == 0 || ty.rank() < 3 && w.chance(20));
        let mut loops: Vec<Loop> = Vec::new();
        for position in 0..ty.rank() + extra {
            let axis = position.checked_sub(extra);
            let count = axis.map_or_else(
                || size(w).min(3),
                |axis| (ty.sizes[axis].value - margin).max(1),
            );
            loops.push(match axis {
                Some(axis) if ty.sizes[axis].is_dynamic && is_outermost && w.chance(60) => {
                    let size = Expression::of(&size_of(w, buffer, axis).with_role(Role::Symbol))
                        .shifted(-margin);
                    Loop::new(w, 0, count, format!("0 to {}", applied_map(&[size])))
                }
                _ if is_plain => Loop::plain(w, 0, count),
                _ => Loop::any(w, count, loops.last().map(|outer| &outer.variable)),
            });
        }
        Nest(loops)
    }

    /// Loops over just the cells of `buffer`.
    pub fn exactly_over(w: &Writer, buffer: &Var) -> Nest {
        Nest(
            buffer
                .ty
                .sizes
                .iter()
                .map(|size| Loop::plain(w, 0, size.value))
                .collect(),
        )
    }

    pub fn variables(&self) -> impl Iterator<Item = &Var> {
        self.0.iter().map(|each| &each.variable)
    }

    /// Writes the loops around what `fill` writes. `between` may write beside each inner loop.
    pub fn write(
        &self,
        w: &Writer,
        between: &dyn Fn(),
        fill: &dyn Fn() -> Option<()>,
    ) -> Option<()> {
        write_loops(w, &self.0, between, fill)
    }
}

fn write_loops(
    w: &Writer,
    loops: &[Loop],
    between: &dyn Fn(),
    fill: &dyn Fn() -> Option<()>,
) -> Option<()> {
    let Some((Loop { variable, bounds }, inner)) = loops.split_first() else {
        return fill();
    };
    let beside = || {
        if !inner.is_empty() {
            between()
        }
    };
    let body = w.region(std::slice::from_ref(variable), || {
        beside();
        write_loops(w, inner, between, fill)?;
        beside();
        Some(())
    })?;
    w.op(format!("affine.for {variable} = {bounds} {{\n{body}}}"));
    Some(())
}

/// Writes an `affine.if` around what `fill` writes, and perhaps an `else` that it fills again.
pub(super) fn guarded(w: &Writer, fill: &dyn Fn() -> Option<()>) -> Option<()> {
    let (set, then) = (applied_set(w), w.region(&[], fill)?);
    let otherwise = if w.chance(35) {
        format!(" else {{\n{}}}", w.region(&[], fill)?)
    } else {
        String::new()
    };
    w.op(format!("affine.if {set} {{\n{then}}}{otherwise}"));
    Some(())
}
