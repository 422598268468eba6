//! The contents of tensors, which registers name by handles. Those that no register names any more
//! are freed by a conservative mark and sweep.

use std::sync::Arc;

use super::registers::{Cell, Register};
use crate::concrete::{Index, Storage, Stored};

/// Handles start here, so that few other numbers look like one.
const FIRST_HANDLE: u64 = 0x6B00_0000;

/// So many bytes may be allocated between two collections, beside as many as the last one kept.
const MIN_COLLECTED_BYTES: usize = 1 << 20;

struct Tensor {
    storage: Storage,
    sizes: Index,
    /// Where the next element goes while it is being made.
    end: u64,
    shared: Option<Arc<Storage>>,
}

#[derive(Default)]
pub(super) struct Tensors {
    slots: Vec<Option<Tensor>>,
    free: Vec<usize>,
    footprint: usize,
    kept: usize,
}

impl Tensor {
    fn bytes(&self) -> u32 {
        self.storage.element().bytes()
    }

    /// The first byte of an element, if it is in range.
    #[inline(always)]
    fn offset(&self, index: &[Register], cells: &[Cell]) -> Option<u64> {
        let mut position = 0u64;
        for (register, &size) in index.iter().zip(&self.sizes) {
            let index = Some(cells[register.index()].bits).filter(|&index| index < size)?;
            position = position.wrapping_mul(size).wrapping_add(index);
        }
        position
            .checked_mul(self.bytes().into())
            .filter(|&offset| offset < self.storage.size())
    }
}

impl Tensors {
    pub fn footprint(&self) -> usize {
        self.footprint
    }

    /// Gives the handle.
    pub fn add(&mut self, storage: Storage, sizes: Index) -> u64 {
        self.footprint += storage.footprint();
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.slots[slot] = Some(Tensor {
            storage,
            sizes,
            end: 0,
            shared: None,
        });
        FIRST_HANDLE + slot as u64
    }

    #[inline(always)]
    fn get(slots: &mut [Option<Tensor>], handle: u64) -> Option<&mut Tensor> {
        slots
            .get_mut(handle.wrapping_sub(FIRST_HANDLE) as usize)?
            .as_mut()
    }

    /// The storage, for a value that leaves the run.
    pub fn share(&mut self, handle: u64) -> Option<Arc<Storage>> {
        let tensor = Tensors::get(&mut self.slots, handle)?;
        Some(Arc::clone(
            tensor
                .shared
                .get_or_insert_with(|| Arc::new(tensor.storage.clone())),
        ))
    }

    /// An element that needs no further thought.
    #[inline(always)]
    pub fn quick_element(
        &mut self,
        handle: Cell,
        index: &[Register],
        cells: &[Cell],
    ) -> Option<(u64, bool)> {
        let tensor = Tensors::get(&mut self.slots, handle.bits)?;
        if index.iter().fold(handle.open, |open, register| {
            open | cells[register.index()].open
        }) != 0
        {
            return None;
        }
        match tensor.offset(index, cells) {
            Some(offset) => tensor.storage.word(offset, tensor.bytes() as u8),
            None => Some((0, true)),
        }
    }

    /// An element. Out of range, or with no such tensor, it is poison.
    pub fn element(
        &mut self,
        handle: u64,
        index: &[Register],
        cells: &[Cell],
        width: u32,
    ) -> Stored {
        let offset =
            Tensors::get(&mut self.slots, handle).and_then(|tensor| tensor.offset(index, cells));
        offset.map_or(Stored::fixed(None, width), |offset| {
            self.cell(handle, offset, width)
        })
    }

    /// The element that starts at byte `offset`.
    pub fn cell(&mut self, handle: u64, offset: u64, width: u32) -> Stored {
        let cell = self.change(handle, |tensor| {
            tensor.storage.read_to_keep(offset, tensor.bytes(), width)
        });
        cell.flatten().unwrap_or_else(|| Stored::fixed(None, width))
    }

    /// The width of the elements.
    pub fn width(&mut self, handle: u64) -> Option<u32> {
        Some(
            Tensors::get(&mut self.slots, handle)?
                .storage
                .element()
                .width(),
        )
    }

    #[inline(always)]
    pub fn quick_append(&mut self, handle: u64, word: (u64, bool)) -> Option<()> {
        let tensor = Tensors::get(&mut self.slots, handle)?;
        let bytes = tensor.bytes();
        tensor
            .storage
            .set_word(tensor.end, bytes as u8, word, None)?;
        tensor.end += u64::from(bytes);
        Some(())
    }

    /// Sets the next element of a tensor that is being made.
    pub fn append(&mut self, handle: u64, value: &Stored) {
        self.change(handle, |tensor| {
            tensor
                .storage
                .write(tensor.end, tensor.bytes(), value, None);
            tensor.end += u64::from(tensor.bytes());
        });
    }

    fn change<T>(&mut self, handle: u64, work: impl FnOnce(&mut Tensor) -> T) -> Option<T> {
        let tensor = Tensors::get(&mut self.slots, handle)?;
        self.footprint -= tensor.storage.footprint();
        let outcome = work(tensor);
        self.footprint += tensor.storage.footprint();
        Some(outcome)
    }

    /// Whether enough has been allocated to pay for looking at so many registers.
    pub fn is_due(&self, registers: usize) -> bool {
        self.footprint > 2 * self.kept + MIN_COLLECTED_BYTES + registers * size_of::<Cell>()
    }

    /// Frees each tensor whose handle is in none of `roots`.
    pub fn collect<'c>(&mut self, roots: impl Iterator<Item = &'c Cell>) {
        let mut is_named = vec![false; self.slots.len()];
        for root in roots {
            if let Some(is_named) = is_named.get_mut(root.bits.wrapping_sub(FIRST_HANDLE) as usize)
            {
                *is_named = true;
            }
        }
        for (slot, tensor) in self.slots.iter_mut().enumerate() {
            if let Some(tensor) = tensor.take_if(|_| !is_named[slot]) {
                self.footprint -= tensor.storage.footprint();
                self.free.push(slot);
            }
        }
        self.kept = self.footprint;
    }
}
