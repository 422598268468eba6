//! Compiles a function: its blocks, regions and calls become jumps between straight runs of code.
//!
//! Only code that some edge leads to is compiled. An op that cannot be run becomes an instruction
//! that fails, so it does no harm on paths that are not taken.

use foldcheck_ir::{Block, Module, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Settings;
use super::boundary::{Event, Typed};
use super::code::{Action, Address, Code, Instruction, Kernel, Routine};
use super::loops::Loops;
use super::lower::{Exit, Scratch, Yielded};
use super::registers::{Register, Registers, Slots};
use super::requests::Request;
use super::reversal::Hook;
use crate::concrete::ValueType;
use crate::term::Prim;
use crate::{Program, Target, Unsupported};

/// Where a jump may lead.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    Block(Block),
    /// Just past an op whose results are set.
    After(Op),
}

pub(super) struct Compiler<'c, 'a> {
    pub program: &'a Program<'a>,
    pub settings: &'c Settings,
    pub code: &'c mut Code,
    pub registers: &'c mut Registers,
    pub scratch: &'c mut Scratch,
    /// A value that an op only passes on shares the registers of its source. That is safe in SSA
    /// form, where a source cannot be defined again between the op and a use of its result.
    pub values: FxHashMap<Value, Slots>,
    /// What the op of a region's entry block passes to it beyond its arguments.
    pub private: FxHashMap<Block, Vec<Slots>>,
    /// The ops since the last [`Instruction::Count`], and their fuel.
    pub segment: (Vec<Op>, u32),
    pub function: Op,
    pub loops: Loops,
    /// Whether a loop's counters are taken never to be poison. It is withdrawn if one may be.
    trusts_counters: bool,
    /// The jumps into loops, which first go through what was hoisted out of them.
    entries: Vec<(usize, Op, Label)>,
    addresses: FxHashMap<Label, Address>,
    pending: Vec<Label>,
    /// The jumps that wait for the address of their label.
    jumps: Vec<(usize, Label)>,
}

impl<'c, 'a> Compiler<'c, 'a> {
    pub fn new(
        program: &'a Program<'a>,
        function: Op,
        settings: &'c Settings,
        code: &'c mut Code,
        registers: &'c mut Registers,
        scratch: &'c mut Scratch,
    ) -> Self {
        let (loops, trusts_counters, entries, values, private, segment, addresses, pending, jumps) =
            Default::default();
        Compiler {
            program,
            settings,
            code,
            registers,
            scratch,
            values,
            private,
            segment,
            function,
            loops,
            trusts_counters,
            entries,
            addresses,
            pending,
            jumps,
        }
    }

    pub fn module(&self) -> &'a Module {
        self.program.module()
    }

    /// Nothing if `trusts_counters` turns out to be wrong.
    pub fn compile(mut self, trusts_counters: bool) -> Result<Option<Routine>, Unsupported> {
        (self.trusts_counters, self.registers.depth) = (trusts_counters, 0);
        let mut window = self.registers.open_window();
        let entry = self.address();
        let label = self.label(self.function, Target::Region(0))?;
        let parameters = self.inputs(label, &[])?;
        while let Some(label) = self.pending.pop() {
            self.addresses.insert(label, self.address());
            if let Err(unsupported) = self.compile_from(label) {
                self.segment = Default::default();
                self.act(Action::Fail(unsupported));
            }
        }
        for (position, op, label) in std::mem::take(&mut self.entries) {
            if self.loops.hoisted(op).is_empty() {
                self.jumps.push((position, label));
                continue;
            }
            self.code.instructions[position] = Instruction::Jump(self.address());
            self.code.instructions.extend(self.loops.hoisted(op));
            let jump = self.placeholder();
            self.jumps.push((jump, label));
        }
        for &(position, label) in &self.jumps {
            self.code.instructions[position] = Instruction::Jump(self.addresses[&label]);
        }
        self.registers.close_window(&mut window);
        let routine = Routine {
            entry,
            parameters,
            window,
        };
        Ok((self.trusts_counters == trusts_counters).then_some(routine))
    }

    /// Compiles ops until control leaves them.
    fn compile_from(&mut self, label: Label) -> Result<(), Unsupported> {
        let module = self.module();
        let no_terminator = || Unsupported::new("a block that ends in no known terminator");
        let next = |op| module.next_op(op).ok_or_else(|| no_terminator().at(op));
        let mut op = match label {
            Label::Block(block) => {
                let parent = module
                    .block_op(block)
                    .expect("the block is inside the function");
                self.enter_regions_of(parent);
                if self.is_reversible(parent)
                    && module.entry_block(module.regions(parent)[0]) == Some(block)
                {
                    self.act(Action::Reverse(Hook::BodyStart(
                        parent,
                        self.block_inputs(block)?,
                    )));
                }
                if parent != self.function {
                    self.trace_values(
                        parent,
                        Some(block),
                        module.block_arguments(block),
                        Vec::new(),
                    );
                }
                module.first_op(block).ok_or_else(no_terminator)?
            }
            Label::After(op) => {
                self.enter_regions_of(module.parent_op(op).expect("the op is inside the function"));
                self.trace(op, Vec::new());
                next(op)?
            }
        };
        let mut yielded = None;
        loop {
            let is_resumed = yielded.is_some();
            let exit = self
                .lower(op, yielded.take())
                .map_err(|error| error.at(op))?;
            match exit {
                Exit::Results(results, poison) if module.regions(op).is_empty() => {
                    self.values.extend(module.results(op).zip(results));
                    self.trace(op, poison);
                }
                Exit::Results(results, _) => {
                    return self.branch(
                        op,
                        is_resumed,
                        vec![(Register::TRUE, Target::Exit, results)],
                    );
                }
                Exit::Branch(edges) => return self.branch(op, is_resumed, edges),
                Exit::Event(refusal) => {
                    let operands = self.slots(module.operands(op))?;
                    self.event(op, None, operands, refusal.at(op))?;
                }
                Exit::Call(callee, arguments) => self.call(op, callee, arguments)?,
                Exit::Yield(values) => {
                    let parent = module.parent_op(op).expect("the op is inside the function");
                    if parent == self.function {
                        self.count();
                        let values = self.typed(module.operands(op), values)?;
                        self.act(Action::Return(values));
                        return Ok(());
                    }
                    let holds_op = |&region: &_| module.parent_region(op) == Some(region);
                    let region = module
                        .regions(parent)
                        .iter()
                        .position(holds_op)
                        .expect("the op is in its parent");
                    if self.is_reversible(parent) {
                        self.count();
                        self.act(Action::Reverse(Hook::BodyEnd));
                        self.code.body_ends.insert(parent, self.address());
                    }
                    (yielded, op) = (Some(Yielded { region, values }), parent);
                    continue;
                }
            }
            op = next(op)?;
        }
    }

    fn branch(
        &mut self,
        op: Op,
        is_resumed: bool,
        edges: Vec<(Register, Target, Vec<Slots>)>,
    ) -> Result<(), Unsupported> {
        self.count();
        let is_parallel = self
            .program
            .meaning(op)?
            .is_some_and(|meaning| meaning.is_parallel);
        for (condition, target, values) in edges {
            if condition == Register::FALSE {
                continue;
            }
            let test = self.code.instructions.len();
            if condition != Register::TRUE {
                self.emit(Instruction::JumpUnless { condition, to: 0 });
            }
            match (target, is_resumed) {
                _ if !is_parallel => {}
                (Target::Region(0), false) => self.request(op, Request::BeginParallel),
                (Target::Region(0), true) => self.request(op, Request::NextIteration),
                (Target::Exit, true) => {
                    if self.is_reversible(op) {
                        self.act(Action::Reverse(Hook::LoopEnd));
                    }
                    self.request(op, Request::EndParallel);
                }
                _ => {}
            }
            if let Err(unsupported) = self.jump(op, is_resumed, target, &values) {
                self.act(Action::Fail(unsupported.at(op)));
            }
            if condition == Register::TRUE {
                return Ok(());
            }
            self.code.instructions[test] = Instruction::JumpUnless {
                condition,
                to: self.address(),
            };
        }
        let name = self.module().op_name(op);
        Err(Unsupported::new(format!("the meaning of {name} takes no edge")).at(op))
    }

    fn is_reversible(&self, op: Op) -> bool {
        self.settings.may_reverse()
            && self.module().results(op).is_empty()
            && self
                .program
                .meaning(op)
                .is_ok_and(|meaning| meaning.is_some_and(|meaning| meaning.is_parallel))
    }

    fn jump(
        &mut self,
        op: Op,
        is_resumed: bool,
        target: Target,
        values: &[Slots],
    ) -> Result<(), Unsupported> {
        let label = self.label(op, target)?;
        let is_entry = !is_resumed && matches!(target, Target::Region(_)) && self.is_loop(op);
        let is_first = !self.addresses.contains_key(&label);
        self.registers.depth += u32::from(is_entry);
        let inputs = self.inputs(label, values);
        self.registers.depth -= u32::from(is_entry);
        let mut inputs = inputs?;
        if let (Label::Block(block), true) = (label, is_entry && is_first && self.trusts_counters) {
            self.trust_counters(op, block, values);
            inputs = self.block_inputs(block)?;
        }
        let pairs = inputs
            .iter()
            .flatten()
            .flatten()
            .zip(values.iter().flatten().flatten());
        let mut moves = Vec::from_iter(pairs.map(|(&to, &from)| (to, from)));
        self.trusts_counters &= !moves
            .iter()
            .any(|&(to, from)| to == Register::FALSE && from != to);
        moves.retain(|&(to, _)| to != Register::FALSE);
        self.move_all(moves);
        let jump = self.placeholder();
        match is_entry {
            true => self.entries.push((jump, op, label)),
            false => self.jumps.push((jump, label)),
        }
        Ok(())
    }

    /// Takes the counters of a loop that start out defined to stay so, which saves most tests for poison.
    fn trust_counters(&mut self, op: Op, body: Block, passed: &[Slots]) {
        let (module, meaning) = (self.module(), self.program.meaning(op).ok().flatten());
        let arguments = module.block_arguments(body);
        let counters = match meaning {
            Some(meaning) if meaning.is_counted || meaning.is_parallel => {
                arguments.len().saturating_sub(module.results(op).len())
            }
            _ => 0,
        };
        for (counter, passed) in arguments.iter().zip(passed).take(counters) {
            if let ([[_, poison]], [[_, Register::FALSE]]) = (
                &mut self.values.get_mut(counter).expect("it was just defined")[..],
                &passed[..],
            ) {
                *poison = Register::FALSE;
            }
        }
    }

    /// Each move is to its first register, from its second.
    pub fn move_all(&mut self, mut moves: Vec<(Register, Register)>) {
        moves.retain(|(to, from)| to != from);
        // The moves happen at once, so a source that an earlier one overwrites is copied first.
        let mut overwritten = FxHashSet::default();
        for (to, from) in &mut moves {
            if overwritten.contains(from) {
                let copy = self.registers.add_zero(self.registers.width(*from));
                self.copy(copy, *from);
                *from = copy;
            }
            overwritten.insert(*to);
        }
        moves.into_iter().for_each(|(to, from)| self.copy(to, from));
    }

    fn copy(&mut self, to: Register, from: Register) {
        self.emit(match self.registers.is_wide(to) {
            true => Instruction::Apply {
                kernel: Kernel::Reference,
                prim: Prim::Ite,
                result: to,
                args: [Register::TRUE, from, from],
            },
            false => Instruction::Move { to, from },
        });
    }

    fn label(&self, op: Op, target: Target) -> Result<Label, Unsupported> {
        let module = self.module();
        Ok(match target {
            Target::Exit => Label::After(op),
            Target::Block(block) => Label::Block(block),
            Target::Region(region) => Label::Block(
                module
                    .entry_block(module.regions(op)[region])
                    .ok_or_else(|| Unsupported::new("there is no body to run").at(op))?,
            ),
        })
    }

    /// The registers that an edge to `label` must fill with `passed`. The first edge has its code compiled.
    fn inputs(&mut self, label: Label, passed: &[Slots]) -> Result<Vec<Slots>, Unsupported> {
        let module = self.module();
        let values: Vec<Value> = match label {
            Label::Block(block) => module.block_arguments(block).to_vec(),
            Label::After(op) => module.results(op).collect(),
        };
        if !self.addresses.contains_key(&label) {
            self.define_anew(&values)?;
            self.addresses.insert(label, 0);
            self.pending.push(label);
            if let (Label::Block(block), Some(state @ [_, ..])) =
                (label, passed.get(values.len()..))
            {
                let mut like = |register| self.registers.add_zero(self.registers.width(register));
                let slots = |slots: &Slots| slots.iter().map(|lane| lane.map(&mut like)).collect();
                self.private
                    .insert(block, state.iter().map(slots).collect());
            }
        }
        match label {
            Label::Block(block) => self.block_inputs(block),
            Label::After(_) => self.slots(&values),
        }
    }

    /// The registers of a block's arguments, then those of its op's own state.
    pub fn block_inputs(&self, block: Block) -> Result<Vec<Slots>, Unsupported> {
        let mut inputs = self.slots(self.module().block_arguments(block))?;
        inputs.extend(self.private.get(&block).into_iter().flatten().cloned());
        Ok(inputs)
    }

    fn call(&mut self, op: Op, callee: Op, arguments: Vec<Slots>) -> Result<(), Unsupported> {
        if self.program.is_interposable(callee) {
            self.act(Action::Approximate(
                op,
                "calls a function that the linker may replace",
            ));
        }
        if self.program.is_declaration(callee) {
            let name = self.module().symbol_name(callee).unwrap_or_default();
            let refusal = Unsupported::new(format!("a call to @{name}, which has no body"));
            self.event(op, Some(callee), arguments, refusal.at(op))?;
        } else {
            let results = self.new_results(op)?.slots;
            self.count();
            self.act(Action::Call {
                op,
                callee,
                arguments,
                results,
            });
            self.trace(op, Vec::new());
        }
        if self.program.is_noreturn(callee) {
            self.act(Action::Approximate(op, "must not return"));
        }
        Ok(())
    }

    /// What an op with regions or successors does with them cannot be guessed, so it is refused.
    fn event(
        &mut self,
        op: Op,
        callee: Option<Op>,
        operands: Vec<Slots>,
        refusal: Unsupported,
    ) -> Result<(), Unsupported> {
        let module = self.module();
        if !module.regions(op).is_empty() || module.next_op(op).is_none() {
            return Err(refusal);
        }
        let (operands, results) = (
            self.typed(module.operands(op), operands)?,
            self.new_results(op)?,
        );
        self.segment.0.push(op);
        self.count();
        self.code.needs.has_events = true;
        self.act(Action::Event(Box::new(Event {
            op,
            callee,
            operands,
            results,
            refusal,
            is_output: self.program.is_output(op),
        })));
        self.scratch.has_stored = true;
        self.trace(op, Vec::new());
        Ok(())
    }

    fn new_results(&mut self, op: Op) -> Result<Typed, Unsupported> {
        let results: Vec<Value> = self.module().results(op).collect();
        self.define_anew(&results).map_err(|error| error.at(op))?;
        self.typed(&results, self.slots(&results)?)
    }

    fn typed(&mut self, values: &[Value], slots: Vec<Slots>) -> Result<Typed, Unsupported> {
        let value_type = |&value| {
            ValueType::of(
                self.program,
                self.module().value_type(value),
                self.settings.assumptions,
            )
        };
        let types: Vec<ValueType> = values.iter().map(value_type).collect::<Result<_, _>>()?;
        self.code.needs.uses_vscale |= types.iter().any(ValueType::is_scalable);
        Ok(Typed { slots, types })
    }

    fn define_anew(&mut self, values: &[Value]) -> Result<(), Unsupported> {
        for &value in values {
            let slots = self.new_slots(value)?;
            self.values.insert(value, slots);
        }
        Ok(())
    }

    /// New registers for a value of the type of `value`.
    pub fn new_slots(&mut self, value: Value) -> Result<Slots, Unsupported> {
        let layout = self
            .program
            .layout(self.module().value_type(value), self.settings.assumptions)?;
        let lanes = layout
            .lanes()
            .map(|lane| [lane.width(), 1].map(|width| self.registers.add_zero(width)));
        Ok(lanes.collect())
    }

    pub fn slots(&self, values: &[Value]) -> Result<Vec<Slots>, Unsupported> {
        let slots = values.iter().map(|value| self.values.get(value).cloned());
        slots
            .collect::<Option<_>>()
            .ok_or_else(Unsupported::used_before_definition)
    }

    fn trace(&mut self, op: Op, poison: Vec<(Register, &'static str)>) {
        if self.settings.traces {
            self.trace_values(op, None, &Vec::from_iter(self.module().results(op)), poison);
        }
    }

    fn trace_values(
        &mut self,
        op: Op,
        block: Option<Block>,
        values: &[Value],
        poison: Vec<(Register, &'static str)>,
    ) {
        let has_stored = std::mem::take(&mut self.scratch.has_stored) && block.is_none();
        if self.settings.traces
            && (has_stored || !values.is_empty())
            && let Ok(values) = self
                .slots(values)
                .and_then(|slots| self.typed(values, slots))
        {
            self.act(Action::Trace {
                op,
                block,
                values,
                poison,
            });
        }
    }

    /// Ends the segment.
    pub fn count(&mut self) {
        let (ops, fuel) = std::mem::take(&mut self.segment);
        let segment = self.code.segments.len() as u32;
        self.code.segments.push(ops);
        self.emit(Instruction::Count { segment, fuel });
    }

    pub fn address(&self) -> Address {
        self.code.instructions.len() as Address
    }

    /// Leaves room for an instruction that is not known yet, and gives its position.
    pub fn placeholder(&mut self) -> usize {
        self.emit(Instruction::Jump(0));
        self.code.instructions.len() - 1
    }

    pub fn emit(&mut self, instruction: Instruction) {
        self.code.instructions.push(instruction);
    }

    pub fn act(&mut self, action: Action) {
        self.act_if(Register::TRUE, action);
    }

    pub fn act_if(&mut self, condition: Register, action: Action) {
        if condition != Register::FALSE {
            self.emit(Instruction::ActIf {
                condition,
                action: self.code.actions.len() as u32,
            });
            self.code.actions.push(action);
        }
    }
}
