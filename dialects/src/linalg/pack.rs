//! `linalg.pack` and `linalg.unpack`, which move elements into and out of tiles.

use foldcheck_ir::TypeConstraint::{Any, Index};
use foldcheck_ir::{
    DYNAMIC, Module, OPERAND_SEGMENT_SIZES, Op, OpDef, PropertyDef, Type, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Data, Flow, Indices, Lane, Meaning, Step, Unsupported};

use super::maps::{distinct_dimensions, looped_shape};
use super::pack_folds::{PACK_FOLDS, UNPACK_FOLDS};
use super::table::{NUMBERS, RESULTS, TENSOR_OR_BUFFER};
use super::verify::{are_compatible, result_types};
use crate::checks::{integers, require};
use crate::meaning::operand_type;
use crate::{Ops, meaning, mixed, sizes};

pub(super) const OUTER_ORDER: PropertyDef = PropertyDef::optional("outer_dims_perm", NUMBERS)
    .default_value(|context, _| context.int_array_attr(Type::I64, &[]));
pub(super) const TILED: PropertyDef = PropertyDef::required("inner_dims_pos", NUMBERS);
pub(super) const TILES: PropertyDef = PropertyDef::required("static_inner_tiles", NUMBERS);

const fn relayout(name: &'static str) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("source", TENSOR_OR_BUFFER))
        .operand(ValueDef::single("dest", TENSOR_OR_BUFFER))
        .result(RESULTS)
        .properties(&[OUTER_ORDER, TILED, TILES])
        .infer(|context, operands, _| Some(result_types(context, operands.get(1..2)?)))
        .reads(0)
        .writes(1)
        .result_size(sizes::like_operand::<1>)
        .verify(verify)
}

/// `linalg.pack`: splits some dimensions into tiles, which become the innermost dimensions.
pub(super) const PACK: OpDef = relayout("linalg.pack")
    .operand(ValueDef::optional("padding_value", Any))
    .operand(ValueDef::variadic("inner_tiles", Index))
    .folds(PACK_FOLDS)
    .result_name(|_, _, _| Some("pack".into()))
    .syntax(assembly_format! {
        OperandGroup(0),
        IfPresent(&[
            Token("padding_value"), Token("("), OperandGroup(2), Token(":"), TypeOf(Operand(2)),
            Token(")"),
        ]),
        IfPresent(&[Token("outer_dims_perm"), Token("="), Property(0)]),
        "inner_dims_pos", "=", Property(1), "inner_tiles", "=", Mixed(3, 2),
        "into", OperandGroup(1), AttrDict, ":", TypeOf(Operand(0)), "->", TypeOf(Operand(1)),
    });

/// `linalg.unpack`: the inverse, which drops the padding.
pub(super) const UNPACK: OpDef = relayout("linalg.unpack")
    .operand(ValueDef::variadic("inner_tiles", Index))
    .folds(UNPACK_FOLDS)
    .result_name(|_, _, _| Some("unpack".into()))
    // Since release 22 the parser leaves the op with sizes that it has no use for.
    .upgrade(|context, _, attributes| {
        attributes.retain(|entry| context.ident_str(entry.name) != OPERAND_SEGMENT_SIZES)
    })
    .syntax(assembly_format! {
        OperandGroup(0),
        IfPresent(&[Token("outer_dims_perm"), Token("="), Property(0)]),
        "inner_dims_pos", "=", Property(1), "inner_tiles", "=", Mixed(2, 2),
        "into", OperandGroup(1), AttrDict, ":", TypeOf(Operand(0)), "->", TypeOf(Operand(1)),
    });

pub(super) const OPS: Ops = &[(&PACK, Meaning::new(pack)), (&UNPACK, Meaning::new(unpack))];

/// How the dimensions of the unpacked value lie in the packed one.
struct Tiling {
    /// The unpacked dimension that each outer dimension runs along.
    outer: Vec<usize>,
    /// The one that each inner dimension is a tile of.
    inner: Vec<usize>,
}

/// The shapes of an op's unpacked and packed operands.
fn shapes(module: &Module, op: Op) -> [&[i64]; 2] {
    let order = if module.is(op, &PACK) { [0, 1] } else { [1, 0] };
    order.map(|at| looped_shape(module.context(), module.value_type(module.operand(op, at))))
}

impl Tiling {
    fn of(module: &Module, op: Op) -> Result<Self, String> {
        let [rank, packed_rank] = shapes(module, op).map(<[i64]>::len);
        let outer = match module.attr(op, OUTER_ORDER.name) {
            Some(_) => distinct_dimensions(module, op, &OUTER_ORDER, rank)?,
            None => (0..rank).collect(),
        };
        let inner = distinct_dimensions(module, op, &TILED, rank)?;
        require(outer.len() == rank, "needs a whole `outer_dims_perm`")?;
        require(
            inner.len() == integers(module, op, &TILES).len() && packed_rank == rank + inner.len(),
            "needs a tile size, and one more packed dimension, for each of `inner_dims_pos`",
        )?;
        Ok(Self { outer, inner })
    }

    /// For each outer dimension, the unpacked one and the position of its tile.
    fn dimensions(&self) -> impl Iterator<Item = (usize, Option<usize>)> {
        let tile = |dim| self.inner.iter().position(|&tiled| tiled == dim);
        self.outer.iter().map(move |&dim| (dim, tile(dim)))
    }

    /// The sizes of the tiles. It is UB unless they are the inner sizes of the packed value, and
    /// there are just enough tiles to cover the unpacked one, as the verifier asks of static shapes.
    fn tiles(&self, step: &mut Step<'_>, unpacked: &[Term], packed: &[Term]) -> Indices {
        let (outer, tiles) = packed.split_at(self.outer.len());
        let zero = step.index(0);
        for (given, &size) in mixed::lanes(step, &TILES).into_iter().zip(tiles) {
            step.ub_if(given.poison, "a tile size is poison");
            let holds = [step.equal(given.bits, size), step.slt(zero, size)];
            let holds = step.all(holds);
            require_defined(step, holds, "a tile size is 0, or not the packed size");
        }
        for ((dim, tile), &count) in self.dimensions().zip(outer) {
            let holds = match tile {
                Some(tile) => {
                    let covered = step.product(count, tiles[tile]);
                    let spare = step.difference(covered, unpacked[dim]);
                    let holds = [
                        step.ule(unpacked[dim], covered),
                        step.ult(spare, tiles[tile]),
                    ];
                    step.all(holds)
                }
                None => step.equal(unpacked[dim], count),
            };
            require_defined(step, holds, "the packed and unpacked sizes disagree");
        }
        tiles.into()
    }
}

fn require_defined(step: &mut Step<'_>, holds: Term, reason: &'static str) {
    let fails = step.negation(holds);
    step.ub_if(fails, reason);
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let (context, types) = (module.context(), module.operand_types(op));
    let is_pack = module.is(op, &PACK);
    let tiling = Tiling::of(module, op)?;
    mixed::verify(module, op, &TILES, if is_pack { 3 } else { 2 })?;
    let element = context.element_type(types[0]);
    let padding = if is_pack {
        module.operand_group(op, 2)
    } else {
        &[]
    };
    require(
        context.element_type(types[1]) == element
            && module.types_of(padding).iter().all(|&ty| ty == element),
        "needs one element type for its source, destination and padding",
    )?;
    let ([unpacked, packed], tiles) = (shapes(module, op), integers(module, op, &TILES));
    let is_valid = |&tile: &i64| tile > 0 || tile == DYNAMIC;
    require(tiles.iter().all(is_valid), "needs positive tile sizes")?;
    let count = |(dim, tile): (usize, Option<usize>)| match (
        unpacked[dim],
        tile.map_or(1, |tile| tiles[tile]),
    ) {
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        (size, tile) => size.unsigned_abs().div_ceil(tile.unsigned_abs()) as i64,
    };
    let wanted = tiling.dimensions().map(count).chain(tiles.iter().copied());
    require(
        are_compatible(&Vec::from_iter(wanted), packed),
        "needs a packed shape with just enough tiles for the unpacked one",
    )?;
    super::verify::results(module, op, &types[1..2])
}

/// The sizes of the destination, whose elements are not read.
fn dest_sizes(step: &mut Step<'_>) -> Result<Indices, Unsupported> {
    match step.module().results(step.op()).len() {
        0 => Ok(step.view(1)?.sizes),
        _ => Ok(step.shaped(1)?.sizes),
    }
}

/// Gives the result whose elements follow `rule`, or writes them if the destination is a buffer.
fn deliver(
    step: &mut Step<'_>,
    sizes: &[Term],
    rule: impl Fn(&mut Step<'_>, &[Term]) -> Result<Lane, Unsupported> + 'static,
) -> Result<Flow, Unsupported> {
    if !step.module().results(step.op()).is_empty() {
        return meaning::result(step.tabulate(operand_type(step, 1), sizes, rule)?);
    }
    let (source, dest) = (step.view(0)?, step.view(1)?);
    let overlaps = step.overlap(&source, &dest)?;
    step.ub_if(overlaps, "the source overlaps the destination");
    let contents = step.tabulate_shaped(dest.element.element, sizes, rule)?;
    step.write_view(&dest, &contents)?;
    Ok(Flow::Results(Data::new()))
}

fn pack(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let tiling = Tiling::of(module, op).expect("the op is verified");
    let (source, sizes) = (step.shaped(0)?, dest_sizes(step)?);
    let tiles = tiling.tiles(step, &source.sizes, &sizes);
    let padding = match module.operand_group(op, 2) {
        [] => None,
        _ => Some(step.shaped(2)?),
    };
    // Only a dimension that its tiles do not fill can lead out of the source.
    let mut padded = Vec::new();
    for ((dim, tile), &count) in tiling.dimensions().zip(&sizes) {
        let Some(tile) = tile else { continue };
        let covered = step.product(count, tiles[tile]);
        let is_full = step.equal(covered, source.sizes[dim]);
        if padding.is_none() {
            require_defined(step, is_full, "a tile is incomplete, with no padding");
        } else if is_full != Term::TRUE {
            padded.push(dim);
        }
    }
    let counts = sizes.clone();
    deliver(step, &sizes, move |step, index| {
        let (outer, inner) = index.split_at(source.sizes.len());
        let mut from = Indices::from(outer);
        for (at, (dim, tile)) in tiling.dimensions().enumerate() {
            from[dim] = tile.map_or(outer[at], |tile| {
                step.linearize(&[outer[at], inner[tile]], &[counts[at], tiles[tile]])
            });
        }
        let Some(padding) = &padding else {
            return step.element(&source, &from);
        };
        let (positions, ends): (Indices, Indices) =
            (padded.iter().map(|&dim| (from[dim], source.sizes[dim]))).unzip();
        let is_within = step.is_within(&positions, &ends);
        step.either(
            is_within,
            |step| step.element(&source, &from),
            |step| step.element(padding, &[]),
        )
    })
}

fn unpack(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let tiling = Tiling::of(step.module(), step.op()).expect("the op is verified");
    let (source, sizes) = (step.shaped(0)?, dest_sizes(step)?);
    let tiles = tiling.tiles(step, &sizes, &source.sizes);
    deliver(step, &sizes, move |step, index| {
        let mut from = source.sizes.clone();
        for (outer, (dim, tile)) in tiling.dimensions().enumerate() {
            from[outer] = index[dim];
            if let Some(tile) = tile {
                let parts = step.delinearize(index[dim], &[source.sizes[outer], tiles[tile]]);
                (from[outer], from[index.len() + tile]) = (parts[0], parts[1]);
            }
        }
        step.element(&source, &from)
    })
}
