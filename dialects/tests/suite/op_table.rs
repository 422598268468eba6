//! `docs/ops.md` is written from the registry. Set `SNAPSHOTS=overwrite` to write it again.

use std::fmt::Write;

use foldcheck_ir::{OpDef, Trait};
use foldcheck_semantics::Semantics;

const INTRODUCTION: &str = "\
# Supported ops

foldcheck reads these ops in custom form, as mlir-opt 16, 19 and 22 print them, and any other op in generic form.

| Column | What it says |
|---|---|
| Meaning | Whether the checker knows what the op does. An op with none is an event: both sides must run it, on equal operands. |
| Flags | The keywords that change its meaning. |
| Speculatable | Whether LICM may hoist it. *Sometimes* depends on constant operands. |
| Rules | Its folds and patterns, by the names that `foldcheck opt --check-each` reports. |

To a proof, the transcendental `math` ops, `math.fpowi` and `math.clampf` are unknown pure functions, but for the cases that C fixes, such as `exp(0)`. The interpreter computes all but `math.clampf`, in IEEE formats of up to 64 bits, so a fold or an expansion is [tested with a tolerance](testing.md#transcendental-functions).

This page is generated: `SNAPSHOTS=overwrite cargo test --test suite op_table`.
";

fn row(semantics: &Semantics, def: &OpDef) -> String {
    let has_meaning = semantics
        .registry()
        .kind_of(def)
        .and_then(|kind| semantics.meaning(kind))
        .is_some();
    let meaning =
        if has_meaning || def.has_trait(Trait::Function) || def.has_trait(Trait::SymbolTable) {
            "yes"
        } else {
            "none"
        };
    let flags = def
        .properties
        .iter()
        .filter_map(|property| match property.keyword? {
            "" => Some("rounding mode".to_owned()),
            keyword => Some(format!("`{keyword}`")),
        });
    let speculatable = match def.speculatable_if {
        Some(_) => "sometimes",
        None if def.has_trait(Trait::Speculatable) => "yes",
        None => "no",
    };
    let rules = def
        .rule_names()
        .chain(def.trait_folds().map(|rule| rule.name));
    format!(
        "| `{}` | {meaning} | {} | {speculatable} | {} |",
        def.name,
        flags.collect::<Vec<_>>().join(", "),
        rules.collect::<Vec<_>>().join(", ")
    )
}

fn page(semantics: &Semantics) -> String {
    let registry = semantics.registry();
    let mut ops: Vec<_> = registry
        .ops()
        .filter(|(_, def)| def.dialect() != "pdl")
        .map(|(_, def)| def)
        .collect();
    ops.sort_by_key(|def| def.name);
    let mut page = INTRODUCTION.to_owned();
    for dialect in ops.chunk_by(|first, second| first.dialect() == second.dialect()) {
        writeln!(page, "\n## {}\n", dialect[0].dialect()).unwrap();
        for rule in registry.dialect(dialect[0].dialect()).unwrap().folds {
            writeln!(page, "The rule {} serves all these ops.\n", rule.name).unwrap();
        }
        page += "| Op | Meaning | Flags | Speculatable | Rules |\n|---|---|---|---|---|\n";
        dialect
            .iter()
            .for_each(|def| writeln!(page, "{}", row(semantics, def)).unwrap());
    }
    page
}

#[test]
fn the_page_of_supported_ops_is_current() {
    let page = page(&foldcheck_dialects::standard());
    snapbox::assert_data_eq!(page, snapbox::file!["../../../docs/ops.md": Text].raw());
}
