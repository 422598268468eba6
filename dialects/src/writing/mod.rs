//! What the recipes of [families](foldcheck_ir::family) share, in this crate and outside it.
//!
//! Each helper gives a value that is in scope, and writes the ops for it if there is none. All
//! sizes are at least 1, and all arithmetic is free of poison and UB.

mod access;
mod buffers;
mod chains;
mod indices;
mod scalars;

pub use access::{buffer_beside, computed, copy, keep, load, scalar, statement, store};
pub use buffers::{buffer, buffer_of, global, new_buffer};
pub use chains::{
    affine_map, at_positions, current, destination, element_count, element_of, elementwise,
    factors, in_turn, input, is_small, link, mixed_list, newest, reshaped, resized, subset, wider,
    with_element, without_positions,
};
pub use foldcheck_ir::family::{
    Callee, Extent, Family, Kind, Layout, Recipe, Role, Ty, Var, Writer, list, types_of,
};
pub use indices::{
    Slice, dynamic_sizes, extent, index, index_within, indices, mixed, shape, size, size_of, symbol,
};
pub use scalars::{combine, condition, constant, elements, mask, operand, reduction};
