//! Which function of *before* is compared with which of *after*.

use foldcheck_ir::{FUNCTION_TYPE, Module, Op, Trait};
use rustc_hash::FxHashMap;

/// Two versions of a function. A side is `None` if it has no such function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The name in reports, without `@`.
    pub name: String,
    pub before: Option<Op>,
    pub after: Option<Op>,
    /// Whether the user named the two as a pair. Then they are compared even if they are private.
    pub is_explicit: bool,
}

/// A function with a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedFunction {
    pub op: Op,
    /// Its name, after those of the named modules around it: `inner::f`.
    pub name: String,
    /// As `name`, but it also tells unnamed modules apart.
    path: String,
}

/// The functions of a module that have a body, nested modules included, in order.
pub fn functions(module: &Module) -> Vec<NamedFunction> {
    let mut found = Vec::new();
    let root = module.root();
    match module
        .symbol_name(root)
        .filter(|_| is_function(module, root))
    {
        // A file read with no implicit module may be a bare function.
        Some(name) if module.child_ops(root).next().is_some() => found.push(NamedFunction {
            op: root,
            name: name.to_owned(),
            path: name.to_owned(),
        }),
        _ => collect_functions(module, root, ("", ""), &mut found),
    }
    found
}

fn collect_functions(
    module: &Module,
    parent: Op,
    (name, path): (&str, &str),
    found: &mut Vec<NamedFunction>,
) {
    let mut unnamed = 0;
    for op in module
        .child_ops(parent)
        .filter(|&op| !module.regions(op).is_empty())
    {
        match module.symbol_name(op) {
            Some(symbol) if is_function(module, op) => {
                if module.entry_block(module.regions(op)[0]).is_some() {
                    found.push(NamedFunction {
                        op,
                        name: [name, symbol].concat(),
                        path: [path, symbol].concat(),
                    });
                }
            }
            Some(symbol) => collect_functions(
                module,
                op,
                (&format!("{name}{symbol}::"), &format!("{path}{symbol}\0")),
                found,
            ),
            None => {
                unnamed += 1;
                collect_functions(module, op, (name, &format!("{path}\0{unnamed}\0")), found);
            }
        }
    }
}

/// A dialect's own function op counts too: the arithmetic inside it can still be checked.
fn is_function(module: &Module, op: Op) -> bool {
    match module.def(op) {
        Some(def) if def.has_trait(Trait::Function) => true,
        _ => {
            let properties = module
                .unknown_properties(op)
                .and_then(|attr| module.context().as_dictionary(attr));
            let lists = [module.attrs(op), properties.unwrap_or_default()];
            lists
                .iter()
                .any(|entries| module.context().find_attr(entries, FUNCTION_TYPE).is_some())
        }
    }
}

/// One pair for each function of `before`. Functions that only `after` has are checked through
/// their callers.
pub fn pair_by_name(before: &Module, after: &Module) -> Vec<Pair> {
    let after: FxHashMap<_, _> = functions(after)
        .into_iter()
        .map(|function| (function.path, function.op))
        .collect();
    let pair = |function: NamedFunction| Pair {
        before: Some(function.op),
        after: after.get(&function.path).copied(),
        name: function.name,
        is_explicit: false,
    };
    functions(before).into_iter().map(pair).collect()
}

/// `other` for the name `own`, and `other_x` for `own_x`.
pub fn counterpart_name(name: &str, own: &str, other: &str) -> Option<String> {
    let suffix = name.strip_prefix(own)?;
    (suffix.is_empty() || suffix.starts_with('_')).then(|| [other, suffix].concat())
}

/// Pairs `@src` with `@tgt`, and `@src_x` with `@tgt_x`, in one module.
pub fn pair_src_tgt(module: &Module) -> Vec<Pair> {
    let functions = functions(module);
    let by_path: FxHashMap<&str, Op> = functions
        .iter()
        .map(|function| (&*function.path, function.op))
        .collect();
    let counterpart = |function: &NamedFunction, own: &str, other: &str| {
        let symbol = module.symbol_name(function.op)?;
        let scope = &function.path[..function.path.len() - symbol.len()];
        let path = [scope, &counterpart_name(symbol, own, other)?].concat();
        Some(by_path.get(&*path).copied())
    };
    let pair = |function: &NamedFunction| {
        let (before, after) = match (
            counterpart(function, "src", "tgt"),
            counterpart(function, "tgt", "src"),
        ) {
            (Some(target), _) => (Some(function.op), target),
            (_, Some(None)) => (None, Some(function.op)),
            _ => return None,
        };
        Some(Pair {
            name: function.name.clone(),
            before,
            after,
            is_explicit: true,
        })
    };
    functions.iter().filter_map(pair).collect()
}
