//! The families of affine loop nests: single ones, and siblings that share buffers.

mod algebra;
mod expressions;
mod nests;
mod statements;

use algebra::Expression;
use expressions::subscripts;
use nests::{Loop, Nest, guarded};
pub(crate) use statements::keep_index;
use statements::{STATEMENTS, assign, cell, load};

use crate::memref::recipes::{alias, used_view};
use crate::writing::{
    Family, Kind, Layout, Role, Ty, Var, Writer, buffer, buffer_beside, buffer_of, combine,
    dynamic_sizes, index, keep, list, scalar, shape, symbol,
};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        name: "affine-nests",
        dialects: &["affine"],
        recipes: &[
            (12, nest),
            (8, stencil),
            (3, statements::reduction_loop),
            (3, parallel),
            (3, statements::same_cell),
            (1, staged_copy),
            (1, |w| w.draw(STATEMENTS)),
            (1, |w| used_view(w).and_then(|()| nest(w))),
        ],
        length: (1, 1),
    },
    Family {
        name: "affine-siblings",
        dialects: &["affine"],
        recipes: &[
            (8, producers_and_consumers),
            (2, |w| nest(w).and_then(|()| nest(w))),
            (1, nested_siblings),
        ],
        length: (1, 1),
    },
];

/// Now and then, a statement that makes a nest imperfect or adds to its body.
fn seldom(w: &Writer) {
    if w.chance(5) {
        w.draw(STATEMENTS);
    }
}

fn nest(w: &Writer) -> Option<()> {
    let target = buffer(w);
    Nest::over(w, &target).write(w, &|| seldom(w), &|| {
        match w.below(3) {
            0 => w.draw(STATEMENTS)?,
            _ => assign(
                w,
                &Vec::from_iter((0..w.below(3)).map(|_| buffer(w))),
                &target,
            ),
        }
        if w.chance(25) {
            w.draw(STATEMENTS)?;
        }
        Some(())
    })
}

/// A nest that updates a buffer from its own neighbouring cells, so that its loops carry dependences.
fn stencil(w: &Writer) -> Option<()> {
    let sizes = Vec::from_iter((0..w.one_of([1, 2, 2, 2])).map(|_| w.between(3, 5)));
    let target = buffer_of(w, &Ty::fixed(Kind::MemRef, &sizes, w.settings.element));
    let mut inner = target.clone();
    inner.ty.sizes.iter_mut().for_each(|size| size.value -= 1);
    let nest = if w.chance(65) {
        Nest::exactly_over(w, &inner)
    } else {
        Nest::over(w, &inner)
    };
    let is_opaque = w.chance(10);
    let neighbour = || {
        let leads = nest
            .variables()
            .skip(nest.variables().count() - sizes.len());
        let lead = |variable| match is_opaque {
            true => Expression::of(variable).plus(Expression::opaque_zero(w)),
            false => Expression::of(variable),
        };
        cell(
            &target,
            &Vec::from_iter(
                leads
                    .zip(&sizes)
                    .map(|(variable, &size)| lead(variable).fitted(w, size)),
            ),
        )
    };
    let update = || {
        let read = |_| {
            w.value(
                &target.ty.element_type(),
                format!("affine.load {}", neighbour()),
            )
        };
        let mut inputs = Vec::from_iter((0..w.one_of([1, 1, 2])).map(read));
        inputs.extend(w.chance(15).then(|| load(w, &alias(w, &target))));
        w.op(format!(
            "affine.store {}, {}",
            combine(w, &inputs),
            neighbour()
        ));
        Some(())
    };
    nest.write(w, &|| seldom(w), &|| {
        if w.chance(10) {
            guarded(w, &update)
        } else {
            update()
        }
    })
}

/// A buffer like `source` that is not in scope, since its cells are not yet written.
fn unwritten(w: &Writer, source: &Var) -> Var {
    let local = w.fresh(&Ty {
        layout: Layout::Identity,
        ..source.ty.clone()
    });
    w.op(format!(
        "{local} = memref.alloc({}) : {}",
        dynamic_sizes(w, &local.ty),
        local.ty
    ));
    local
}

/// Nests of which each reads what an earlier one wrote, and may overwrite what that read.
fn producers_and_consumers(w: &Writer) -> Option<()> {
    let first = buffer(w);
    let is_local = w.chance(20);
    let mut shared = if is_local {
        unwritten(w, &first)
    } else {
        buffer_beside(w, &first)
    };
    let mut nest = if is_local {
        Nest::exactly_over(w, &shared)
    } else {
        Nest::over(w, &shared)
    };
    let stage = |nest: &Nest, sources: &[Var], target: &Var| {
        nest.write(w, &|| seldom(w), &|| {
            seldom(w);
            assign(w, sources, target);
            seldom(w);
            Some(())
        })
    };
    stage(
        &nest,
        &std::slice::from_ref(&first)[..w.one_of([0, 1, 1])],
        &shared,
    )?;
    for _ in 0..w.one_of([1, 1, 1, 2]) {
        match w.below(12) {
            0 => w.draw(STATEMENTS)?,
            1 => crate::writing::store(w, &scalar(w), &alias(w, &shared)),
            2 => keep(w, &load(w, &alias(w, &shared))),
            _ => {}
        }
        if w.chance(35) {
            nest = Nest::over(w, &shared);
        }
        let mut sources = vec![alias(w, &shared)];
        sources.extend(w.chance(20).then(|| buffer(w)));
        let target = match w.below(6) {
            0 | 1 => first.clone(),
            2 if !is_local => shared.clone(),
            _ => buffer_beside(w, &shared),
        };
        stage(&nest, &sources, &target)?;
        if w.chance(50) {
            shared = target;
        }
    }
    Some(())
}

fn nested_siblings(w: &Writer) -> Option<()> {
    let Loop { variable, bounds } = Loop::any(w, 2, None);
    let body = w.region(std::slice::from_ref(&variable), || {
        producers_and_consumers(w)
    })?;
    w.op(format!("affine.for {variable} = {bounds} {{\n{body}}}"));
    Some(())
}

/// Fills every cell of `middle` from `source`, and then reads it into `target`.
pub(crate) fn pass_through(w: &Writer, source: &Var, middle: &Var, target: &Var) -> Option<()> {
    let whole = Nest::exactly_over(w, middle);
    whole.write(w, &|| (), &|| {
        let own = Vec::from_iter(whole.variables().map(Expression::of));
        w.op(format!(
            "affine.store {}, {}",
            load(w, source),
            cell(middle, &own)
        ));
        Some(())
    })?;
    Nest::over(w, middle).write(w, &|| (), &|| {
        assign(w, std::slice::from_ref(middle), target);
        Some(())
    })
}

/// An `affine.parallel` in which each iteration writes a cell of its own, or adds to a reduction.
fn parallel(w: &Writer) -> Option<()> {
    let target = Some(buffer(w)).filter(|target| target.ty.rank() > 0)?;
    let (source, ty) = (buffer_beside(w, &target), target.ty.element_type());
    let (mut variables, mut own, mut bounds) = (Vec::new(), Vec::new(), [const { Vec::new() }; 3]);
    for size in target.ty.shape() {
        let low = w.one_of([0, 0, 0, 1, -2]);
        let end = low + size;
        let upper = match w.below(8) {
            0 => format!("symbol({})", symbol(w, low, end)),
            1 => format!("min(symbol({}), {end})", symbol(w, low, end + 1)),
            _ => w.one_of([end, end, end, end - 1]).to_string(),
        };
        let row = [
            low.to_string(),
            upper,
            w.one_of([1, 1, 1, 2, 3]).to_string(),
        ];
        bounds
            .iter_mut()
            .zip(row)
            .for_each(|(column, entry)| column.push(entry));
        let variable = w
            .fresh(&Ty::INDEX)
            .within(low, end - 1)
            .with_role(Role::Dimension);
        own.push(Expression::of(&variable).shifted(-low));
        variables.push(variable);
    }
    let kind = w.chance(35).then(|| match ty.is_float() {
        true => w.one_of(["addf", "mulf", "maximumf"]),
        false => w.one_of(["addi", "addi", "muli", "andi", "ori"]),
    });
    let body = w.region(&variables, || {
        let mut inputs = vec![load(w, &source)];
        inputs.extend(
            w.chance(30)
                .then(|| w.value(&ty, format!("affine.load {}", cell(&target, &own)))),
        );
        let value = combine(w, &inputs);
        match kind {
            Some(_) => w.op(format!("affine.yield {value} : {ty}")),
            None => w.op(format!("affine.store {value}, {}", cell(&target, &own))),
        }
        Some(())
    })?;
    let [lower, upper, steps] = bounds.map(list);
    let header = format!(
        "affine.parallel ({}) = ({lower}) to ({upper}) step ({steps})",
        list(&variables)
    );
    match kind {
        Some(kind) => keep(
            w,
            &w.value(
                &ty,
                format!("{header} reduce (\"{kind}\") -> {ty} {{\n{body}}}"),
            ),
        ),
        None => w.op(format!("{header} {{\n{body}}}")),
    }
    Some(())
}

/// A loop that moves each cell to a faster memory by DMA before it uses it.
fn staged_copy(w: &Writer) -> Option<()> {
    let ty = Ty::fixed(
        Kind::MemRef,
        &shape(w, Kind::MemRef, 1).shape(),
        w.settings.element,
    );
    let (source, [fast, tag]) = (buffer_of(w, &ty), [(); 2].map(|()| w.fresh(&Ty::INDEX)));
    let (fast_type, tag_type) = (format!("memref<1x{}, 1>", ty.element), "memref<1xi32>");
    w.op(format!(
        "{fast} = memref.alloc() : {fast_type}\n{tag} = memref.alloc() : {tag_type}"
    ));
    let one = index(w, 1);
    Nest::over(w, &source).write(w, &|| (), &|| {
        let from = &subscripts(w, &ty.shape())[0];
        w.op(format!("affine.dma_start {source}[{from}], {fast}[0], {tag}[0], {one} : {ty}, {fast_type}, {tag_type}"));
        w.op(format!("affine.dma_wait {tag}[0], {one} : {tag_type}"));
        let moved = w.value(&ty.element_type(), format!("affine.load {fast}[0] : {fast_type}"));
        statements::store(w, &combine(w, &[moved]), &buffer(w));
        Some(())
    })
}
