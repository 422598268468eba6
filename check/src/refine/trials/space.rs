//! Which inputs two functions can be given.

use foldcheck_semantics::{
    Array, Dim, Element, Input, InputTypes, Kind, OpenPoint, Owner, ValueType,
};

use super::super::interface::assumes_no_poison;
use super::super::session::Request;
use super::super::shaped;
use super::Side;
use crate::Function;

/// What an input may be like.
#[derive(Clone)]
pub(super) struct Space {
    pub types: InputTypes,
    /// The pairs of leaves that may share a block.
    pub overlaps: Vec<[usize; 2]>,
    /// How many of the first leaves may have poison in them.
    pub poisonable: usize,
    pub uses_vscale: bool,
    pub has_events: bool,
    /// Whether either side has tensors or memory, and so sizes matter more than rare numbers.
    pub is_shaped: bool,
    pub index_width: u32,
}

impl Space {
    /// The inputs that the two sides can be given, and the mutable globals that only one module has.
    pub fn of(request: &Request<'_>, sides: &mut [Side<'_>; 2]) -> Option<(Space, Vec<Owner>)> {
        let Function { program, op } = request.before;
        let mut types = InputTypes::of(program, op, request.assumptions).ok()?;
        let needs = sides
            .each_mut()
            .map(|side| side.interpreter.needs(side.function.op).clone());
        let mut unshared = Vec::new();
        for (name, ty) in needs.iter().flat_map(|needs| &needs.globals) {
            let is_defined = |side: &Side<'_>| {
                let module = side.function.module();
                module
                    .ancestors(side.function.op)
                    .flat_map(|scope| module.child_ops(scope))
                    .any(|op| module.symbol_name(op) == Some(name))
            };
            let mut uses = needs.iter().flat_map(|needs| &needs.globals);
            match sides.iter().all(is_defined)
                && uses.all(|other| other.0 != *name || other.1 == *ty)
            {
                true => types.add_global(name, ty),
                false => unshared.push(Owner::Global(name.clone())),
            }
        }
        let arguments = types.values[..request.before.parameters().len()]
            .iter()
            .enumerate();
        let is_noalias =
            Vec::from_iter(arguments.flat_map(|(argument, ty)| {
                vec![program.is_noalias(op, argument); ty.leaves().len()]
            }));
        let may_overlap = |[first, second]: &[usize; 2]| {
            let cells = |ty: &ValueType| (ty.kind(), ty.element(), ty.inner);
            types.leaves[*first]
                .kind()
                .is_some_and(|kind| kind != Kind::Tensor)
                && cells(&types.leaves[*first]) == cells(&types.leaves[*second])
                && is_noalias.get(*first) == Some(&false)
                && is_noalias.get(*second) != Some(&true)
        };
        let (count, are_distinct) = (
            types.leaves.len(),
            request
                .assumptions
                .alternatives
                .contains(OpenPoint::DistinctArguments),
        );
        let firsts =
            (0..count).filter(|&leaf| !are_distinct && types.leaves[leaf].kind().is_some());
        let pairs = firsts.flat_map(|first| (first + 1..count).map(move |second| [first, second]));
        let space = Space {
            overlaps: pairs.filter(may_overlap).collect(),
            poisonable: if assumes_no_poison(request) {
                0
            } else {
                is_noalias.len()
            },
            uses_vscale: needs.iter().any(|needs| needs.uses_vscale)
                || types.leaves.iter().any(ValueType::is_scalable),
            has_events: needs.iter().any(|needs| needs.has_events),
            is_shaped: shaped::is_needed(request) || needs.iter().any(|needs| needs.uses_vscale),
            index_width: request.assumptions.index_width,
            types,
        };
        Some((space, unshared))
    }

    /// Whether a caller could pass `input`.
    pub fn allows(&self, input: &Input) -> bool {
        input.arrays().all(|(leaf, array)| {
            let ty = &self.types.leaves[leaf];
            let may_share = |other: usize| {
                other == leaf || self.overlaps.contains(&[leaf.min(other), leaf.max(other)])
            };
            let size = |(leaf, array): (usize, &Array)| array.block_size(&self.types.leaves[leaf]);
            let fits_global = || {
                array.base == 0
                    && input
                        .sharing_with(leaf)
                        .all(|other| size(other) <= size((leaf, array)))
            };
            array.check(ty, input.vscale).is_ok()
                && array.grid(ty).is_nested()
                && input.sharing_with(leaf).all(|(other, _)| may_share(other))
                && (leaf < self.types.first_global() || fits_global())
        })
    }

    /// Makes the sizes follow `vscale`, and drops the strides that the sizes have outgrown.
    pub fn settle(&self, input: &mut Input) {
        for (given, ty) in input.leaves.iter_mut().zip(&self.types.leaves) {
            let Some(array) = given.as_array_mut() else {
                continue;
            };
            for (size, dim) in array.sizes.iter_mut().zip(ty.shape.iter().flatten()) {
                *size = dim.size(input.vscale).unwrap_or(*size);
            }
            if array.check(ty, input.vscale).is_err() || !array.grid(ty).is_nested() {
                array.strides = None;
            }
        }
    }

    /// Whether a leaf may well be an index, a size or a loop bound.
    pub fn is_index(&self, leaf: usize) -> bool {
        let ty = &self.types.leaves[leaf];
        ty.layout.is_exact() && ty.layout.element == Element::Integer(self.index_width)
    }

    /// The dimensions of the array at `leaf` that its type leaves open.
    pub fn open_dims(&self, leaf: usize, array: &Array) -> Vec<usize> {
        let shape = self.types.leaves[leaf].shape.as_ref();
        (0..array.sizes.len())
            .filter(|&dim| shape.is_none_or(|shape| shape[dim] == Dim::Dynamic))
            .collect()
    }
}
