//! Checking that IR is well formed.
//!
//! Each op is checked against its definition, then its regions are, then what depends on them.

mod control_flow;
mod structure;
mod traits;

use crate::{Block, Diagnostic, Dominance, Module, Op, OpDef, Region, SymbolTables, Trait, Value};

/// What is wrong with an op, worded to follow its name.
type Check = Result<(), String>;

/// Verifies a whole module, and gives its first fault.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    verify_op(module, module.root())
}

/// Verifies one op and everything inside it. For many ops of one module use [`verify_each`].
pub fn verify_op(module: &Module, op: Op) -> Result<(), Diagnostic> {
    Verifier::new(module, op).op(op, true)
}

/// Verifies each op directly inside the root on its own, and gives the first fault of each that
/// has one. A fault of the root op itself is the error.
pub fn verify_each(module: &Module) -> Result<Vec<(Op, Diagnostic)>, Diagnostic> {
    let (mut verifier, root) = (Verifier::new(module, module.root()), module.root());
    verifier
        .before_regions(root, true)
        .map_err(|problem| verifier.fault(root, &problem))?;
    let mut faults = Vec::new();
    for block in module.child_blocks(root) {
        let is_reachable = verifier.dominance.is_reachable(module, block);
        faults.extend(
            module
                .ops(block)
                .filter_map(|op| Some((op, verifier.child(root, op, is_reachable).err()?))),
        );
        verifier.block_end(root, block)?;
    }
    if let Some(def) = module.def(root).filter(|_| faults.is_empty()) {
        verifier
            .after_regions(root, def)
            .map_err(|problem| verifier.fault(root, &problem))?;
    }
    Ok(faults)
}

struct Verifier<'a> {
    module: &'a Module,
    dominance: Dominance,
    symbols: SymbolTables,
    known: structure::KnownSignatures,
}

impl<'a> Verifier<'a> {
    fn new(module: &'a Module, op: Op) -> Self {
        let op_count = if op == module.root() {
            module.op_capacity()
        } else {
            1
        };
        Self {
            module,
            dominance: Dominance::default(),
            symbols: SymbolTables::default(),
            known: structure::KnownSignatures::new(op_count),
        }
    }

    fn fault(&self, op: Op, problem: &str) -> Diagnostic {
        Diagnostic::invalid_op(self.module, op, problem)
    }

    fn op(&mut self, op: Op, is_reachable: bool) -> Result<(), Diagnostic> {
        self.before_regions(op, is_reachable)
            .map_err(|problem| self.fault(op, &problem))?;
        for &region in self.module.regions(op) {
            self.region(op, region)?;
        }
        self.module
            .def(op)
            .map_or(Ok(()), |def| self.after_regions(op, def))
            .map_err(|problem| self.fault(op, &problem))
    }

    fn region(&mut self, parent: Op, region: Region) -> Result<(), Diagnostic> {
        let module = self.module;
        for block in module.blocks(region) {
            let is_reachable = self.dominance.is_reachable(module, block);
            module
                .ops(block)
                .try_for_each(|op| self.child(parent, op, is_reachable))?;
            self.block_end(parent, block)?;
        }
        Ok(())
    }

    fn child(&mut self, parent: Op, op: Op, is_reachable: bool) -> Result<(), Diagnostic> {
        let module = self.module;
        if module.has_trait(parent, Trait::SymbolTable)
            && let Some(name) = module.symbol_name(op)
            && self.symbols.table(module, parent).get(name) != Some(op)
        {
            return Err(self.fault(op, &format!("defines `@{name}` a second time")));
        }
        self.op(op, is_reachable)
    }

    fn block_end(&self, parent: Op, block: Block) -> Result<(), Diagnostic> {
        let module = self.module;
        let may_have = |op, member| module.has_unknown_traits(op) || module.has_trait(op, member);
        let is_alone = module
            .block_region(block)
            .and_then(|region| module.single_block(region))
            .is_some();
        if is_alone && may_have(parent, Trait::NoTerminator) {
            return Ok(());
        }
        match module.last_op(block) {
            None => Err(self.fault(
                parent,
                "has an empty block, which needs at least a terminator",
            )),
            Some(last) if !may_have(last, Trait::Terminator) => {
                Err(self.fault(last, "ends a block, but is not a terminator"))
            }
            Some(_) => Ok(()),
        }
    }

    fn before_regions(&mut self, op: Op, is_reachable: bool) -> Check {
        let module = self.module;
        for (index, &value) in module.operands(op).iter().enumerate() {
            self.operand(op, value, is_reachable).map_err(|problem| {
                let name = module
                    .value_name(value)
                    .map_or_else(|| format!("operand #{index}"), |name| format!("`{name}`"));
                format!("uses {name}, {problem}")
            })?;
        }
        control_flow::check_edges(module, op)?;
        let Some(def) = module.def(op) else {
            return Ok(());
        };
        structure::check(module, op, def, &mut self.known)?;
        traits::check(module, op, def)?;
        def.verify.map_or(Ok(()), |verify| verify(module, op))?;
        control_flow::check_branch(module, op, def)
    }

    fn after_regions(&mut self, op: Op, def: &OpDef) -> Check {
        let module = self.module;
        def.custom_traits
            .iter()
            .try_for_each(|custom| custom.verify_regions(module, op))?;
        def.verify_regions
            .map_or(Ok(()), |verify| verify(module, op))?;
        control_flow::check_region_branch(module, op, def)?;
        structure::check_inferred_types(module, op, def)?;
        def.verify_symbols
            .map_or(Ok(()), |verify| verify(module, op, &mut self.symbols))
    }

    /// As in MLIR, the order of definitions and uses does not matter in a block that never runs.
    fn operand(&mut self, user: Op, value: Value, is_reachable: bool) -> Result<(), &'static str> {
        let module = self.module;
        let home = module
            .value_block(value)
            .ok_or("whose definition has been erased")?;
        let is_earlier = |op| module.is_before_in_block(op, user);
        if Some(home) == module.parent_block(user)
            && module.defining_op(value).is_none_or(is_earlier)
        {
            return Ok(());
        }
        if Some(home) != module.parent_block(user) {
            let region = module
                .block_region(home)
                .ok_or("whose block has been erased")?;
            let (mut outer, mut is_isolated) = (user, false);
            while module.parent_region(outer) != Some(region) {
                outer = module
                    .parent_op(outer)
                    .ok_or("which is defined in a region that does not enclose it")?;
                is_isolated |= module.has_trait(outer, Trait::IsolatedFromAbove);
            }
            if is_isolated {
                return Err("which is defined outside an op that is isolated from above");
            }
        }
        if is_reachable && !self.dominance.is_available(module, value, user) {
            return Err("whose definition does not dominate this use");
        }
        Ok(())
    }
}
