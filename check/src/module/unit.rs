//! Divides a module into units, so that every op of the program belongs to exactly one.
//!
//! A unit is a symbol or a symbol table that uses no value from outside itself. Whatever a scope
//! holds besides its units is its own code: top-level ops, and unnamed ops with regions.

use foldcheck_ir::{Module, Op, Trait};

/// The attribute that lets a module hold named transform scripts.
pub(super) const HOLDS_SCRIPTS: &str = "transform.with_named_sequence";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A function with a body.
    Function,
    /// The root, a nested module, or any other symbol that holds functions.
    Scope,
    /// Any other symbol with code in its regions, such as `omp.declare_reduction`.
    Regions,
    /// A symbol with no code: a global or a declaration.
    Data,
}

#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub op: Op,
    pub kind: Kind,
}

/// The ops of a unit, apart from the units inside it.
pub(super) struct Contents {
    /// In the order of a walk, so the unit's op comes first.
    pub own: Vec<Op>,
    pub members: Vec<Unit>,
}

impl Unit {
    pub fn root(module: &Module) -> Unit {
        let op = module.root();
        // A file that is read with no implicit module may be a bare function.
        let function = Unit::of_symbol(module, op).filter(|unit| unit.kind == Kind::Function);
        function.unwrap_or(Unit {
            op,
            kind: Kind::Scope,
        })
    }

    /// The unit that `op` is, if it is one.
    pub fn of(module: &Module, op: Op) -> Option<Unit> {
        match op == module.root() {
            true => Some(Unit::root(module)),
            false => Unit::of_symbol(module, op),
        }
    }

    fn of_symbol(module: &Module, op: Op) -> Option<Unit> {
        let is_table = module.has_trait(op, Trait::SymbolTable);
        if !is_table && module.symbol_name(op).is_none() || !is_self_contained(module, op) {
            return None;
        }
        let has_code = |&region: &_| module.entry_block(region).is_some();
        let regions = module.regions(op);
        let kind = if is_table {
            Kind::Scope
        } else if !regions.iter().any(has_code) {
            Kind::Data
        } else if module.is_function(op) && !regions[1..].iter().any(has_code) {
            Kind::Function
        } else if module
            .walk(op)
            .skip(1)
            .any(|inner| module.is_function(inner))
        {
            Kind::Scope
        } else {
            Kind::Regions
        };
        Some(Unit { op, kind })
    }

    pub fn contents(self, module: &Module) -> Contents {
        let (mut own, mut members) = (Vec::new(), Vec::new());
        if self.kind != Kind::Scope {
            own.extend(module.walk(self.op));
            return Contents { own, members };
        }
        own.push(self.op);
        let mut open = vec![module.child_ops(self.op)];
        while let Some(children) = open.last_mut() {
            let Some(op) = children.next() else {
                open.pop();
                continue;
            };
            if is_script(module, op) {
                continue;
            }
            match Unit::of_symbol(module, op) {
                Some(unit) => members.push(unit),
                None => {
                    own.push(op);
                    open.push(module.child_ops(op));
                }
            }
        }
        Contents { own, members }
    }

    pub fn members(self, module: &Module) -> Vec<Unit> {
        match self.kind {
            Kind::Scope => self.contents(module).members,
            _ => Vec::new(),
        }
    }

    /// This unit and all those inside it, each before its members.
    pub fn with_descendants(self, module: &Module) -> Vec<Unit> {
        let (mut all, mut pending) = (Vec::new(), vec![self]);
        while let Some(unit) = pending.pop() {
            all.push(unit);
            pending.extend(unit.members(module).into_iter().rev());
        }
        all
    }

    /// Whether it holds ops of its own.
    pub fn has_code(self, module: &Module) -> bool {
        match self.kind {
            Kind::Function | Kind::Regions => true,
            Kind::Scope => self.contents(module).own.len() > 1,
            Kind::Data => false,
        }
    }
}

/// Whether `op` is a transform script, or a module of nothing else. A script tells the compiler
/// what to do, and is no part of the program.
pub(super) fn is_script(module: &Module, op: Op) -> bool {
    let is_transform = |op| {
        module.op_name(op).starts_with("transform.")
            && !module.results(op).any(|result| {
                let mut users = module.users(result);
                users.any(|user| !module.op_name(user).starts_with("transform."))
            })
    };
    let mut children = module.child_ops(op).peekable();
    is_transform(op)
        || module.has_trait(op, Trait::SymbolTable)
            && (children.peek().is_some() || module.attr(op, HOLDS_SCRIPTS).is_some())
            && children.all(is_transform)
}

/// Whether code outside the file can name `op`: it is public, and so is each scope around it.
pub(super) fn is_exported(module: &Module, op: Op) -> bool {
    let mut nested = module.ancestors(op).filter(|&op| op != module.root());
    nested.all(|op| module.is_public(op))
}

/// Whether `op` has an LLVM linkage that keeps it within its module.
pub(super) fn has_local_linkage(module: &Module, op: Op) -> bool {
    module
        .attr_or_property(op, "linkage")
        .is_some_and(|linkage| {
            let text = module.context().display_attr(linkage).to_string();
            ["#llvm.linkage<private>", "#llvm.linkage<internal>"].contains(&&*text)
        })
}

/// Whether no value passes into or out of `op`, so that it can be checked and moved by itself.
fn is_self_contained(module: &Module, op: Op) -> bool {
    module.operands(op).is_empty()
        && module.results(op).next().is_none()
        && module.successors(op).is_empty()
        && (module.has_trait(op, Trait::IsolatedFromAbove) || !module.uses_outer_values(op))
}
