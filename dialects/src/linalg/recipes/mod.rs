//! Recipes for structured ops. The same ones serve for tensors and for buffers.

mod generics;
mod named;
mod nest;
mod packs;

use crate::memref::recipes::view;
use crate::scf::carrying::tiled_loop;
use crate::tensor::recipes::elements::{create, dim, extract};
use crate::tensor::recipes::reshapes::{cast, collapse, expand};
use crate::tensor::recipes::slices::{concat, extract_slice, insert_slice, pad};
use crate::writing::{Family, Kind, buffer, elementwise, in_turn};
pub(crate) use generics::generic;
use named::{broadcast, contraction, convolution, map, pointwise, reduce};
pub(crate) use named::{fill, transpose};
use packs::{pack, unpack};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        name: "linalg-on-tensors",
        dialects: &["linalg"],
        recipes: &[
            (20, generic),
            (2, |w| {
                in_turn(
                    w,
                    &[generic, w.one_of([pad, insert_slice, expand, collapse])],
                )
            }),
            (2, |w| {
                in_turn(w, &[w.one_of([create, fill, expand, collapse]), generic])
            }),
            (4, fill),
            (2, transpose),
            (2, broadcast),
            (2, pointwise),
            (1, reduce),
            (1, map),
            (1, contraction),
            (3, create),
            (2, expand),
            (2, collapse),
            (2, extract_slice),
            (1, insert_slice),
            (2, pad),
            (1, cast),
            (1, dim),
            (1, extract),
            (1, tiled_loop),
            (1, |w| elementwise(w, Kind::Tensor)),
        ],
        length: (1, 3),
    },
    Family {
        name: "named-linalg-ops",
        dialects: &["linalg"],
        recipes: &[
            (12, contraction),
            (3, |w| {
                in_turn(
                    w,
                    &[w.one_of([transpose, broadcast, contraction]), pointwise],
                )
            }),
            (5, convolution),
            (8, pointwise),
            (6, transpose),
            (6, broadcast),
            (5, fill),
            (3, reduce),
            (2, map),
            (2, create),
            (1, cast),
            (1, dim),
            (1, extract),
            (1, extract_slice),
            (1, insert_slice),
            (1, pad),
            (1, concat),
            (1, collapse),
            (1, expand),
        ],
        length: (1, 3),
    },
    Family {
        name: "packs",
        dialects: &["linalg"],
        recipes: &[
            (10, pack),
            (8, unpack),
            (4, generic),
            (3, transpose),
            (3, pad),
            (3, create),
            (2, fill),
            (2, extract_slice),
            (2, collapse),
            (2, expand),
            (2, cast),
            (1, dim),
        ],
        length: (2, 3),
    },
    Family {
        name: "linalg-on-buffers",
        dialects: &["linalg", "memref"],
        recipes: &[
            (10, generic),
            (4, |w| {
                view(w, &buffer(w)).and_then(|_| w.one_of([generic, fill, pointwise])(w))
            }),
            (4, contraction),
            (2, convolution),
            (4, pointwise),
            (3, fill),
            (2, transpose),
            (2, broadcast),
            (2, reduce),
            (1, map),
        ],
        length: (1, 2),
    },
];
