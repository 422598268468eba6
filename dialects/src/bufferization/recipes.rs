//! Recipes for programs in which it matters which tensors share a buffer.

use crate::linalg::recipes::{fill, generic, transpose};
use crate::scf::carrying::{branch, counted_loop, loop_around, tiled_loop, updated, while_loop};
use crate::tensor::recipes::elements::{create, insert};
use crate::tensor::recipes::reshapes::{cast, collapse, expand, reshape};
use crate::tensor::recipes::slices::{concat, extract_slice, insert_slice, pad, slice_twice};
use crate::vector::recipes::transfers;
use crate::writing::{Kind::Tensor, *};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        name: "in-place-updates",
        dialects: &["bufferization", "tensor"],
        recipes: &[
            (8, insert),
            (8, read_again),
            (4, slice_twice),
            (3, insert_slice),
            (3, extract_slice),
            (4, create),
            (3, alloc_tensor),
            (3, materialize),
            (2, through_buffer),
            (3, call),
            (3, fill),
            (3, generic),
            (1, transpose),
            (1, cast),
            (1, collapse),
            (1, expand),
            (1, reshape),
            (1, pad),
            (1, concat),
            (1, transfers::write),
            (2, select),
            (4, |w| {
                in_turn(
                    w,
                    &[
                        w.one_of([fill, generic]),
                        w.one_of([insert_slice, materialize]),
                    ],
                )
            }),
            (3, |w| counted_loop(w, Tensor)),
            (2, |w| {
                loop_around(w, Tensor, |w| in_turn(w, &[create, insert]))
            }),
            (3, |w| branch(w, Tensor)),
            (1, |w| while_loop(w, Tensor)),
            (2, tiled_loop),
        ],
        length: (2, 3),
    },
    Family {
        name: "deallocations",
        dialects: &["bufferization", "memref"],
        recipes: &[(1, dealloc)],
        length: (1, 1),
    },
];

/// Uses an older tensor, which an update in place would have overwritten.
fn read_again(w: &Writer) -> Option<()> {
    let mut older = w.all(|value| value.ty.kind == Tensor);
    older.pop();
    let old = w.pick(&older)?;
    match w.depth() == 0 && w.chance(50) {
        true => w.observe(old),
        false => drop(element_of(w, old)),
    }
    Some(())
}

fn select(w: &Writer) -> Option<()> {
    let first = current(w, Tensor, 0..=3)?;
    let (ty, condition) = (&first.ty, condition(w));
    let text = format!("arith.select {condition}, {first}, {} : {ty}", input(w, ty));
    link(w, ty, text)
}

fn alloc_tensor(w: &Writer) -> Option<()> {
    let source = current(w, Tensor, 0..=3)?;
    let ty = &source.ty;
    if w.chance(60) {
        return link(
            w,
            ty,
            format!("bufferization.alloc_tensor() copy({source}) : {ty}"),
        );
    }
    let new = w.value(
        ty,
        format!(
            "bufferization.alloc_tensor({}) : {ty}",
            dynamic_sizes(w, ty)
        ),
    );
    link(
        w,
        ty,
        format!("linalg.copy ins({source} : {ty}) outs({new} : {ty}) -> {ty}"),
    )
}

fn materialize(w: &Writer) -> Option<()> {
    (w.depth() == 0).then_some(())?;
    let source = current(w, Tensor, 0..=3)?;
    let (ty, op) = (&source.ty, "bufferization.materialize_in_destination");
    if w.chance(50) {
        let target = new_buffer(w, &buffer_type(ty));
        let types = format!("({ty}, {}) -> ()", target.ty);
        w.op(format!("{op} {source} in writable {target} : {types}"));
        return Some(());
    }
    // Bufferization refuses this op if it must copy, so no later op may use either tensor.
    let (target, result, sizes) = (w.fresh(ty), w.fresh(ty), dynamic_sizes(w, ty));
    w.op(format!("{target} = tensor.empty({sizes}) : {ty}"));
    w.op(format!(
        "{result} = {op} {source} in {target} : ({ty}, {ty}) -> {ty}"
    ));
    w.observe(&result);
    Some(())
}

fn buffer_type(tensor: &Ty) -> Ty {
    Ty::new(Kind::MemRef, tensor.sizes.clone(), tensor.element)
}

/// Reads a tensor through a buffer that nothing else uses.
fn through_buffer(w: &Writer) -> Option<()> {
    let source = current(w, Tensor, 0..=3)?;
    let (ty, buffer) = (&source.ty, w.fresh(&buffer_type(&source.ty)));
    w.op(format!(
        "{buffer} = bufferization.to_buffer {source} read_only : {ty} to {}",
        buffer.ty
    ));
    match w.below(3) {
        0 => drop(element_of(w, &buffer)),
        1 if ty.rank() > 0 => drop(size_of(w, &buffer, w.below(ty.rank()))),
        _ => {
            let copy = w.fresh(&buffer.ty);
            w.op(format!(
                "{copy} = memref.alloc({}) : {}",
                dynamic_sizes(w, ty),
                copy.ty
            ));
            w.op(format!(
                "memref.copy {buffer}, {copy} : {0} to {0}",
                copy.ty
            ));
            w.value(
                ty,
                format!(
                    "bufferization.to_tensor {copy} restrict : {} to {ty}",
                    copy.ty
                ),
            );
        }
    }
    Some(())
}

fn call(w: &Writer) -> Option<()> {
    (w.depth() < 2).then_some(())?;
    let source = current(w, Tensor, 0..=3)?;
    let callee = w.outline(|| {
        w.grow(1 + w.below(2));
        let other = w.chance(25).then(|| operand(w, &source.ty));
        Some(
            [updated(w, &source, Tensor)]
                .into_iter()
                .chain(other)
                .collect(),
        )
    })?;
    let Callee {
        symbol,
        arguments,
        results,
    } = &callee;
    let types = Vec::from_iter(results.iter().map(|result| result.ty.clone()));
    w.values(
        &types,
        format!(
            "func.call {symbol}({}) : ({}) -> ({})",
            list(arguments),
            types_of(arguments),
            types_of(results)
        ),
    );
    Some(())
}

/// Frees some of a few allocations, and retains some that may be the same ones.
fn dealloc(w: &Writer) -> Option<()> {
    let ty = Ty::fixed(Kind::MemRef, &[2], w.settings.element);
    let mut buffers =
        Vec::from_iter((0..=w.below(2)).map(|_| w.value(&ty, format!("memref.alloc() : {ty}"))));
    for _ in 0..w.below(3) {
        let (first, second) = (w.pick(&buffers)?, w.pick(&buffers)?);
        let text = match w.below(4) {
            0 => format!("memref.cast {first} : {ty} to {ty}"),
            _ => format!("arith.select {}, {first}, {second} : {ty}", condition(w)),
        };
        buffers.push(w.value(&ty, text));
    }
    let freed = Vec::from_iter((0..=w.below(3)).filter_map(|_| w.pick(&buffers).cloned()));
    if w.chance(30) {
        buffers.push(w.argument(w.fresh(&ty)));
    }
    let retained = Vec::from_iter((0..=w.below(3)).filter_map(|_| w.pick(&buffers).cloned()));
    let conditions = list(freed.iter().map(|_| condition(w)));
    let [freed_list, retained_list] =
        [&freed, &retained].map(|buffers| format!("{} : {}", list(buffers), types_of(buffers)));
    w.values(
        &vec![Ty::BOOL; retained.len()],
        format!("bufferization.dealloc ({freed_list}) if ({conditions}) retain ({retained_list})"),
    );
    if w.chance(50) {
        let (kept, element) = (w.pick(&retained)?, operand(w, &ty.element_type()));
        w.op(format!(
            "memref.store {element}, {kept}[{}] : {ty}",
            indices(w, &ty)
        ));
    }
    Some(())
}
