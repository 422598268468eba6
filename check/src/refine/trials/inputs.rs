//! Chooses inputs: plain numbers first, then constants of the program, corners and random bits.
//!
//! Most random inputs make *before* undefined, or its loops endless. So half of all inputs are made
//! by changing one value in an input that worked, as a coverage-guided fuzzer does.

use std::hash::BuildHasher;

use fastrand::Rng;
use foldcheck_numbers::{Bits, FloatFormat};
use foldcheck_semantics::{
    Array, Concrete, Element, EventStyle, Given, Input, Kind, Layout, Pattern, ValueType,
    cell_count,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::arrays;
use super::repair::{Change, knobs};
use super::space::Space;

/// So many inputs have nothing but plain numbers.
const PLAIN_INPUTS: usize = 6;

/// With tensors or memory, every so many inputs after the plain ones has buffers that overlap.
const OVERLAP_PERIOD: usize = 3;

/// Every so many inputs has one number in all cells.
const UNIFORM_PERIOD: usize = 15;

/// Every so many inputs after the first of those has corner values in its arrays.
const CORNER_PERIOD: usize = 7;

/// A rare number must be in a cell that is read, so a small array gets it in this many.
const MANY_CELLS: u64 = 16;

/// The size and the index of each of the plain inputs. With no size, each is drawn on its own.
const PLAIN_SIZES: [(Option<u64>, Option<u64>); PLAIN_INPUTS] = [
    (Some(3), Some(3)),
    (Some(5), Some(1)),
    (None, None),
    (Some(9), Some(2)),
    (None, Some(0)),
    (Some(1), Some(1)),
];

/// How many inputs that worked are kept for changing, beside those that reached new ops.
const MAX_KEPT: usize = 32;

const MAX_CONSTANTS: usize = 512;

/// An integer of up to so many bits may well be the trip count of a loop that can be run.
const MODERATE_BITS: u32 = 13;

/// Where the values of one input come from.
#[derive(Clone, Copy)]
enum Source {
    /// Small positive whole numbers, on which floats seldom round and integers seldom overflow.
    Plain,
    /// Small numbers of either sign, with fractions.
    Ordinary,
    /// Up to a few thousand.
    Moderate,
    /// As a float, from a billionth to a billion. As an integer, the same as `Random`.
    Wide,
    /// A constant of the program, or a number next to it.
    Constant,
    Corner,
    /// Any magnitude.
    Random,
}

const SOURCES: [Source; 13] = {
    use Source::*;
    [
        Plain, Ordinary, Ordinary, Ordinary, Moderate, Moderate, Wide, Wide, Wide, Constant,
        Constant, Corner, Random,
    ]
};

pub(super) struct Sampler {
    space: Space,
    random: Rng,
    made: usize,
    constants: Vec<Bits>,
    corners: FxHashMap<(u32, Option<FloatFormat>), Vec<Bits>>,
    /// Inputs that reached new ops, and others that worked.
    pioneers: Vec<Input>,
    kept: Vec<Input>,
}

impl Sampler {
    pub fn new(space: Space) -> Sampler {
        let (made, constants, corners, pioneers, kept) = Default::default();
        Sampler {
            space,
            random: Rng::with_seed(0),
            made,
            constants,
            corners,
            pioneers,
            kept,
        }
    }

    pub fn random(&mut self) -> &mut Rng {
        &mut self.random
    }

    /// Replaces the constants that are tried.
    pub fn learn(&mut self, constants: impl Iterator<Item = Bits>) {
        self.constants = self
            .random
            .choose_multiple(constants.filter(|bits| bits.width() > 1), MAX_CONSTANTS);
    }

    /// Notes an input on which *before* was defined.
    pub fn keep(&mut self, input: Input, reached_new_ops: bool) {
        if reached_new_ops && self.pioneers.len() < MAX_KEPT {
            self.pioneers.push(input);
        } else if self.kept.len() < MAX_KEPT {
            self.kept.push(input);
        } else {
            self.kept[self.random.usize(..MAX_KEPT)] = input;
        }
    }

    /// It may be one that the space does not allow.
    pub fn next(&mut self) -> Input {
        self.made += 1;
        let mut input = if self.made <= PLAIN_INPUTS {
            let is_early =
                self.made <= PLAIN_INPUTS / 2 || self.space.is_shaped && self.made < PLAIN_INPUTS;
            self.fresh(Some(if is_early {
                Source::Plain
            } else {
                Source::Ordinary
            }))
        } else {
            let parents = if self.random.bool() {
                &self.pioneers
            } else {
                &self.kept
            };
            if !self.space.types.leaves.is_empty()
                && self.random.bool()
                && let Some(parent) = self.random.choice(parents)
            {
                self.changed(parent.clone())
            } else {
                let source = self.random.bool().then(|| self.source());
                self.fresh(source)
            }
        };
        if self.space.has_events {
            // The plain inputs go through the styles in which events leave memory alone.
            let seed = if self.made <= PLAIN_INPUTS {
                self.made as u64 - 1
            } else {
                self.random.u64(..16 * EventStyle::COUNT)
            };
            input.events = Some(seed);
        }
        if self.made.is_multiple_of(UNIFORM_PERIOD) {
            for (given, ty) in input.leaves.iter_mut().zip(&self.space.types.leaves) {
                if let Some(array) = given.as_array_mut() {
                    (array.pattern, array.cells) = (
                        arrays::uniform(ty.element(), self.made / UNIFORM_PERIOD - 1),
                        Default::default(),
                    );
                }
            }
        }
        self.space.settle(&mut input);
        if self.made > UNIFORM_PERIOD && self.made.is_multiple_of(CORNER_PERIOD) {
            for (leaf, given) in input.leaves.iter_mut().enumerate() {
                let ty = self.space.types.leaves[leaf].clone();
                if let Some(array) = given.as_array_mut()
                    && array.check(&ty, input.vscale).is_ok()
                {
                    self.set_cells(array, &ty, MANY_CELLS, Some(Source::Corner));
                }
            }
        }
        if self.made > PLAIN_INPUTS
            && self.made % OVERLAP_PERIOD == 1
            && !self.space.overlaps.is_empty()
        {
            for _ in 0..self.random.usize(1..=2) {
                let (pair, mut shared) = (
                    self.space.overlaps[self.random.usize(..self.space.overlaps.len())],
                    input.clone(),
                );
                arrays::overlap(&mut self.random, &self.space, &mut shared, pair);
                if self.space.allows(&shared) {
                    input = shared;
                }
            }
        }
        input
    }

    fn fresh(&mut self, source: Option<Source>) -> Input {
        let all = 0..self.space.types.leaves.len();
        if !self.space.is_shaped {
            let leaves = all
                .map(|leaf| Given::Lanes(self.value(leaf, source)))
                .collect();
            return Input {
                leaves,
                vscale: 1,
                events: None,
            };
        }
        let (size, index) = PLAIN_SIZES.get(self.made - 1).copied().unwrap_or_else(|| {
            let common = arrays::size(&mut self.random, &self.constants);
            (
                self.random.bool().then_some(common),
                [None, Some(common), Some(common / 2), Some(0)][self.random.usize(..4)],
            )
        });
        let vscale = if self.space.uses_vscale {
            [2, 1, 3, 4][self.made % 4]
        } else {
            1
        };
        let mut next = 1;
        let leaf = |leaf: usize| {
            let (ty, constants) = (&self.space.types.leaves[leaf], &self.constants);
            if leaf >= self.space.types.first_global() && self.made % 2 == 1 {
                return Given::Initial;
            } else if ty.kind().is_some() {
                let mut array = arrays::array(&mut self.random, ty, vscale, &mut |random| {
                    size.unwrap_or_else(|| arrays::size(random, constants))
                });
                if self.made % 4 != 2 {
                    arrays::lay_out(&mut self.random, &mut array, ty);
                }
                let is_float = !matches!(ty.element(), Element::Integer(_));
                array.pattern = match (ty.element(), self.made % 4) {
                    (Element::Integer(1), _) => Pattern::Bits(self.random.u64(..100)),
                    _ if !matches!(source, Some(Source::Plain)) && self.random.bool() => {
                        arrays::unusual(&mut self.random)
                    }
                    (_, 0) => arrays::small(&mut self.random),
                    (_, 1 | 3) if is_float => arrays::small(&mut self.random),
                    _ => arrays::counting(&array, &mut next),
                };
                return array.into();
            } else if self.space.is_index(leaf)
                && (self.made <= PLAIN_INPUTS || self.random.u8(..8) != 0)
            {
                let lane = |_| {
                    Some(Bits::from_u64(
                        self.space.index_width,
                        index.unwrap_or_else(|| arrays::size(&mut self.random, constants)),
                    ))
                };
                return Given::Lanes((0..ty.layout.elements()).map(lane).collect());
            }
            Given::Lanes(self.value(leaf, source))
        };
        Input {
            leaves: all.map(leaf).collect(),
            vscale,
            events: None,
        }
    }

    /// `input`, with one thing changed.
    fn changed(&mut self, mut input: Input) -> Input {
        let all = 0..input.leaves.len();
        if self.space.is_shaped && self.random.bool() {
            let mut extents = knobs(&self.space, &input);
            extents.retain(|(knob, _)| knob.is_extent());
            if let Some(&(chosen, value)) = self.random.choice(&extents) {
                // Numbers that are equal may have to be, so they often change together.
                let (size, is_joint) = (
                    arrays::size(&mut self.random, &self.constants) as i64,
                    self.random.bool(),
                );
                extents.retain(|&(knob, other)| knob == chosen || is_joint && other == value);
                let change =
                    Change::Set(extents.into_iter().map(|(knob, _)| (knob, size)).collect());
                return change.apply(&self.space, &input).unwrap_or(input);
            }
        }
        let (leaf, other) = (self.random.usize(all.clone()), self.random.usize(all));
        let (ty, may_be_poison) = (
            self.space.types.leaves[leaf].clone(),
            leaf < self.space.poisonable,
        );
        let is_same_type = self.space.types.leaves[other] == ty && ty.kind().is_none();
        match (self.random.u8(..16), &mut input.leaves[leaf]) {
            (1, _) if is_same_type => input.leaves[leaf] = input.leaves[other].clone(),
            (0, Given::Lanes(value)) if may_be_poison => {
                *value = self.with_poison(value, ty.layout)
            }
            (_, Given::Lanes(value)) if ty.kind().is_none() => *value = self.value(leaf, None),
            (0, given) if ty.kind() == Some(Kind::Pointer) => {
                *given = Given::Lanes(
                    ty.layout
                        .lanes()
                        .map(|lane| Some(Bits::zero(lane.width())))
                        .collect(),
                )
            }
            (1..4, Given::Array(array)) => arrays::lay_out(&mut self.random, array, &ty),
            // A sum shows the zero that it started from only if every term is -0.
            (4, Given::Array(array)) => {
                let corner = self.element(ty.element(), Source::Corner);
                array.pattern = foldcheck_semantics::Pattern::Splat(corner);
            }
            (5..8, Given::Array(array)) => array.pattern = arrays::unusual(&mut self.random),
            (choice, Given::Array(array)) => {
                let source = (choice != 8 || !may_be_poison).then(|| self.source());
                self.set_cells(array, &ty, if choice < 12 { 1 } else { MANY_CELLS }, source);
            }
            _ => {}
        }
        input
    }

    /// Sets up to `count` cells near the start of `array`. With no source they become poison.
    fn set_cells(&mut self, array: &mut Array, ty: &ValueType, count: u64, source: Option<Source>) {
        let sizes = array.grid(ty).sizes;
        for _ in 0..cell_count(&sizes).min(count) {
            let index = sizes
                .iter()
                .map(|&size| self.random.u64(..size.min(8)))
                .collect();
            array.cells.insert(
                index,
                source.map(|source| self.element(ty.element(), source)),
            );
        }
    }

    fn source(&mut self) -> Source {
        SOURCES[self.random.usize(..SOURCES.len())]
    }

    fn value(&mut self, leaf: usize, source: Option<Source>) -> Concrete {
        let (layout, source) = (
            self.space.types.leaves[leaf].layout,
            source.unwrap_or_else(|| self.source()),
        );
        layout
            .lanes()
            .map(|element| Some(self.element(element, source)))
            .collect()
    }

    fn with_poison(&mut self, value: &Concrete, layout: Layout) -> Concrete {
        let poisoned = self.random.usize(..layout.elements().max(1));
        let lanes = value.lanes().iter().enumerate();
        lanes
            .map(|(index, lane)| lane.clone().filter(|_| index != poisoned))
            .collect()
    }

    fn element(&mut self, element: Element, source: Source) -> Bits {
        match element {
            Element::Float(format) => self.float(format, source),
            Element::Complex(format) => self
                .float(format, source)
                .concat(&self.float(format, source)),
            Element::Integer(_) | Element::Opaque => self.integer(element.width(), source),
        }
    }

    fn integer(&mut self, width: u32, source: Source) -> Bits {
        let random = &mut self.random;
        match source {
            Source::Plain => Bits::from_i64(width, random.i64(1..=9)),
            Source::Ordinary => Bits::from_i64(width, random.i64(-8..=24)),
            Source::Moderate => {
                let limit = 1 << random.u32(4..=MODERATE_BITS);
                Bits::from_i64(width, random.i64(-limit / 3..limit))
            }
            Source::Constant if !self.constants.is_empty() => {
                let constant =
                    self.constants[random.usize(..self.constants.len())].resize_signed(width);
                constant.wrapping_add(&Bits::from_i64(width, random.i64(-3..=3) / 2))
            }
            Source::Constant | Source::Corner => self.corner(width, None),
            Source::Wide | Source::Random => {
                let shift = random.u32(..=width / 2) * random.u32(..=2);
                self.bits(width).ashr_by(shift)
            }
        }
    }

    fn float(&mut self, format: FloatFormat, source: Source) -> Bits {
        let random = &mut self.random;
        let mut signed = |exponents| {
            let magnitude = (1.0 + random.f64()) * 2f64.powi(random.i32(exponents));
            if random.u8(..3) == 0 {
                -magnitude
            } else {
                magnitude
            }
        };
        let number = match source {
            Source::Plain => random.u8(1..=6).into(),
            Source::Ordinary => signed(-3..2),
            Source::Moderate => signed(-12..12),
            Source::Wide => signed(-30..30),
            Source::Constant => {
                let fitting = self
                    .constants
                    .iter()
                    .filter(|bits| bits.width() == format.width());
                let Some(constant) = random.choice(Vec::from_iter(fitting)) else {
                    return self.corner(format.width(), Some(format));
                };
                return constant
                    .wrapping_add(&Bits::from_i64(format.width(), random.i64(-3..=3) / 2));
            }
            Source::Corner => return self.corner(format.width(), Some(format)),
            Source::Random => return self.bits(format.width()),
        };
        format.convert_from_f64(number).bits
    }

    fn corner(&mut self, width: u32, format: Option<FloatFormat>) -> Bits {
        let corners = self
            .corners
            .entry((width, format))
            .or_insert_with(|| format.map_or_else(|| Bits::corners(width), FloatFormat::corners));
        corners[self.random.usize(..corners.len())].clone()
    }

    fn bits(&mut self, width: u32) -> Bits {
        let mut bytes = vec![0; width.div_ceil(8) as usize];
        self.random.fill(&mut bytes);
        Bits::from_le_bytes(width, &bytes)
    }
}

/// Tells inputs apart, without the memory that keeping them would take.
pub(super) fn fingerprint(input: &Input) -> u64 {
    FxBuildHasher.hash_one(input)
}

/// Whether no integer in the input is too large to count up to.
pub(super) fn is_moderate(input: &Input, space: &Space) -> bool {
    input
        .leaves
        .iter()
        .zip(&space.types.leaves)
        .all(|(given, ty)| match (given, ty.layout.element) {
            (Given::Lanes(value), Element::Integer(_)) => value
                .lanes()
                .iter()
                .flatten()
                .all(|bits| bits.wrapping_abs().active_bits() <= MODERATE_BITS),
            _ => true,
        })
}

/// Whether another input may well have a shorter run.
pub(super) fn has_bounds(space: &Space, input: &Input) -> bool {
    match space.is_shaped {
        true => knobs(space, input).iter().any(|(knob, _)| knob.is_extent()),
        false => !input.leaves.is_empty(),
    }
}
