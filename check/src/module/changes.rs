//! What a rewrite changed in a unit that is not a function, and among the resources.

use foldcheck_ir::{Attribute, Module, Op, Resource, SYMBOL_NAME, Trait};
use rustc_hash::{FxHashMap, FxHashSet};

use super::unit::{Contents, HOLDS_SCRIPTS, Unit};
use crate::Reason;
use crate::attributes::changed_attribute;

/// The keys of the resources that differ between two modules.
pub(super) struct ChangedResources<'a> {
    /// Those that only one side has, and the altered ones.
    keys: Vec<&'a str>,
    /// One that both have, with other data.
    pub altered: Option<&'a str>,
}

impl<'a> ChangedResources<'a> {
    pub fn between(modules: [&'a Module; 2]) -> Self {
        // Of two entries with one key, the later counts.
        let [old, new] = modules.map(|module| {
            let entry = |resource: &Resource| ((resource.dialect, resource.key), resource.data);
            FxHashMap::from_iter(module.resources().iter().map(entry))
        });
        let (mut keys, mut altered) = (Vec::new(), None);
        for resource in modules.into_iter().flat_map(Module::resources) {
            let [old, new] = [&old, &new].map(|side| side.get(&(resource.dialect, resource.key)));
            if old != new {
                let key = modules[0].context().ident_str(resource.key);
                keys.push(key);
                altered = altered.or(old.and(new).and(Some(key)));
            }
        }
        ChangedResources { keys, altered }
    }

    /// One of them that `op` mentions.
    pub fn named_by(&self, module: &Module, op: Op) -> Option<&'a str> {
        let mut keys = self.keys.iter().copied();
        keys.find(|key| module.mentions_resource(op, key))
    }
}

/// What changed about a unit that is no function, apart from its code and its members.
pub(super) fn outer_change(
    modules: [&Module; 2],
    units: [Unit; 2],
    contents: &[Contents; 2],
    resources: &ChangedResources<'_>,
) -> Option<Reason> {
    let [old, new] = [0, 1].map(|side| modules[side].op_name(units[side].op));
    if old != new {
        let (old, new) = (old.into(), new.into());
        return Some(Reason::OpChanged { old, new });
    }
    if units[0].kind != units[1].kind {
        return Some(Reason::RegionsChanged);
    }
    let ops = units.map(|unit| unit.op);
    if modules[0].is_public(ops[0]) != modules[1].is_public(ops[1]) {
        return Some(Reason::VisibilityChanged);
    }
    let is_renamed = modules[0].symbol_name(ops[0]) != modules[1].symbol_name(ops[1]);
    let changed = changed_attribute(modules, ops).filter(|_| !differ_only_in_markers(modules, ops));
    if let Some(name) = changed.or(is_renamed.then_some(SYMBOL_NAME)) {
        return Some(Reason::AttributeChanged(name.into()));
    }
    if let Some(key) = resources.altered.filter(|_| ops[0] == modules[0].root()) {
        return Some(Reason::ResourceChanged(key.into()));
    }
    let is_plain = |side: usize| {
        contents[side].own.len() == 1 && modules[side].has_trait(ops[side], Trait::SymbolTable)
    };
    if is_plain(0) && is_plain(1) {
        return None;
    }
    let [old, new] = [0, 1].map(|side| places(modules[side], &contents[side]));
    let names =
        |places: &[Place]| -> FxHashSet<_> { places.iter().map(|place| place.name).collect() };
    let shared = &names(&old) & &names(&new);
    let [old, new] =
        [old, new].map(|all| all.into_iter().filter(|place| shared.contains(&place.name)));
    (!old.eq(new)).then_some(Reason::SymbolsMoved)
}

/// Whether two scopes have the same attributes, but for those that say nothing about the program:
/// the one that allows transform scripts, and the empty data layout that older lowerings add.
fn differ_only_in_markers(modules: [&Module; 2], ops: [Op; 2]) -> bool {
    let [old, new] = [0, 1].map(|side| {
        let mut all = modules[side].all_attributes(ops[side]);
        all.retain(|&mut (name, value)| match name {
            "llvm.data_layout" => modules[side].context().as_str(value) != Some(""),
            _ => name != HOLDS_SCRIPTS,
        });
        all
    });
    old == new
}

#[derive(PartialEq)]
struct Place {
    name: Option<Attribute>,
    /// The numbers of the region and the block that hold it, or `None` in the body of a module.
    holder: Option<(usize, usize)>,
}

/// Where the members of a scope stand. Their order means nothing in a module, but an unknown op may
/// care in which of its regions a symbol is, and which comes first.
fn places(module: &Module, Contents { own, members }: &Contents) -> Vec<Place> {
    let regions = own.iter().flat_map(|&op| module.regions(op));
    let blocks = regions.enumerate().flat_map(|(region, &each)| {
        let blocks = module.blocks(each).enumerate();
        blocks.map(move |(number, block)| (block, (region, number)))
    });
    let numbers = FxHashMap::from_iter(blocks);
    let place = |member: &Unit| {
        let is_in_table = module.has_trait(module.parent_op(member.op)?, Trait::SymbolTable);
        let holder = Some(numbers[&module.parent_block(member.op)?]).filter(|_| !is_in_table);
        Some(Place {
            name: module.attr_or_property(member.op, SYMBOL_NAME),
            holder,
        })
    };
    let mut places: Vec<_> = members.iter().filter_map(place).collect();
    // The sort is stable, so it keeps the order of those in other ops.
    places.sort_by_key(|place| place.holder.is_none().then_some(place.name));
    // Unnamed modules are paired by what they hold, so their number may differ.
    places.retain(|place| place.holder.is_some() || place.name.is_some());
    places
}
