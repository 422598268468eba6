//! The reference interpreter: one input, one path, one op at a time.
//!
//! Each op's meaning is built on constants and evaluated at once, with no simplifying. It shares
//! nothing but the meanings with the symbolic executor, whose counterexamples it replays.

mod one_op;

use foldcheck_ir::{Attribute, Block, Module, Op, Value};
use foldcheck_numbers::Bits;
use rustc_hash::FxHashMap;

use crate::limits::{DEFAULT_FUEL, MAX_CALL_DEPTH, MAX_TRACE_LINES};
use crate::step::Effects;
use crate::term::Terms;
use crate::{Assumptions, Concrete, Program, Unsupported};

/// How a program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Returned(Vec<Concrete>),
    Ub {
        op: Op,
        reason: &'static str,
    },
    /// The message is a string attribute.
    Aborted {
        op: Op,
        message: Attribute,
    },
}

/// Why the interpreter could not tell how a program ends.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InterpretError {
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    #[error("still running after {0} ops")]
    OutOfFuel(u64),
    #[error("more than {MAX_CALL_DEPTH} calls deep")]
    TooDeep,
}

/// One executed op that gave results.
#[derive(Clone, Debug)]
pub struct TraceLine {
    pub op: Op,
    pub results: Vec<Concrete>,
    /// Why the op itself made poison, if it did.
    pub poison: Option<&'static str>,
}

/// A call to a declaration.
#[derive(Clone, Debug)]
pub struct ExternalCall {
    pub op: Op,
    pub arguments: Vec<Concrete>,
    pub results: Vec<Concrete>,
}

/// What a run showed.
#[derive(Clone, Debug)]
pub struct Execution {
    pub outcome: Outcome,
    /// The first ops that ran, if a trace was asked for.
    pub trace: Vec<TraceLine>,
    pub calls: Vec<ExternalCall>,
    /// Whether the program made a choice, or ran an op with no exact meaning. If so, another
    /// outcome may be just as right.
    pub is_one_of_several: bool,
}

/// Runs a function on concrete values.
pub struct Interpreter<'a> {
    program: &'a Program<'a>,
    assumptions: Assumptions,
    fuel: u64,
    spent: u64,
    inputs: FxHashMap<Op, Concrete>,
    nondets: Option<std::vec::IntoIter<Bits>>,
    trace_limit: usize,
    /// The values of each function that is running.
    frames: Vec<FxHashMap<Value, Concrete>>,
    /// The ops that wait for a region or a callee to yield.
    waiting: Vec<Waiting>,
    trace: Vec<TraceLine>,
    calls: Vec<ExternalCall>,
    is_one_of_several: bool,
    terms: Terms,
    effects: Effects,
}

enum Waiting {
    Call(Op),
    Region {
        op: Op,
        region: usize,
        arguments: Vec<Concrete>,
    },
}

/// A [`Flow`](crate::Flow), evaluated.
enum Action {
    Results(Vec<Concrete>, Option<&'static str>),
    Jump(Block, Vec<Concrete>),
    Enter(usize, Vec<Concrete>),
    Yield(Vec<Concrete>),
    Call(Op, Vec<Concrete>),
    End(Outcome),
}

/// A region that has yielded: its position, its arguments, and its terminator with the values.
struct Yielded {
    region: usize,
    arguments: Vec<Concrete>,
    terminator: Op,
    values: Vec<Concrete>,
}

impl<'a> Interpreter<'a> {
    /// An interpreter that makes every choice the usual way.
    pub fn new(program: &'a Program<'a>, assumptions: Assumptions) -> Interpreter<'a> {
        Interpreter {
            program,
            assumptions,
            fuel: DEFAULT_FUEL,
            spent: 0,
            inputs: FxHashMap::default(),
            nondets: None,
            trace_limit: 0,
            frames: Vec::new(),
            waiting: Vec::new(),
            trace: Vec::new(),
            calls: Vec::new(),
            is_one_of_several: false,
            terms: Terms::new(),
            effects: Effects::default(),
        }
    }

    /// Gives up after this many ops. One on many elements counts as several.
    pub fn with_fuel(self, fuel: u64) -> Self {
        Interpreter { fuel, ..self }
    }

    /// Gives values to the ops of [`Program::input_ops`].
    pub fn with_inputs(self, inputs: impl IntoIterator<Item = (Op, Concrete)>) -> Self {
        Interpreter {
            inputs: inputs.into_iter().collect(),
            ..self
        }
    }

    /// Replays the [nondeterministic values](crate::symbolic::Nondet) along one path of a symbolic run: choices,
    /// opaque results and the results of calls to declarations.
    pub fn with_nondets(self, nondets: Vec<Bits>) -> Self {
        Interpreter {
            nondets: Some(nondets.into_iter()),
            ..self
        }
    }

    /// Fills [`Execution::trace`].
    pub fn with_trace(self) -> Self {
        Interpreter {
            trace_limit: MAX_TRACE_LINES,
            ..self
        }
    }

    /// Runs `function`. Each argument must have the layout of its type.
    pub fn run(
        mut self,
        function: Op,
        arguments: &[Concrete],
    ) -> Result<Execution, InterpretError> {
        let mut outcome = self.run_to_end(function, arguments);
        if let Some(defined) = self.running_definition() {
            match &mut outcome {
                Ok(Outcome::Ub { op, .. } | Outcome::Aborted { op, .. }) => *op = defined,
                Err(InterpretError::Unsupported(unsupported)) => unsupported.op = Some(defined),
                _ => {}
            }
        }
        let outcome = outcome?;
        Ok(Execution {
            outcome,
            trace: self.trace,
            calls: self.calls,
            is_one_of_several: self.is_one_of_several,
        })
    }

    fn run_to_end(
        &mut self,
        function: Op,
        arguments: &[Concrete],
    ) -> Result<Outcome, InterpretError> {
        let module = self.module();
        self.frames.push(FxHashMap::default());
        let mut op = self.enter(function, 0, arguments.to_vec())?;
        let mut finished = None;
        while self.spent < self.fuel {
            self.spent += 1;
            let action = match finished.take() {
                Some(action) => action,
                None => self.step(op, None)?,
            };
            op = match action {
                Action::Results(results, poison) => self.finish(op, results, poison)?,
                Action::Jump(block, arguments) => self.start(block, arguments)?,
                Action::Enter(region, arguments) => {
                    self.waiting.push(Waiting::Region {
                        op,
                        region,
                        arguments: arguments.clone(),
                    });
                    self.enter(op, region, arguments)?
                }
                Action::Call(callee, arguments) if self.program.is_declaration(callee) => {
                    let results = self.call_out(op, callee, arguments)?;
                    self.finish(op, results, None)?
                }
                Action::Call(..) if self.frames.len() > MAX_CALL_DEPTH => {
                    return Err(InterpretError::TooDeep);
                }
                Action::Call(callee, arguments) => {
                    self.waiting.push(Waiting::Call(op));
                    self.frames.push(FxHashMap::default());
                    self.enter(callee, 0, arguments)?
                }
                Action::Yield(values) => match self.waiting.pop() {
                    None => return Ok(Outcome::Returned(values)),
                    Some(Waiting::Call(call)) => {
                        self.frames.pop();
                        self.finish(call, values, None)?
                    }
                    Some(Waiting::Region {
                        op: parent,
                        region,
                        arguments,
                    }) => {
                        debug_assert_eq!(module.parent_op(op), Some(parent));
                        let yielded = Yielded {
                            region,
                            arguments,
                            terminator: op,
                            values,
                        };
                        finished = Some(self.step(parent, Some(&yielded))?);
                        parent
                    }
                },
                Action::End(outcome) => return Ok(outcome),
            };
        }
        Err(InterpretError::OutOfFuel(self.fuel))
    }

    fn module(&self) -> &'a Module {
        self.program.module()
    }

    /// The op of the program whose definition is running. What happens inside is shown as its doing.
    fn running_definition(&self) -> Option<Op> {
        self.waiting.iter().find_map(|waiting| match *waiting {
            Waiting::Call(op) if self.program.link(op).is_some() => Some(op),
            _ => None,
        })
    }

    fn define(&mut self, values: impl Iterator<Item = Value>, contents: Vec<Concrete>) {
        self.frames
            .last_mut()
            .expect("a function is running")
            .extend(values.zip(contents));
    }

    /// Gives the first op of a region of `op`.
    fn enter(
        &mut self,
        op: Op,
        region: usize,
        arguments: Vec<Concrete>,
    ) -> Result<Op, Unsupported> {
        let entry = self.module().entry_block(self.module().regions(op)[region]);
        self.start(
            entry.ok_or_else(|| Unsupported::new("there is no body to run").at(op))?,
            arguments,
        )
    }

    /// Gives the first op of `block`.
    fn start(&mut self, block: Block, arguments: Vec<Concrete>) -> Result<Op, Unsupported> {
        self.define(
            self.module().block_arguments(block).iter().copied(),
            arguments,
        );
        self.module().first_op(block).ok_or_else(no_terminator)
    }

    /// Gives the op after `op`.
    fn finish(
        &mut self,
        op: Op,
        results: Vec<Concrete>,
        poison: Option<&'static str>,
    ) -> Result<Op, Unsupported> {
        if self.trace.len() < self.trace_limit
            && !results.is_empty()
            && self.running_definition().is_none()
        {
            self.trace.push(TraceLine {
                op,
                results: results.clone(),
                poison,
            });
        }
        self.define(self.module().results(op), results);
        self.module()
            .next_op(op)
            .ok_or_else(|| no_terminator().at(op))
    }

    fn call_out(
        &mut self,
        op: Op,
        callee: Op,
        arguments: Vec<Concrete>,
    ) -> Result<Vec<Concrete>, Unsupported> {
        let name = self.module().symbol_name(callee).unwrap_or_default();
        let no_body = || Unsupported::new(format!("a call to @{name}, which has no body")).at(op);
        let nondets = self.nondets.as_mut().ok_or_else(no_body)?;
        let mut results = Vec::new();
        for ty in self.program.module().result_types(op) {
            let lanes = self.program.layout(ty, self.assumptions)?.lanes().map(|_| {
                let (bits, poison) = (nondets.next()?, nondets.next()?);
                Some(poison.is_zero().then_some(bits))
            });
            results.push(lanes.collect::<Option<Concrete>>().ok_or_else(no_body)?);
        }
        self.calls.push(ExternalCall {
            op,
            arguments,
            results: results.clone(),
        });
        Ok(results)
    }
}

fn no_terminator() -> Unsupported {
    Unsupported::new("a block that ends in no known terminator")
}
