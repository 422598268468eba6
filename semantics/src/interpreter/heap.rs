//! The memory of one run: blocks with their lifetimes, and the contents of tensors.

use std::sync::Arc;

use foldcheck_ir::Op;
use rustc_hash::FxHashMap;

use super::races::{Access, Races};
use super::registers::Cell;
use super::tensors::Tensors;
use crate::access::{AccessFault, Global, Lifetime};
use crate::concrete::{Pattern, Storage, Stored, scramble};
use crate::{Element, Unsupported};

/// Why a request to memory was not met.
pub(super) enum Halt {
    Fault(AccessFault),
    Unsupported(Unsupported),
    OutOfFuel,
}

/// What names a block that others can reach. It is the same on both sides of a rewrite.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    /// The first argument that points into it.
    Argument(usize),
    Global(Arc<str>),
    /// It was made during the run, and so many such blocks had escaped before it.
    New(usize),
}

/// A block that the caller, or an event, can reach.
#[derive(Clone, Debug)]
pub struct Escaped {
    /// What pointers call it. It differs from run to run.
    pub number: u64,
    pub owner: Owner,
    pub is_alive: bool,
    pub is_constant: bool,
    /// What its cells hold, as far as its owner or a view that escaped says.
    pub element: Element,
    pub storage: Arc<Storage>,
}

pub(super) struct Block {
    storage: Storage,
    /// A copy of `storage` that was handed out, and whether a store has outdated it.
    snapshot: Option<Arc<Storage>>,
    is_changed: bool,
    is_alive: bool,
    is_constant: bool,
    may_be_freed: bool,
    owner: Option<Owner>,
    element: Element,
}

#[derive(Default)]
pub(super) struct Heap {
    /// Block 1 comes first. Numbers are not used again, so a stale pointer finds a dead block.
    blocks: Vec<Block>,
    pub tensors: Tensors,
    pub races: Races,
    /// Whether a race leaves the order of the iterations open, and is not undefined behaviour (O21).
    pub allows_races: bool,
    pub has_raced: bool,
    /// The live stack blocks, oldest first, and how many of them each open scope found.
    stack: Vec<u64>,
    scopes: Vec<usize>,
    globals: FxHashMap<Arc<str>, u64>,
    /// The constants whose contents are known. Several definitions may each have one of a name.
    constants: FxHashMap<Op, u64>,
    /// The blocks that have an owner, in the order in which they got it.
    escaped: Vec<u64>,
    new_escapes: usize,
    /// The seed with which an event last overwrote all that it could reach.
    overwritten: Option<u64>,
    /// Roughly how much memory the blocks and their snapshots hold.
    footprint: usize,
}

impl From<AccessFault> for Halt {
    fn from(fault: AccessFault) -> Halt {
        Halt::Fault(fault)
    }
}

impl Heap {
    pub fn footprint(&self) -> usize {
        self.footprint + self.tensors.footprint() + self.races.bytes()
    }

    /// Counts memory that is held elsewhere until the run ends.
    pub fn charge(&mut self, bytes: usize) {
        self.footprint += bytes;
    }

    #[inline(always)]
    fn block(&mut self, number: u64) -> Option<&mut Block> {
        self.blocks.get_mut((number as usize).wrapping_sub(1))
    }

    fn add(&mut self, storage: Storage, may_be_freed: bool) -> u64 {
        self.footprint += size_of::<Block>() + storage.footprint();
        self.blocks.push(Block {
            element: storage.element(),
            storage,
            snapshot: None,
            is_changed: false,
            is_alive: true,
            is_constant: false,
            may_be_freed,
            owner: None,
        });
        self.blocks.len() as u64
    }

    /// A block that comes from outside: from the caller, or else from an event.
    pub fn adopt(&mut self, storage: &Storage, owner: Option<Owner>) -> u64 {
        let number = self.add(storage.clone(), true);
        self.own(number, owner);
        number
    }

    fn own(&mut self, number: u64, owner: Option<Owner>) {
        self.new_escapes += usize::from(owner.is_none());
        let owner = owner.unwrap_or_else(|| Owner::New(self.new_escapes - 1));
        self.blocks[number as usize - 1].owner = Some(owner);
        self.escaped.push(number);
    }

    /// Makes a block that is there already that of a global.
    pub fn name_global(&mut self, name: &Arc<str>, number: u64) {
        self.blocks[number as usize - 1].may_be_freed = false;
        self.globals.insert(Arc::clone(name), number);
    }

    /// The block of a global. Unless the caller gave it one, it is made when it is first asked for.
    pub fn global(&mut self, name: &Arc<str>, global: &Global) -> u64 {
        let is_known = global.is_constant && global.initial.is_some();
        let made = match is_known {
            true => self.constants.get(&global.symbol),
            false => self.globals.get(name),
        };
        if let Some(&number) = made {
            return number;
        }
        let size = global.cells.saturating_mul(global.element.bytes().into());
        let name_seed = name
            .bytes()
            .fold(0, |seed, byte| scramble(seed, byte.into()));
        let pattern =
            (global.initial.as_ref()).map_or(small_numbers(name_seed), Pattern::of_constants);
        let number = self.adopt(
            &Storage::new(size, global.element, pattern),
            Some(Owner::Global(Arc::clone(name))),
        );
        match is_known {
            true => self.constants.insert(global.symbol, number),
            false => self.globals.insert(Arc::clone(name), number),
        };
        let block = &mut self.blocks[number as usize - 1];
        (block.may_be_freed, block.is_constant) = (false, global.is_constant);
        if let Some(seed) = self.overwritten {
            self.overwrite(number, seed);
        }
        number
    }

    pub fn allocate(&mut self, bytes: u64, lifetime: Lifetime, is_fixed: bool) -> u64 {
        let storage = Storage::uninitialised(bytes, Element::Integer(8), is_fixed);
        let number = self.add(storage, lifetime == Lifetime::Heap);
        self.stack
            .extend((lifetime == Lifetime::Stack).then_some(number));
        number
    }

    pub fn free(&mut self, number: u64, offset: u64) -> Result<(), Halt> {
        let block = self.block(number).ok_or(AccessFault::BadFree)?;
        match (block.is_alive, block.may_be_freed && offset == 0) {
            (false, _) => Err(AccessFault::Dead.into()),
            (_, false) => Err(AccessFault::BadFree.into()),
            _ => {
                self.kill(number);
                Ok(())
            }
        }
    }

    /// The size of a dead block is not kept, so it counts as endless.
    pub fn size(&mut self, number: u64) -> u64 {
        self.block(number).map_or(0, |block| {
            if block.is_alive {
                block.storage.size()
            } else {
                u64::MAX
            }
        })
    }

    fn kill(&mut self, number: u64) {
        let block = &mut self.blocks[number as usize - 1];
        self.footprint -= block.storage.footprint();
        block.storage = Storage::new(0, block.element, Pattern::Poison);
        (block.is_alive, block.is_changed) = (false, true);
        self.footprint += block.storage.footprint();
    }

    pub fn enter_scope(&mut self) {
        self.scopes.push(self.stack.len());
    }

    /// The stack blocks of the innermost scope die. With none open, all do.
    pub fn leave_scope(&mut self) {
        let start = self.scopes.pop().unwrap_or(0);
        while self.stack.len() > start {
            let number = self.stack.pop().expect("it is not empty");
            self.kill(number);
        }
    }

    /// A load that needs no further thought. A dead block has size 0, so it is refused too.
    #[inline(always)]
    pub fn quick_load(&mut self, block: Cell, offset: Cell, bytes: u8) -> Option<(u64, bool)> {
        self.quick_block(block, offset, bytes)?
            .storage
            .word(offset.bits, bytes)
    }

    #[inline(always)]
    pub fn quick_store(
        &mut self,
        block: Cell,
        offset: Cell,
        bytes: u8,
        word: (u64, bool),
        op: Op,
    ) -> Option<()> {
        let block = self
            .quick_block(block, offset, bytes)
            .filter(|block| !block.is_constant)?;
        block.is_changed = true;
        block.storage.set_word(offset.bits, bytes, word, Some(op))
    }

    #[inline(always)]
    fn quick_block(&mut self, block: Cell, offset: Cell, bytes: u8) -> Option<&mut Block> {
        if block.open | offset.open != 0 || self.races.is_watching() {
            return None;
        }
        let end = offset.bits.checked_add(bytes.into())?;
        self.block(block.bits)
            .filter(|block| end <= block.storage.size())
    }

    /// Checks an access, and does `work` on the storage.
    fn access<T>(
        &mut self,
        (number, offset): (u64, u64),
        bytes: u32,
        access: Access,
        work: impl FnOnce(&mut Storage) -> T,
    ) -> Result<T, Halt> {
        let block = self.blocks.get_mut((number as usize).wrapping_sub(1));
        let block = block.ok_or(AccessFault::OutsideBlock)?;
        let end = offset.saturating_add(bytes.into());
        if !block.is_alive {
            return Err(AccessFault::Dead.into());
        } else if end > block.storage.size() {
            return Err(AccessFault::OutsideBlock.into());
        } else if access.is_store && block.is_constant {
            return Err(AccessFault::ReadOnly.into());
        }
        if self.races.is_watching() && self.races.note(number, offset..end, access) {
            self.has_raced = true;
            if !self.allows_races {
                return Err(AccessFault::Race.into());
            }
        }
        block.is_changed |= access.is_store;
        self.footprint -= block.storage.footprint();
        let outcome = work(&mut block.storage);
        self.footprint += block.storage.footprint();
        Ok(outcome)
    }

    pub fn load(
        &mut self,
        place: (u64, u64),
        bytes: u32,
        width: u32,
        is_atomic: bool,
    ) -> Result<Stored, Halt> {
        let access = Access {
            is_store: false,
            is_atomic,
        };
        let cell = self.access(place, bytes, access, |storage| {
            storage.read_to_keep(place.1, bytes, width)
        })?;
        cell.ok_or_else(|| {
            Halt::Unsupported(Unsupported::new(
                "reads memory that holds another kind of value",
            ))
        })
    }

    pub fn store(
        &mut self,
        place: (u64, u64),
        bytes: u32,
        value: &Stored,
        is_atomic: bool,
        op: Op,
    ) -> Result<(), Halt> {
        let access = Access {
            is_store: true,
            is_atomic,
        };
        self.access(place, bytes, access, |storage| {
            storage.write(place.1, bytes, value, Some(op))
        })
    }

    /// The argument that a block belongs to, if any.
    pub fn argument_of(&mut self, number: u64) -> Option<usize> {
        match self.block(number)?.owner {
            Some(Owner::Argument(argument)) => Some(argument),
            _ => None,
        }
    }

    /// Lets others reach a block, through a view of `element` if that is known. Gives its contents.
    pub fn escape(&mut self, number: u64, element: Option<Element>) -> Option<Arc<Storage>> {
        let block = self.block(number)?;
        if block.owner.is_none() {
            block.element = element.unwrap_or(block.element);
            self.own(number, None);
        }
        Some(self.snapshot(number))
    }

    fn snapshot(&mut self, number: u64) -> Arc<Storage> {
        let block = &mut self.blocks[number as usize - 1];
        if std::mem::take(&mut block.is_changed) {
            block.snapshot = None;
        }
        Arc::clone(block.snapshot.get_or_insert_with(|| {
            self.footprint += block.storage.footprint();
            Arc::new(block.storage.clone())
        }))
    }

    /// Each block that has escaped, or that a pointer in such a block points into.
    pub fn escaped(&mut self) -> Vec<Escaped> {
        let mut all = Vec::new();
        while let Some(&number) = self.escaped.get(all.len()) {
            let storage = self.snapshot(number);
            for (_, target, _) in storage.pointers() {
                self.escape(target, None);
            }
            let block = &self.blocks[number as usize - 1];
            all.push(Escaped {
                number,
                owner: block.owner.clone().expect("it has escaped"),
                is_alive: block.is_alive,
                is_constant: block.is_constant,
                element: block.element,
                storage,
            });
        }
        all
    }

    /// Gives new contents to the blocks that an event can reach and write, but for `spared` ones.
    pub fn overwrite_escaped(&mut self, seed: u64, spared: &[u64]) {
        self.overwritten = Some(seed);
        for number in self
            .escaped
            .clone()
            .into_iter()
            .filter(|number| !spared.contains(number))
        {
            self.overwrite(number, seed);
        }
    }

    fn overwrite(&mut self, number: u64, seed: u64) {
        let block = &mut self.blocks[number as usize - 1];
        if block.is_alive && !block.is_constant && block.storage.pointers().is_empty() {
            self.footprint -= block.storage.footprint();
            block.storage = Storage::new(block.storage.size(), block.element, small_numbers(seed));
            block.is_changed = true;
            self.footprint += block.storage.footprint();
        }
    }
}

/// Contents on which floats seldom round.
pub(super) fn small_numbers(seed: u64) -> Pattern {
    Pattern::Random {
        low: 1,
        high: 9,
        seed,
    }
}
