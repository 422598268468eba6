//! Carries out what compiled code asks of memory and of tensors.

use std::sync::Arc;

use foldcheck_ir::Op;
use foldcheck_numbers::Bits;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Touch;
use super::heap::Halt;
use super::machine::Machine;
use super::registers::{LaneRegisters, Register};
use crate::access::{AccessFault, Global, Lifetime};
use crate::concrete::{Grid, Index, Pattern, Storage, Stored, cell_count};
use crate::limits::MAX_MEMORY_BYTES;
use crate::{Element, Obstacle, Unsupported};

/// The registers of an index, or of sizes or strides.
pub(super) type IndexRegisters = SmallVec<[Register; 4]>;

/// The registers of a block and of an offset in it.
pub(super) type PointerRegisters = [Register; 2];

/// A [`Window`](crate::view::Window) in registers.
pub(super) struct WindowRegisters {
    pub origin: PointerRegisters,
    pub sizes: IndexRegisters,
    pub strides: IndexRegisters,
    pub cell_bytes: u32,
}

/// Most stand for the [`Command`](crate::command::Command) of the same name.
pub(super) enum Request {
    Vscale(Register),
    /// New contents that hold a pattern, until elements are appended.
    Contents {
        sizes: IndexRegisters,
        width: u32,
        pattern: Pattern,
        result: Register,
    },
    /// Contents in which every element is one lane.
    Splat {
        sizes: IndexRegisters,
        value: LaneRegisters,
        result: Register,
    },
    Append {
        contents: Register,
        value: LaneRegisters,
    },
    Element {
        contents: Register,
        index: IndexRegisters,
        result: LaneRegisters,
    },
    Load {
        pointer: PointerRegisters,
        bytes: u32,
        is_atomic: bool,
        result: LaneRegisters,
    },
    Store {
        pointer: PointerRegisters,
        bytes: u32,
        is_atomic: bool,
        value: LaneRegisters,
    },
    ReadWindow {
        window: WindowRegisters,
        width: u32,
        result: Register,
    },
    WriteWindow {
        window: WindowRegisters,
        contents: Register,
    },
    Overlap {
        windows: [WindowRegisters; 2],
        result: Register,
    },
    Allocate {
        bytes: Register,
        lifetime: Lifetime,
        is_fixed: bool,
        result: Register,
    },
    Free(PointerRegisters),
    EnterScope,
    LeaveScope,
    Global {
        name: Arc<str>,
        global: Global,
        result: Register,
    },
    Size {
        block: Register,
        result: Register,
    },
    Address {
        block: Register,
        result: Register,
    },
    BeginParallel,
    NextIteration,
    EndParallel,
}

impl Machine<'_, '_> {
    pub fn serve(&mut self, op: Op, request: &Request) -> Result<(), Halt> {
        if self.heap.footprint() > MAX_MEMORY_BYTES {
            self.collect_tensors();
            if self.heap.footprint() > MAX_MEMORY_BYTES - MAX_MEMORY_BYTES / 8 {
                return Err(too_much_memory());
            }
        }
        match *request {
            Request::Vscale(result) => self.registers.set_number(result, self.surroundings.vscale),
            Request::Contents {
                ref sizes,
                width,
                ref pattern,
                result,
            } => {
                self.new_contents(sizes, width, pattern.clone(), result)?;
            }
            Request::Splat {
                ref sizes,
                value,
                result,
            } => {
                let value = self.registers.stored(value);
                let is_fixed = value.open.is_zero() && !value.is_poison_open;
                let pattern = value
                    .clone()
                    .value()
                    .map_or(Pattern::Poison, Pattern::Splat);
                let (handle, count) =
                    self.new_contents(sizes, value.bits.width(), pattern, result)?;
                if !is_fixed {
                    self.charge_cells(count)?;
                    (0..count).for_each(|_| self.heap.tensors.append(handle, &value));
                }
            }
            Request::Append { contents, value } => {
                let handle = self.number(contents);
                self.heap
                    .tensors
                    .append(handle, &self.registers.stored(value));
            }
            Request::Element {
                contents,
                ref index,
                result,
            } => {
                let (cells, width) = (&self.registers.cells, self.registers.width(result[0]));
                let mut element =
                    self.heap
                        .tensors
                        .element(cells[contents.index()].bits, index, cells, width);
                if index
                    .iter()
                    .chain([&contents])
                    .any(|register| cells[register.index()].open != 0)
                {
                    (element.open, element.is_poison_open) = (Bits::ones(width), true);
                }
                self.registers.set_stored(result, element);
            }
            Request::Load {
                pointer,
                bytes,
                is_atomic,
                result,
            } => {
                let (place, width) = (self.place(pointer), self.registers.width(result[0]));
                let cell = self.load(place, bytes, width, is_atomic)?;
                self.registers.set_stored(result, cell);
            }
            Request::Store {
                pointer,
                bytes,
                is_atomic,
                value,
            } => {
                let (place, value) = (self.place(pointer), self.registers.stored(value));
                self.store(place, bytes, &value, is_atomic, op)?;
            }
            Request::ReadWindow {
                ref window,
                width,
                result,
            } => {
                let (block, grid) = self.window(window)?;
                let (handle, _) =
                    self.new_contents(&window.sizes, width, Pattern::Poison, result)?;
                for index in grid.indices() {
                    let cell = self.load(
                        (block, grid.offset(&index)),
                        window.cell_bytes,
                        width,
                        false,
                    )?;
                    self.heap.tensors.append(handle, &cell);
                }
            }
            Request::WriteWindow {
                ref window,
                contents,
            } => {
                let ((block, grid), handle) = (self.window(window)?, self.number(contents));
                let width = self
                    .heap
                    .tensors
                    .width(handle)
                    .unwrap_or(8 * window.cell_bytes);
                for (position, index) in (0u64..).zip(grid.indices()) {
                    let cell = self.heap.tensors.cell(
                        handle,
                        position * u64::from(window.cell_bytes),
                        width,
                    );
                    self.store(
                        (block, grid.offset(&index)),
                        window.cell_bytes,
                        &cell,
                        false,
                        op,
                    )?;
                }
            }
            Request::Overlap {
                ref windows,
                result,
            } => {
                let overlap = self.overlap(windows)?;
                self.registers.set_number(result, overlap.into());
            }
            Request::Allocate {
                bytes,
                lifetime,
                is_fixed,
                result,
            } => {
                let bytes = self.signed(bytes).max(0) as u64;
                let block = self.heap.allocate(bytes, lifetime, is_fixed);
                self.registers.set_number(result, block);
            }
            Request::Free(pointer) => {
                let (block, offset) = self.place(pointer);
                self.heap.free(block, offset)?;
            }
            Request::EnterScope => self.heap.enter_scope(),
            Request::LeaveScope => self.heap.leave_scope(),
            Request::Global {
                ref name,
                ref global,
                result,
            } => {
                let block = self.heap.global(name, global);
                self.registers.set_number(result, block);
            }
            Request::Size { block, result } => {
                let block = self.number(block);
                let size = self.heap.size(block);
                self.registers.set_number(result, size);
            }
            Request::Address { block, result } => {
                let address = self.address(block, self.registers.width(result));
                self.registers.set_number(result, address);
            }
            Request::BeginParallel => self.heap.races.begin_loop(),
            Request::NextIteration => self.heap.races.next_iteration(),
            Request::EndParallel => self.heap.races.end_loop(),
        }
        Ok(())
    }

    /// The bits of a register on which the rest of the run depends.
    fn number(&mut self, register: Register) -> u64 {
        let cell = self.registers.cells[register.index()];
        self.progress.is_path_open |= cell.open != 0;
        cell.bits
    }

    fn signed(&mut self, register: Register) -> i64 {
        self.number(register);
        self.registers.signed(register)
    }

    fn place(&mut self, [block, offset]: PointerRegisters) -> (u64, u64) {
        (self.number(block), self.signed(offset) as u64)
    }

    fn sizes(&mut self, sizes: &[Register]) -> Index {
        sizes
            .iter()
            .map(|&size| self.signed(size).max(0) as u64)
            .collect()
    }

    /// Blocks are far apart and well aligned. Those of the arguments are the same on both sides.
    fn address(&mut self, block: Register, width: u32) -> u64 {
        let block = self.number(block);
        let is_moved = block != 0 && self.heap.argument_of(block).is_none();
        self.variation.has_new_addresses |= is_moved;
        let slot = if is_moved && self.surroundings.moves_new_blocks {
            1021 + 7 * block
        } else {
            block
        };
        slot << (width * 5 / 8)
    }

    fn charge_cells(&mut self, count: u64) -> Result<(), Halt> {
        let left = self.progress.fuel_left.checked_sub(count);
        self.progress.fuel_left = left.ok_or(Halt::OutOfFuel)?;
        // With its state and its last writer, a cell of four bytes takes about 32.
        (count < MAX_MEMORY_BYTES as u64 / 32)
            .then_some(())
            .ok_or_else(too_much_memory)
    }

    /// Gives the handle, and the number of elements.
    fn new_contents(
        &mut self,
        sizes: &[Register],
        width: u32,
        pattern: Pattern,
        result: Register,
    ) -> Result<(u64, u64), Halt> {
        if self.heap.tensors.is_due(self.registers.cells.len()) {
            self.collect_tensors();
        }
        let (sizes, element) = (self.sizes(sizes), Element::Integer(width));
        let count = cell_count(&sizes);
        let size = count
            .checked_mul(element.bytes().into())
            .filter(|&size| size <= i64::MAX as u64);
        let storage = Storage::new(size.ok_or_else(too_much_memory)?, element, pattern);
        let handle = self.heap.tensors.add(storage, sizes);
        self.registers.set_number(result, handle);
        Ok((handle, count))
    }

    fn grid(&mut self, window: &WindowRegisters) -> (u64, Grid) {
        let (block, origin) = self.place(window.origin);
        let (sizes, origin) = (self.sizes(&window.sizes).to_vec(), origin as i64);
        let strides = window
            .strides
            .iter()
            .map(|&stride| self.signed(stride))
            .collect();
        (
            block,
            Grid {
                base: origin,
                origin,
                sizes,
                strides,
            },
        )
    }

    /// The block and cells of a window that is about to be copied.
    fn window(&mut self, window: &WindowRegisters) -> Result<(u64, Grid), Halt> {
        let (block, grid) = self.grid(window);
        self.charge_cells(grid.count())?;
        Ok((block, grid))
    }

    fn overlap(&mut self, windows: &[WindowRegisters; 2]) -> Result<bool, Halt> {
        let [(block, first), (other_block, second)] =
            windows.each_ref().map(|window| self.grid(window));
        let [first_bytes, second_bytes] = windows.each_ref().map(|window| window.cell_bytes);
        match (first.span(first_bytes), second.span(second_bytes)) {
            (Some(one), Some(other))
                if block == other_block && one.start < other.end && other.start < one.end => {}
            _ => return Ok(false),
        }
        if first.origin == second.origin {
            return Ok(true);
        }
        self.charge_cells(first.count().saturating_add(second.count()))?;
        let cells: FxHashSet<u64> = first.indices().map(|index| first.offset(&index)).collect();
        let distances = 1 - i64::from(first_bytes)..second_bytes.into();
        let is_shared = |offset: u64| {
            distances
                .clone()
                .any(|distance| cells.contains(&offset.wrapping_add_signed(distance)))
        };
        Ok(second
            .indices()
            .any(|index| is_shared(second.offset(&index))))
    }

    fn load(
        &mut self,
        place: (u64, u64),
        bytes: u32,
        width: u32,
        is_atomic: bool,
    ) -> Result<Stored, Halt> {
        let cell = self.heap.load(place, bytes, width, is_atomic);
        self.note_access(place, bytes, false, cell)
    }

    fn store(
        &mut self,
        place: (u64, u64),
        bytes: u32,
        value: &Stored,
        is_atomic: bool,
        op: Op,
    ) -> Result<(), Halt> {
        let outcome = self.heap.store(place, bytes, value, is_atomic, op);
        self.note_access(place, bytes, true, outcome)
    }

    /// Records an access for the trace, and what would have let it succeed.
    fn note_access<T>(
        &mut self,
        (block, offset): (u64, u64),
        bytes: u32,
        is_store: bool,
        outcome: Result<T, Halt>,
    ) -> Result<T, Halt> {
        let end = offset.saturating_add(bytes.into());
        if let Err(Halt::Fault(AccessFault::OutsideBlock)) = outcome
            && let Some(argument) = self.heap.argument_of(block)
        {
            self.obstacles.push(Obstacle::Overrun { argument, end });
        }
        if self.is_tracing() {
            match self.touches.last_mut() {
                Some(last)
                    if (last.block, last.bytes.end, last.is_store) == (block, offset, is_store) =>
                {
                    last.bytes.end = end
                }
                _ => self.touches.push(Touch {
                    block,
                    bytes: offset..end,
                    is_store,
                }),
            }
        }
        outcome
    }
}

fn too_much_memory() -> Halt {
    Halt::Unsupported(
        Unsupported::past_limit("bytes of memory in the interpreter", MAX_MEMORY_BYTES)
            .out_of_budget(),
    )
}
