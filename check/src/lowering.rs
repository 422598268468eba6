//! Qualifies verdicts in which a lowering stood for an op's meaning.
//!
//! An attribute that the lowering discards may still matter to the op, and the verdict is blind
//! to it. So the verdict stands only if the rewrite left the ops of that name as they were.

use foldcheck_semantics::Signature;
use rustc_hash::FxHashMap;

use crate::checker::Sides;
use crate::{Report, Verdict};

pub(crate) fn qualify(report: &mut Report, sides: &Sides<'_>) {
    let mut by_name: FxHashMap<&str, [Vec<Signature>; 2]> = FxHashMap::default();
    let mut by_text = FxHashMap::default();
    let mut suspects = Vec::new();
    for (side, (program, ops)) in sides.iter().enumerate() {
        let module = program.module();
        for (op, lowering) in ops
            .iter()
            .filter_map(|&op| Some((op, program.lowering(op)?)))
        {
            let name = module.op_name(op);
            by_name.entry(name).or_default()[side].push(Signature::of(module, op));
            let attributes = (module.attr_dictionary(op), module.unknown_properties(op));
            if let Some(discarded) = &lowering.discarded {
                suspects.push((name, format!("`{discarded}`")));
            } else if *by_text.entry((name, &lowering.text)).or_insert(attributes) != attributes {
                suspects.push((name, "an attribute".to_owned()));
            }
        }
    }
    report.rests_on_lowering = !by_name.is_empty();
    let changed = suspects
        .into_iter()
        .find(|(name, _)| by_name[name][0] != by_name[name][1]);
    if let Some((name, attribute)) = changed
        && (report.verdict.is_proved() || report.verdict.counterexample().is_some())
    {
        report.verdict = Verdict::Unknown {
            reason: format!(
                "the two sides differ in {attribute} of {name}, which the lowering discards"
            ),
            lead: report
                .verdict
                .counterexample()
                .map(|counterexample| counterexample.arguments.clone()),
            op: Some(name.to_owned()),
        };
    }
}
