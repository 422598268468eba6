//! All that a run is given, in a form that is small however large its buffers are.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldcheck_ir::{DYNAMIC, Op};
use foldcheck_numbers::Bits;

use super::value_type::row_major;
use super::{
    Concrete, Grid, Index, Kind, LiteralError, Pattern, Referent, Storage, Stored, ValueType,
};
use crate::limits::{MAX_LISTED_CELLS, MAX_RANK};
use crate::{Assumptions, Extent, Program, Unsupported};

/// A larger array whose cells all hold one value is written as that value alone.
const MAX_LISTED_SPLAT: u64 = 1024;

/// A tensor, a memref with its block, or what a pointer points to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub sizes: Vec<u64>,
    /// In elements, as are the next three. Absent for the smallest that the type allows.
    pub strides: Option<Vec<i64>>,
    /// It is ignored if the type fixes one.
    pub offset: i64,
    /// How far into its block the base pointer points.
    pub base: u64,
    /// The least size of the block, which always holds the view.
    pub capacity: u64,
    /// Arrays with the same number share one block, which has the pattern of the first.
    pub block: Option<u64>,
    pub pattern: Pattern,
    /// The cells that hold something else than the pattern gives.
    pub cells: BTreeMap<Index, Option<Bits>>,
}

/// The value of one [leaf](InputTypes::leaves).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Given {
    /// A scalar, a small vector, or a pointer to no block.
    Lanes(Concrete),
    Array(Box<Array>),
    /// A global holds what it was initialised with.
    Initial,
}

/// All that a run is given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub leaves: Vec<Given>,
    pub vscale: u64,
    /// What events do. If it is absent, they cannot be run.
    pub events: Option<u64>,
}

/// What a function must be given.
#[derive(Clone, Debug, Default)]
pub struct InputTypes {
    /// The arguments, then a value for each op that stands for an input.
    pub values: Vec<ValueType>,
    /// The names of the mutable globals that it uses.
    pub globals: Vec<Arc<str>>,
    /// Those values with each struct replaced by its fields, then those globals.
    pub leaves: Vec<ValueType>,
}

/// An [`Input`] as the interpreter takes it.
#[derive(Clone, Debug)]
pub struct Values {
    /// As [`InputTypes::values`].
    pub values: Vec<Concrete>,
    pub globals: Vec<(Arc<str>, Concrete)>,
    pub vscale: u64,
    pub events: Option<u64>,
}

impl Array {
    /// An array with a block of its own, and the usual strides.
    pub fn new(sizes: Vec<u64>, pattern: Pattern) -> Array {
        let cells = BTreeMap::new();
        Array {
            sizes,
            strides: None,
            offset: 0,
            base: 0,
            capacity: 0,
            block: None,
            pattern,
            cells,
        }
    }

    /// The offset and strides that the view has as a value of `ty`.
    pub fn layout(&self, ty: &ValueType) -> (i64, Vec<i64>) {
        let Some((offset, fixed)) = &ty.strided else {
            let given = self.strides.clone().filter(|_| ty.shape.is_none());
            let offset = if ty.shape.is_none() { self.offset } else { 0 };
            return (offset, given.unwrap_or_else(|| row_major(&self.sizes)));
        };
        let reach = |dim: usize, stride: i64| {
            stride
                .saturating_abs()
                .saturating_mul(self.sizes[dim].max(1) as i64)
        };
        let fixed_dims = (0..fixed.len()).filter(|&dim| fixed[dim] != DYNAMIC);
        let mut next = fixed_dims
            .map(|dim| reach(dim, fixed[dim]))
            .fold(1, i64::max);
        let mut strides = fixed.clone();
        for dim in (0..fixed.len()).rev().filter(|&dim| fixed[dim] == DYNAMIC) {
            strides[dim] = self.strides.as_ref().map_or(next, |given| given[dim]);
            next = reach(dim, next);
        }
        (
            if *offset == DYNAMIC {
                self.offset
            } else {
                *offset
            },
            strides,
        )
    }

    /// Where the cells are. The base moves up if a negative stride needs room below it.
    pub fn grid(&self, ty: &ValueType) -> Grid {
        let (offset, strides) = self.layout(ty);
        let base = (self.base as i64).saturating_mul(ty.element_bytes());
        let lowest = ty
            .grid(base, offset, &self.sizes, &strides)
            .span(0)
            .map_or(0, |span| span.start);
        ty.grid(
            base.saturating_sub(lowest.min(0) as i64),
            offset,
            &self.sizes,
            &strides,
        )
    }

    /// Why no value of `ty` is like this, if none is.
    pub fn check(&self, ty: &ValueType, vscale: u64) -> Result<(), LiteralError> {
        let fits = match &ty.shape {
            Some(shape) => {
                let mut dims = shape.iter().zip(&self.sizes);
                shape.len() == self.sizes.len()
                    && dims.all(|(dim, &size)| dim.size(vscale).is_none_or(|fixed| fixed == size))
            }
            None => self.sizes.len() <= MAX_RANK,
        };
        if !fits
            || self
                .strides
                .as_ref()
                .is_some_and(|strides| strides.len() != self.sizes.len())
        {
            return Err(LiteralError::Shape(self.sizes.clone()));
        }
        let index_width = ty
            .layout
            .lanes()
            .last()
            .map_or(u64::BITS, |lane| lane.width());
        let is_number = |number: i128| number.abs() < 1 << (index_width.clamp(2, u64::BITS) - 1);
        let ((offset, strides), bytes) = (self.layout(ty), i128::from(ty.element_bytes()));
        let numbers = strides
            .iter()
            .chain([&offset])
            .map(|&number| i128::from(number) * bytes);
        let counts = self.sizes.iter().chain([&self.base, &self.capacity]);
        let fits = numbers
            .chain(counts.map(|&count| i128::from(count) * bytes))
            .all(is_number)
            && self
                .grid(ty)
                .span(bytes as u32)
                .is_none_or(|span| span.start >= 0 && is_number(span.end));
        fits.then_some(()).ok_or(LiteralError::TooLarge)
    }

    /// The size of the smallest block that holds it, in bytes.
    pub fn block_size(&self, ty: &ValueType) -> u64 {
        let grid = self.grid(ty);
        let end = grid
            .span(ty.element().bytes())
            .map_or(grid.base.into(), |span| span.end);
        (end as u64).max(self.capacity.saturating_mul(ty.element_bytes() as u64))
    }

    /// A value of `ty` whose block is `storage`.
    fn value(&self, ty: &ValueType, storage: &Arc<Storage>) -> Concrete {
        let (grid, (offset, strides)) = (self.grid(ty), self.layout(ty));
        let sizes = Vec::from_iter(self.sizes.iter().map(|&size| size as i64));
        let mut numbers = vec![0];
        let parts = match ty.layout.extent {
            Extent::Rule(rank) => vec![(sizes, rank)],
            Extent::Buffer(rank) => {
                numbers.extend([grid.base, offset]);
                vec![(sizes, rank), (strides, rank)]
            }
            _ => {
                numbers.push(grid.base);
                Vec::new()
            }
        };
        for (part, rank) in parts {
            numbers.extend(
                part.into_iter()
                    .chain(std::iter::repeat(1))
                    .take(rank.dims()),
            );
        }
        numbers.push(self.sizes.len() as i64);
        let lanes = ty.layout.lanes().zip(numbers);
        let mut value: Concrete = lanes
            .map(|(lane, number)| Some(Bits::from_i64(lane.width(), number)))
            .collect();
        value.referents.push(Referent {
            lanes: 0..value.lanes.len(),
            kind: ty.kind().expect("an array is not kept in lanes"),
            element: ty.element(),
            block: 0,
            grid: Some(grid),
            storage: Some(Arc::clone(storage)),
        });
        value
    }

    /// The value of `ty`, alone in its block.
    pub(crate) fn to_concrete(&self, ty: &ValueType) -> Concrete {
        self.value(ty, &block_of(&[(self, ty)]))
    }
}

/// The block that some arrays share.
fn block_of(members: &[(&Array, &ValueType)]) -> Arc<Storage> {
    let size = members.iter().map(|(array, ty)| array.block_size(ty)).max();
    let (first, ty) = members[0];
    let mut storage = Storage::new(size.unwrap_or(0), ty.element(), first.pattern.clone());
    for (array, ty) in members {
        let (grid, element) = (array.grid(ty), ty.element());
        for (index, value) in &array.cells {
            if index.len() == grid.sizes.len()
                && index
                    .iter()
                    .zip(&grid.sizes)
                    .all(|(index, size)| index < size)
            {
                let value = Stored::fixed(value.clone(), element.width());
                storage.write(grid.offset(index), element.bytes(), &value, None);
            }
        }
    }
    Arc::new(storage)
}

impl Given {
    pub fn as_array(&self) -> Option<&Array> {
        match self {
            Given::Array(array) => Some(array),
            _ => None,
        }
    }

    pub fn as_array_mut(&mut self) -> Option<&mut Array> {
        match self {
            Given::Array(array) => Some(array),
            _ => None,
        }
    }
}

impl From<Array> for Given {
    fn from(array: Array) -> Given {
        Given::Array(Box::new(array))
    }
}

impl InputTypes {
    /// The arguments and input ops of `function`, with no globals yet.
    pub fn of(
        program: &Program<'_>,
        function: Op,
        assumptions: Assumptions,
    ) -> Result<InputTypes, Unsupported> {
        let module = program.module();
        let entry = module.entry_block(module.regions(function)[0]);
        let parameters = entry.map_or(&[][..], |entry| module.block_arguments(entry));
        let inputs = program
            .input_ops(function)
            .into_iter()
            .map(|op| module.result(op, 0));
        let value_type = |value| ValueType::of(program, module.value_type(value), assumptions);
        let values = parameters.iter().copied().chain(inputs).map(value_type);
        Ok(InputTypes::new(values.collect::<Result<_, _>>()?))
    }

    pub(crate) fn new(values: Vec<ValueType>) -> InputTypes {
        let leaves = values.iter().flat_map(ValueType::leaves).collect();
        InputTypes {
            values,
            globals: Vec::new(),
            leaves,
        }
    }

    /// Adds a mutable global, unless one of that name is there.
    pub fn add_global(&mut self, name: &Arc<str>, ty: &ValueType) {
        if !self.globals.contains(name) {
            self.globals.push(Arc::clone(name));
            self.leaves.push(ty.clone());
        }
    }

    /// The position of the first global among the leaves.
    pub fn first_global(&self) -> usize {
        self.leaves.len() - self.globals.len()
    }
}

impl Input {
    /// The leaves that are arrays, each with its position.
    pub fn arrays(&self) -> impl Iterator<Item = (usize, &Array)> {
        let leaves = self.leaves.iter().enumerate();
        leaves.filter_map(|(leaf, given)| Some((leaf, given.as_array()?)))
    }

    /// Whether two arrays share a block.
    pub fn has_shared_block(&self) -> bool {
        let shares = |(leaf, _): (usize, _)| self.sharing_with(leaf).count() > 1;
        self.arrays().any(shares)
    }

    /// Whether the block of some array may have cells that are not in that array.
    pub fn has_gaps(&self, types: &InputTypes) -> bool {
        self.arrays().any(|(leaf, array)| {
            let ty = &types.leaves[leaf];
            array.block.is_some()
                || array.block_size(ty)
                    != array
                        .grid(ty)
                        .count()
                        .saturating_mul(ty.element().bytes().into())
        })
    }

    /// The arrays in the block of the one at `leaf`, itself among them.
    pub fn sharing_with(&self, leaf: usize) -> impl Iterator<Item = (usize, &Array)> {
        let block = self.leaves[leaf].as_array().and_then(|array| array.block);
        (self.arrays())
            .filter(move |(other, array)| *other == leaf || block.is_some() && array.block == block)
    }

    /// The value of each leaf. Every array must pass [`Array::check`].
    fn leaf_values(&self, types: &InputTypes) -> Vec<Option<Concrete>> {
        let mut blocks: Vec<(u64, Arc<Storage>)> = Vec::new();
        let value = |(leaf, (given, ty)): (usize, (&Given, &ValueType))| match given {
            Given::Lanes(value) => Some(value.clone()),
            Given::Initial => None,
            Given::Array(array) => Some(
                match array.block.filter(|_| ty.kind() != Some(Kind::Tensor)) {
                    None => array.to_concrete(ty),
                    Some(block) => {
                        let known = blocks.iter().position(|(known, _)| *known == block);
                        let position = known.unwrap_or_else(|| {
                            let members = self
                                .sharing_with(leaf)
                                .map(|(leaf, array)| (array, &types.leaves[leaf]));
                            blocks.push((block, block_of(&Vec::from_iter(members))));
                            blocks.len() - 1
                        });
                        array.value(ty, &blocks[position].1)
                    }
                },
            ),
        };
        self.leaves
            .iter()
            .zip(&types.leaves)
            .enumerate()
            .map(value)
            .collect()
    }

    /// The values that it describes. Every array must pass [`Array::check`].
    pub fn values(&self, types: &InputTypes) -> Values {
        let mut leaves = self.leaf_values(types).into_iter();
        let mut value = |ty: &ValueType| match ty.layout.extent {
            Extent::Fields(_) => Concrete::join(leaves.by_ref().take(ty.leaves().len()).flatten()),
            _ => leaves
                .next()
                .flatten()
                .expect("only a global has an initial value"),
        };
        let values = types.values.iter().map(&mut value).collect();
        let globals = types.globals.iter().zip(leaves);
        Values {
            values,
            globals: globals
                .filter_map(|(name, value)| Some((Arc::clone(name), value?)))
                .collect(),
            vscale: self.vscale,
            events: self.events,
        }
    }

    /// The same views, with each cell of those that are small enough given on its own. The cells
    /// of their blocks that are in no view then hold 0.
    pub fn listed(&self, types: &InputTypes) -> Input {
        let mut listed = self.clone();
        for (leaf, value) in self.leaf_values(types).into_iter().enumerate() {
            let is_small = |(other, array): (usize, &Array)| {
                array.grid(&types.leaves[other]).count() <= MAX_LISTED_CELLS
            };
            if let Some(array) = listed.leaves[leaf].as_array_mut()
                && let Some([referent]) = value.as_ref().map(Concrete::referents)
                && let Some(grid) = &referent.grid
                && self.sharing_with(leaf).all(is_small)
                && !(matches!(array.pattern, Pattern::Splat(_))
                    && array.cells.is_empty()
                    && grid.count() > MAX_LISTED_SPLAT)
            {
                let cell =
                    |index: Index| (index.clone(), referent.cell(&index).and_then(Stored::value));
                array.cells = grid.indices().map(cell).collect();
                array.pattern = Pattern::Splat(Bits::zero(referent.element.width()));
            }
        }
        listed
    }
}
