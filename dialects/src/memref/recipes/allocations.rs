//! Buffers that a function makes and frees, globals, and atomic updates.

use super::alias;
use crate::scf::recipes::{around, new_or_old};
use crate::writing::{
    Extent, Kind, Layout, Ty, Var, Writer, buffer, buffer_beside, buffer_of, combine, condition,
    copy, dynamic_sizes, elements, extent, index, indices, keep, list, load, scalar, shape, size,
    store,
};

/// Allocates a buffer that is not in scope, since its cells are not yet written or it is soon freed.
fn allocate(w: &Writer, op: &str, ty: &Ty) -> Var {
    let local = w.fresh(ty);
    let alignment = w.one_of(["", "", "", " {alignment = 64}"]);
    w.op(format!(
        "{local} = memref.{op}({}){alignment} : {ty}",
        dynamic_sizes(w, ty)
    ));
    local
}

fn free_sometimes(w: &Writer, local: &Var) {
    if w.chance(40) {
        w.op(format!("memref.dealloc {local} : {}", local.ty));
    }
}

/// A copy of a buffer that is worked on, and then read.
pub(crate) fn temporary(w: &Writer) -> Option<()> {
    let (source, op) = (buffer(w), w.one_of(["alloc", "alloc", "alloc", "alloca"]));
    let local = allocate(
        w,
        op,
        &Ty {
            layout: Layout::Identity,
            ..source.ty.clone()
        },
    );
    if w.chance(20) {
        store(w, &scalar(w), &buffer(w));
    }
    copy(w, &source, &local);
    let uses = w.region(std::slice::from_ref(&local), || {
        around(w, &|| {
            store(w, &combine(w, &[load(w, &buffer(w))]), &alias(w, &local));
            Some(())
        })?;
        match w.chance(50) {
            true => copy(w, &local, &source),
            false => store(w, &load(w, &local), &source),
        }
        Some(())
    })?;
    w.op(uses);
    if op == "alloc" {
        free_sometimes(w, &local);
    }
    Some(())
}

/// A few cells on the stack at constant indices, as promotion to registers wants them.
pub(super) fn variable(w: &Writer) -> Option<()> {
    let shape: &[i64] = w.one_of([&[][..], &[], &[], &[1], &[1], &[2], &[1, 2], &[2, 2]]);
    let ty = Ty::fixed(Kind::MemRef, shape, w.settings.element);
    let local = allocate(w, w.one_of(["alloca", "alloca", "alloca", "alloc"]), &ty);
    let cells = [(); 2].map(|()| list(shape.iter().map(|&size| index(w, w.between(0, size - 1)))));
    let write =
        |value: Var, cell: &str| w.op(format!("memref.store {value}, {local}[{cell}] : {ty}"));
    let read = |cell: &str| {
        w.value(
            &ty.element_type(),
            format!("memref.load {local}[{cell}] : {ty}"),
        )
    };
    write(scalar(w), &cells[0]);
    if cells[0] != cells[1] {
        write(scalar(w), &cells[1]);
    }
    let update = || {
        let value = combine(w, &[read(&cells[w.below(2)]), scalar(w)]);
        let cell = if w.chance(10) {
            indices(w, &ty)
        } else {
            cells[w.below(2)].clone()
        };
        write(value, &cell);
        Some(())
    };
    for _ in 0..w.one_of([1, 1, 2]) {
        match w.below(4) {
            0 | 1 if w.depth() == 0 => diamond(w, None, &|| update().map(|()| None)).map(drop)?,
            2 if w.depth() == 0 => cycle(w, &update)?,
            _ => around(w, &update)?,
        }
    }
    keep(w, &read(&cells[0]));
    Some(())
}

fn label(w: &Writer) -> String {
    w.fresh(&Ty::INDEX).to_string().replace('%', "^")
}

/// Two blocks that `arm` fills and that join again. Each passes on a value of `ty`, if there is one.
fn diamond(
    w: &Writer,
    ty: Option<&Ty>,
    arm: &dyn Fn() -> Option<Option<Var>>,
) -> Option<Option<Var>> {
    let ([first, second, join], mut passed) = ([(); 3].map(|()| label(w)), Vec::new());
    w.op(format!("cf.cond_br {}, {first}, {second}", condition(w)));
    for block in [&first, &second] {
        let text = w.region(&[], || {
            let is_empty = ty.is_none() && w.chance(30);
            match if is_empty { None } else { arm()? } {
                Some(value) => {
                    w.op(format!("cf.br {join}({value} : {})", value.ty));
                    passed.push(value);
                }
                None => w.op(format!("cf.br {join}")),
            }
            Some(())
        })?;
        w.op(format!("{block}:\n{text}"));
    }
    let joined = ty.map(|ty| w.bind(w.fresh(ty).viewing(&Vec::from_iter(&passed))));
    w.op(format!(
        "{join}({}):",
        list(joined.iter().map(Var::declaration))
    ));
    Some(joined)
}

/// A block that `fill` fills, and that runs up to three times.
fn cycle(w: &Writer, fill: &dyn Fn() -> Option<()>) -> Option<()> {
    let ([body, exit], trips) = ([(); 2].map(|()| label(w)), w.between(1, 3));
    let counter = w.fresh(&Ty::INDEX).within(0, trips - 1);
    w.op(format!(
        "cf.br {body}({} : index)\n{body}({}):",
        index(w, 0),
        counter.declaration()
    ));
    w.op(w.region(std::slice::from_ref(&counter), || {
        fill()?;
        let next = w.value(
            &Ty::INDEX,
            format!("arith.addi {counter}, {} : index", index(w, 1)),
        );
        let goes_on = w.value(
            &Ty::BOOL,
            format!("arith.cmpi slt, {next}, {} : index", index(w, trips)),
        );
        w.op(format!(
            "cf.cond_br {goes_on}, {body}({next} : index), {exit}\n{exit}:"
        ));
        Some(())
    })?);
    Some(())
}

/// A buffer that is passed to a block.
pub(super) fn branches(w: &Writer) -> Option<()> {
    (w.depth() == 0).then_some(())?;
    let source = buffer_of(w, &shape(w, Kind::MemRef, 1));
    let joined = diamond(w, Some(&source.ty), &|| Some(Some(new_or_old(w, &source))))??;
    store(
        w,
        &combine(w, &[load(w, &joined)]),
        &w.one_of([joined.clone(), source]),
    );
    keep(w, &load(w, &joined));
    Some(())
}

pub(super) fn reallocation(w: &Writer) -> Option<()> {
    let source = buffer_of(w, &shape(w, Kind::MemRef, 1));
    let old = allocate(w, "alloc", &source.ty);
    copy(w, &source, &old);
    // A buffer that does not grow may stay in place, and a run with that choice refutes nothing.
    let length = if w.chance(80) {
        old.ty.sizes[0].value + w.between(1, 3)
    } else {
        size(w)
    };
    let new = w.fresh(&Ty::new(
        Kind::MemRef,
        [extent(w, length)],
        source.ty.element,
    ));
    let sizes = if new.ty.is_static() {
        String::new()
    } else {
        format!("({})", dynamic_sizes(w, &new.ty))
    };
    w.op(format!(
        "{new} = memref.realloc {old}{sizes} : {} to {}",
        old.ty, new.ty
    ));
    if w.chance(50) {
        store(w, &scalar(w), &new);
    }
    let kept = Extent::fixed(old.ty.sizes[0].value.min(new.ty.sizes[0].value));
    let cell = indices(w, &Ty::new(Kind::MemRef, [kept], new.ty.element));
    keep(
        w,
        &w.value(
            &new.ty.element_type(),
            format!("memref.load {new}[{cell}] : {}", new.ty),
        ),
    );
    free_sometimes(w, &new);
    Some(())
}

pub(super) fn scope(w: &Writer) -> Option<()> {
    let ty = Ty::scalar(w.settings.element);
    let body = w.region(&[], || {
        w.grow(1);
        w.op(format!("memref.alloca_scope.return {} : {ty}", scalar(w)));
        Some(())
    })?;
    keep(
        w,
        &w.value(&ty, format!("memref.alloca_scope -> {ty} {{\n{body}}}")),
    );
    Some(())
}

/// A buffer whose layout is a map, which only affine accesses can be normalized through.
pub(super) fn mapped_layout(w: &Writer) -> Option<()> {
    const MAPS: [(usize, &str); 8] = [
        (1, "(i) -> (i floordiv 2, i mod 2)"),
        (1, "(i) -> (i mod 3, i floordiv 3)"),
        (1, "(i) -> (i * 2)"),
        (1, "(i) -> (i + 1)"),
        (2, "(i, j) -> (j, i)"),
        (2, "(i, j) -> (i * 8 + j)"),
        (2, "(i, j) -> (i, j floordiv 4, j mod 4)"),
        (
            2,
            "(i, j) -> (i floordiv 2, j floordiv 2, i mod 2, j mod 2)",
        ),
    ];
    let (rank, map) = w.one_of(MAPS);
    let plain = Ty::fixed(
        Kind::MemRef,
        &shape(w, Kind::MemRef, rank).shape(),
        w.settings.element,
    );
    let source = buffer_of(w, &plain);
    let local = allocate(
        w,
        "alloc",
        &Ty {
            layout: Layout::Map(map),
            ..plain
        },
    );
    crate::affine::recipes::pass_through(w, &source, &local, &buffer_beside(w, &source))?;
    free_sometimes(w, &local);
    Some(())
}

pub(crate) fn atomic_update(w: &Writer) -> Option<()> {
    let (target, value) = (alias(w, &buffer(w)), scalar(w));
    let kind = match value.ty.is_float() {
        true => w.one_of([
            "addf", "mulf", "maximumf", "minimumf", "maxnumf", "minnumf", "assign",
        ]),
        false => w.one_of([
            "addi", "muli", "andi", "ori", "maxs", "maxu", "mins", "minu", "assign",
        ]),
    };
    let (ty, cell) = (&value.ty, indices(w, &target.ty));
    w.value(
        ty,
        format!(
            "memref.atomic_rmw {kind} {value}, {target}[{cell}] : ({ty}, {}) -> {ty}",
            target.ty
        ),
    );
    Some(())
}

pub(super) fn generic_atomic_update(w: &Writer) -> Option<()> {
    let target = buffer(w);
    let (cell, old) = (indices(w, &target.ty), w.fresh(&target.ty.element_type()));
    let body = w.region(std::slice::from_ref(&old), || {
        w.op(format!(
            "memref.atomic_yield {} : {}",
            combine(w, &[old.clone(), scalar(w)]),
            old.ty
        ));
        Some(())
    })?;
    let header = format!("memref.generic_atomic_rmw {target}[{cell}] : {}", target.ty);
    w.value(
        &old.ty,
        format!("{header} {{\n^bb0({}):\n{body}}}", old.declaration()),
    );
    Some(())
}

/// Reads a table that nothing may write.
pub(crate) fn constant_global(w: &Writer) -> Option<()> {
    let ty = Ty::fixed(
        Kind::MemRef,
        &shape(w, Kind::MemRef, w.one_of([1, 1, 2, 0])).shape(),
        w.settings.element,
    );
    let contents = elements(
        w,
        &ty,
        if w.chance(30) { Vec::new() } else { ty.shape() }.as_slice(),
    );
    let symbol = w.symbol(|symbol| {
        format!("memref.global \"private\" constant {symbol} : {ty} = dense<{contents}>")
    });
    let table = w.fresh(&ty);
    w.op(format!("{table} = memref.get_global {symbol} : {ty}"));
    match w.chance(25) {
        true => copy(w, &table, &buffer_beside(w, &table)),
        false => keep(w, &load(w, &table)),
    }
    Some(())
}
