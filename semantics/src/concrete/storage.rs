//! The bytes of one block or tensor. They are kept in pages, and only where a cell was touched.

use cranelift_entity::EntityRef;
use foldcheck_ir::Op;
use foldcheck_numbers::Bits;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Pattern;
use super::pages::Pages;
use crate::Element;
use crate::layout::BLOCK_WIDTH;

const PAGE_BYTES: usize = 256;

/// A whole word can be read at any byte of a page.
const PADDED_BYTES: usize = PAGE_BYTES + size_of::<u64>();

// The state of a byte is a set of these. With none, it still holds what the pattern gives.
const PRESENT: u8 = 1;
const POISON: u8 = 2;
/// Some of its bits depend on a choice.
const OPEN: u8 = 4;
/// Whether it is poison depends on a choice.
const OPEN_POISON: u8 = 8;
const POINTER: u8 = 16;

const EACH_BYTE: u64 = u64::MAX / 0xFF;

/// What a cell holds. A pointer is wider than its cell: its block is above its offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stored {
    pub bits: Bits,
    /// The bits that other choices could change.
    pub open: Bits,
    pub is_poison: bool,
    /// Whether other choices could change `is_poison`.
    pub is_poison_open: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Page {
    data: [u8; PADDED_BYTES],
    states: [u8; PADDED_BYTES],
    open: Option<Box<[u8; PAGE_BYTES]>>,
    /// For each byte, 1 more than the number of the op that last stored to it.
    writers: Option<Box<[u32; PAGE_BYTES]>>,
}

/// The contents of a block of memory, or of a tensor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Storage {
    size: u64,
    element: Element,
    pattern: Pattern,
    /// Whether the pattern is only one of the things that the cells might hold.
    is_pattern_open: bool,
    pages: Pages<Page>,
    /// Each pointer that is stored here, by its first byte.
    pointers: FxHashMap<u64, Bits>,
}

impl Stored {
    pub(crate) fn fixed(value: Option<Bits>, width: u32) -> Stored {
        Stored {
            is_poison: value.is_none(),
            bits: value.unwrap_or_else(|| Bits::zero(width)),
            open: Bits::zero(width),
            is_poison_open: false,
        }
    }

    /// The bits, unless it is poison.
    pub fn value(self) -> Option<Bits> {
        (!self.is_poison).then_some(self.bits)
    }
}

impl Page {
    #[inline(always)]
    fn note_writer(&mut self, start: usize, bytes: usize, writer: Op) {
        let writers = self
            .writers
            .get_or_insert_with(|| Box::new([0; PAGE_BYTES]));
        let (writers, writer) = (
            &mut writers[start..start + bytes],
            writer.index() as u32 + 1,
        );
        // In a loop, the same op has usually stored there before.
        if writers[0] != writer || writers[bytes - 1] != writer {
            writers.fill(writer);
        }
    }
}

impl Storage {
    /// `size` bytes, in cells of `element` that hold `pattern`.
    pub(crate) fn new(size: u64, element: Element, pattern: Pattern) -> Storage {
        let (pages, pointers) = (Pages::new(), FxHashMap::default());
        Storage {
            size,
            element,
            pattern,
            is_pattern_open: false,
            pages,
            pointers,
        }
    }

    /// Bytes that hold poison or, if `is_fixed`, any value.
    pub(crate) fn uninitialised(size: u64, element: Element, is_fixed: bool) -> Storage {
        let pattern = if is_fixed {
            Pattern::Bits(0)
        } else {
            Pattern::Poison
        };
        Storage {
            is_pattern_open: is_fixed,
            ..Storage::new(size, element, pattern)
        }
    }

    /// The same block, as it is before anything is stored in it.
    pub fn untouched(&self) -> Storage {
        Storage {
            is_pattern_open: self.is_pattern_open,
            ..Storage::new(self.size, self.element, self.pattern.clone())
        }
    }

    /// In bytes.
    #[inline(always)]
    pub fn size(&self) -> u64 {
        self.size
    }

    pub(crate) fn element(&self) -> Element {
        self.element
    }

    /// Whether a choice could change any cell.
    pub(crate) fn may_vary(&self) -> bool {
        let is_open = |page: &Page| {
            page.states
                .iter()
                .any(|state| state & (OPEN | OPEN_POISON) != 0)
        };
        self.is_pattern_open || self.pages.iter().any(|(_, page)| is_open(page))
    }

    /// Roughly how much memory it holds.
    pub(crate) fn footprint(&self) -> usize {
        size_of::<Storage>() + self.pages.count() * (size_of::<Page>() + 4 * PAGE_BYTES)
    }

    /// The bits of up to 8 bytes and whether they are poison, if that is all there is to know.
    #[inline(always)]
    pub(crate) fn word(&self, offset: u64, bytes: u8) -> Option<(u64, bool)> {
        let page = self.pages.get(offset / PAGE_BYTES as u64)?;
        let (start, mask) = (offset as usize % PAGE_BYTES, byte_mask(bytes));
        // The padding has no state, so a word that leaves its page is refused.
        match word_at(&page.states, start) & mask {
            states if states == EACH_BYTE & mask => {
                Some((word_at(&page.data, start) & mask, false))
            }
            states if states == (EACH_BYTE * u64::from(PRESENT | POISON)) & mask => Some((0, true)),
            _ => None,
        }
    }

    /// Writes what [`Storage::word`] reads, unless that needs a new page.
    #[inline(always)]
    pub(crate) fn set_word(
        &mut self,
        offset: u64,
        bytes: u8,
        (bits, is_poison): (u64, bool),
        writer: Option<Op>,
    ) -> Option<()> {
        let (start, mask) = (offset as usize % PAGE_BYTES, byte_mask(bytes));
        let page = self.pages.get_mut(offset / PAGE_BYTES as u64);
        let page = page.filter(|_| start + usize::from(bytes) <= PAGE_BYTES)?;
        let states = EACH_BYTE * u64::from(PRESENT | (u8::from(is_poison) * POISON));
        for (target, value) in [(&mut page.data, bits), (&mut page.states, states)] {
            let merged = word_at(target, start) & !mask | value & mask;
            target[start..start + 8].copy_from_slice(&merged.to_le_bytes());
        }
        if let Some(writer) = writer {
            page.note_writer(start, bytes.into(), writer);
        }
        Some(())
    }

    /// The cell of `bytes` bytes at `offset`, as `width` bits. Other cells are read in little-endian
    /// order. Nothing if that would mix pointers with numbers, or drop bits that are set.
    pub fn read(&self, offset: u64, bytes: u32, width: u32) -> Option<Stored> {
        let is_pointer = width > 8 * bytes;
        if let (1..=8, false) = (bytes, is_pointer)
            && let Some((bits, is_poison)) = self.word(offset, bytes as u8)
        {
            let value = (!is_poison).then(|| Bits::from_u64(width, bits));
            return (u64::BITS - bits.leading_zeros() <= width)
                .then(|| Stored::fixed(value, width));
        }
        let [mut data, mut open]: [SmallVec<[u8; 16]>; 2] = Default::default();
        let (mut any, mut all, mut initial) = (0, u8::MAX, None);
        for offset in offset..offset + u64::from(bytes) {
            let (byte, open_bits, state) = self.byte(offset, &mut initial);
            data.push(byte);
            open.push(open_bits);
            (any, all) = (any | state, all & state);
        }
        let [bits, open] = [data, open].map(|part| Bits::from_le_bytes(8 * bytes, &part));
        let is_poison = any & POISON != 0;
        let bits = match (is_pointer, any & POINTER != 0) {
            _ if is_poison => Bits::zero(width),
            (true, true) if all & POINTER != 0 => self
                .pointers
                .get(&offset)
                .filter(|pointer| pointer.width() == width)?
                .clone(),
            (true, false) if bits.is_zero() => Bits::zero(width),
            (false, false) if bits.and(&open.not()).active_bits() <= width => {
                bits.resize_unsigned(width)
            }
            _ => return None,
        };
        Some(Stored {
            bits,
            open: open.resize_unsigned(width),
            is_poison,
            is_poison_open: any & OPEN_POISON != 0,
        })
    }

    /// The value, open bits and state of a byte. `initial` keeps the last cell that the pattern gave.
    fn byte(&self, offset: u64, initial: &mut Option<(u64, Option<Bits>)>) -> (u8, u8, u8) {
        let start = offset as usize % PAGE_BYTES;
        if let Some(page) = self.pages.get(offset / PAGE_BYTES as u64)
            && let state @ 1.. = page.states[start]
        {
            let open = page.open.as_ref().filter(|_| state & OPEN != 0);
            return (page.data[start], open.map_or(0, |open| open[start]), state);
        }
        let cell_bytes = u64::from(self.element.bytes());
        let position = offset / cell_bytes;
        initial.take_if(|(known, _)| *known != position);
        let (_, cell) =
            initial.get_or_insert_with(|| (position, self.pattern.cell(self.element, position)));
        match cell {
            None => (0, 0, PRESENT | POISON),
            Some(bits) if self.is_pattern_open => {
                (nth_byte(bits, offset % cell_bytes), u8::MAX, PRESENT | OPEN)
            }
            Some(bits) => (nth_byte(bits, offset % cell_bytes), 0, PRESENT),
        }
    }

    /// As [`Storage::read`], but a cell that comes from the pattern is kept, to be quick to read again.
    pub(crate) fn read_to_keep(&mut self, offset: u64, bytes: u32, width: u32) -> Option<Stored> {
        let cell = self.read(offset, bytes, width)?;
        if self.state(offset) == 0 {
            let mut initial = None;
            for offset in offset..offset + u64::from(bytes) {
                let byte = self.byte(offset, &mut initial);
                self.set_byte(offset, byte);
            }
        }
        Some(cell)
    }

    fn state(&self, offset: u64) -> u8 {
        let page = self.pages.get(offset / PAGE_BYTES as u64);
        page.map_or(0, |page| page.states[offset as usize % PAGE_BYTES])
    }

    /// Writes what [`Storage::read`] reads.
    pub(crate) fn write(&mut self, offset: u64, bytes: u32, value: &Stored, writer: Option<Op>) {
        let width = value.bits.width();
        let is_pointer = width > 8 * bytes;
        let word = (value.bits.low_u128() as u64, value.is_poison);
        if matches!(bytes, 1..=8)
            && !is_pointer
            && value.open.is_zero()
            && !value.is_poison_open
            && self.set_word(offset, bytes as u8, word, writer).is_some()
        {
            return;
        }
        let low = if is_pointer {
            width - BLOCK_WIDTH
        } else {
            width
        };
        if is_pointer {
            self.pointers.insert(offset, value.bits.clone());
        }
        let flags = [
            (value.is_poison, POISON),
            (!value.open.is_zero(), OPEN),
            (value.is_poison_open, OPEN_POISON),
            (is_pointer, POINTER),
        ];
        let state = flags.iter().fold(PRESENT, |state, &(is_set, flag)| {
            state | (u8::from(is_set) * flag)
        });
        let [bits, open] = [&value.bits, &value.open].map(|bits| bits.resize_unsigned(low));
        for byte in 0..u64::from(bytes) {
            let page = self.set_byte(
                offset + byte,
                (nth_byte(&bits, byte), nth_byte(&open, byte), state),
            );
            if let Some(writer) = writer {
                page.note_writer((offset + byte) as usize % PAGE_BYTES, 1, writer);
            }
        }
    }

    fn set_byte(&mut self, offset: u64, (byte, open, state): (u8, u8, u8)) -> &mut Page {
        let page = self.pages.get_or_add(offset / PAGE_BYTES as u64, || {
            let mut states = [0; PADDED_BYTES];
            if self.pattern == Pattern::Poison {
                states[..PAGE_BYTES].fill(PRESENT | POISON);
            }
            Page {
                data: [0; PADDED_BYTES],
                states,
                open: None,
                writers: None,
            }
        });
        let start = offset as usize % PAGE_BYTES;
        (page.data[start], page.states[start]) = (byte, state);
        if state & OPEN != 0 {
            page.open.get_or_insert_with(|| Box::new([0; PAGE_BYTES]))[start] = open;
        }
        page
    }

    /// The op that last stored to the byte at `offset`.
    pub fn last_writer(&self, offset: u64) -> Option<Op> {
        let writers = self
            .pages
            .get(offset / PAGE_BYTES as u64)?
            .writers
            .as_ref()?;
        Some(Op::new(
            writers[offset as usize % PAGE_BYTES].checked_sub(1)? as usize,
        ))
    }

    /// The first byte of each cell of `bytes` bytes that no longer comes from the pattern, in no
    /// order. With `only_stored`, of each that an op has stored to.
    pub fn touched_cells(&self, bytes: u32, only_stored: bool) -> Vec<u64> {
        let mut cells = Vec::new();
        for (number, page) in self.pages.iter() {
            for start in 0..PAGE_BYTES {
                let is_touched = match &page.writers {
                    _ if !only_stored => page.states[start] != 0,
                    Some(writers) => writers[start] != 0,
                    None => break,
                };
                let offset = number * PAGE_BYTES as u64 + start as u64;
                if is_touched
                    && offset < self.size
                    && cells
                        .last()
                        .is_none_or(|last| offset.wrapping_sub(*last) >= bytes.into())
                {
                    cells.push(offset - offset % u64::from(bytes));
                }
            }
        }
        cells
    }

    /// Each pointer that is stored here, in order: its first byte, its block, and its offset.
    pub fn pointers(&self) -> Vec<(u64, u64, u64)> {
        let intact = self
            .pointers
            .iter()
            .filter(|&(&at, _)| self.state(at) & (POINTER | POISON) == POINTER);
        let mut all = Vec::from_iter(intact.map(|(&at, pointer)| {
            let low = pointer.width() - BLOCK_WIDTH;
            let [block, offset] = [pointer.extract(low, BLOCK_WIDTH), pointer.trunc(low)]
                .map(|part| part.low_u128() as u64);
            (at, block, offset)
        }));
        all.sort_unstable();
        all
    }
}

#[inline(always)]
fn byte_mask(bytes: u8) -> u64 {
    u64::MAX >> (u64::BITS - 8 * u32::from(bytes))
}

#[inline(always)]
fn word_at(bytes: &[u8; PADDED_BYTES], start: usize) -> u64 {
    u64::from_le_bytes(*bytes[start..].first_chunk().expect("a page is padded"))
}

fn nth_byte(bits: &Bits, byte: u64) -> u8 {
    match 8 * byte as u32 {
        low if low >= bits.width() => 0,
        low @ ..128 => (bits.low_u128() >> low) as u8,
        low => bits.extract(low, (bits.width() - low).min(8)).low_u128() as u8,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_block_holds_only_the_cells_that_were_touched() {
        let mut storage = Storage::new(1 << 50, Element::Integer(32), Pattern::Count(5));
        let value = |storage: &Storage, offset| storage.read(offset, 4, 32).unwrap().value();
        assert_eq!(value(&storage, 4000), Some(Bits::from_u64(32, 1005)));
        storage.write(1 << 40, 4, &Stored::fixed(None, 32), None);
        assert_eq!(value(&storage, 1 << 40), None);
        assert_eq!(storage.touched_cells(4, false), [1 << 40]);
    }

    #[test]
    fn a_cell_may_cross_pages_and_be_read_in_parts() {
        let mut storage = Storage::uninitialised(1024, Element::Integer(8), false);
        let mut value = Stored::fixed(Some(Bits::from_u64(32, 0x0403_0201)), 32);
        value.open = Bits::from_u64(32, 0x0100_0000);
        storage.write(254, 4, &value, None);
        assert_eq!(storage.read(254, 4, 32), Some(value));
        let middle = Stored::fixed(Some(Bits::from_u64(16, 0x0302)), 16);
        assert_eq!(storage.read(255, 2, 16), Some(middle));
        assert!(storage.read(253, 2, 16).unwrap().is_poison);
        assert_eq!(storage.read(255, 1, 1), None);
    }
}
