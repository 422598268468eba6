//! Overflow tests and bit counts, which SMT-LIB's bit-vector theory lacks.

use foldcheck_semantics::term::Prim;

use super::word::Word;

pub(super) fn lower<'a>(prim: Prim, args: &[Word<'a>], width: u32) -> Word<'a> {
    let (a, b) = (args[0], args[args.len() - 1]);
    match prim {
        Prim::UAddOverflows => (a + b).ult(a),
        Prim::SAddOverflows => !(a.top(1) ^ b.top(1)) & (a.top(1) ^ (a + b).top(1)),
        Prim::SSubOverflows => (a.top(1) ^ b.top(1)) & (a.top(1) ^ (a - b).top(1)),
        Prim::UMulOverflows => {
            let wider = a.width() + 1;
            too_long_together(a, b) | (a.resize(wider) * b.resize(wider)).top(1)
        }
        Prim::SMulOverflows => {
            let wider = a.width() + 1;
            let product = a.resize_signed(wider) * b.resize_signed(wider);
            too_long_together(unlike_sign(a), unlike_sign(b))
                | (product.top(1) ^ product.bit(wider - 2))
        }
        Prim::LeadingZeros => a
            .is_zero()
            .choose(a.int(width), a.normalized().1.resize(width)),
        Prim::TrailingZeros => count_ones(!a & (a - a.int(1))).resize(width),
        Prim::CountOnes => count_ones(a).resize(width),
        _ => Word::apply(prim, args, width),
    }
}

/// The bits below the sign, each set where it differs from the sign.
fn unlike_sign(value: Word<'_>) -> Word<'_> {
    value
        .top(1)
        .choose(!value, value)
        .bits(0, value.width() - 1)
}

/// Whether the highest set bits of two factors alone multiply to something past the width. If not,
/// one more bit holds the product, which is half the circuit that doubling the width would be.
fn too_long_together<'a>(a: Word<'a>, b: Word<'a>) -> Word<'a> {
    let (mut reaches, mut overflows) = (a.truth(false), a.truth(false));
    for index in 1..a.width() {
        reaches = reaches | b.bit(a.width() - index);
        overflows = overflows | (a.bit(index) & reaches);
    }
    overflows
}

/// The count, in as few bits as hold it.
fn count_ones(value: Word<'_>) -> Word<'_> {
    let width = value.width();
    if width == 1 {
        return value;
    }
    let halves = [value.bits(0, width / 2), value.top(width - width / 2)];
    let [low, high] = halves.map(|half| count_ones(half).resize(width.ilog2() + 1));
    low + high
}
