//! Which unit of *before* is compared with which of *after*.

use std::cell::OnceCell;

use foldcheck_ir::{Module, Op, Trait};
use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::{ChangedResources, outer_change};
use super::unit::{Kind, Unit, has_local_linkage, is_exported};
use super::uses::{How, Uses};
use crate::equivalence::{are_equivalent, is_same_op};
use crate::signature::WRAPPER_PREFIX;

/// The name in reports of the code that a module with no name holds outside its symbols.
const UNNAMED_SCOPE: &str = "<module>";

/// Two versions of a function, or of another symbol or a module. A side that has none is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The name in reports, without `@`.
    pub name: String,
    pub before: Option<Op>,
    pub after: Option<Op>,
    /// Whether the user named the two as a pair. Then they are compared even if they are private.
    pub is_explicit: bool,
}

impl Pair {
    /// Whether the two differ in their own code or attributes, whatever became of what they name.
    pub fn is_changed(&self, before: &Module, after: &Module) -> bool {
        let (Some(old), Some(new)) = (self.before, self.after) else {
            return true;
        };
        let modules = [before, after];
        let own = |module: &Module, op| match Unit::of(module, op) {
            Some(unit) => unit.contents(module).own,
            None => module.walk(op).collect(),
        };
        !(self.is_explicit || is_same_op(modules, [old, new]))
            || !are_equivalent(modules, own(before, old), own(after, new))
    }
}

/// A function with a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedFunction {
    pub op: Op,
    /// Its name, after those of the named modules around it: `inner::f`.
    pub name: String,
}

/// The functions of a module that have a body, nested modules included, in order.
pub fn functions(module: &Module) -> Vec<NamedFunction> {
    let units = Unit::root(module).with_descendants(module).into_iter();
    let named = |Unit { op, .. }| NamedFunction {
        op,
        name: qualified_name(module, op),
    };
    units
        .filter(|unit| unit.kind == Kind::Function)
        .map(named)
        .collect()
}

pub(super) fn qualified_name(module: &Module, op: Op) -> String {
    let root = module.root();
    let is_named = op != root || Unit::root(module).kind == Kind::Function;
    let own = module.symbol_name(op).filter(|_| is_named);
    let scopes = module.ancestors(op).skip(1).filter(|&outer| outer != root);
    let mut name = own.unwrap_or(UNNAMED_SCOPE).to_owned();
    for scope in scopes.filter_map(|outer| module.symbol_name(outer)) {
        name = format!("{scope}::{name}");
    }
    name
}

/// A pair for each function of `before`, and for everything else that a rewrite changed: globals,
/// declarations, symbols with regions, top-level code, and symbols that only `after` exports.
///
/// If that is nothing, there is a pair for each piece of code outside a function. An empty
/// `before` has no pairs.
pub fn pair_by_name(before: &Module, after: &Module) -> Vec<Pair> {
    if before.child_ops(before.root()).next().is_none() {
        return Vec::new();
    }
    let modules = [before, after];
    let mut matched = Vec::new();
    let roots = modules.map(Unit::root);
    let scopes = roots.map(|root| Some(root).filter(|root| root.kind == Kind::Scope));
    let top =
        |side: usize| scopes[side].map_or(vec![roots[side]], |root| root.members(modules[side]));
    match_units(modules, [top(0), top(1)], &mut matched);
    matched.push(scopes);
    let selection = Selection {
        modules,
        matched: &matched,
        resources: ChangedResources::between(modules),
        uses_after: OnceCell::new(),
        called: OnceCell::new(),
    };
    let pair = |&[old, new]: &Matched| {
        let (module, unit) = old
            .map(|old| (before, old))
            .or(new.map(|new| (after, new)))?;
        Some(Pair {
            name: qualified_name(module, unit.op),
            before: old
                .map(|unit| unit.op)
                .or_else(|| selection.wrapped_by(unit)),
            after: new.map(|unit| unit.op),
            is_explicit: false,
        })
    };
    let needed = matched
        .iter()
        .filter(|&&units| selection.needs_verdict(units));
    let mut pairs: Vec<Pair> = needed.filter_map(pair).collect();
    if pairs.is_empty() {
        let has_code = |[old, _]: &&Matched| old.is_some_and(|unit| unit.has_code(before));
        pairs.extend(matched.iter().filter(has_code).filter_map(pair));
    }
    pairs
}

/// A unit of *before* and its counterpart in *after*.
type Matched = [Option<Unit>; 2];

/// Matches the members of two scopes by name, and appends each match after those of its members.
fn match_units(modules: [&Module; 2], [old, new]: [Vec<Unit>; 2], matched: &mut Vec<Matched>) {
    let mut partners = FxHashMap::default();
    let name = |side: usize, unit: Unit| modules[side].symbol_name(unit.op);
    // Unnamed modules share a name. They go by position unless some are gone, and then by the
    // symbols that they export. Any that are still in doubt stay unmatched.
    let exports = |side: usize, unit: Unit| {
        let members = unit.members(modules[side]).into_iter();
        let exported = members.filter(|member| is_exported(modules[side], member.op));
        let mut names: Vec<_> = exported.map(|member| name(side, member)).collect();
        names.sort_unstable();
        (name(side, unit), names)
    };
    let in_doubt = match_by([&old, &new], name, &mut partners);
    match_by([&in_doubt[0], &in_doubt[1]], exports, &mut partners);

    let taken: FxHashSet<Op> = partners.values().map(|unit| unit.op).collect();
    let kept = old
        .iter()
        .map(|&unit| [Some(unit), partners.get(&unit.op).copied()]);
    let added = new.iter().filter(|unit| !taken.contains(&unit.op));
    for units in kept.chain(added.map(|&unit| [None, Some(unit)])) {
        let members =
            |side: usize| units[side].map_or(Vec::new(), |unit| unit.members(modules[side]));
        match_units(modules, [members(0), members(1)], matched);
        matched.push(units);
    }
}

/// Matches in order the units that have one key, where both sides have equally many. Gives the rest.
fn match_by<K: std::hash::Hash + Eq>(
    sides: [&[Unit]; 2],
    key: impl Fn(usize, Unit) -> K,
    partners: &mut FxHashMap<Op, Unit>,
) -> [Vec<Unit>; 2] {
    let mut groups: FxHashMap<K, [smallvec::SmallVec<[Unit; 1]>; 2]> = FxHashMap::default();
    for (side, units) in sides.into_iter().enumerate() {
        for &unit in units {
            groups.entry(key(side, unit)).or_default()[side].push(unit);
        }
    }
    let mut rest = [Vec::new(), Vec::new()];
    for [old, new] in groups.into_values() {
        if old.len() == new.len() {
            partners.extend(old.iter().map(|unit| unit.op).zip(new));
        } else {
            rest[0].extend(old);
            rest[1].extend(new);
        }
    }
    rest
}

/// Decides which of the matched units get a verdict.
struct Selection<'a> {
    modules: [&'a Module; 2],
    matched: &'a [Matched],
    resources: ChangedResources<'a>,
    uses_after: OnceCell<Uses>,
    /// The functions of *after* that the checks of the paired ones inline.
    called: OnceCell<FxHashSet<Op>>,
}

impl Selection<'_> {
    /// The public function of *before* for which a new unit is the C interface.
    fn wrapped_by(&self, wrapper: Unit) -> Option<Op> {
        let [before, after] = self.modules;
        let name = after
            .symbol_name(wrapper.op)?
            .strip_prefix(WRAPPER_PREFIX)?;
        self.matched.iter().find_map(|&[old, new]| {
            let (old, new) = (old?, new?);
            let is_wrapped = after.parent_op(new.op) == after.parent_op(wrapper.op)
                && after.symbol_name(new.op) == Some(name)
                && [old.kind, wrapper.kind] == [Kind::Function; 2];
            (is_wrapped && is_exported(before, old.op)).then_some(old.op)
        })
    }

    fn needs_verdict(&self, units: Matched) -> bool {
        let [before, after] = self.modules;
        let uses = || self.uses_after.get_or_init(|| Uses::new(after));
        let is_bare_scope = |module, unit: Unit| {
            unit.kind == Kind::Scope
                && !unit.has_code(module)
                && module.symbol_name(unit.op).is_none()
        };
        match units {
            [Some(old), _] if old.kind == Kind::Function => true,
            [Some(old), Some(new)] => self.is_changed([old, new]),
            [Some(old), None] if is_bare_scope(before, old) => false,
            [Some(old), None] => {
                old.has_code(before)
                    || is_exported(before, old.op)
                    || uses().lacks(before.symbol_name(old.op))
            }
            [None, Some(new)] if is_bare_scope(after, new) => false,
            // A declaration defines nothing, so only its callers can go wrong.
            [None, Some(new)]
                if new.kind == Kind::Data && after.has_trait(new.op, Trait::Function) =>
            {
                false
            }
            [None, Some(new)]
                if is_exported(after, new.op) && !has_local_linkage(after, new.op) =>
            {
                let paired = self.matched.iter().filter_map(|&[old, new]| old.and(new));
                let called =
                    || uses().reached(paired.map(|unit| unit.op), |_, how| how == How::Call);
                new.kind != Kind::Function || !self.called.get_or_init(called).contains(&new.op)
            }
            // A function that names a new private symbol answers for it. Other users may get no verdict.
            [None, Some(new)] => {
                let mut users = uses().of(new.op).iter().map(|used| used.user);
                users.any(|user| user.kind != Kind::Function && uses().is_live(user.op))
            }
            [None, None] => false,
        }
    }

    fn is_changed(&self, units: [Unit; 2]) -> bool {
        let contents = [0, 1].map(|side| units[side].contents(self.modules[side]));
        let is_changed = outer_change(self.modules, units, &contents, &self.resources).is_some();
        let [old, new] = contents.map(|contents| contents.own);
        is_changed
            || new
                .iter()
                .any(|&op| self.resources.named_by(self.modules[1], op).is_some())
            || !are_equivalent(self.modules, old, new)
    }
}

/// `other` for the name `own`, and `other_x` for `own_x`.
pub fn counterpart_name(name: &str, own: &str, other: &str) -> Option<String> {
    let suffix = name.strip_prefix(own)?;
    (suffix.is_empty() || suffix.starts_with('_')).then(|| [other, suffix].concat())
}

/// Pairs `@src` with `@tgt`, and `@src_x` with `@tgt_x`, in one module.
pub fn pair_src_tgt(module: &Module) -> Vec<Pair> {
    let functions = functions(module);
    let place = |op| Some((module.parent_op(op), module.symbol_name(op)?));
    let by_place: FxHashMap<_, Op> = functions
        .iter()
        .filter_map(|function| Some((place(function.op)?, function.op)))
        .collect();
    let counterpart = |function: Op, own: &str, other: &str| {
        let (scope, name) = place(function)?;
        Some(
            by_place
                .get(&(scope, &counterpart_name(name, own, other)?))
                .copied(),
        )
    };
    let pair = |&NamedFunction { op, ref name }| {
        let (before, after) = match (counterpart(op, "src", "tgt"), counterpart(op, "tgt", "src")) {
            (Some(target), _) => (Some(op), target),
            (_, Some(None)) => (None, Some(op)),
            _ => return None,
        };
        Some(Pair {
            name: name.clone(),
            before,
            after,
            is_explicit: true,
        })
    };
    functions.iter().filter_map(pair).collect()
}
