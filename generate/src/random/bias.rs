//! Swarm testing: each function draws its own probabilities. Choices that lean the same way
//! throughout a function meet a rewrite's conditions far more often than independent ones would.

use super::entropy::Entropy;

/// Where constants come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Distribution {
    /// Small numbers, masks, corners, and numbers related to earlier ones.
    Mixed,
    Corners,
    /// Any bits, so that sums and products often overflow.
    Uniform,
}

/// Shares are out of 100.
#[derive(Clone, Copy)]
pub(super) struct Bias {
    /// How many ops to draw.
    pub size: usize,
    /// How many operands are constants, apart from the one that continues a chain.
    pub constant_share: usize,
    /// How many chains start from a constant, so that they fold.
    pub folding_share: usize,
    /// How many optional flags are set.
    pub flag_share: usize,
    /// How many ops are an earlier one again, or its neighbour in the registry.
    pub related_share: usize,
    /// How many ops start a chain of their own.
    pub new_chain_share: usize,
    pub distribution: Distribution,
}

impl Bias {
    pub fn draw(entropy: &mut Entropy, max_ops: usize) -> Bias {
        let free = Bias {
            size: entropy.skewed(max_ops) + 1,
            constant_share: entropy.one_of([10, 10, 35, 35, 60, 85]),
            folding_share: 5,
            flag_share: entropy.one_of([0, 40, 75, 100]),
            related_share: entropy.one_of([15, 40]),
            new_chain_share: 6,

            distribution: entropy.one_of([
                Distribution::Mixed,
                Distribution::Mixed,
                Distribution::Mixed,
                Distribution::Corners,
            ]),
        };
        match entropy.below(10) {
            0..=5 => free,
            // Only constants, for the folds. One function holds several at little more cost.
            6 => Bias {
                size: max_ops.clamp(1, 6),
                constant_share: 100,
                folding_share: 100,
                new_chain_share: 90,
                distribution: entropy.one_of([Distribution::Mixed, Distribution::Corners]),
                ..free
            },
            // A short chain with constants on the side, for the patterns that merge two ops.
            _ => Bias {
                size: entropy.one_of([2, 2, 2, 3]).min(max_ops.max(1)),
                constant_share: 95,
                folding_share: 0,
                flag_share: entropy.one_of([50, 100, 100, 100]),
                related_share: 60,
                new_chain_share: 6,

                distribution: entropy.one_of([
                    Distribution::Mixed,
                    Distribution::Corners,
                    Distribution::Uniform,
                ]),
            },
        }
    }
}
