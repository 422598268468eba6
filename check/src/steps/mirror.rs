//! A copy of one top-level op as the latest step left it, to compare the next step with.

use foldcheck_ir::{CloneMap, InsertPoint, Module, Op, SymbolTable};
use rustc_hash::{FxHashMap, FxHashSet};

/// A module that starts with the copy, and goes on with the symbols that it leads to.
pub(super) struct Mirror {
    pub module: Module,
    /// The copy of each value and block of the module that is being rewritten.
    pub map: CloneMap,
    pub copies: FxHashMap<Op, Op>,
    pub originals: FxHashMap<Op, Op>,
}

impl Mirror {
    /// `None` if `unit` or a symbol that it leads to is erased, or uses a value from outside.
    pub fn new(live: &Module, symbols: &SymbolTable, unit: Op) -> Option<Mirror> {
        let mut mirror = Mirror {
            module: live.empty_like(),
            map: CloneMap::default(),
            copies: FxHashMap::default(),
            originals: FxHashMap::default(),
        };
        if unit != live.root() {
            // They hold the data layout.
            let root = mirror.module.root();
            mirror.module.set_attrs(root, live.attrs(live.root()));
        }
        let mut seen = FxHashSet::from_iter([unit]);
        let mut pending = vec![unit];
        while let Some(op) = pending.pop() {
            if live.is_erased(op) || live.uses_outer_values(op) {
                return None;
            }
            let copy = mirror.copy(live, op);
            mirror
                .module
                .insert_op(copy, InsertPoint::End(mirror.module.body()));
            let names = live.referenced_symbols(live.walk(op)).into_iter();
            let named = names.filter_map(|name| symbols.get(name));
            pending.extend(named.filter(|&symbol| seen.insert(symbol)));
        }
        Some(mirror)
    }

    /// Copies `op`, in place of any earlier copy. The new one is in no block.
    pub fn copy(&mut self, live: &Module, op: Op) -> Op {
        let copy = self.module.clone_op_from(live, op, &mut self.map);
        for (original, copy) in live.walk(op).zip(self.module.walk(copy)) {
            self.copies.insert(original, copy);
            self.originals.insert(copy, original);
        }
        copy
    }
}
