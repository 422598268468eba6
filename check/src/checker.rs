//! Checks one function: its signature, each index width, and the open points.

use std::sync::Arc;
use std::time::Instant;

use foldcheck_semantics::{Assumptions, IndexUse, OpenPoints};

use crate::function::{Sides, interface_change};
use crate::refine::{Conclusion, Request, Workspace};
use crate::{
    Assumption, Counterexample, Function, InternalError, Options, Reason, Report, Verdict,
    lowering, value_attributes,
};

/// Checks functions one after another. It keeps memory and solver answers between them.
#[derive(Default)]
pub struct Checker {
    workspace: Workspace,
}

impl Checker {
    /// Decides whether `after` refines `before`. Their modules must share a context.
    pub fn check(
        &mut self,
        name: &str,
        before: Function<'_>,
        after: Function<'_>,
        options: &Options,
    ) -> Result<Report, InternalError> {
        assert!(
            Arc::ptr_eq(before.module().context(), after.module().context()),
            "two contexts"
        );
        if let Some(change) = interface_change(before, after) {
            return Ok(Report::new(name, Verdict::unsupported(change)));
        }
        let ops = [before, after].map(|function| {
            (
                function.program,
                function.program.reachable_ops(function.op),
            )
        });
        let deadline = Instant::now() + options.timeout;
        let mut verdict_at = |index_width| {
            let request = Request {
                name,
                before,
                after,
                assumptions: Assumptions {
                    index_width,
                    alternatives: Assumption::alternatives(&options.assume),
                },
                options,
                deadline,
            };
            self.refute_or_prove(request)
                .map_err(|reason| InternalError {
                    function: name.into(),
                    reason,
                })
        };

        let index_use = index_use(&ops);
        let width = options.index_width.unwrap_or(64);
        let mut report = Report::new(name, verdict_at(width)?);
        report.assumes.clone_from(&options.assume);
        if index_use != IndexUse::Neutral {
            report.index_width = Some(width);
        }
        if index_use == IndexUse::Portable
            && options.index_width.is_none()
            && !report.verdict.is_failure()
        {
            let narrow = verdict_at(32)?;
            if narrow.severity() > report.verdict.severity() {
                (report.verdict, report.index_width) = (narrow, Some(32));
            } else if report.verdict.is_proved() {
                report.index_width = None;
            }
        }
        if matches!(
            report.verdict,
            Verdict::Proved { .. } | Verdict::Tested { .. }
        ) && let Some(verdict) = value_attributes::objection_to_proof(&ops)
        {
            report.verdict = verdict;
        }
        lowering::qualify(&mut report, &ops);
        Ok(report)
    }

    fn refute_or_prove(&mut self, request: Request<'_>) -> Result<Verdict, String> {
        let Conclusion { verdict, consulted } = self.workspace.compare(request)?;
        let Verdict::Refuted(counterexample) = verdict else {
            return Ok(verdict);
        };
        let Function { program, op } = request.before;
        let promise = |op| value_attributes::llvm_attribute(program.module(), op);
        if let Some(attribute) = program.reachable_ops(op).into_iter().find_map(promise) {
            let reason = Reason::RuledOutByAttribute(attribute.into());
            return Ok(Verdict::unconfirmed(reason, Some(counterexample.arguments)));
        }
        self.dispute(request, consulted, counterexample)
    }

    /// Checks a refuted function again under each set of alternatives that could matter.
    fn dispute(
        &mut self,
        request: Request<'_>,
        consulted: OpenPoints,
        counterexample: Box<Counterexample>,
    ) -> Result<Verdict, String> {
        let assumed = request.assumptions.alternatives;
        for points in consulted.without(assumed).subsets() {
            // A refutation found late must not pass for disputed only because time ran out.
            let deadline = request
                .deadline
                .max(Instant::now() + request.options.timeout / 2);
            let assumptions = Assumptions {
                alternatives: points.union(assumed),
                ..request.assumptions
            };
            if !self
                .workspace
                .compare(Request {
                    assumptions,
                    deadline,
                    ..request
                })?
                .verdict
                .is_failure()
            {
                return Ok(Verdict::Disputed {
                    points,
                    counterexample,
                });
            }
        }
        Ok(Verdict::Refuted(counterexample))
    }
}

/// `Fixed` if any op is; otherwise `Portable` if any op is.
fn index_use(sides: &Sides<'_>) -> IndexUse {
    let mut found = IndexUse::Neutral;
    for (program, ops) in sides {
        for &op in ops {
            match program.index_use(op) {
                IndexUse::Fixed => return IndexUse::Fixed,
                IndexUse::Portable => found = IndexUse::Portable,
                IndexUse::Neutral => {}
            }
        }
    }
    found
}
