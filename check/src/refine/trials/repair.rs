//! Changes an input on which *before* has undefined behaviour, at the condition that failed.
//!
//! The interpreter says which numbers that condition compared. Often one of them is a size or an
//! argument, and the other is what it should have been. Fuzzers call this input-to-state correspondence.

use fastrand::Rng;
use foldcheck_numbers::Bits;
use foldcheck_semantics::limits::MAX_RANK;
use foldcheck_semantics::{Element, EventStyle, Extent, Given, Input, Obstacle, Pattern};

use super::space::Space;

/// No size, stride or offset is made larger than this.
const MAX_NUMBER: i64 = 1 << 24;

/// A number in an input that decides shapes or addresses. Each has the position of its leaf.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Knob {
    Scalar(usize),
    Size(usize, usize),
    Stride(usize, usize),
    Offset(usize),
    Rank(usize),
}

/// One way to change an input.
pub(super) enum Change {
    Set(Vec<(Knob, i64)>),
    /// Makes the integers in a vector or an array at most this, since they may be indices.
    Lower(usize, i64),
    Capacity(usize, u64),
    UsualLayouts,
    OtherAnswers,
    LeastVscale,
}

/// Each knob of an input, with its value.
pub(super) fn knobs(space: &Space, input: &Input) -> Vec<(Knob, i64)> {
    let mut knobs = Vec::new();
    for (leaf, (given, ty)) in input.leaves.iter().zip(&space.types.leaves).enumerate() {
        match (given, ty.layout.element) {
            (Given::Lanes(value), Element::Integer(8..)) if ty.layout.extent == Extent::Scalar => {
                let number = value.lanes()[0].as_ref().and_then(Bits::to_i64);
                knobs.extend(number.map(|number| (Knob::Scalar(leaf), number)));
            }
            (Given::Array(array), _) => {
                let sizes = space.open_dims(leaf, array).into_iter();
                knobs.extend(sizes.map(|dim| (Knob::Size(leaf, dim), array.sizes[dim] as i64)));
                knobs.extend(
                    ty.shape
                        .is_none()
                        .then_some((Knob::Rank(leaf), array.sizes.len() as i64)),
                );
                if let Some((offset, fixed)) = &ty.strided {
                    let strides = array.layout(ty).1.into_iter().enumerate();
                    let open = strides.filter(|&(dim, _)| fixed[dim] == foldcheck_ir::DYNAMIC);
                    knobs.extend(open.map(|(dim, stride)| (Knob::Stride(leaf, dim), stride)));
                    knobs.extend(
                        (*offset == foldcheck_ir::DYNAMIC)
                            .then_some((Knob::Offset(leaf), array.offset)),
                    );
                }
            }
            _ => {}
        }
    }
    knobs
}

impl Knob {
    /// Whether it is a size, or may be one.
    pub fn is_extent(self) -> bool {
        matches!(self, Knob::Scalar(_) | Knob::Size(..))
    }

    fn set(self, space: &Space, input: &mut Input, number: i64) -> Option<()> {
        let (Knob::Scalar(leaf)
        | Knob::Size(leaf, _)
        | Knob::Stride(leaf, _)
        | Knob::Offset(leaf)
        | Knob::Rank(leaf)) = self;
        let ty = &space.types.leaves[leaf];
        let Some(array) = input.leaves[leaf].as_array_mut() else {
            let bits = Bits::from_i64(ty.layout.element.width(), number);
            input.leaves[leaf] = Given::Lanes([Some(bits)].into_iter().collect());
            return Some(());
        };
        match (self, number) {
            (Knob::Size(_, dim), 0..=MAX_NUMBER) => *array.sizes.get_mut(dim)? = number as u64,
            (Knob::Offset(_), 0..=MAX_NUMBER) => array.offset = number,
            (Knob::Rank(_), 0..) if number <= MAX_RANK as i64 => array
                .sizes
                .resize(number as usize, *array.sizes.first().unwrap_or(&2)),
            (Knob::Stride(_, dim), 1..=MAX_NUMBER) => {
                let mut strides = array.layout(ty).1;
                strides[dim] = number;
                array.strides = Some(strides);
            }
            _ => return None,
        }
        Some(())
    }
}

impl Change {
    /// The changed input, unless it is the same or no caller could pass it.
    pub fn apply(&self, space: &Space, input: &Input) -> Option<Input> {
        let mut changed = input.clone();
        match *self {
            Change::Set(ref numbers) => numbers
                .iter()
                .try_for_each(|&(knob, number)| knob.set(space, &mut changed, number))?,
            Change::Lower(leaf, high) => {
                let (pattern, layout) = (
                    Pattern::Random {
                        low: 0,
                        high,
                        seed: leaf as u64,
                    },
                    space.types.leaves[leaf].layout,
                );
                match &mut changed.leaves[leaf] {
                    Given::Lanes(value) => {
                        *value = (0..layout.elements() as u64)
                            .map(|lane| pattern.cell(layout.element, lane))
                            .collect()
                    }
                    Given::Array(array) => {
                        (array.pattern, array.cells) = (pattern, Default::default())
                    }
                    Given::Initial => {}
                }
            }
            Change::Capacity(leaf, bytes) => {
                let ty = &space.types.leaves[leaf];
                let (array, elements) = (
                    changed.leaves[leaf].as_array_mut()?,
                    bytes.div_ceil(ty.element_bytes().max(1) as u64),
                );
                match ty.layout.extent {
                    _ if elements > MAX_NUMBER as u64 => return None,
                    Extent::Pointer(_) => array.sizes = vec![elements.next_multiple_of(16)],
                    _ => array.capacity = elements,
                }
            }
            Change::UsualLayouts => {
                for array in changed.leaves.iter_mut().filter_map(Given::as_array_mut) {
                    (array.strides, array.offset) = (None, 0);
                }
            }
            Change::OtherAnswers => {
                changed.events = Some(EventStyle(input.events?).with_smaller_answers().0)
            }
            Change::LeastVscale => changed.vscale = 1,
        }
        space.settle(&mut changed);
        (changed != *input && space.allows(&changed)).then_some(changed)
    }
}

/// Changes that may get past `obstacles`, the likeliest first.
pub(super) fn changes(
    random: &mut Rng,
    space: &Space,
    input: &Input,
    obstacles: &[Obstacle],
) -> Vec<Change> {
    let knobs = knobs(space, input);
    let (mut exact, mut derived) = (Vec::new(), Vec::new());
    let one = |knob, number| Change::Set(vec![(knob, number)]);
    let each = |number: &dyn Fn(Knob, i64) -> Option<i64>| {
        Change::Set(
            knobs
                .iter()
                .filter_map(|&(knob, value)| Some((knob, number(knob, value)?)))
                .collect(),
        )
    };
    for &obstacle in obstacles.iter().take(4) {
        let [low, high] = match obstacle {
            Obstacle::Compared(lhs, rhs) => {
                [lhs.min(rhs), lhs.max(rhs)].map(|number| number.clamp(-MAX_NUMBER, MAX_NUMBER))
            }
            Obstacle::Overrun { argument, end } => {
                let leaves = space.types.values[..argument]
                    .iter()
                    .map(|ty| ty.leaves().len());
                let first: usize = leaves.sum();
                for leaf in first..first + space.types.values[argument].leaves().len() {
                    exact.extend(
                        [end, end.saturating_mul(4)].map(|bytes| Change::Capacity(leaf, bytes)),
                    );
                }
                derived.push(each(&|knob, value| {
                    matches!(knob, Knob::Scalar(_)).then_some(value.clamp(0, 1))
                }));
                continue;
            }
        };
        let gap = high - low;
        for &(knob, value) in &knobs {
            let is_size = matches!(knob, Knob::Size(..));
            let numbers = match value {
                _ if value == low && is_size && gap == 0 => vec![high + 1, 2 * high + 1],
                _ if value == low && is_size => vec![high, high + 1],
                _ if value == high && is_size => vec![low],
                _ if value == high => vec![low, low - 1],
                _ if value == low => vec![high],
                _ => Vec::new(),
            };
            exact.extend(numbers.into_iter().map(|number| one(knob, number)));
            // The numbers that were compared may be sums or products of knobs.
            let scaled = [(high, low), (low, high)].map(|(to, from)| {
                value
                    .checked_mul(to)
                    .filter(|product| from > 0 && product % from == 0)
                    .map(|product| product / from)
            });
            let moved = [
                value.saturating_add(gap + i64::from(is_size)),
                value.saturating_sub(gap.max(1)),
                low,
            ]
            .map(Some);
            derived.extend(
                scaled
                    .into_iter()
                    .chain(moved)
                    .flatten()
                    .filter(|&number| number >= 0 && knob.is_extent())
                    .map(|number| one(knob, number)),
            );
        }
        exact.extend([
            each(&|knob, value| {
                (matches!(knob, Knob::Scalar(_)) && !(0..=low).contains(&value))
                    .then_some(low.max(0))
            }),
            each(&|knob, value| (matches!(knob, Knob::Size(..)) && value == low).then_some(high)),
        ]);
    }
    let mut general = vec![
        Change::UsualLayouts,
        Change::OtherAnswers,
        Change::LeastVscale,
    ];
    for number in [0, 1] {
        general.push(each(&|knob, _| {
            matches!(knob, Knob::Scalar(_)).then_some(number)
        }));
        let holds_integers = |&leaf: &usize| {
            let layout = space.types.leaves[leaf].layout;
            matches!(layout.element, Element::Integer(8..))
                && matches!(
                    layout.extent,
                    Extent::Fixed(_) | Extent::Rule(_) | Extent::Buffer(_)
                )
        };
        derived.extend(
            (0..input.leaves.len())
                .filter(holds_integers)
                .map(|leaf| Change::Lower(leaf, number)),
        );
    }
    general.push(each(&|knob, value| {
        matches!(knob, Knob::Size(..)).then(|| 2 * value + 3)
    }));
    for changes in [&mut exact, &mut general, &mut derived] {
        random.shuffle(changes);
    }
    // With no elements nothing goes wrong, but little is tested, so that comes last.
    let empty = vec![each(&|knob, _| matches!(knob, Knob::Size(..)).then_some(0))];
    // Where there are many knobs, the other changes must still get their turn.
    let late = exact.split_off(exact.len().min(12));
    [exact, general, late, derived, empty]
        .into_iter()
        .flatten()
        .collect()
}
