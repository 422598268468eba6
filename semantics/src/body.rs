//! Runs a region inside one step, as the body of a structured op runs for each element.

use std::rc::Rc;

use foldcheck_ir::{Op, Region, Value};
use rustc_hash::FxHashMap;

use crate::command::Command;
use crate::limits::MAX_DEFINITION_DEPTH;
use crate::term::Term;
use crate::{Data, Datum, Edge, Flow, Resumed, Step, Target, Unsupported};

pub(crate) type Values = FxHashMap<Value, Datum>;

/// A region, with the values that it uses from outside.
#[derive(Clone)]
pub struct Body {
    region: Region,
    captured: Rc<Values>,
}

impl Body {
    /// What the region yields. It may hold ops with a meaning, but no loops and no branches between
    /// blocks. `iteration` is what [`Step::iteration`] gives inside.
    pub fn run(
        &self,
        step: &mut Step<'_>,
        arguments: Data,
        iteration: &[Term],
    ) -> Result<Data, Unsupported> {
        let mut inliner = Inliner {
            values: Values::clone(&self.captured),
            iteration,
            calls: 0,
        };
        inliner.run_region(step, self.region, arguments)
    }
}

impl<'a> Step<'a> {
    /// Prepares to run `region`, whose outer values must dominate this point.
    pub fn body(&mut self, region: Region) -> Result<Body, Unsupported> {
        let module = self.module();
        let is_inside = |value| {
            let block = module.value_block(value);
            let outer = block
                .and_then(|block| module.block_op(block))
                .into_iter()
                .flat_map(|op| module.ancestors(op));
            block.is_some_and(|block| module.blocks(region).any(|own| own == block))
                || outer
                    .into_iter()
                    .any(|op| module.parent_region(op) == Some(region))
        };
        let ops = module
            .blocks(region)
            .flat_map(|block| module.ops(block))
            .flat_map(|op| module.walk(op));
        let mut captured = Values::default();
        for &value in ops.flat_map(|op| module.operands(op)) {
            if !captured.contains_key(&value) && !is_inside(value) {
                captured.insert(value, self.value(value)?);
            }
        }
        Ok(Body {
            region,
            captured: Rc::new(captured),
        })
    }

    /// What an SSA value that dominates this point holds. A [rule](Step::tabulate) cannot ask.
    pub fn value(&mut self, value: Value) -> Result<Datum, Unsupported> {
        if let Some(values) = self.values {
            return values
                .get(&value)
                .cloned()
                .ok_or_else(Unsupported::used_before_definition);
        }
        let layout = self.layout(self.module().value_type(value))?;
        let datum: Datum = layout
            .lanes()
            .map(|lane| self.new_lane(lane.width()))
            .collect();
        self.record(Command::Value {
            value,
            datum: datum.clone(),
        });
        Ok(datum)
    }

    /// The index for which the innermost [`Body`] is running.
    pub fn iteration(&self) -> &'a [Term] {
        self.iteration
    }
}

struct Inliner<'i> {
    values: Values,
    iteration: &'i [Term],
    calls: usize,
}

impl Inliner<'_> {
    fn run_region(
        &mut self,
        step: &mut Step<'_>,
        region: Region,
        arguments: Data,
    ) -> Result<Data, Unsupported> {
        let module = step.module();
        let block = module.single_block(region).ok_or_else(not_inlined)?;
        self.values
            .extend(module.block_arguments(block).iter().copied().zip(arguments));
        for op in module.ops(block) {
            let operands = self.data_of(module.operands(op))?;
            let results = match self.step(step, op, &operands, None)? {
                Flow::Yield(values) => return Ok(values),
                Flow::Results(results) => results,
                Flow::Forward(values) => self.data_of(&values).map_err(|_| not_inlined())?,
                Flow::Branch(edges) => self.follow(step, op, &operands, &edges)?,
                Flow::Call(callee, arguments) => self.call(step, callee, arguments)?,
                Flow::Event => return Err(not_inlined()),
            };
            for (value, datum) in module.results(op).zip(results) {
                let datum = step.note_value(value, &datum);
                self.values.insert(value, datum);
            }
        }
        Err(not_inlined())
    }

    fn step(
        &self,
        step: &mut Step<'_>,
        op: Op,
        operands: &[Datum],
        resumed: Option<Resumed<'_>>,
    ) -> Result<Flow, Unsupported> {
        let meaning = step.program.meaning(op)?.ok_or_else(not_inlined)?;
        if meaning.is_input || meaning.invariant.is_some() {
            return Err(not_inlined());
        }
        let mut inner = step.for_op(op, operands);
        (inner.resumed, inner.values, inner.iteration) =
            (resumed, Some(&self.values), self.iteration);
        let flow = (meaning.run)(&mut inner)?;
        match step.effects.aborts.is_empty() {
            true => Ok(flow),
            false => Err(not_inlined()),
        }
    }

    /// The results of an op with regions, merged from every edge that it may take.
    fn follow(
        &mut self,
        step: &mut Step<'_>,
        op: Op,
        operands: &[Datum],
        edges: &[Edge],
    ) -> Result<Data, Unsupported> {
        let (edge, rest) = edges.split_first().ok_or_else(not_inlined)?;
        let when = step.folded(edge.when);
        if when == Term::FALSE {
            return self.follow(step, op, operands, rest);
        }
        let taken = step.guarded_by(when, |step| match edge.to {
            Target::Exit => Ok(edge.values.clone()),
            Target::Block(_) => Err(not_inlined()),
            Target::Region(region) => {
                let yielded =
                    self.run_region(step, step.module().regions(op)[region], edge.values.clone())?;
                let resumed = Resumed {
                    region,
                    arguments: &edge.values,
                    yielded: &yielded,
                };
                match self.step(step, op, operands, Some(resumed))? {
                    Flow::Results(results) => Ok(results),
                    Flow::Branch(edges) => self.follow(step, op, operands, &edges),
                    _ => Err(not_inlined()),
                }
            }
        })?;
        if when == Term::TRUE {
            return Ok(taken);
        }
        let otherwise = step.not(when);
        let others = step.guarded_by(otherwise, |step| self.follow(step, op, operands, rest))?;
        Ok(taken
            .iter()
            .zip(&others)
            .map(|(taken, other)| Datum::select(step, when, taken, other))
            .collect())
    }

    fn call(
        &mut self,
        step: &mut Step<'_>,
        callee: Op,
        arguments: Data,
    ) -> Result<Data, Unsupported> {
        let program = step.program;
        if self.calls >= MAX_DEFINITION_DEPTH
            || program.is_interposable(callee)
            || program.is_noreturn(callee)
        {
            return Err(not_inlined());
        }
        let mut inliner = Inliner {
            values: Values::default(),
            iteration: &[],
            calls: self.calls + 1,
        };
        inliner.run_region(step, step.module().regions(callee)[0], arguments)
    }

    fn data_of(&self, values: &[Value]) -> Result<Data, Unsupported> {
        let data = values.iter().map(|value| self.values.get(value).cloned());
        data.collect::<Option<_>>()
            .ok_or_else(Unsupported::used_before_definition)
    }
}

fn not_inlined() -> Unsupported {
    Unsupported::no_model("has a body with a loop, an assertion or an op with no known meaning")
}

impl Step<'_> {
    /// `datum` with its constants folded. Proofs may match it with a value of the other side.
    pub(crate) fn note_value(&mut self, value: Value, datum: &Datum) -> Datum {
        let datum = datum.folded(self);
        if self.symbolic.is_some() {
            self.effects
                .values
                .extend(datum.lanes().iter().map(|lane| (value, lane.bits)));
        }
        datum
    }
}
