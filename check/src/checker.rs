//! Checks one function: its signature, each index width, and the open points.

use std::sync::Arc;
use std::time::Instant;

use foldcheck_semantics::{Assumptions, IndexUse, OpenPoint, OpenPoints, declared_index_width};

use crate::function::{Sides, are_identical, interface_change};
use crate::refine::{Conclusion, Request, Workspace};
use crate::{
    Assumption, Counterexample, Engine, Fault, Function, InternalError, Options, Reason, Report,
    Verdict, attributes, conditions, definitions, lowering,
};

/// Checks functions one after another. It keeps memory and solver answers between them.
#[derive(Default)]
pub struct Checker {
    workspace: Workspace,
    /// Whether a proof about the function that is being checked rests on [`Assumption::DistinctElementTypes`].
    needs_types_apart: bool,
}

impl Checker {
    /// Decides whether `after` refines `before`. Their modules must share a context.
    ///
    /// It takes any symbol that they name but do not call to be the same on both sides.
    /// [`check_pair`](crate::check_pair) makes sure of that too.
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
        if options.stop.is_requested() {
            return Ok(Report::new(name, Verdict::unknown("the check was stopped")));
        }
        let mut report = Report::new(name, Verdict::identical(None));
        report.assumes.clone_from(&options.assume);
        if let Some(change) = interface_change(before, after, options.index_width) {
            report.verdict = Verdict::unsupported(change);
            return Ok(report);
        }
        let sides = [before, after].map(|side| (side.program, side.program.reachable_ops(side.op)));
        let is_identical = are_identical(&sides);
        if !is_identical || options.engine == Engine::Smt {
            if let Some(reason) = definitions::ambiguity(&sides) {
                report.verdict = Verdict::unsupported(reason);
                return Ok(report);
            }
            let mut compare = |[before, after]: [Function<'_>; 2], options: &Options| {
                let request = Request {
                    name,
                    before,
                    after,
                    assumptions: Assumptions {
                        alternatives: Assumption::alternatives(&options.assume),
                        ..Assumptions::default()
                    },
                    pinned: None,
                    is_unprovable: false,
                    options,
                    deadline: Instant::now() + options.timeout,
                };
                self.check_index_widths(request, &sides)
            };
            let compared = conditions::check(&sides, options, &mut compare).transpose();
            (report.verdict, report.index_width) = compared
                .unwrap_or_else(|| compare([before, after], options))
                .map_err(|reason| InternalError {
                    function: name.into(),
                    reason,
                })?;
            if std::mem::take(&mut self.needs_types_apart)
                && !report.assumes.contains(&Assumption::DistinctElementTypes)
            {
                report.assumes.push(Assumption::DistinctElementTypes);
            }
            lowering::qualify(&mut report, &sides, is_identical);
        }
        if report.verdict.is_favourable()
            && let Some(verdict) = attributes::objection_to_proof(&sides, is_identical)
        {
            report.verdict = verdict;
        }
        Ok(report)
    }

    /// Gives the verdict, and the width of `index` if another width might change it.
    fn check_index_widths(
        &mut self,
        request: Request<'_>,
        sides: &Sides<'_>,
    ) -> Result<(Verdict, Option<u32>), String> {
        let Function { program, op } = request.before;
        let given = match (
            request.options.index_width,
            declared_index_width(program.module(), op),
        ) {
            (Some(width), _) => Some(width),
            (None, Ok(declared)) => declared.or(request.options.lowered_index_width),
            (None, Err(error)) => {
                return Ok((
                    Verdict::unsupported(Reason::NotModelled(error.reason)),
                    None,
                ));
            }
        };
        let mut verdict_at = |index_width| {
            let assumptions = Assumptions {
                index_width,
                ..request.assumptions
            };
            self.refute_or_prove(
                Request {
                    assumptions,
                    ..request
                },
                sides,
            )
        };
        let width = given.unwrap_or(request.assumptions.index_width);
        let verdict = verdict_at(width)?;
        Ok(match index_use(sides) {
            IndexUse::Neutral => (verdict, None),
            IndexUse::Portable if given.is_none() && !verdict.is_failure() => match verdict_at(32)?
            {
                narrow if narrow.severity() > verdict.severity() => (narrow, Some(32)),
                _ if verdict.is_proved() => (verdict, None),
                _ => (verdict, Some(width)),
            },
            _ => (verdict, Some(width)),
        })
    }

    fn refute_or_prove(
        &mut self,
        request: Request<'_>,
        sides: &Sides<'_>,
    ) -> Result<Verdict, String> {
        let pinned = request.options.try_first.as_deref();
        // It is only a hint, so whatever comes of it short of a refutation, the search decides.
        let suspected =
            pinned.and_then(|_| self.workspace.compare(Request { pinned, ..request }).ok());
        let Conclusion {
            verdict,
            consulted,
            needs_types_apart,
        } = match suspected {
            Some(conclusion) if conclusion.verdict.is_failure() => conclusion,
            _ => self.workspace.compare(request)?,
        };
        self.needs_types_apart |= needs_types_apart && verdict.is_proved();
        let Verdict::Refuted(counterexample) = verdict else {
            return Ok(verdict);
        };
        if let Some(attribute) = attributes::objection_to_refutation(sides, &counterexample) {
            let reason = Reason::RuledOutByAttribute(attribute.into());
            return Ok(Verdict::unconfirmed(reason, Some(counterexample.arguments)));
        }
        self.dispute(request, consulted, counterexample)
    }

    /// Checks a refuted function again under each set of alternatives that could matter: first on
    /// the arguments that refuted it, which needs no search, and then on all.
    fn dispute(
        &mut self,
        request: Request<'_>,
        consulted: OpenPoints,
        mut counterexample: Box<Counterexample>,
    ) -> Result<Verdict, String> {
        let assumed = request.assumptions.alternatives;
        for points in consulted.without(assumed).subsets() {
            let is_about_overlap = points.iter().eq([OpenPoint::DistinctArguments]);
            // The counterexample holds as it is under an alternative that its runs never meet.
            let has_no_bearing = |point| match point {
                OpenPoint::DistinctArguments => !counterexample.has_overlap,
                _ => point.only_defines_more() && counterexample.kind != Fault::Ub,
            };
            if points.iter().all(has_no_bearing) {
                continue;
            }
            let assumptions = Assumptions {
                alternatives: points.union(assumed),
                ..request.assumptions
            };
            let mut verdict_on = |pinned| {
                // A refutation found late must not pass for disputed only because time ran out.
                let deadline = request
                    .deadline
                    .max(Instant::now() + request.options.timeout / 2);
                let again = Request {
                    assumptions,
                    pinned,
                    // An open order only casts doubt on a difference, and never removes it.
                    is_unprovable: points.contains(OpenPoint::ReductionOrder),
                    deadline,
                    ..request
                };
                Ok::<_, String>(self.workspace.compare(again)?.verdict)
            };
            if verdict_on(Some(&counterexample.arguments))?.is_failure() {
                continue;
            }
            match verdict_on(None)? {
                // It holds by default too, and rests on less.
                Verdict::Refuted(found) if is_about_overlap => counterexample = found,
                otherwise if otherwise.is_failure() => {}
                otherwise => {
                    return Ok(Verdict::Disputed {
                        points,
                        counterexample,
                        otherwise: otherwise.name(),
                    });
                }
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
    // Code that was lowered to LLVM has its width built in.
    let (after, ops) = &sides[1];
    let is_lowered = |&op: &_| after.module().op_name(op).starts_with("llvm.");
    match found {
        IndexUse::Portable if ops.iter().any(is_lowered) => IndexUse::Fixed,
        _ => found,
    }
}
