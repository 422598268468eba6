//! Parallel loops without races. Each iteration writes only the cell that its variables name, and
//! reads only that cell and buffers that the loop does not write.

use super::Range;
use crate::memref::recipes::{alias, view};
use crate::writing::{
    Kind, Ty, Var, Writer, buffer, buffer_beside, buffer_of, combine, computed, condition, index,
    indices, keep, list, load, reduction, scalar, shape, symbol,
};

/// One range for each dimension of the buffers that a loop writes.
struct Space(Vec<Range>);

impl Space {
    fn over(w: &Writer, target: &Var) -> Space {
        let margin = w.one_of([0, 0, 1]);
        let range = |size: i64| {
            let count = (size - margin).max(1);
            let mut range = Range::new(w, count);
            if w.chance(60) {
                range = Range {
                    variable: range.variable.within(0, count - 1),
                    lower: index(w, 0),
                    upper: index(w, count),
                    step: index(w, 1),
                };
            }
            if let (Some((_, last)), true) = (range.variable.range, w.chance(10)) {
                let map = format!(
                    "affine_map<()[end] -> ({}, end)>()[{}]",
                    last + 1,
                    symbol(w, 0, count + 1)
                );
                range.upper = w.value(&Ty::INDEX, format!("affine.min {map}"));
            }
            range
        };
        Space(target.ty.shape().into_iter().map(range).collect())
    }

    fn variables(&self) -> Vec<Var> {
        self.0.iter().map(|range| range.variable.clone()).collect()
    }

    /// The cell of `buffer` that belongs to this iteration, if it has one for each.
    fn own_cell(&self, w: &Writer, buffer: &Var) -> Option<String> {
        (buffer.ty.rank() == self.0.len()).then_some(())?;
        let subscript = |(Range { variable, .. }, size): (&Range, i64)| {
            let (low, high) = variable.range.filter(|(low, high)| high - low < size)?;
            if variable.is_within(0, size - 1) && w.chance(90) {
                return Some(variable.clone());
            }
            let shift = index(w, w.between(-low, size - 1 - high));
            Some(w.value(
                &Ty::INDEX,
                format!("arith.addi {variable}, {shift} : index"),
            ))
        };
        let subscripts: Option<Vec<Var>> = self
            .0
            .iter()
            .zip(buffer.ty.shape())
            .map(subscript)
            .collect();
        Some(format!("{buffer}[{}] : {}", list(subscripts?), buffer.ty))
    }

    /// Writes the iteration's own cell of `target`, from `source` if there is one.
    fn assign(&self, w: &Writer, source: Option<&Var>, target: &Var) -> Option<()> {
        let (own, ty) = (self.own_cell(w, target)?, target.ty.element_type());
        let read = |cell: &str| w.value(&ty, format!("memref.load {cell}"));
        let mut inputs = Vec::from_iter(w.chance(25).then(|| read(&own)));
        if let Some(source) = source.filter(|source| !source.may_alias(target)) {
            let cell = w.attempt(|| self.own_cell(w, source).filter(|_| w.chance(85)));
            inputs.push(cell.map_or_else(|| load(w, source), |cell| read(&cell)));
        }
        let store = format!("memref.store {}, {own}", computed(w, &inputs));
        w.op(if w.chance(10) {
            format!("scf.if {} {{\n{store}\n}}", condition(w))
        } else {
            store
        });
        Some(())
    }

    /// Writes one loop over all ranges, or one inside another.
    fn write(&self, w: &Writer, op: &str, fill: &dyn Fn() -> Option<()>) -> Option<()> {
        let (outer, inner) = self.0.split_at(if w.chance(12) { 1 } else { self.0.len() });
        let (outer, inner) = (Space(outer.to_vec()), Space(inner.to_vec()));
        let body = w.region(&outer.variables(), || {
            if inner.0.is_empty() {
                fill()
            } else {
                inner.write(w, op, fill)
            }
        })?;
        w.op(format!("{} {{\n{body}}}", outer.header(w, op)));
        Some(())
    }

    fn header(&self, w: &Writer, op: &str) -> String {
        let is_inline = op == "scf.forall" && w.chance(70);
        let text = |bound: &Var| match bound.range {
            Some((low, high)) if low == high && is_inline => low.to_string(),
            _ => bound.to_string(),
        };
        let column =
            |bound: fn(&Range) -> &Var| list(self.0.iter().map(|range| text(bound(range))));
        let (lower, upper, steps) = (
            column(|range| &range.lower),
            column(|range| &range.upper),
            column(|range| &range.step),
        );
        format!(
            "{op} ({}) = ({lower}) to ({upper}) step ({steps})",
            list(self.variables())
        )
    }
}

fn target(w: &Writer) -> Var {
    alias(
        w,
        &buffer_of(w, &shape(w, Kind::MemRef, w.one_of([1, 1, 1, 2, 2, 2, 3]))),
    )
}

pub(super) fn single(w: &Writer) -> Option<()> {
    let target = Some(target(w)).filter(|target| target.ty.rank() > 0)?;
    let (space, source) = (
        Space::over(w, &target),
        w.chance(75).then(|| buffer_beside(w, &target)),
    );
    let op = w.one_of(["scf.parallel", "scf.parallel", "scf.forall"]);
    space.write(w, op, &|| space.assign(w, source.as_ref(), &target))
}

/// Two loops over one space, of which the second reads what the first wrote or writes what it read.
pub(super) fn siblings(w: &Writer) -> Option<()> {
    let shared = Some(target(w)).filter(|target| target.ty.rank() > 0)?;
    let (space, first) = (Space::over(w, &shared), buffer_beside(w, &shared));
    let op = w.one_of([
        "scf.parallel",
        "scf.parallel",
        "scf.parallel",
        "scf.parallel",
        "scf.forall",
    ]);
    let seen = w
        .chance(30)
        .then(|| view(w, &shared))
        .flatten()
        .unwrap_or_else(|| shared.clone());
    let last = if w.chance(35) {
        first.clone()
    } else {
        buffer_beside(w, &shared)
    };
    space.write(w, op, &|| {
        space.assign(w, w.chance(60).then_some(&first), &shared)
    })?;
    if w.chance(10) {
        crate::writing::statement(w)?;
    }
    match w.chance(85) {
        true => space.write(w, op, &|| space.assign(w, Some(&seen), &last)),
        false => space.write(w, op, &|| space.assign(w, Some(&last), &seen)),
    }
}

pub(super) fn reducing(w: &Writer) -> Option<()> {
    let source = Some(target(w)).filter(|source| source.ty.rank() > 0)?;
    let (space, ty, count) = (
        Space::over(w, &source),
        source.ty.element_type(),
        w.one_of([1, 1, 1, 2]),
    );
    let starts = list((0..count).map(|_| scalar(w)));
    let types = vec![ty.clone(); count];
    let body = w.region(&space.variables(), || {
        let terms = list((0..count).map(|_| combine(w, &[load(w, &source)])));
        let combiner = |_| {
            let [lhs, rhs, result] = [(); 3].map(|()| w.fresh(&ty));
            let op = reduction(w, &ty);
            format!("{{\n^bb0({lhs}: {ty}, {rhs}: {ty}):\n{result} = {op} {lhs}, {rhs} : {ty}\nscf.reduce.return {result} : {ty}\n}}")
        };
        w.op(format!("scf.reduce({terms} : {}) {}", list(&types), list((0..count).map(combiner))));
        Some(())
    })?;
    let text = format!(
        "{} init ({starts}) -> ({}) {{\n{body}}}",
        space.header(w, "scf.parallel"),
        list(&types)
    );
    keep(w, &w.values(&types, text)[0]);
    Some(())
}

/// Iterations that meet in one cell, but only through atomic sums.
pub(super) fn histogram(w: &Writer) -> Option<()> {
    let target = Some(buffer(w)).filter(|target| !target.ty.is_float())?;
    let ty = target.ty.element_type();
    Space(vec![Range::new(w, 4)]).write(w, "scf.parallel", &|| {
        let (value, cell) = (scalar(w), indices(w, &target.ty));
        w.value(
            &ty,
            format!(
                "memref.atomic_rmw addi {value}, {target}[{cell}] : ({ty}, {}) -> {ty}",
                target.ty
            ),
        );
        Some(())
    })
}
