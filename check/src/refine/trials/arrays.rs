//! Chooses the tensors and buffers of an input: their sizes, strides, contents and overlap.

use fastrand::Rng;
use foldcheck_numbers::Bits;
use foldcheck_semantics::{
    Array, Dim, Element, Given, Input, Kind, Pattern, ValueType, cell_count,
};

use super::space::Space;

/// A constant of the program up to this suggests sizes, as a tile size or an unroll factor does.
const MAX_SIZE_CONSTANT: u64 = 130;

/// The bytes that a pointer has after it, until a run needs more.
const POINTED_BYTES: u64 = 32;

/// 0, 1, a small number, or one just around a constant or its double.
pub(super) fn size(random: &mut Rng, constants: &[Bits]) -> u64 {
    match random.u8(..32) {
        0 => 0,
        1..4 => 1,
        4..18 => random.u64(2..=5),
        18..22 => [6, 7, 8, 11, 13, 17][random.usize(..6)],
        _ => {
            let numbers = constants.iter().filter_map(Bits::to_u64);
            let fitting =
                Vec::from_iter(numbers.filter(|number| (2..=MAX_SIZE_CONSTANT).contains(number)));
            let constant = random.choice(fitting).unwrap_or(4);
            [
                constant - 1,
                constant,
                constant + 1,
                constant + 1,
                2 * constant + 1,
            ][random.usize(..5)]
        }
    }
}

/// An array of `ty` whose open sizes come from `size`.
pub(super) fn array(
    random: &mut Rng,
    ty: &ValueType,
    vscale: u64,
    size: &mut dyn FnMut(&mut Rng) -> u64,
) -> Array {
    let unranked = vec![Dim::Dynamic; random.usize(1..=3)];
    let shape = ty.shape.as_ref().unwrap_or(&unranked);
    let sizes = shape.iter().map(|dim| match ty.kind() {
        Some(Kind::Pointer) => POINTED_BYTES,
        _ => dim.size(vscale).unwrap_or_else(|| size(random)),
    });
    let mut array = Array::new(sizes.collect(), Pattern::Poison);
    // A stride that the type fixes bounds the sizes inside it.
    for _ in 0..4 * shape.len() {
        if array.check(ty, vscale).is_err() || array.grid(ty).is_nested() {
            break;
        }
        let open = Vec::from_iter(
            (0..shape.len()).filter(|&dim| shape[dim] == Dim::Dynamic && array.sizes[dim] > 1),
        );
        random
            .choice(open)
            .into_iter()
            .for_each(|dim| array.sizes[dim] /= 2);
    }
    array
}

/// Chooses the offset and the strides that the type leaves open: with gaps, and in any order.
pub(super) fn lay_out(random: &mut Rng, array: &mut Array, ty: &ValueType) {
    if ty.strided.is_none() {
        return;
    }
    (array.offset, array.strides) = (random.i64(0..=5), None);
    let (mut strides, rank) = (array.layout(ty).1, array.sizes.len());
    let fixed = &ty.strided.as_ref().expect("it is strided").1;
    let mut open = Vec::from_iter(
        (0..rank)
            .rev()
            .filter(|&dim| fixed[dim] == foldcheck_ir::DYNAMIC),
    );
    let mut next = open.first().map_or(1, |&dim| strides[dim]);
    if random.u8(..4) == 0 {
        random.shuffle(&mut open);
    }
    for dim in open {
        strides[dim] = next.saturating_add(random.i64(0..=2));
        next = strides[dim].saturating_mul(array.sizes[dim].max(1) as i64);
    }
    array.strides = Some(strides);
}

/// Contents in which every cell differs, counting on from `next`.
pub(super) fn counting(array: &Array, next: &mut i64) -> Pattern {
    let start = *next;
    *next += cell_count(&array.sizes).min(1000) as i64;
    Pattern::Count(start)
}

/// Positive whole numbers on which no order of summation rounds.
pub(super) fn small(random: &mut Rng) -> Pattern {
    Pattern::Random {
        low: 1,
        high: 7,
        seed: random.u64(..100),
    }
}

/// Contents of any sort but those two.
pub(super) fn unusual(random: &mut Rng) -> Pattern {
    let seed = random.u64(..100);
    match random.u8(..6) {
        0 => Pattern::Random {
            low: 0,
            high: 1,
            seed,
        },
        1 | 2 => Pattern::Random {
            low: -9,
            high: 9,
            seed,
        },
        3 | 4 => Pattern::Fractions(seed),
        _ => Pattern::Bits(seed),
    }
}

/// One special number in every cell, since some differences need that. `turn` chooses which.
pub(super) fn uniform(element: Element, turn: usize) -> Pattern {
    let width = element.width();
    let specials = match element {
        Element::Float(format) => [-0.0, f64::NAN, 0.0, f64::NEG_INFINITY, -1.0, f64::INFINITY]
            .map(|number| format.convert_from_f64(number).bits),
        _ => [
            Bits::zero(width),
            Bits::ones(width),
            Bits::signed_min(width),
            Bits::signed_max(width),
            Bits::one(width),
            Bits::from_i64(width, -2),
        ],
    };
    Pattern::Splat(specials[turn % specials.len()].clone())
}

/// Puts two leaves that may overlap into one block, at the same place or a little apart.
pub(super) fn overlap(random: &mut Rng, space: &Space, input: &mut Input, pair: [usize; 2]) {
    let known = pair
        .iter()
        .find_map(|&leaf| input.leaves[leaf].as_array()?.block);
    let (block, moved) = (known.unwrap_or(pair[0] as u64), pair[random.usize(..2)]);
    for leaf in pair {
        let ty = &space.types.leaves[leaf];
        if input.leaves[leaf] == Given::Initial {
            let global = array(random, ty, input.vscale, &mut |_| 1);
            input.leaves[leaf] = Array {
                pattern: Pattern::Count(1),
                ..global
            }
            .into();
        }
        if let Some(array) = input.leaves[leaf].as_array_mut() {
            let row = array
                .layout(ty)
                .1
                .first()
                .map_or(1, |stride| stride.unsigned_abs());
            let distances = if ty.kind() == Some(Kind::Pointer) {
                [0, 0, 8, 16]
            } else {
                [0, 0, 1, row]
            };
            let is_moved = leaf == moved && leaf < space.types.first_global();
            (array.block, array.base) = (
                Some(block),
                if is_moved {
                    distances[random.usize(..4)]
                } else {
                    0
                },
            );
        }
    }
}
