//! What is blamed for a failure, and when two failures have the same cause.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::needs::Needs;

/// The pass that runs every fold, and every pattern that an op brings with it.
pub(super) const CANONICALIZE: &str = "canonicalize";

/// A pass, and the rule in it that is at fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Culprit {
    pub pass: String,
    pub rule: Rule,
    /// What the failure needs besides the [ops](Rule::Ops), such as `a step`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// Set for a rule without a name, if the pass only borrows it from canonicalization.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_canonicalization: bool,
    /// Set if the rule would be right if `index` had 64 bits, as it was not said to.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub assumes_64_bits: bool,
}

/// What went wrong inside a pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// Its name. One that is tried on every op also has the ops, as in `Name on a.x with b.y`.
    Pattern(String),
    /// A pattern without a name, on this op.
    PatternOn(String),
    /// The fold of this op.
    Fold(String),
    /// The pass says nothing of its steps. These are the ops that the failure needs.
    Ops(Vec<String>),
}

impl Culprit {
    pub fn is_pattern(&self) -> bool {
        matches!(self.rule, Rule::Pattern(_) | Rule::PatternOn(_))
    }

    /// Whether it is read from the ops of the program, and so is only as good as their reduction.
    pub fn rests_on_ops(&self) -> bool {
        !self.is_pattern() || self.needs().is_some()
    }

    /// The pass whose code it is. Folds and named patterns belong to no one pass.
    fn owner(&self) -> Option<&str> {
        match self.rule {
            Rule::Pattern(_) | Rule::Fold(_) => None,
            _ if self.is_canonicalization => Some(CANONICALIZE),
            _ => Some(&self.pass),
        }
    }

    /// Whether the two are in one pass, or may both be in canonicalization.
    pub fn shares_code_with(&self, other: &Culprit) -> bool {
        let is_shared = |one: &Culprit| one.owner().is_none_or(|pass| pass == CANONICALIZE);
        self.pass == other.pass || is_shared(self) && is_shared(other)
    }

    /// The name of the pattern, if any, and what the failure needs.
    fn needs(&self) -> Option<(&str, Needs<'_>)> {
        let (pattern, ops) = match &self.rule {
            Rule::Ops(ops) => ("", ops.iter().map(String::as_str).collect()),
            Rule::Pattern(name) => {
                let (pattern, ops) = name.split_once(" on ")?;
                (pattern, ops.split(" with ").collect())
            }
            _ => return None,
        };
        let details = &self.details;
        Some((pattern, Needs { ops, details }))
    }

    /// Whether `other` is the same fault, given that both have the same verdict.
    pub fn explains(&self, other: &Culprit, is_wrong_result: bool) -> bool {
        if self.pass != other.pass && self.owner() != other.owner() {
            return false;
        }
        let both_assume_64_bits = self.assumes_64_bits && other.assumes_64_bits;
        match (self.needs(), other.needs(), &self.rule, &other.rule) {
            (Some((pattern, own)), Some((same, more)), ..) if pattern == same => {
                match is_wrong_result {
                    true => both_assume_64_bits || own.explain_wrong_result(&more),
                    false => own.explain_tool_failure(&more),
                }
            }
            (.., Rule::Fold(_), Rule::Fold(_)) if both_assume_64_bits => true,
            // Earlier releases named only the op, in a pass that folds without the greedy driver.
            (.., Rule::Ops(ops), Rule::Fold(op)) => ops == std::slice::from_ref(op),
            (.., own, other) => own == other,
        }
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rule {
            Rule::Pattern(name) => write!(f, "pattern {name}")?,
            Rule::PatternOn(op) => write!(f, "pattern on {op}")?,
            Rule::Fold(op) => write!(f, "fold of {op}")?,
            Rule::Ops(ops) if ops.is_empty() => return f.write_str(&self.pass),
            Rule::Ops(ops) => f.write_str(&ops.join(" with "))?,
        }
        for detail in &self.details {
            write!(f, " and {detail}")?;
        }
        write!(f, " in {}", self.pass)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads what [`Culprit`] displays, and `@64` after it for [`Culprit::assumes_64_bits`].
    fn culprit(text: &str) -> Culprit {
        let (rule, pass) = text.trim_end_matches("@64").split_once(" in ").unwrap();
        let mut parts = rule.split(" and ").map(str::to_owned);
        let rule = parts.next().unwrap();
        let named = |prefix| rule.strip_prefix(prefix).map(str::to_owned);
        let rule = (named("pattern on ").map(Rule::PatternOn))
            .or(named("pattern ").map(Rule::Pattern))
            .or(named("fold of ").map(Rule::Fold))
            .unwrap_or(Rule::Ops(rule.split(" with ").map(str::to_owned).collect()));
        Culprit {
            pass: pass.to_owned(),
            rule,
            details: parts.collect(),
            is_canonicalization: false,
            assumes_64_bits: text.ends_with("@64"),
        }
    }

    #[test]
    fn one_fault_is_one_cause_and_two_are_two() {
        let nest = "affine.for with affine.load with affine.store";
        for line in [
            "fold of a.x in canonicalize = fold of a.x in inline",
            "fold of a.x in canonicalize ≠ fold of a.y in canonicalize",
            "fold of a.x in canonicalize@64 = fold of a.y in sccp@64",
            "fold of a.x in canonicalize@64 ≠ fold of a.y in canonicalize",
            "pattern P in canonicalize = pattern P in inline",
            "pattern P in canonicalize@64 ≠ pattern Q in canonicalize@64",
            "pattern P on a.x with scf.for in p = pattern P on a.x with affine.for in p",
            "pattern P on a.x in p ≠ pattern P on a.y in p",
            "pattern on a.x in canonicalize ≠ pattern on a.x in expand",
            "a.x in sccp = fold of a.x in sccp",
            "a.x with scf.for in licm = a.x with scf.condition with scf.while in licm",
            "a.x with scf.for in licm ≠ a.y with scf.for in licm",
            "a.x with scf.for in licm ≠ a.x with scf.for in cse",
            "NEST in fusion = affine.for with affine.store in fusion",
            "NEST in fusion ≠ NEST with memref.cast in fusion",
            "NEST in fusion ≠ NEST and a scaled index in fusion",
            "NEST and a step in fusion = NEST and a step and a scaled index in fusion",
            "NEST with memref.cast in fusion = NEST with memref.store with memref.subview in fusion",
            "NEST with memref.cast in fusion ≠ NEST with func.call in fusion",
        ] {
            let line = line.replace("NEST", nest);
            let (known, new) = line.split_once(" = ").or(line.split_once(" ≠ ")).unwrap();
            assert_eq!(
                culprit(known).explains(&culprit(new), true),
                line.contains(" = "),
                "{line}"
            );
        }
    }
}
