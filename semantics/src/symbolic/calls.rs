//! Calls: inlined, or events where they go outside the module or recurse.

use foldcheck_ir::Op;

use super::executor::{Executor, results_or_dead_end};
use super::{Approximation, Kind, Loops};
use crate::datum::{Data, Datum};
use crate::limits::MAX_EXECUTION_DEPTH;
use crate::term::Term;
use crate::{Flow, Unsupported};

impl Executor<'_, '_> {
    pub fn call(&mut self, op: Op, callee: Op, arguments: Data) -> Result<Flow, Unsupported> {
        let flow = self.run_callee(op, callee, arguments)?;
        if matches!(flow, Flow::Results(_)) && self.program.is_noreturn(callee) {
            // The interpreter does not know this, so it could not replay such a run.
            let (when, reason) = (self.when(Term::TRUE), "must not return");
            self.run.ub.push(when);
            self.run
                .approximations
                .push(Approximation { when, op, reason });
        }
        Ok(flow)
    }

    fn run_callee(&mut self, op: Op, callee: Op, arguments: Data) -> Result<Flow, Unsupported> {
        if self.program.is_declaration(callee) {
            return self.event(op, &arguments);
        }
        if self.program.is_interposable(callee) {
            return self.approximate_event(
                op,
                &arguments,
                "calls a function that the linker may replace",
            );
        }
        let active = self
            .calls
            .iter()
            .filter(|&&caller| caller == callee)
            .count();
        if active > 0 {
            self.run.repeats = true;
            let trips = match self.options.loops {
                Loops::Unroll { trips, .. } => trips,
                Loops::Full => 0,
                Loops::Cut(_) => return self.recursive_event(op, callee, &arguments),
            };
            if active > trips || self.depth > MAX_EXECUTION_DEPTH / 2 || self.is_over_budget() {
                self.exhaust(Term::TRUE);
                return Ok(results_or_dead_end(None));
            }
        }
        let is_scope = self.program.call_is_scope(op);
        self.inline(callee, arguments, is_scope)
            .map(results_or_dead_end)
    }

    /// Runs `function`. If it `is_scope`, its stack blocks die when it returns.
    pub fn inline(
        &mut self,
        function: Op,
        arguments: Data,
        is_scope: bool,
    ) -> Result<Option<Data>, Unsupported> {
        let caller_values = std::mem::take(&mut self.values);
        self.calls.push(function);
        if is_scope {
            self.heap.enter_scope();
        }
        let scopes = self.heap.scope_count();
        let results = self.run_region(self.module().regions(function)[0], arguments)?;
        self.heap.truncate_scopes(scopes);
        if is_scope {
            self.new_step(function, &[], None).leave_scope();
        }
        self.calls.pop();
        self.values = caller_values;
        Ok(results)
    }

    fn recursive_event(
        &mut self,
        op: Op,
        callee: Op,
        arguments: &[Datum],
    ) -> Result<Flow, Unsupported> {
        if self.environment.has_memory() {
            let reason = "recursion is not followed through memory";
            return Err(Unsupported::new(reason).out_of_budget());
        }
        let flow = self.approximate_event(op, arguments, "is recursive")?;
        if callee == self.calls[0] {
            self.run
                .events
                .last_mut()
                .expect("it was just recorded")
                .kind = Kind::OWN_CALL;
        } else {
            self.run.recursive.push(op);
        }
        Ok(flow)
    }
}
