//! Compiles one op: builds its meaning on unknowns that stand for registers, and turns each term
//! into an instruction. Constants are folded, and nothing else is simplified.

use cranelift_entity::EntityRef;
use foldcheck_ir::Op;
use foldcheck_numbers::{Bits, FloatFormat};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::{Action, Instruction, Kernel};
use super::compile::Compiler;
use super::inputs::{each_input, each_scope};
use super::registers::{Register, Slots};
use super::ternary::Ternary;
use crate::host::float::FloatKernel;
use crate::step::{Effects, RealCall, Unknown};
use crate::term::{FloatPrim, Node, Prim, Term, Terms, evaluate_prim};
use crate::{Data, Datum, Flow, Lane, Resumed, Step, Target, Unsupported};

/// A region of the op that has just ended, by position, and what it gave.
pub(super) struct Yielded {
    pub region: usize,
    pub values: Vec<Slots>,
}

/// A [`Flow`] whose values are in registers.
pub(super) enum Exit {
    /// With the conditions under which the op itself makes poison, if it is traced.
    Results(Vec<Slots>, Vec<(Register, &'static str)>),
    Branch(Vec<(Register, Target, Vec<Slots>)>),
    Yield(Vec<Slots>),
    Call(Op, Vec<Slots>),
    /// With why the op has no meaning.
    Event(Unsupported),
}

/// For how long a term's value is needed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    /// Not at all, or only to choose the bits of a NaN.
    None,
    ByThisOp,
    ByLaterOps,
}

/// The memory that is used again for each op.
#[derive(Default)]
pub(super) struct Scratch {
    pub terms: Terms,
    pub effects: Effects,
    /// The term that stands for each register that the op reads.
    operands: FxHashMap<Register, Term>,
    /// Where each term's value is, by its index.
    pub homes: Vec<Option<Register>>,
    needs: Vec<Need>,
    /// The terms before this position have been computed, or wait for a command.
    pub cursor: usize,
    estimates: FxHashMap<Term, RealCall>,
    /// The op, and the ops of its regions that its meaning has run, until a segment takes them.
    inlined: Vec<Op>,
    is_counted: bool,
    /// Whether the op changes memory, so that a trace shows it even if it has no results.
    pub has_stored: bool,
    /// For each width, the registers for inner terms, and how many of them this op has taken.
    temporaries: FxHashMap<u32, (Vec<Register>, usize)>,
}

impl Compiler<'_, '_> {
    pub fn lower(&mut self, op: Op, yielded: Option<Yielded>) -> Result<Exit, Unsupported> {
        let limit = self.settings.max_instructions;
        if self.code.instructions.len().max(self.registers.cells.len()) > limit {
            return Err(Unsupported::past_limit(
                "instructions in the interpreter",
                limit,
            ));
        }
        let (module, is_resumed) = (self.module(), yielded.is_some());
        let no_meaning =
            |reason: &str| Unsupported::new(format!("{} {reason}", module.op_name(op)));
        let flow = match self.build(op, yielded) {
            Ok(Flow::Event) => return Ok(Exit::Event(no_meaning(self.program.why_event(op)))),
            Err(error) if error.is_event => return Ok(Exit::Event(no_meaning(&error.reason))),
            flow => flow?,
        };
        let effects = std::mem::take(&mut self.scratch.effects);
        let has_inlined_regions =
            !is_resumed && !module.regions(op).is_empty() && !matches!(flow, Flow::Branch(_));
        self.scratch.is_counted = false;
        self.scratch.inlined.clear();
        match has_inlined_regions {
            true => self.scratch.inlined.extend(self.program.reachable_ops(op)),
            false => self.scratch.inlined.push(op),
        }
        if effects.commands.is_empty() {
            self.segment.0.append(&mut self.scratch.inlined);
        }
        self.bind_unknowns(&effects);
        self.find_needs(&flow, &effects);
        let emitted = self.emit_effects(op, &effects, Term::new(self.scratch.terms.size() - 1));
        if !self.scratch.is_counted {
            self.segment.0.append(&mut self.scratch.inlined);
        }
        let exit = emitted.and_then(|()| self.exit(flow, &effects));
        self.scratch.effects = effects;
        exit
    }

    /// The segment for a loop in the op. The op counts as reached only if an innermost loop runs.
    pub fn inner_segment(&mut self, is_innermost: bool) -> u32 {
        self.scratch.is_counted |= is_innermost;
        let ops = if is_innermost {
            self.scratch.inlined.clone()
        } else {
            Vec::new()
        };
        self.code.segments.push(ops);
        self.code.segments.len() as u32 - 1
    }

    fn build(&mut self, op: Op, yielded: Option<Yielded>) -> Result<Flow, Unsupported> {
        let (program, module) = (self.program, self.module());
        let Some(meaning) = program.meaning(op)? else {
            return Ok(Flow::Event);
        };
        let scratch = &mut *self.scratch;
        scratch.terms.clear();
        scratch.effects.clear();
        scratch.effects.wants_one_result = !self.settings.replays;
        scratch.operands.clear();
        scratch
            .temporaries
            .values_mut()
            .for_each(|(_, taken)| *taken = 0);

        let mut operands = self.slots(module.operands(op))?;
        if meaning.is_input {
            let value = self.new_slots(module.result(op, 0))?;
            operands.push(value.clone());
            self.act(Action::Input { op, value });
        }
        let operands = self.data(&operands);
        let (arguments, values);
        let mut resumed = None;
        if let Some(Yielded {
            region,
            values: slots,
        }) = yielded
        {
            let entry = module
                .entry_block(module.regions(op)[region])
                .expect("the region ran");
            arguments = self.data(&self.block_inputs(entry)?);
            values = self.data(&slots);
            resumed = Some(Resumed {
                region,
                arguments: &arguments,
                yielded: &values,
            });
        }
        let Scratch { terms, effects, .. } = &mut *self.scratch;
        let flow = (meaning.run)(&mut Step {
            resumed,
            ..Step::new(
                program,
                op,
                &operands,
                self.settings.assumptions,
                terms,
                effects,
            )
        })?;
        self.segment.1 = self
            .segment
            .1
            .saturating_add(1 + flow.bulk(&operands) as u32);
        Ok(flow)
    }

    /// Terms that stand for the contents of registers.
    fn data(&mut self, values: &[Slots]) -> Data {
        let (
            Scratch {
                terms, operands, ..
            },
            registers,
        ) = (&mut *self.scratch, &*self.registers);
        let mut term = |register| {
            *operands
                .entry(register)
                .or_insert_with(|| match registers.as_constant(register) {
                    Some(value) => terms.constant(value),
                    None => terms.variable(registers.width(register)),
                })
        };
        let mut lane = |&[bits, poison]: &[Register; 2]| Lane {
            bits: term(bits),
            poison: term(poison),
        };
        values
            .iter()
            .map(|slots| slots.iter().map(&mut lane).collect())
            .collect()
    }

    /// Gives a register to each variable but the results of estimates and commands.
    fn bind_unknowns(&mut self, effects: &Effects) {
        let Scratch {
            terms,
            operands,
            homes,
            estimates,
            cursor,
            ..
        } = &mut *self.scratch;
        *cursor = 0;
        estimates.clear();
        homes.clear();
        homes.resize(terms.size(), None);
        for (&register, &term) in &*operands {
            homes[term.index()] = Some(register);
        }
        let mut unknowns = Vec::new();
        each_scope(effects, &mut |effects| {
            for &(Unknown::Choice(term, _) | Unknown::Opaque(term, _)) in &effects.unknowns {
                let register = self.registers.add(Ternary::any(terms.width(term)));
                homes[term.index()] = Some(register);
                unknowns.push(register);
            }
            estimates.extend(effects.real_calls.iter().map(|call| (call.result, *call)));
        });
        if self.settings.replays && !unknowns.is_empty() {
            self.act(Action::Replay { unknowns });
        }
    }

    fn find_needs(&mut self, flow: &Flow, effects: &Effects) {
        let splits = self.loops.is_active();
        let Scratch { terms, needs, .. } = &mut *self.scratch;
        needs.clear();
        needs.resize(terms.size(), Need::None);
        each_input(
            effects,
            self.settings.traces,
            splits.then_some(terms),
            &mut |term| needs[term.index()] = Need::ByThisOp,
        );
        let mut keep = |term: Term| needs[term.index()] = Need::ByLaterOps;
        match flow {
            Flow::Results(data) | Flow::Yield(data) | Flow::Call(_, data) => {
                data.iter().flat_map(Datum::terms).for_each(keep);
            }
            Flow::Branch(edges) => {
                for edge in edges {
                    edge.values
                        .iter()
                        .flat_map(Datum::terms)
                        .chain([edge.when])
                        .for_each(&mut keep);
                }
            }
            Flow::Forward(_) | Flow::Event => {}
        }
        for index in (0..terms.size()).rev() {
            let node = terms.node(Term::new(index));
            let read = if skippable_nan(node).is_some() {
                &node.args()[..1]
            } else {
                node.args()
            };
            if needs[index] != Need::None {
                for arg in read {
                    needs[arg.index()] = needs[arg.index()].max(Need::ByThisOp);
                }
            }
        }
    }

    /// Computes the needed terms up to `last`, but for those that wait for a command.
    pub fn emit_through(&mut self, op: Op, last: Term) {
        while self.scratch.cursor <= last.index() {
            let term = Term::new(self.scratch.cursor);
            self.scratch.cursor += 1;
            if self.scratch.needs[term.index()] == Need::None || self.has_home(term) {
                continue;
            }
            let node = self.scratch.terms.node(term);
            let are_ready = |terms: &[Term]| terms.iter().all(|&term| self.has_home(term));
            self.scratch.homes[term.index()] = match (node.prim, skippable_nan(node)) {
                (Prim::Var(_), _) => {
                    let call = self.scratch.estimates.get(&term).copied();
                    call.filter(|call| are_ready(&call.operands))
                        .map(|call| self.emit_estimate(op, &call))
                }
                (_, Some(format)) => self.emit_with_nan(term, format),
                _ => are_ready(node.args()).then(|| self.emit_term(term)),
            };
        }
    }

    fn emit_estimate(&mut self, op: Op, call: &RealCall) -> Register {
        let RealCall {
            function, format, ..
        } = *call;
        let (operands, result) = (
            call.operands.map(|term| self.home(term)),
            self.new_home(call.result),
        );
        let is_constant = operands
            .iter()
            .all(|&operand| self.registers.as_constant(operand).is_some());
        self.act(Action::Estimate {
            op,
            function,
            format,
            operands,
            is_constant,
            result,
        });
        result
    }

    /// Most of a float op's terms choose the bits of a NaN. They run only if there is one.
    fn emit_with_nan(&mut self, term: Term, format: FloatFormat) -> Option<Register> {
        let node = self.scratch.terms.node(term);
        let value = self.scratch.homes[node.args()[0].index()]?;
        if self
            .registers
            .as_constant(value)
            .is_some_and(|value| !format.is_nan(&value))
        {
            return Some(value);
        }
        let (mut skipped, mut stack) = (Vec::new(), vec![node.args()[1]]);
        while let Some(term) = stack.pop() {
            if self.scratch.homes[term.index()].is_none() && !skipped.contains(&term) {
                if self.scratch.terms.as_variable(term).is_some() {
                    return None;
                }
                skipped.push(term);
                stack.extend(self.scratch.terms.node(term).args());
            }
        }
        skipped.sort_unstable();

        let (test, was_pinned) = (
            self.placeholder(),
            std::mem::replace(&mut self.loops.is_pinned, true),
        );
        for &term in &skipped {
            self.scratch.homes[term.index()] = Some(self.emit_term(term));
        }
        self.loops.is_pinned = was_pinned;
        let result = self.new_home(term);
        self.emit_apply(node, result);
        for term in skipped {
            self.scratch.homes[term.index()] = None;
        }
        let shift = (u64::BITS + 1 - format.width()) as u8;
        let largest = format
            .infinity(false)
            .unwrap_or_else(|| format.largest(false));
        let largest = (largest.low_u128() as u64) << shift;
        self.code.instructions[test] = Instruction::PassNumber {
            result,
            value,
            shift,
            largest,
            to: self.address(),
        };
        Some(result)
    }

    /// Computes a term whose arguments have homes.
    fn emit_term(&mut self, term: Term) -> Register {
        let node = self.scratch.terms.node(term);
        if let Some(value) = self.scratch.terms.as_constant(term) {
            return self.registers.constant(value);
        }
        let constants = node
            .args()
            .iter()
            .map(|&arg| self.registers.as_constant(self.home(arg)));
        if let Some(constants) = constants.collect::<Option<SmallVec<[Bits; 3]>>>() {
            let constants: SmallVec<[&Bits; 3]> = constants.iter().collect();
            return self
                .registers
                .constant(&evaluate_prim(node.prim, &constants, node.width));
        }
        if self.loops.is_active() {
            let (prim, (kernel, args)) = (node.prim, self.operation(node));
            return self.number((Some(prim), args, node.width), |result| {
                Instruction::Apply {
                    kernel,
                    prim,
                    result,
                    args,
                }
            });
        }
        let result = self.new_home(term);
        self.emit_apply(node, result);
        result
    }

    fn operation(&mut self, node: Node) -> (Kernel, [Register; 3]) {
        let mut args = [Register::FALSE; 3];
        for (register, &arg) in args.iter_mut().zip(node.args()) {
            *register = self.home(arg);
        }
        (
            self.kernel(node.prim, self.registers.width(args[0]), node.width),
            args,
        )
    }

    fn emit_apply(&mut self, node: Node, result: Register) {
        let (kernel, args) = self.operation(node);
        self.emit(Instruction::Apply {
            kernel,
            prim: node.prim,
            result,
            args,
        });
    }

    fn kernel(&mut self, prim: Prim, argument_width: u32, width: u32) -> Kernel {
        use Prim::*;
        // A trace explains a counterexample, so it rests on the definitions alone.
        if self.settings.traces || argument_width.max(width) > u64::BITS {
            return Kernel::Reference;
        }
        let resize = |low, signed_width| Kernel::Resize {
            low: low as u8,
            signed_width: signed_width as u8,
            width: width as u8,
        };
        match prim {
            Eq | Ult | Slt | UAddOverflows | SAddOverflows | SSubOverflows | UMulOverflows
            | SMulOverflows => Kernel::Predicate(argument_width as u8),
            Ite => Kernel::Select,
            ZExt => resize(0, 0),
            SExt => resize(0, argument_width),
            Extract { low } => resize(low, 0),
            Concat => Kernel::Reference,
            Float(..) => {
                let kernels = &mut self.code.float_kernels;
                let id = self
                    .code
                    .float_kernel_ids
                    .entry((prim, argument_width, width))
                    .or_insert_with(|| {
                        let id = u16::try_from(kernels.len()).ok()?;
                        kernels.push(FloatKernel::new(prim, argument_width, width)?);
                        Some(id)
                    });
                id.map_or(Kernel::Reference, Kernel::Float)
            }
            _ => Kernel::Arithmetic(width as u8),
        }
    }

    fn exit(&self, flow: Flow, effects: &Effects) -> Result<Exit, Unsupported> {
        let slots = |data: &Data| -> Vec<Slots> {
            let lane = |&lane: &Lane| self.lane(lane);
            data.iter()
                .map(|datum| datum.lanes().iter().map(lane).collect())
                .collect()
        };
        Ok(match flow {
            Flow::Results(data) => {
                let poison = effects.poison.iter().filter(|_| self.settings.traces);
                Exit::Results(
                    slots(&data),
                    poison
                        .map(|&(condition, reason)| (self.home(condition), reason))
                        .collect(),
                )
            }
            Flow::Forward(values) => Exit::Results(self.slots(&values)?, Vec::new()),
            Flow::Branch(edges) => Exit::Branch(
                edges
                    .iter()
                    .map(|edge| (self.home(edge.when), edge.to, slots(&edge.values)))
                    .collect(),
            ),
            Flow::Yield(data) => Exit::Yield(slots(&data)),
            Flow::Call(callee, data) => Exit::Call(callee, slots(&data)),
            Flow::Event => unreachable!("an event has no terms"),
        })
    }

    pub fn has_home(&self, term: Term) -> bool {
        self.scratch.homes[term.index()].is_some()
    }

    pub fn home(&self, term: Term) -> Register {
        self.scratch.homes[term.index()].expect("a term is computed before it is read")
    }

    fn new_home(&mut self, term: Term) -> Register {
        let width = self.scratch.terms.width(term);
        // In a loop, a register must keep its value for the computations that are numbered by it.
        if self.scratch.needs[term.index()] == Need::ByLaterOps || self.loops.is_active() {
            return self.registers.add_zero(width);
        }
        let (pool, taken) = self.scratch.temporaries.entry(width).or_default();
        if *taken == pool.len() {
            pool.push(self.registers.add_zero(width));
        }
        *taken += 1;
        pool[*taken - 1]
    }
}

/// The format of a `WithNan` that [`Instruction::PassNumber`] can skip.
fn skippable_nan(node: Node) -> Option<FloatFormat> {
    match node.prim {
        Prim::Float(FloatPrim::WithNan, format)
            if format.width() <= u64::BITS && format.has_negative_zero() =>
        {
            Some(format)
        }
        _ => None,
    }
}
