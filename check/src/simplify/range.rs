//! Intervals on the circle of `2^width` values.
//!
//! They may wrap, so one kind serves signed and unsigned bounds, and adding a constant is exact.

/// The widest term that ranges and known bits are kept for.
pub const MAX_TRACKED_WIDTH: u32 = u128::BITS;

/// The value with its low `width` bits set.
pub fn low_bits(width: u32) -> u128 {
    u128::MAX
        .checked_shr(u128::BITS.saturating_sub(width))
        .unwrap_or(0)
}

/// `value`, which is `width` bits wide, read as signed.
pub fn as_signed(value: u128, width: u32) -> i128 {
    let unused = u128::BITS - width;
    (value << unused) as i128 >> unused
}

/// The values `start`, `start + 1`, ..., `start + span`, wrapped. Never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub start: u128,
    pub span: u128,
    pub width: u32,
}

impl Range {
    pub fn full(width: u32) -> Range {
        Range {
            start: 0,
            span: low_bits(width),
            width,
        }
    }

    pub fn single(width: u32, value: u128) -> Range {
        Range::between(width, value, value)
    }

    /// From `start` up to and including `end`, through zero if `end` is the smaller.
    pub fn between(width: u32, start: u128, end: u128) -> Range {
        let mask = low_bits(width);
        Range {
            start: start & mask,
            span: end.wrapping_sub(start) & mask,
            width,
        }
    }

    /// From `min` to `max`, which both fit `width` bits as signed numbers.
    pub fn signed(width: u32, min: i128, max: i128) -> Range {
        Range::between(width, min as u128, max as u128)
    }

    /// The values that survive truncation to `narrow` bits and extension back.
    pub fn of_extension(width: u32, narrow: u32, signed: bool) -> Range {
        let start = if signed { !low_bits(narrow - 1) } else { 0 };
        Range::spanning(width, start, Some(low_bits(narrow)))
    }

    /// Everything, if the span is missing or goes all the way round.
    pub fn spanning(width: u32, start: u128, span: Option<u128>) -> Range {
        let mask = low_bits(width);
        match span {
            Some(span) if span < mask => Range {
                start: start & mask,
                span,
                width,
            },
            _ => Range::full(width),
        }
    }

    pub fn mask(self) -> u128 {
        low_bits(self.width)
    }

    pub fn end(self) -> u128 {
        self.start.wrapping_add(self.span) & self.mask()
    }

    pub fn is_full(self) -> bool {
        self.span == self.mask()
    }

    fn offset_of(self, value: u128) -> u128 {
        value.wrapping_sub(self.start) & self.mask()
    }

    pub fn contains(self, value: u128) -> bool {
        self.offset_of(value) <= self.span
    }

    pub fn covers(self, other: Range) -> bool {
        let room = self.span.checked_sub(self.offset_of(other.start));
        self.is_full() || room.is_some_and(|room| other.span <= room)
    }

    pub fn overlaps(self, other: Range) -> bool {
        self.contains(other.start) || other.contains(self.start)
    }

    pub fn complement(self) -> Option<Range> {
        let (start, end) = (self.end().wrapping_add(1), self.start.wrapping_sub(1));
        (!self.is_full()).then(|| Range::between(self.width, start, end))
    }

    /// The least and greatest members, read as unsigned.
    pub fn unsigned_bounds(self) -> (u128, u128) {
        if self.end() < self.start {
            (0, self.mask())
        } else {
            (self.start, self.end())
        }
    }

    /// The least and greatest members, read as signed.
    pub fn signed_bounds(self) -> (i128, i128) {
        let sign = 1 << (self.width - 1);
        let (min, max) = self.shifted(sign).unsigned_bounds();
        (
            as_signed(min ^ sign, self.width),
            as_signed(max ^ sign, self.width),
        )
    }

    pub fn shifted(self, offset: u128) -> Range {
        Range {
            start: self.start.wrapping_add(offset) & self.mask(),
            ..self
        }
    }

    pub fn negated(self) -> Range {
        Range {
            start: self.end().wrapping_neg() & self.mask(),
            ..self
        }
    }

    /// The members with every bit flipped.
    pub fn inverted(self) -> Range {
        Range {
            start: !self.end() & self.mask(),
            ..self
        }
    }

    /// Holds every sum of a member of each.
    pub fn plus(self, other: Range) -> Range {
        let start = self.start.wrapping_add(other.start);
        Range::spanning(self.width, start, self.span.checked_add(other.span))
    }

    /// Holds every member times `factor`.
    pub fn scaled(self, factor: u128) -> Range {
        let factor = as_signed(factor, self.width);
        let size = factor.unsigned_abs();
        let start = self.start.wrapping_mul(size);
        let scaled = Range::spanning(self.width, start, self.span.checked_mul(size));
        if factor < 0 { scaled.negated() } else { scaled }
    }

    /// The smallest range that holds both.
    pub fn hull(self, other: Range) -> Range {
        let joined = |from: Range, to: Range| Range::between(self.width, from.start, to.end());
        [self, other, joined(self, other), joined(other, self)]
            .into_iter()
            .filter(|hull| hull.covers(self) && hull.covers(other))
            .min_by_key(|hull| hull.span)
            .unwrap_or(Range::full(self.width))
    }

    /// Exactly the common members, which lie in at most two pieces.
    pub fn common_pieces(self, other: Range) -> [Option<Range>; 2] {
        if self.covers(other) {
            return [Some(other), None];
        }
        if other.covers(self) {
            return [Some(self), None];
        }
        let piece = |outer: Range, inner: Range| {
            let room = outer.span.checked_sub(outer.offset_of(inner.start))?;
            Some(Range {
                span: room.min(inner.span),
                ..inner
            })
        };
        [piece(self, other), piece(other, self)]
    }

    /// A range that holds the common members, if there are any.
    pub fn intersect(self, other: Range) -> Option<Range> {
        match self.common_pieces(other) {
            [Some(_), Some(_)] => Some(if other.span < self.span { other } else { self }),
            [first, second] => first.or(second),
        }
    }

    /// The `i` in `0..=last` for which `first + i * step` is a member. The steps must not go all
    /// the way round.
    pub fn steps_inside(self, first: u128, step: u128, last: u128) -> Steps {
        let moved = self.shifted(first.wrapping_neg());
        let inside = |range: Range| {
            let (low, high) = (range.start.div_ceil(step), (range.end() / step).min(last));
            (low <= high).then_some((low, high))
        };
        if moved.contains(0) {
            Steps {
                between: moved.complement().and_then(inside),
                inverted: true,
            }
        } else {
            Steps {
                between: inside(moved),
                inverted: false,
            }
        }
    }
}

/// The numbers between two bounds (none, without bounds), or if `inverted` all others.
pub struct Steps {
    pub between: Option<(u128, u128)>,
    pub inverted: bool,
}
