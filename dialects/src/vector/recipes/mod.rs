//! Recipes for chains of vector ops, and for vectors in tensors and buffers.

mod memory;
mod rearrange;
mod reductions;
mod scalable;
pub(crate) mod transfers;

use crate::scf::carrying::{a_few, branch, counted_loop, loop_around, repeat, tiled_loop};
use crate::tensor::recipes::reshapes::cast;
use crate::tensor::recipes::slices::{extract_slice, insert_slice};
use crate::writing::Kind::{Tensor, Vector};
use crate::writing::{Family, elementwise, in_turn, statement};
use memory::{alias, gather_or_scatter, load_or_store, masked_access};
use rearrange::{
    bitcast, broadcast, create, create_mask, extract, extract_strided_slice, from_elements, insert,
    insert_strided_slice, interleave, shape_cast, shuffle, transpose,
};
use reductions::{contract, multi_reduction, outer_product, reduction, scan};
use transfers::{read, transfer_twice, update, write};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        name: "vector-shuffles",
        dialects: &["vector"],
        recipes: &[
            (8, extract),
            (6, insert),
            (5, extract_strided_slice),
            (4, insert_strided_slice),
            (6, broadcast),
            (6, shape_cast),
            (5, transpose),
            (4, shuffle),
            (3, bitcast),
            (3, from_elements),
            (2, interleave),
            (2, create),
            (2, create_mask),
            (3, |w| elementwise(w, Vector)),
        ],
        length: (2, 4),
    },
    Family {
        name: "vector-reductions",
        dialects: &["vector"],
        recipes: &[
            (8, reduction),
            (8, multi_reduction),
            (8, contract),
            (3, outer_product),
            (3, scan),
            (3, broadcast),
            (3, transpose),
            (1, shape_cast),
            (1, extract),
            (1, create),
            (4, |w| elementwise(w, Vector)),
            (1, |w| counted_loop(w, Vector)),
        ],
        length: (1, 3),
    },
    Family {
        name: "scalable-vectors",
        dialects: &["vector"],
        recipes: &[(1, scalable::chain)],
        length: (1, 1),
    },
    Family {
        name: "transfers-on-tensors",
        dialects: &["vector", "tensor"],
        recipes: &[
            (12, transfer_twice),
            (6, read),
            (7, write),
            (4, extract_slice),
            (4, insert_slice),
            (1, cast),
            (1, gather_or_scatter),
            (2, extract),
            (1, broadcast),
            (1, transpose),
            (1, shape_cast),
            (1, |w| elementwise(w, Vector)),
            (1, |w| counted_loop(w, Tensor)),
            (2, |w| loop_around(w, Tensor, transfer_twice)),
            (6, |w| loop_around(w, Tensor, update)),
            (2, |w| in_turn(w, &[write, insert_slice])),
            (1, |w| branch(w, Tensor)),
            (1, tiled_loop),
        ],
        length: (1, 3),
    },
    Family {
        name: "transfers-on-buffers",
        dialects: &["vector", "memref"],
        recipes: &[
            (12, transfer_twice),
            (6, read),
            (7, write),
            (3, alias),
            (4, |w| in_turn(w, &[alias, w.one_of([read, write])])),
            (2, statement),
            (2, load_or_store),
            (2, extract),
            (1, broadcast),
            (1, transpose),
            (1, shape_cast),
            (1, |w| elementwise(w, Vector)),
            (2, |w| repeat(w, a_few)),
            (2, |w| repeat(w, transfer_twice)),
            (3, |w| repeat(w, update)),
            (1, |w| counted_loop(w, Vector)),
            (1, |w| branch(w, Vector)),
        ],
        length: (1, 3),
    },
    Family {
        name: "vector-loads",
        dialects: &["vector", "memref"],
        recipes: &[
            (6, load_or_store),
            (8, masked_access),
            (6, gather_or_scatter),
            (5, alias),
            (1, statement),
            (2, extract),
            (1, broadcast),
            (1, |w| elementwise(w, Vector)),
            (1, |w| repeat(w, a_few)),
        ],
        length: (1, 3),
    },
];
