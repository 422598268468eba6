//! Recipes for chains of tensor ops.

pub(crate) mod elements;
pub(crate) mod reshapes;
pub(crate) mod slices;

use crate::scf::carrying::{branch, counted_loop, loop_around, tiled_loop, while_loop};
use crate::writing::{Family, Kind::Tensor, elementwise, in_turn};
use elements::{create, dim, extract, insert};
use reshapes::{cast, collapse, expand, reshape, reshape_twice};
use slices::{concat, extract_slice, insert_slice, pad, slice_twice};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        name: "tensor-slices",
        dialects: &["tensor"],
        recipes: &[
            (8, extract_slice),
            (6, insert_slice),
            (5, slice_twice),
            (5, pad),
            (3, concat),
            (3, cast),
            (3, create),
            (3, extract),
            (2, insert),
            (2, dim),
            (1, collapse),
            (1, expand),
            (1, |w| elementwise(w, Tensor)),
        ],
        length: (2, 3),
    },
    Family {
        name: "tensor-reshapes",
        dialects: &["tensor"],
        recipes: &[
            (6, collapse),
            (6, expand),
            (6, reshape_twice),
            (3, |w| in_turn(w, &[create, extract])),
            (2, reshape),
            (3, cast),
            (3, create),
            (3, extract),
            (2, dim),
            (3, extract_slice),
            (2, insert_slice),
            (1, pad),
            (1, concat),
            (1, insert),
        ],
        length: (2, 3),
    },
    Family {
        name: "tensor-loops",
        dialects: &["tensor", "scf"],
        recipes: &[
            (8, tiled_loop),
            (5, |w| counted_loop(w, Tensor)),
            (4, |w| loop_around(w, Tensor, slice_twice)),
            (3, |w| {
                loop_around(w, Tensor, |w| in_turn(w, &[create, insert]))
            }),
            (3, |w| branch(w, Tensor)),
            (1, |w| while_loop(w, Tensor)),
            (5, insert),
            (3, create),
            (3, cast),
            (2, slice_twice),
            (2, insert_slice),
            (2, extract_slice),
            (1, extract),
            (1, dim),
            (1, |w| elementwise(w, Tensor)),
        ],
        length: (1, 2),
    },
];
