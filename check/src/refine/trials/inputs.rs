//! Chooses inputs: plain numbers first, then constants of the program, corners and random bits.
//!
//! Most random inputs make *before* undefined, or its loops endless. So half of all inputs are made
//! by changing one value in an input that worked, as a coverage-guided fuzzer does.

use std::hash::BuildHasher;

use fastrand::Rng;
use foldcheck_numbers::{Bits, FloatFormat};
use foldcheck_semantics::{Concrete, Element, Layout};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The arguments, then a value for each op that stands for an input.
pub(super) type Input = Vec<Concrete>;

/// So many inputs have nothing but plain numbers.
const PLAIN_INPUTS: usize = 6;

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
    layouts: Vec<Layout>,
    /// How many of the first values may have poison in them.
    poisonable: usize,
    random: Rng,
    made: usize,
    constants: Vec<Bits>,
    corners: FxHashMap<(u32, Option<FloatFormat>), Vec<Bits>>,
    /// Inputs that reached new ops, and others that worked.
    pioneers: Vec<Input>,
    kept: Vec<Input>,
}

impl Sampler {
    pub fn new(layouts: Vec<Layout>, poisonable: usize) -> Sampler {
        let (made, constants, corners, pioneers, kept) = Default::default();
        Sampler {
            layouts,
            poisonable,
            random: Rng::with_seed(0),
            made,
            constants,
            corners,
            pioneers,
            kept,
        }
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

    pub fn next(&mut self) -> Input {
        self.made += 1;
        let all = 0..self.layouts.len();
        if self.made <= PLAIN_INPUTS {
            let source = if self.made <= PLAIN_INPUTS / 2 {
                Source::Plain
            } else {
                Source::Ordinary
            };
            return all
                .map(|position| self.value(position, Some(source)))
                .collect();
        }
        let parents = if self.random.bool() {
            &self.pioneers
        } else {
            &self.kept
        };
        if !all.is_empty()
            && self.random.bool()
            && let Some(parent) = self.random.choice(parents)
        {
            let (mut input, position) = (parent.clone(), self.random.usize(all.clone()));
            let other = self.random.usize(all);
            input[position] = match self.random.u8(..16) {
                0 if position < self.poisonable => self.with_poison(&input[position], position),
                1 if self.layouts[other] == self.layouts[position] => input[other].clone(),
                _ => self.value(position, None),
            };
            return input;
        }
        let source = self.random.bool().then(|| self.source());
        all.map(|position| self.value(position, source)).collect()
    }

    fn source(&mut self) -> Source {
        SOURCES[self.random.usize(..SOURCES.len())]
    }

    fn value(&mut self, position: usize, source: Option<Source>) -> Concrete {
        let (layout, source) = (
            self.layouts[position],
            source.unwrap_or_else(|| self.source()),
        );
        // A dynamic shape has the one name that counterexamples use.
        let lane = |(index, element): (usize, Element)| match index < layout.elements() {
            true => Some(self.element(element, source)),
            false => Some(Bits::one(element.width())),
        };
        layout.lanes().enumerate().map(lane).collect()
    }

    fn with_poison(&mut self, value: &Concrete, position: usize) -> Concrete {
        let poisoned = self
            .random
            .usize(..self.layouts[position].elements().max(1));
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
pub(super) fn is_moderate(input: &Input, layouts: &[Layout]) -> bool {
    let integers = input
        .iter()
        .zip(layouts)
        .filter(|(_, layout)| matches!(layout.element, Element::Integer(_)));
    let mut lanes = integers.flat_map(|(value, _)| value.lanes()).flatten();
    lanes.all(|bits| bits.wrapping_abs().active_bits() <= MODERATE_BITS)
}
