//! Checks one function: its signature, each index width, and the open points.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldcheck_ir::{Attribute, Module, Op, Type, Types, Value};
use foldcheck_semantics::{Assumptions, IndexUse, OpenPoints, Program};

use crate::refine::{Conclusion, Request, Workspace};
use crate::{
    Assumption, Counterexample, Engine, InternalError, Report, Verdict, lowering, value_attributes,
};

/// The ops that *before* and *after* may run.
pub(crate) type Sides<'a> = [(&'a Program<'a>, Vec<Op>); 2];

/// Gets a function's name, and the SMT-LIB text of a query about it.
pub type QueryObserver = Arc<dyn Fn(&str, &str) + Send + Sync>;

/// How to check.
#[derive(Clone)]
pub struct Options {
    pub engine: Engine,
    /// For each function. It sizes the solver's deterministic limits too.
    pub timeout: Duration,
    /// Sizes those limits in its place. Set well below `timeout`, it keeps the clock out of verdicts.
    pub effort: Option<Duration>,
    /// By default 64, and also 32 where all index arithmetic is in the `index` dialect.
    pub index_width: Option<u32>,
    pub on_query: Option<QueryObserver>,
    /// Narrows the question. Each report lists these.
    pub assume: Vec<Assumption>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            engine: Engine::Ladder,
            timeout: Duration::from_secs(5),
            effort: None,
            index_width: None,
            on_query: None,
            assume: Vec::new(),
        }
    }
}

/// A function with a body, in its program.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub program: &'a Program<'a>,
    pub op: Op,
}

impl<'a> Function<'a> {
    pub(crate) fn module(self) -> &'a Module {
        self.program.module()
    }

    pub(crate) fn parameters(self) -> &'a [Value] {
        let module = self.module();
        module
            .entry_block(module.regions(self.op)[0])
            .map_or(&[], |entry| module.block_arguments(entry))
    }

    /// None for a dialect's own function op, whose terminator is an event.
    pub(crate) fn result_types(self) -> &'a [Type] {
        let module = self.module();
        module
            .def(self.op)
            .and(module.function_signature(self.op))
            .map_or(&[], |(_, results)| results)
    }

    fn signature(self) -> (Types, &'a [Type]) {
        (
            self.module().types_of(self.parameters()),
            self.result_types(),
        )
    }

    fn value_attributes(self) -> [Option<Attribute>; 2] {
        value_attributes::of(self.module(), self.op)
    }

    /// An attribute such as `llvm.noundef` on it, on a call or on a callee. That rules out runs
    /// in a way that is not modelled.
    fn llvm_attribute(self) -> Option<&'a str> {
        let mut ops = self.program.reachable_ops(self.op).into_iter();
        ops.find_map(|op| value_attributes::llvm_attribute(self.module(), op))
    }
}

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
            self.check_reading(request).map_err(|reason| InternalError {
                function: name.into(),
                reason,
            })
        };

        let ops = [before, after].map(|function| {
            (
                function.program,
                function.program.reachable_ops(function.op),
            )
        });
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

    fn check_reading(&mut self, request: Request<'_>) -> Result<Verdict, String> {
        let Conclusion { verdict, consulted } = self.workspace.compare(request)?;
        let Verdict::Refuted(counterexample) = verdict else {
            return Ok(verdict);
        };
        if let Some(attribute) = request.before.llvm_attribute() {
            let reason = format!("the two differ, but `{attribute}` may rule that out");
            return Ok(Verdict::Unknown {
                reason,
                lead: Some(counterexample.arguments),
                op: None,
            });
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

/// Why the two cannot be given the same arguments, if they cannot.
pub(crate) fn interface_change(before: Function<'_>, after: Function<'_>) -> Option<String> {
    let (old, new) = (
        before.module().op_name(before.op),
        after.module().op_name(after.op),
    );
    if old != new {
        return Some(format!("{old} became {new}"));
    }
    if before.program.is_declaration(before.op) || after.program.is_declaration(after.op) {
        return Some("the function has no body".into());
    }
    if before.signature() != after.signature() {
        let context = before.module().context();
        let [old, new] = [before, after].map(|function| {
            let (parameters, results) = function.signature();
            context
                .display_type(context.function_type(&parameters, results))
                .to_string()
        });
        return Some(format!("the signature changed from {old} to {new}"));
    }
    (before.value_attributes() != after.value_attributes())
        .then(|| "the attributes of an argument or result changed".into())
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
