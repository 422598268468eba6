//! Values that enter or leave a run: arguments, results, and what events are given and answer.
//!
//! An event is a call to a declaration, or an op with no known meaning. What it does depends only
//! on a seed and on how many events came before it, so it does the same on both sides of a rewrite.

use std::sync::Arc;

use foldcheck_ir::Op;
use foldcheck_numbers::Bits;

use super::heap::{Owner, small_numbers};
use super::machine::Machine;
use super::registers::Slots;
use super::{ExternalCall, InterpretError};
use crate::concrete::{Array, Kind, Pattern, Referent, Storage, ValueType, scramble};
use crate::limits::{MAX_MEMORY_BYTES, OPS_PER_EVENT};
use crate::{Concrete, Extent, Layout, Unsupported};

/// A trace keeps the elements of a tensor that has at most this many.
const MAX_TRACED_ELEMENTS: u64 = 64;

/// Copying so many bytes for an event to see counts as one op.
const BYTES_PER_OP: usize = 64;

/// The registers of some values, with their types.
pub(super) struct Typed {
    pub slots: Vec<Slots>,
    pub types: Vec<ValueType>,
}

pub(super) struct Event {
    pub op: Op,
    /// Absent for an op with no known meaning.
    pub callee: Option<Op>,
    pub operands: Typed,
    pub results: Typed,
    /// Why it cannot be run if nothing says what it does.
    pub refusal: Unsupported,
    /// See [`Meaning::output`](crate::Meaning::output).
    pub is_output: bool,
}

/// What the events of one run do, as the low bits of their seed say.
#[derive(Clone, Copy, Debug)]
pub struct EventStyle(pub u64);

impl EventStyle {
    /// How many styles there are. Seeds that differ by a multiple of this only have other numbers.
    pub const COUNT: u64 = 16;

    /// Whether an event's answers depend on its position. Otherwise all events answer alike.
    pub fn is_by_position(self) -> bool {
        self.0 & 1 == 0
    }

    /// Whether each event overwrites all the memory that it can reach.
    pub fn overwrites(self) -> bool {
        self.0 & 8 != 0
    }

    /// The same style, with the next smaller numbers in its answers.
    pub fn with_smaller_answers(self) -> EventStyle {
        EventStyle(self.0 & !6 | if self.0 & 6 == 2 { 4 } else { 2 })
    }

    /// The least and the greatest number in an answer. The small ones make valid indices.
    fn range(self) -> (i64, i64) {
        [(1, 9), (0, 1), (0, 0), (-40, 200)][(self.0 >> 1 & 3) as usize]
    }
}

/// Whether a value is read for others to use, or only to be shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Escape,
    Trace,
}

impl Machine<'_, '_> {
    /// Puts a value from outside into registers. `adopted` has the blocks that are there already.
    pub fn import(
        &mut self,
        slots: &Slots,
        value: &Concrete,
        owner: Option<Owner>,
        adopted: &mut Vec<(Arc<Storage>, u64)>,
    ) {
        self.registers.write(slots, value);
        for referent in value.referents() {
            if let Some(number) = self.adopt(referent, owner.clone(), adopted) {
                self.registers
                    .set_number(slots[referent.lanes.start][0], number);
            }
        }
    }

    /// The handle or the block for some cells from outside.
    pub fn adopt(
        &mut self,
        referent: &Referent,
        owner: Option<Owner>,
        adopted: &mut Vec<(Arc<Storage>, u64)>,
    ) -> Option<u64> {
        let (storage, grid) = (referent.storage.as_ref()?, referent.grid.as_ref()?);
        if referent.kind == Kind::Tensor {
            return Some(
                self.heap
                    .tensors
                    .add(Storage::clone(storage), grid.sizes[..].into()),
            );
        }
        let known = adopted
            .iter()
            .find(|(known, _)| Arc::ptr_eq(known, storage));
        Some(known.map(|&(_, number)| number).unwrap_or_else(|| {
            let number = self.heap.adopt(storage, owner);
            adopted.push((Arc::clone(storage), number));
            number
        }))
    }

    pub fn export(&mut self, values: &Typed, purpose: Purpose) -> Vec<Concrete> {
        let mut all = Vec::with_capacity(values.slots.len());
        for (slots, ty) in values.slots.iter().zip(&values.types) {
            let mut value = self.registers.read(slots);
            if !matches!(ty.layout.extent, Extent::Scalar | Extent::Fixed(_)) {
                let mut start = 0;
                for leaf in ty.leaves() {
                    let lanes = start..start + leaf.layout.lanes().count();
                    start = lanes.end;
                    if let Some(referent) = self.referent(slots, lanes, &leaf, purpose) {
                        value.add_referent(referent);
                    }
                }
            }
            all.push(value);
        }
        all
    }

    /// Nothing for a value that is in its lanes, for a null pointer, and for a poison one.
    fn referent(
        &mut self,
        slots: &Slots,
        lanes: std::ops::Range<usize>,
        ty: &ValueType,
        purpose: Purpose,
    ) -> Option<Referent> {
        let (kind, own, cells) = (ty.kind()?, &slots[lanes.clone()], &self.registers.cells);
        let number = |&[bits, poison]: &[_; 2]| {
            (!self.registers.holds(poison)).then(|| self.registers.signed(bits))
        };
        let numbers = Vec::from_iter(own.iter().map(number));
        let name = numbers[0].map(|_| cells[own[0][0].index()].bits);
        // Which cells it has cannot be told from the open bits of its lanes.
        self.progress.is_path_open |= purpose == Purpose::Escape
            && own
                .iter()
                .flatten()
                .any(|register| cells[register.index()].open != 0);
        let (grid, element) = (
            ty.grid_of_lanes(&numbers, self.surroundings.vscale),
            ty.element(),
        );
        let (mut block, count) = (0, grid.as_ref().map_or(0, |grid| grid.count()));
        let storage = match (kind, purpose) {
            (Kind::Tensor, Purpose::Trace) if count > MAX_TRACED_ELEMENTS => None,
            (Kind::Tensor, _) => {
                let poison = || {
                    Arc::new(Storage::new(
                        count.saturating_mul(element.bytes().into()),
                        element,
                        Pattern::Poison,
                    ))
                };
                Some(
                    name.and_then(|handle| self.heap.tensors.share(handle))
                        .unwrap_or_else(poison),
                )
            }
            _ => {
                block = name.filter(|&block| block != 0)?;
                let element = (kind == Kind::Buffer).then_some(element);
                (purpose == Purpose::Escape)
                    .then(|| self.heap.escape(block, element))
                    .flatten()
            }
        };
        Some(Referent {
            lanes,
            kind,
            element,
            block,
            grid,
            storage,
        })
    }

    /// Shows an event its operands and memory, and takes its answers.
    pub fn run_event(&mut self, event: &Event) -> Result<(), InterpretError> {
        let Event {
            op,
            callee,
            is_output,
            ref operands,
            ref results,
            ..
        } = *event;
        let footprint = self.heap.footprint();
        let arguments = self.export(operands, Purpose::Escape);
        let open = operands
            .slots
            .iter()
            .map(|slots| self.registers.read_open(slots))
            .collect();
        let referents = arguments.iter().flat_map(Concrete::referents);
        let handed = Vec::from_iter(referents.map(|referent| referent.block));
        self.hidden.retain(|block| !handed.contains(block));
        let mut memory = if is_output {
            Default::default()
        } else {
            self.heap.escaped()
        };
        memory.retain(|block| !self.hidden.contains(&block.number));

        let answers = match self.surroundings.events.map(EventStyle) {
            _ if is_output => Some(Vec::new()),
            _ if self.is_replay => callee.and_then(|_| self.replayed_answers(results)),
            Some(style) => self.seeded_answers(results, style),
            None => None,
        };
        let answers = answers.ok_or_else(|| event.refusal.clone())?;
        for (slots, answer) in results.slots.iter().zip(&answers) {
            self.import(slots, answer, None, &mut Vec::new());
        }
        let copied = self.heap.footprint().saturating_sub(footprint);
        let cost = OPS_PER_EVENT + memory.len() + copied / BYTES_PER_OP;
        self.progress.fuel_left = self.progress.fuel_left.saturating_sub(cost as u64);
        let layouts = operands.types.iter().map(|ty| ty.layout).collect();
        self.heap
            .charge(size_of::<ExternalCall>() * (2 + arguments.len() + memory.len()));
        self.calls.push(ExternalCall {
            op,
            callee,
            arguments,
            open,
            layouts,
            results: answers,
            memory,
            lines: self.trace.len(),
        });
        match self.heap.footprint() > MAX_MEMORY_BYTES {
            true => Err(
                Unsupported::past_limit("bytes that events are shown", MAX_MEMORY_BYTES)
                    .out_of_budget()
                    .into(),
            ),
            false => Ok(()),
        }
    }

    fn replayed_answers(&mut self, results: &Typed) -> Option<Vec<Concrete>> {
        let mut lane = |&[bits, _]: &[_; 2]| {
            let bits = self.replay(self.registers.width(bits))?;
            Some(self.replay(1)?.is_zero().then_some(bits))
        };
        results
            .slots
            .iter()
            .map(|slots| slots.iter().map(&mut lane).collect())
            .collect()
    }

    fn seeded_answers(&mut self, results: &Typed, style: EventStyle) -> Option<Vec<Concrete>> {
        let position = if style.is_by_position() {
            self.calls.len() as u64
        } else {
            0
        };
        let mut seed = scramble(style.0, position);
        if style.overwrites() {
            self.heap.overwrite_escaped(seed, &self.hidden);
        }
        let mut leaf = |ty: ValueType| {
            seed = scramble(seed, 0);
            answer(&ty, style, seed, self.surroundings.vscale)
        };
        let value = |ty: &ValueType| {
            Some(Concrete::join(
                ty.leaves()
                    .into_iter()
                    .map(&mut leaf)
                    .collect::<Option<Vec<_>>>()?
                    .into_iter(),
            ))
        };
        results.types.iter().map(value).collect()
    }
}

/// A value of a type that is no struct. Nothing if the type has none that is this simple.
fn answer(ty: &ValueType, style: EventStyle, seed: u64, vscale: u64) -> Option<Concrete> {
    let (low, high) = style.range();
    let Some(kind) = ty.kind() else {
        let (pattern, Layout { element, .. }) = (Pattern::Random { low, high, seed }, ty.layout);
        let lane = |position| -> Option<Bits> { pattern.cell(element, position as u64) };
        return Some((0..ty.layout.elements()).map(lane).collect());
    };
    // Dynamic sizes are all alike, since they must often be equal.
    let size = if kind == Kind::Pointer {
        4096
    } else {
        2 + style.0 / EventStyle::COUNT % 9
    };
    let sizes = match &ty.shape {
        Some(shape) => shape
            .iter()
            .map(|dim| dim.size(vscale).unwrap_or(size))
            .collect(),
        None => vec![size],
    };
    let array = Array::new(sizes, small_numbers(seed));
    (array.check(ty, vscale).is_ok() && array.grid(ty).is_nested()).then(|| array.to_concrete(ty))
}
