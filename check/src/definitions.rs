//! Makes sure that a name in the definition of an op means one thing throughout a check.
//!
//! A check knows a symbol that it does not inline only by its name. `module` answers for the
//! symbols of the program, but each definition brings its own, and they may vary with the op.

use std::collections::BTreeMap;

use foldcheck_ir::{FUNCTION_TYPE, Op, SYMBOL_VISIBILITY, Trait};
use foldcheck_semantics::Program;
use rustc_hash::FxHashSet;

use crate::Reason;
use crate::equivalence::are_equivalent;
use crate::function::Sides;

type Symbol<'a> = (&'a Program<'a>, Op);

/// Why the two sides cannot be compared, if a symbol of a definition has a namesake that differs.
pub(crate) fn ambiguity(sides: &Sides<'_>) -> Option<Reason> {
    let has_definition = |(program, ops): &(&Program<'_>, Vec<Op>)| {
        ops.iter().any(|&op| program.definition(op).is_some())
    };
    if !sides.iter().any(has_definition) {
        return None;
    }
    let mut by_name = BTreeMap::<_, Vec<Symbol<'_>>>::new();
    for &(program, ref ops) in sides {
        for symbol in named_symbols(program, ops) {
            let name = program.module().symbol_name(symbol).unwrap_or_default();
            by_name.entry(name).or_default().push((program, symbol));
        }
    }
    by_name.into_iter().find_map(|(name, symbols)| {
        let &own = (symbols.iter()).find(|(program, symbol)| program.is_of_definition(*symbol))?;
        let differs = symbols.iter().any(|&other| !are_alike([own, other]));
        differs.then(|| {
            Reason::NotModelled(format!(
                "the meaning of an op names @{name}, which is something else to another op"
            ))
        })
    })
}

/// What `ops` and their definitions name, apart from the helpers that those only call.
fn named_symbols(program: &Program<'_>, ops: &[Op]) -> FxHashSet<Op> {
    let mut pending = ops.to_vec();
    let (mut named, mut entered) = (FxHashSet::default(), FxHashSet::default());
    while let Some(op) = pending.pop() {
        let helper =
            (program.inlined_callee(op)).filter(|&callee| program.is_of_definition(callee));
        named.extend(targets(program, op).filter(|&symbol| Some(symbol) != helper));
        if let Some(function) = program.definition(op).filter(|&own| entered.insert(own)) {
            pending.extend(program.reachable_ops(function));
        }
    }
    named
}

fn targets(program: &Program<'_>, op: Op) -> impl Iterator<Item = Op> {
    let references = program.module().symbol_references(op).into_iter();
    references.flat_map(move |reference| program.candidates(op, reference))
}

/// Whether a check may take one for the other. The ops that use a function state its type.
fn are_alike(symbols: [Symbol<'_>; 2]) -> bool {
    if (symbols.iter()).all(|&(program, symbol)| program.is_known_constant(symbol)) {
        return true;
    }
    let [old, new] = symbols.map(|(program, symbol)| {
        let module = program.module();
        let mut attributes = module.all_attributes(symbol);
        attributes.retain(|(name, _)| ![FUNCTION_TYPE, SYMBOL_VISIBILITY].contains(name));
        let kind = (!module.has_trait(symbol, Trait::Function)).then(|| module.kind(symbol));
        (kind, attributes)
    });
    let modules = symbols.map(|(program, _)| program.module());
    old == new && are_equivalent(modules, closure(symbols[0]), closure(symbols[1]))
}

/// The ops of a symbol, then those of all that it names.
fn closure((program, symbol): Symbol<'_>) -> Vec<Op> {
    let module = program.module();
    let (mut ops, mut seen) = (
        Vec::from_iter(module.walk(symbol)),
        FxHashSet::from_iter([symbol]),
    );
    let mut next = 0;
    while let Some(&op) = ops.get(next) {
        let new = targets(program, op).filter(|&target| seen.insert(target));
        ops.extend(new.flat_map(|target| module.walk(target)));
        next += 1;
    }
    ops
}
