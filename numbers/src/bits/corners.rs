//! The integers at which rewrites tend to go wrong.

use super::Bits;

impl Bits {
    /// The interesting values of a width, simplest first and without repeats: small numbers, the
    /// ends of both ranges, shift amounts near the width, and the edges of narrower types.
    pub fn corners(width: u32) -> Vec<Self> {
        let number = |value: i64| Self::from_i64(width, value);
        let one = number(1);
        let (min, max) = (Self::signed_min(width), Self::signed_max(width));
        let mut candidates = Vec::with_capacity(48);
        candidates.extend([0, 1, -1].map(number));
        candidates.extend([min.clone(), max.clone(), number(2), number(-2)]);
        candidates.extend([min.wrapping_add(&one), max.wrapping_sub(&one)]);
        candidates.extend([3, -3, 4].map(number));
        candidates.extend([-1, 0, 1].map(|offset| number(i64::from(width) + offset)));
        candidates.extend([min.lshr_by(1), min.ashr_by(1)]);
        let narrower = [width / 2, 8, 32].into_iter();
        for edge in narrower.filter(|edge| (2..width).contains(edge)) {
            for power in [edge - 1, edge].map(|index| Self::power_of_two(width, index)) {
                candidates.extend([power.wrapping_sub(&one), power.wrapping_neg(), power]);
            }
        }
        crate::without_repeats(candidates)
    }
}
