//! `tensor.gather` and `tensor.scatter`, which move whole slices at a list of coordinates.
//!
//! The leading dimensions of the tensor of coordinates, and of the tensor of slices, number the
//! slices. The latter then has the dimensions of the whole, with those that the coordinates fix
//! either as 1 or left out.

use foldcheck_ir::TypeConstraint::{IntegerOrIndex, Tensor};
use foldcheck_ir::{
    AttrConstraint, Module, Op, OpDef, PropertyDef, Slot, Trait, Type, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, Indices, Meaning, Shaped, Step, Unsupported};
use smallvec::smallvec;

use super::{RANKED, require_same_sizes, same_element_type, shape, tabulated};
use crate::Ops;
use crate::checks::{integers, require};
use crate::sizes;

const LIST: AttrConstraint = AttrConstraint::DenseArray(Type::I64);
const GATHER_DIMS: PropertyDef = PropertyDef::required("gather_dims", LIST);
const SCATTER_DIMS: PropertyDef = PropertyDef::required("scatter_dims", LIST);
const UNIQUE: PropertyDef = PropertyDef::unit("unique", "unique");
const SOURCE: ValueDef = ValueDef::single("source", RANKED);
const INDICES: ValueDef = ValueDef::single("indices", Tensor(&IntegerOrIndex));

const GATHER: OpDef = OpDef::new("tensor.gather")
    .operands(&[SOURCE, INDICES])
    .result(ValueDef::single("result", RANKED))
    .properties(&[GATHER_DIMS, UNIQUE])
    .traits(&[Trait::NoMemoryEffect])
    .verify(|module, op| {
        let types = module.operand_types(op);
        verify(
            module,
            op,
            &GATHER_DIMS,
            [types[0], types[1], module.result_types(op)[0]],
        )
    })
    .result_name(|_, _, _| Some("gather".into()))
    .syntax(assembly_format! {
        OperandGroup(0), "[", OperandGroup(1), "]", "gather_dims", "(", Property(0), ")", Modifiers,
        AttrDict, ":", FunctionalType,
    });

const SCATTER: OpDef = OpDef::new("tensor.scatter")
    .operands(&[SOURCE, ValueDef::single("dest", RANKED), INDICES])
    .result(ValueDef::single("result", RANKED).same_as(Slot::Operand(1)))
    .properties(&[SCATTER_DIMS, UNIQUE])
    .traits(&[Trait::NoMemoryEffect])
    .verify(|module, op| {
        require(module.property(op, &UNIQUE).is_some(), "needs `unique`")?;
        let types = module.operand_types(op);
        verify(module, op, &SCATTER_DIMS, [types[1], types[2], types[0]])
    })
    .result_size(sizes::like_operand::<1>)
    .result_name(|_, _, _| Some("scatter".into()))
    .syntax(assembly_format! {
        OperandGroup(0), "into", OperandGroup(1), "[", OperandGroup(2), "]", "scatter_dims", "(",
        Property(0), ")", Modifiers, AttrDict, ":", FunctionalType,
    });

pub(super) const OPS: Ops = &[
    (&GATHER, Meaning::new(gather)),
    (&SCATTER, Meaning::new(scatter)),
];

fn verify(
    module: &Module,
    op: Op,
    dims: &PropertyDef,
    [whole, indices, slices]: [Type; 3],
) -> Result<(), String> {
    let (context, dims) = (module.context(), integers(module, op, dims));
    same_element_type(context, whole, slices)?;
    let whole = shape(context, whole);
    require(
        !dims.is_empty()
            && dims.is_sorted_by(|a, b| a < b)
            && dims.iter().all(|&dim| (dim as usize) < whole.len()),
        "needs some of the tensor's dimensions, in order",
    )?;
    let (_, batch) = context
        .shape(indices)
        .and_then(<[i64]>::split_last)
        .ok_or("needs indices with a dimension")?;
    let has_shape = |fixed: Option<i64>| {
        let inner = (0..).zip(whole).filter_map(|(dim, &size)| {
            if dims.contains(&dim) {
                fixed
            } else {
                Some(size)
            }
        });
        batch
            .iter()
            .copied()
            .chain(inner)
            .eq(shape(context, slices).iter().copied())
    };
    require(
        has_shape(Some(1)) || has_shape(None),
        "needs a slice for each of its coordinates",
    )
}

/// The coordinates of an op, and how they place its slices.
struct Coordinates {
    values: Shaped,
    /// The sizes of the dimensions that number the slices.
    batch: Indices,
    /// The dimensions of the whole that the coordinates fix.
    fixed: Vec<usize>,
    keeps_fixed: bool,
}

impl Coordinates {
    /// It is UB for one to be poison or outside `whole`, or under `unique` for two to be equal.
    fn read(
        step: &mut Step<'_>,
        dims: &PropertyDef,
        whole: &[Term],
        slices: Type,
    ) -> Result<Self, Unsupported> {
        let fixed = Vec::from_iter(
            integers(step.module(), step.op(), dims)
                .into_iter()
                .map(|dim| dim as usize),
        );
        let values = step.shaped(step.operands().len() - 1)?;
        let mut batch = values.sizes.clone();
        let count = batch.pop().expect("the op is verified");
        if step.known(count) != Some(fixed.len() as i64) {
            return Err(Unsupported::no_model(
                "has another number of coordinates than of dimensions",
            ));
        }
        let keeps_fixed = shape(step.context(), slices).len() == batch.len() + whole.len();
        let coordinates = Coordinates {
            values,
            batch,
            fixed,
            keeps_fixed,
        };
        let bounds: Indices = coordinates.fixed.iter().map(|&dim| whole[dim]).collect();
        // Under `unique` this goes over each pair of slices.
        let (rank, is_unique) = (coordinates.batch.len(), step.property(&UNIQUE).is_some());
        let range = coordinates.batch.repeat(1 + usize::from(is_unique));
        step.reduce(&range, &[], |step, index, _| {
            let (slice, other) = index.split_at(rank);
            let (own, poison) = coordinates.of(step, slice)?;
            let is_within = step.is_within(&own, &bounds);
            let faults = [poison, step.negation(is_within)];
            let fault = step.any(faults);
            step.ub_if(fault, "a coordinate is poison or out of bounds");
            if is_unique {
                let (theirs, _) = coordinates.of(step, other)?;
                let (collide, is_itself) =
                    (step.are_equal(&own, &theirs), step.are_equal(slice, other));
                let repeats = step.unless(collide, is_itself);
                step.ub_if(repeats, "the coordinates are not unique");
            }
            Ok(smallvec![])
        })?;
        Ok(coordinates)
    }

    /// The coordinates of one slice, and whether any is poison.
    fn of(&self, step: &mut Step<'_>, slice: &[Term]) -> Result<(Indices, Term), Unsupported> {
        let (mut coordinates, mut poison, width) =
            (Indices::new(), Term::FALSE, step.index_width());
        for number in 0..self.fixed.len() {
            let index =
                Indices::from_iter(slice.iter().copied().chain([step.index(number as i64)]));
            let lane = step.element(&self.values, &index)?;
            coordinates.push(step.resize_signed(lane.bits, width));
            poison = step.any([poison, lane.poison]);
        }
        Ok((coordinates, poison))
    }

    /// Sizes or an index for the tensor of slices, from those for the batch and for the whole.
    /// `unit` stands in each fixed dimension that is kept.
    fn among_slices(&self, batch: &[Term], whole: &[Term], unit: Term) -> Indices {
        let inner =
            whole
                .iter()
                .enumerate()
                .filter_map(|(dim, &term)| match self.fixed.contains(&dim) {
                    true => self.keeps_fixed.then_some(unit),
                    false => Some(term),
                });
        batch.iter().copied().chain(inner).collect()
    }
}

fn gather(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (source, result) = (step.shaped(0)?, step.result_type(0));
    let coordinates = Coordinates::read(step, &GATHER_DIMS, &source.sizes, result)?;
    let sizes = coordinates.among_slices(&coordinates.batch, &source.sizes, step.index(1));
    tabulated(step, &sizes, move |step, index| {
        let (slice, inner) = index.split_at(coordinates.batch.len());
        let mut whole = Indices::from(inner);
        for (&dim, coordinate) in coordinates.fixed.iter().zip(coordinates.of(step, slice)?.0) {
            match coordinates.keeps_fixed {
                true => whole[dim] = coordinate,
                false => whole.insert(dim, coordinate),
            }
        }
        step.element(&source, &whole)
    })
}

fn scatter(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (source, dest) = (step.shaped(0)?, step.shaped(1)?);
    let coordinates = Coordinates::read(step, &SCATTER_DIMS, &dest.sizes, step.operand_type(0))?;
    let sizes = coordinates.among_slices(&coordinates.batch, &dest.sizes, step.index(1));
    require_same_sizes(step, &sizes, &source.sizes);
    tabulated(step, &dest.sizes.clone(), move |step, index| {
        let wanted: Indices = coordinates.fixed.iter().map(|&dim| index[dim]).collect();
        let kept = step.element(&dest, index)?;
        let chosen = step.reduce(&coordinates.batch, &[kept], |step, slice, earlier| {
            let (own, _) = coordinates.of(step, slice)?;
            let (is_here, zero) = (step.are_equal(&own, &wanted), step.index(0));
            let inner = coordinates.among_slices(slice, index, zero);
            Ok(smallvec![step.either(
                is_here,
                |step| step.element(&source, &inner),
                |_| Ok(earlier[0])
            )?])
        })?;
        Ok(chosen[0])
    })
}
