//! What stands inside loop nests.

use super::algebra::Expression;
use super::expressions::{applied_map, applied_set, apply, subscripts};
use super::nests::{Loop, guarded};
use crate::memref::recipes::{alias, atomic_update, temporary};
use crate::writing::{
    self, Kind, Layout, Recipe, Ty, Var, Writer, buffer, combine, computed, keep, list, operand,
    reduction, scalar, size, types_of,
};

pub(super) const STATEMENTS: &[(u32, Recipe)] = &[
    (10, assignment),
    (5, same_cell),
    (4, |w| guarded(w, &|| assignment(w))),
    (2, chosen_value),
    (4, reduction_loop),
    (3, index_arithmetic),
    (2, writing::statement),
    (2, scratch_cell),
    (2, call),
    (1, |w| crate::scf::recipes::around(w, &|| assignment(w))),
    (1, temporary),
    (1, atomic_update),
    (1, prefetch),
];

/// `%buffer[subscripts] : type`.
pub(super) fn cell(buffer: &Var, subscripts: &[Expression]) -> String {
    format!("{buffer}[{}] : {}", list(subscripts), buffer.ty)
}

/// A cell of `buffer`, and the dialect that accesses it. Few accesses are not affine.
fn any_cell(w: &Writer, buffer: &Var) -> (&'static str, String) {
    let (subscripts, form) = (subscripts(w, &buffer.ty.shape()), w.below(20));
    if form > 1 {
        return ("affine", cell(buffer, &subscripts));
    }
    let indices = list(subscripts.iter().map(|subscript| apply(w, subscript)));
    (
        ["memref", "affine"][form],
        format!("{buffer}[{indices}] : {}", buffer.ty),
    )
}

pub(super) fn load(w: &Writer, source: &Var) -> Var {
    let (dialect, cell) = any_cell(w, source);
    w.value(&source.ty.element_type(), format!("{dialect}.load {cell}"))
}

pub(super) fn store(w: &Writer, value: &Var, target: &Var) {
    let (dialect, cell) = any_cell(w, target);
    w.op(format!("{dialect}.store {value}, {cell}"));
}

/// Stores a function of one cell of each source.
pub(super) fn assign(w: &Writer, sources: &[Var], target: &Var) {
    let loaded = Vec::from_iter(sources.iter().map(|source| load(w, source)));
    store(w, &computed(w, &loaded), target);
}

pub(super) fn assignment(w: &Writer) -> Option<()> {
    let sources = Vec::from_iter((0..w.one_of([0, 1, 1, 1, 2])).map(|_| buffer(w)));
    assign(w, &sources, &buffer(w));
    Some(())
}

/// Accesses that start at one cell, some of them of vectors, with other writes between them.
pub(super) fn same_cell(w: &Writer) -> Option<()> {
    let target = buffer(w);
    let mut room = target.ty.shape();
    let mut widest = 0;
    if let Some(last) = room
        .last_mut()
        .filter(|_| target.ty.layout == Layout::Identity && w.chance(30))
    {
        widest = w.between(1, 4.min(*last));
        *last -= widest - 1;
    }
    let cell = cell(&target, &subscripts(w, &room));
    let count = w.between(2, 3);
    for position in 1..=count {
        let (ty, prefix, suffix) =
            match Ty::fixed(Kind::Vector, &[w.between(1, widest)], target.ty.element) {
                vector if widest > 0 && w.chance(80) => {
                    (vector.clone(), "vector_", format!(", {vector}"))
                }
                _ => (target.ty.element_type(), "", String::new()),
            };
        if w.chance(55) {
            w.op(format!(
                "affine.{prefix}store {}, {cell}{suffix}",
                combine(w, &[operand(w, &ty)])
            ));
        } else {
            let loaded = w.value(&ty, format!("affine.{prefix}load {cell}{suffix}"));
            if ty.kind == Kind::Scalar {
                store(w, &loaded, &buffer(w));
            }
        }
        let interfere = || {
            store(w, &scalar(w), &alias(w, &target));
            Some(())
        };
        match w.below(12) {
            _ if position == count => {}
            0 | 1 => interfere()?,
            2 => guarded(w, &interfere)?,
            3 => super::Nest::over(w, &target).write(w, &|| (), &interfere)?,
            4 => call(w)?,
            _ => {}
        }
    }
    Some(())
}

/// An `affine.if` with a result.
fn chosen_value(w: &Writer) -> Option<()> {
    let (set, ty) = (applied_set(w), Ty::scalar(w.settings.element));
    let arm = || {
        w.region(&[], || {
            let value = if w.chance(50) {
                load(w, &buffer(w))
            } else {
                scalar(w)
            };
            w.op(format!("affine.yield {value} : {ty}"));
            Some(())
        })
    };
    let chosen = w.value(
        &ty,
        format!(
            "affine.if {set} -> {ty} {{\n{}}} else {{\n{}}}",
            arm()?,
            arm()?
        ),
    );
    store(w, &chosen, &buffer(w));
    Some(())
}

/// A loop that carries values. Most are plain reductions, and some also use or swap what they carry.
pub(super) fn reduction_loop(w: &Writer) -> Option<()> {
    let source = buffer(w);
    let ty = source.ty.element_type();
    let Loop { variable, bounds } = Loop::any(w, source.ty.shape().pop().unwrap_or(2), None);
    let carried = Vec::from_iter((0..w.one_of([1, 1, 1, 2])).map(|_| w.fresh(&ty)));
    let start = |value| {
        format!(
            "{value} = {}",
            w.one_of([writing::constant, operand])(w, &ty)
        )
    };
    let starts = list(carried.iter().map(start));
    let body = w.region(std::slice::from_ref(&variable), || {
        let next = |sum: &Var| match w.below(12) {
            0 => carried[w.below(carried.len())].clone(),
            1 => scalar(w),
            2 | 3 => combine(w, &[sum.clone(), load(w, &source)]),
            _ => {
                let term = combine(w, &[load(w, &source)]);
                w.value(&ty, format!("{} {sum}, {term} : {ty}", reduction(w, &ty)))
            }
        };
        let next = Vec::from_iter(carried.iter().map(next));
        if w.chance(15) {
            store(w, w.one_of([&carried[0], &next[0]]), &buffer(w));
        }
        w.op(format!(
            "affine.yield {} : {}",
            list(&next),
            types_of(&next)
        ));
        Some(())
    })?;
    let text = format!(
        "affine.for {variable} = {bounds} iter_args({starts}) -> ({}) {{\n{body}}}",
        types_of(&carried)
    );
    for result in w.values(&vec![ty; carried.len()], text) {
        if w.depth() > 0 {
            store(w, &result, &buffer(w));
        }
    }
    Some(())
}

/// Stores an index as a number, so that a wrong one shows.
pub(crate) fn keep_index(w: &Writer, index: &Var) {
    let ty = Ty::scalar(w.settings.element);
    if w.depth() == 0 {
        return w.observe(index);
    }
    let integer = if ty.is_float() {
        Ty::scalar("i32")
    } else {
        ty.clone()
    };
    let mut number = w.value(
        &integer,
        format!("arith.index_cast {index} : index to {integer}"),
    );
    if ty.is_float() {
        number = w.value(&ty, format!("arith.sitofp {number} : i32 to {ty}"));
    }
    store(w, &number, &buffer(w));
}

pub(super) fn index_arithmetic(w: &Writer) -> Option<()> {
    let result = match w.below(6) {
        0 | 1 => apply(w, &Expression::compound(w)),
        2 | 3 => {
            let other = if w.chance(50) {
                Expression::constant(w.between(0, 3))
            } else {
                Expression::compound(w)
            };
            let map = applied_map(&[Expression::compound(w), other]);
            w.value(
                &Ty::INDEX,
                format!("affine.{} {map}", w.one_of(["min", "max"])),
            )
        }
        _ => regrouped(w),
    };
    keep_index(w, &result);
    Some(())
}

/// Splits an index into digits, joins digits into an index, or does both.
fn regrouped(w: &Writer) -> Var {
    let sizes = Vec::from_iter((0..w.between(2, 3)).map(|_| size(w).min(4)));
    let radix = |&size: &i64| writing::mixed(w, writing::extent(w, size));
    let basis = |sizes: &[i64]| list(sizes[w.below(2)..].iter().map(radix));
    let digit = |size: i64| apply(w, &Expression::any_operand(w).fitted(w, size));
    let digits = match w.chance(60) {
        true => {
            let whole = digit(sizes.iter().product());
            let types = vec![Ty::INDEX; sizes.len()];
            w.values(
                &types,
                format!(
                    "affine.delinearize_index {whole} into ({}) : {}",
                    basis(&sizes),
                    list(&types)
                ),
            )
        }
        false => sizes.iter().map(|&size| digit(size)).collect(),
    };
    let order = if w.chance(70) {
        (0..sizes.len()).collect()
    } else {
        w.permutation(sizes.len())
    };
    let (digits, sizes): (Vec<&Var>, Vec<i64>) = order
        .into_iter()
        .map(|axis| (&digits[axis], sizes[axis]))
        .unzip();
    let disjoint = w.one_of(["", "disjoint "]);
    w.value(
        &Ty::INDEX,
        format!(
            "affine.linearize_index {disjoint}[{}] by ({}) : index",
            list(digits),
            basis(&sizes)
        ),
    )
}

/// A value that passes through a local buffer of one cell.
fn scratch_cell(w: &Writer) -> Option<()> {
    let local = w.fresh(&Ty::fixed(
        Kind::MemRef,
        &[1][..w.below(2)],
        w.settings.element,
    ));
    let allocate = || {
        w.op(format!(
            "{local} = memref.{}() : {}",
            w.one_of(["alloc", "alloca"]),
            local.ty
        ))
    };
    if w.chance(50) {
        w.at_entry(allocate)
    } else {
        allocate()
    }
    assign(w, &[buffer(w)], &local);
    if w.chance(30) {
        guarded(w, &|| {
            assign(w, std::slice::from_ref(&local), &local);
            Some(())
        })?;
    }
    assign(w, &[local], &buffer(w));
    Some(())
}

/// An assignment that a callee hides from the analysis of dependences.
pub(super) fn call(w: &Writer) -> Option<()> {
    let callee = w.outline(|| match w.chance(75) {
        true => assignment(w).map(|()| Vec::new()),
        false => Some(vec![load(w, &buffer(w))]),
    })?;
    crate::func::recipes::call(w, &callee)
        .iter()
        .for_each(|result| keep(w, result));
    Some(())
}

fn prefetch(w: &Writer) -> Option<()> {
    let source = buffer(w);
    let ahead = list(subscripts(w, &source.ty.shape()));
    w.op(format!(
        "affine.prefetch {source}[{ahead}], read, locality<3>, data : {}",
        source.ty
    ));
    assign(w, &[source], &buffer(w));
    Some(())
}
