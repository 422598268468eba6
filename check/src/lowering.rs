//! Qualifies verdicts in which a lowering stood for an op's meaning.
//!
//! A lowering may discard an attribute that matters to the op, such as an overflow flag. If an op is
//! lowered just the same without one of its attributes, it stays an event, and this module only
//! explains the verdict. If two ops differ in an attribute and still get the same lowering, neither
//! a proof nor a counterexample can be trusted. That shows only when both are in one check.

use rustc_hash::FxHashMap;

use crate::function::Sides;
use crate::{Reason, Report, Verdict};

pub(crate) fn qualify(report: &mut Report, sides: &Sides<'_>, is_identical: bool) {
    let mut discarded = FxHashMap::default();
    let mut by_text = FxHashMap::default();
    let mut conflated = None;
    for (program, ops) in sides {
        let module = program.module();
        for &op in ops {
            let Some(lowering) = program.lowering(op) else {
                continue;
            };
            report.rests_on_lowering = true;
            let (name, attributes) = (module.op_name(op), module.own_attributes(op));
            if let Some(attribute) = &lowering.discarded {
                discarded.entry(name).or_insert(attribute);
            } else if let Some(other) = by_text.insert((name, &lowering.text), attributes.clone())
                && other != attributes
            {
                conflated = Some(name);
            }
        }
    }
    let (name, attribute, lead) = match (&report.verdict, conflated) {
        (Verdict::Unknown { op: Some(op), .. } | Verdict::Unsupported { op: Some(op), .. }, _) => {
            let Some((&name, attribute)) = discarded.get_key_value(op.as_str()) else {
                return;
            };
            let lead = match &report.verdict {
                Verdict::Unknown { lead, .. } => lead.clone(),
                _ => None,
            };
            (name, format!("`{attribute}`"), lead)
        }
        (verdict, Some(name))
            if (verdict.is_favourable() || verdict.counterexample().is_some()) && !is_identical =>
        {
            let lead = verdict
                .counterexample()
                .map(|found| found.arguments.clone());
            (name, "an attribute".to_owned(), lead)
        }
        _ => return,
    };
    let op = name.to_owned();
    report.verdict = Verdict::unconfirmed(Reason::DiscardedByLowering { op, attribute }, lead);
}
