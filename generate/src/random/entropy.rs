//! Decisions read from a byte string. Zero bytes, and the end of the string, give the first choice.

use arbitrary::Unstructured;
use foldcheck_numbers::Bits;

pub(crate) struct Entropy<'a, 'bytes>(&'a mut Unstructured<'bytes>);

impl<'a, 'bytes> Entropy<'a, 'bytes> {
    pub fn new(bytes: &'a mut Unstructured<'bytes>) -> Self {
        Entropy(bytes)
    }

    pub fn is_exhausted(&self) -> bool {
        self.0.is_empty()
    }

    /// Up to `count` bytes.
    fn take(&mut self, count: usize) -> &'bytes [u8] {
        self.0.bytes(count.min(self.0.len())).unwrap_or_default()
    }

    /// A number below `bound`, or 0. It grows with the bytes, so shrinking those simplifies it.
    pub fn below(&mut self, bound: usize) -> usize {
        // Enough bytes that no outcome is much likelier than another.
        let count = (bound.max(1).ilog2() as usize + 3).div_ceil(8);
        let fraction = self
            .take(count)
            .iter()
            .fold(0, |value, &byte| value << 8 | u128::from(byte));
        ((fraction * bound as u128) >> (8 * count)) as usize
    }

    /// A number below `bound`, most often in its lower half.
    pub fn skewed(&mut self, bound: usize) -> usize {
        self.below(bound).min(self.below(bound))
    }

    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1) as usize) as i64
    }

    /// True about `percent` times in 100.
    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(256) * 100 >= (100 - percent) * 256
    }

    pub fn pick<'t, T>(&mut self, choices: &'t [T]) -> Option<&'t T> {
        choices.get(self.below(choices.len()))
    }

    pub fn one_of<T: Clone, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.below(N)].clone()
    }

    /// One of the choices, most often a late one.
    pub fn recent<'t, T>(&mut self, choices: &'t [T]) -> Option<&'t T> {
        choices.iter().nth_back(self.skewed(choices.len()))
    }

    pub fn bits(&mut self, width: u32) -> Bits {
        Bits::from_le_bytes(width, self.take(width.div_ceil(8) as usize))
    }
}

/// Choices, each with the sum of the weights up to and including its own.
pub(crate) struct Weighted<T>(Vec<(T, usize)>);

impl<T> FromIterator<(T, u32)> for Weighted<T> {
    fn from_iter<I: IntoIterator<Item = (T, u32)>>(choices: I) -> Self {
        let mut total = 0;
        let possible = choices.into_iter().filter(|(_, weight)| *weight > 0);
        Weighted(
            possible
                .map(|(choice, weight)| {
                    total += weight as usize;
                    (choice, total)
                })
                .collect(),
        )
    }
}

impl<T> Weighted<T> {
    pub fn pick(&self, entropy: &mut Entropy) -> Option<&T> {
        let point = entropy.below(self.0.last()?.1);
        Some(&self.0[self.0.partition_point(|(_, end)| *end <= point)].0)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(choice, _)| choice)
    }
}
