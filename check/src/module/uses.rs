//! Which units of a module name which, and so which private ones are live.

use foldcheck_ir::{Attribute, Module, Op, SymbolTables};
use rustc_hash::{FxHashMap, FxHashSet};

use super::unit::{Kind, Unit, is_exported};

/// How one unit names another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum How {
    /// A known call in a function. The check of the caller inlines it.
    Call,
    /// An unknown op that may be a call, or a call outside any function. A pass may know what it
    /// passes, while a check does not.
    PossibleCall,
    /// Any other mention, after which anyone may call it with anything.
    Escape,
}

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub user: Unit,
    pub how: How,
}

/// The graph of uses among the units of one module.
#[derive(Default)]
pub(super) struct Uses {
    by_target: FxHashMap<Op, Vec<Use>>,
    by_user: FxHashMap<Op, Vec<(Op, How)>>,
    /// The names in references that lead nowhere.
    dangling: FxHashSet<Box<str>>,
    live: FxHashSet<Op>,
}

impl Uses {
    pub fn new(module: &Module) -> Uses {
        let units = Unit::root(module).with_descendants(module);
        let by_op: FxHashMap<Op, Unit> = units.iter().map(|&unit| (unit.op, unit)).collect();
        let (mut uses, mut tables) = (Uses::default(), SymbolTables::default());
        for &user in &units {
            for op in user.contents(module).own {
                for reference in module.symbol_references(op) {
                    let symbols = tables.candidates(module, op, reference);
                    uses.note_if_dangling(module, reference, &symbols);
                    for symbol in symbols {
                        let how = classify(module, user, op, reference, symbol);
                        // To name a scope is to name all that it holds.
                        let targets = match by_op.get(&symbol) {
                            Some(unit) => unit.with_descendants(module),
                            None => Vec::from_iter(
                                module
                                    .ancestors(symbol)
                                    .find_map(|op| by_op.get(&op).copied()),
                            ),
                        };
                        for Unit { op: target, .. } in targets {
                            let (users, used) = (&mut uses.by_target, &mut uses.by_user);
                            users.entry(target).or_default().push(Use { user, how });
                            used.entry(user.op).or_default().push((target, how));
                        }
                    }
                }
            }
        }
        let is_root = |unit: &&Unit| unit.kind == Kind::Scope || is_exported(module, unit.op);
        let roots = units.iter().filter(is_root).map(|unit| unit.op);
        uses.live = uses.reached(roots, |_, _| true);
        uses
    }

    fn note_if_dangling(&mut self, module: &Module, reference: Attribute, symbols: &[Op]) {
        let context = module.context();
        let names = context.symbol_path(reference).iter();
        let names = names.map(|&name| context.ident_str(name));
        let last = names.clone().next_back();
        if !symbols.iter().any(|&op| module.symbol_name(op) == last) {
            self.dangling.extend(names.map(Box::from));
        }
    }

    pub fn of(&self, unit: Op) -> &[Use] {
        self.by_target.get(&unit).map_or(&[], Vec::as_slice)
    }

    /// Whether an exported unit or top-level code leads to `unit`.
    pub fn is_live(&self, unit: Op) -> bool {
        self.live.contains(&unit)
    }

    /// Whether something names a symbol called `name` that is not there.
    pub fn lacks(&self, name: Option<&str>) -> bool {
        name.is_some_and(|name| self.dangling.contains(name))
    }

    /// `roots`, and the units that they lead to by the uses that `follows` accepts.
    pub fn reached(
        &self,
        roots: impl IntoIterator<Item = Op>,
        follows: impl Fn(Op, How) -> bool,
    ) -> FxHashSet<Op> {
        let (mut reached, mut pending) = (FxHashSet::default(), Vec::from_iter(roots));
        while let Some(unit) = pending.pop() {
            if reached.insert(unit) {
                let used = self.by_user.get(&unit).into_iter().flatten();
                pending.extend(
                    used.filter(|(op, how)| follows(*op, *how))
                        .map(|(op, _)| op),
                );
            }
        }
        reached
    }
}

/// How `op`, which is in `user`, names `symbol` by `reference`.
fn classify(module: &Module, user: Unit, op: Op, reference: Attribute, symbol: Op) -> How {
    if is_call_to(module, op, reference) {
        return match user.kind {
            Kind::Function => How::Call,
            _ => How::PossibleCall,
        };
    }
    let entry = module
        .regions(symbol)
        .first()
        .and_then(|&body| module.entry_block(body));
    let parameters = entry.map_or(0, |entry| module.block_arguments(entry).len());
    let may_call = module.has_unknown_traits(op)
        && op != user.op
        && module.operands(op).len() >= parameters
        && module
            .all_attributes(op)
            .iter()
            .any(|&(_, value)| value == reference);
    if may_call {
        How::PossibleCall
    } else {
        How::Escape
    }
}

/// Whether `op` is a known call, and has `reference` as its callee and nowhere else.
pub(super) fn is_call_to(module: &Module, op: Op, reference: Attribute) -> bool {
    let call = module.def(op).and_then(|def| def.call);
    let mentions = || {
        module
            .symbol_references(op)
            .into_iter()
            .filter(|&other| other == reference)
    };
    call.is_some_and(|call| module.attr(op, call.callee) == Some(reference))
        && mentions().count() == 1
}
