//! The habits of one function. Choices that lean the same way throughout a function meet a
//! rewrite's conditions far more often than independent ones would.

use super::dice::Dice;

/// Where constants come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Taste {
    /// Small numbers, masks, corners, and numbers related to earlier ones.
    Mixed,
    Corners,
    /// Any bits, so that sums and products often overflow.
    Uniform,
}

/// Shares are out of 100.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// How many ops to draw.
    pub size: usize,
    /// How many operands are constants, apart from the one that continues a chain.
    pub constant_share: usize,
    /// How many chains start from a constant, so that they fold.
    pub folding_share: usize,
    /// How many optional flags are set.
    pub flag_share: usize,
    /// How many ops are an earlier one again, or its neighbour in the registry.
    pub kin_share: usize,
    /// How many ops start a chain of their own.
    pub loose_share: usize,
    pub taste: Taste,
}

impl Style {
    pub fn draw(dice: &mut Dice, max_ops: usize) -> Style {
        let free = Style {
            size: dice.skewed(max_ops) + 1,
            constant_share: dice.one_of([10, 10, 35, 35, 60, 85]),
            folding_share: 5,
            flag_share: dice.one_of([0, 40, 75, 100]),
            kin_share: dice.one_of([15, 40]),
            loose_share: 6,

            taste: dice.one_of([Taste::Mixed, Taste::Mixed, Taste::Mixed, Taste::Corners]),
        };
        match dice.below(10) {
            0..=5 => free,
            // Only constants, for the folds. One function holds several at little more cost.
            6 => Style {
                size: max_ops.clamp(1, 6),
                constant_share: 100,
                folding_share: 100,
                loose_share: 90,
                taste: dice.one_of([Taste::Mixed, Taste::Corners]),
                ..free
            },
            // A short chain with constants on the side, for the patterns that merge two ops.
            _ => Style {
                size: dice.one_of([2, 2, 2, 3]).min(max_ops.max(1)),
                constant_share: 95,
                folding_share: 0,
                flag_share: dice.one_of([50, 100, 100, 100]),
                kin_share: 60,
                loose_share: 6,

                taste: dice.one_of([Taste::Mixed, Taste::Corners, Taste::Uniform]),
            },
        }
    }
}
