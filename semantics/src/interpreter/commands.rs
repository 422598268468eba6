//! Compiles the effects of a step in order: its commands, and the conditions between them.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use foldcheck_ir::Op;

use super::code::{Action, Instruction, Odometer};
use super::compile::Compiler;
use super::inputs::{body_end, inputs};
use super::registers::{LaneRegisters, Register};
use super::requests::{IndexRegisters, PointerRegisters, Request, WindowRegisters};
use crate::access::Pointer;
use crate::command::{Command, ForEach, Recorded};
use crate::concrete::{Pattern, ValueType};
use crate::step::Effects;
use crate::term::Term;
use crate::view::Window;
use crate::{Lane, Unsupported};

/// One trip through the body of a rule counts as an op for each so many of its instructions.
const INSTRUCTIONS_PER_OP: usize = 8;

impl Compiler<'_, '_> {
    /// `end` is the last term that belongs to these effects.
    pub fn emit_effects(
        &mut self,
        op: Op,
        effects: &Effects,
        end: Term,
    ) -> Result<(), Unsupported> {
        let (mut checked, mut noted) = (0, 0);
        for recorded in &effects.commands {
            let ub = &effects.ub[checked..recorded.ub_checked.max(checked)];
            checked += ub.len();
            ub.iter().for_each(|note| self.emit_through(op, note.0));
            // An approximation must be noted before any undefined behaviour that it may cause.
            while let Some(&note) =
                (effects.approximations.get(noted)).filter(|note| self.has_home(note.0))
            {
                self.emit_approximation(op, note, effects);
                noted += 1;
            }
            ub.iter().for_each(|&note| self.emit_ub(op, note));
            self.emit_command(op, recorded)?;
        }
        self.emit_through(op, end);
        for &note in &effects.approximations[noted..] {
            self.emit_approximation(op, note, effects);
        }
        for &note in effects.excluded.iter().chain(&effects.ub[checked..]) {
            self.emit_ub(op, note);
        }
        for &(condition, message) in &effects.aborts {
            self.count();
            self.act_if(self.home(condition), Action::Abort { op, message });
        }
        Ok(())
    }

    fn emit_command(&mut self, op: Op, recorded: &Recorded) -> Result<(), Unsupported> {
        let Recorded { when, command, .. } = recorded;
        // This also computes, outside a body, all its terms that do not depend on its index.
        let last = inputs(command)
            .into_iter()
            .chain(body_end(command))
            .fold(*when, Term::max);
        self.emit_through(op, last);
        // Reading an element is harmless anywhere, and quicker than a test.
        let is_harmless = matches!(
            command,
            Command::Element { .. } | Command::Value { .. } | Command::Vscale { .. }
        );
        let condition = if is_harmless {
            Register::TRUE
        } else {
            self.home(*when)
        };
        if let Command::Load { pointer, .. } | Command::Store { pointer, .. } = command
            && !self.has_home(pointer.offset)
        {
            self.scratch.homes[pointer.offset.index()] = Some(self.sum_address(pointer.offset));
        }
        let test = (condition != Register::TRUE).then(|| self.placeholder());
        match command {
            Command::Value { value, datum } => {
                let slots = self.slots(&[*value])?;
                datum
                    .terms()
                    .zip(slots[0].iter().flatten())
                    .for_each(|(term, &register)| self.bind(term, register));
            }
            Command::Table {
                sizes,
                lanes,
                result,
            } => {
                let width = lanes
                    .first()
                    .map_or(1, |lane| self.scratch.terms.width(lane.bits));
                let contents = self.emit_contents(op, sizes, width, Pattern::Poison, *result);
                for &lane in lanes {
                    self.request(
                        op,
                        Request::Append {
                            contents,
                            value: self.lane(lane),
                        },
                    );
                }
            }
            Command::Constant {
                sizes,
                elements,
                result,
            } => {
                let width = elements.first().map_or(1, |bits| bits.width());
                self.emit_contents(op, sizes, width, Pattern::of_constants(elements), *result);
            }
            Command::Tabulate {
                each,
                element,
                result,
            } if self.is_splat(each, *element) => {
                let (sizes, value) = (self.homes(&each.sizes), self.lane(*element));
                let result = self.result(*result);
                self.request(
                    op,
                    Request::Splat {
                        sizes,
                        value,
                        result,
                    },
                );
            }
            Command::Tabulate {
                each,
                element,
                result,
            } => {
                let width = self.scratch.terms.width(element.bits);
                let contents = self.emit_contents(op, &each.sizes, width, Pattern::Poison, *result);
                self.emit_each(op, each, last, |compiler| {
                    compiler.request(
                        op,
                        Request::Append {
                            contents,
                            value: compiler.lane(*element),
                        },
                    );
                })?;
            }
            Command::Reduce {
                each,
                initial,
                carried,
                next,
                results,
            } => {
                let state = Vec::from_iter(carried.iter().flat_map(|&lane| self.result_lane(lane)));
                let moves = |compiler: &Self, lanes: &[Lane]| {
                    let sources = lanes.iter().flat_map(|&lane| compiler.lane(lane));
                    Vec::from_iter(state.iter().copied().zip(sources))
                };
                self.move_all(moves(self, initial));
                self.emit_each(op, each, last, |compiler| {
                    compiler.move_all(moves(compiler, next))
                })?;
                let results = results.iter().flat_map(|lane| [lane.bits, lane.poison]);
                results
                    .zip(state)
                    .for_each(|(term, register)| self.bind(term, register));
            }
            _ => {
                let request = self.plain_request(command);
                self.request(op, request);
            }
        }
        if let Some(test) = test {
            self.code.instructions[test] = Instruction::JumpUnless {
                condition,
                to: self.address(),
            };
        }
        Ok(())
    }

    fn plain_request(&mut self, command: &Command) -> Request {
        match *command {
            Command::Vscale { result } => {
                self.code.needs.uses_vscale = true;
                Request::Vscale(self.result(result))
            }
            Command::Element {
                contents,
                ref index,
                result,
            } => Request::Element {
                contents: self.home(contents),
                index: self.homes(index),
                result: self.result_lane(result),
            },
            Command::Load {
                pointer,
                bytes,
                is_atomic,
                result,
            } => Request::Load {
                pointer: self.pointer(pointer),
                bytes,
                is_atomic,
                result: self.result_lane(result),
            },
            Command::Store {
                pointer,
                bytes,
                is_atomic,
                value,
            } => Request::Store {
                pointer: self.pointer(pointer),
                bytes,
                is_atomic,
                value: self.lane(value),
            },
            Command::ReadWindow {
                ref window,
                width,
                result,
            } => Request::ReadWindow {
                window: self.window(window),
                width,
                result: self.result(result),
            },
            Command::WriteWindow {
                ref window,
                contents,
            } => Request::WriteWindow {
                window: self.window(window),
                contents: self.home(contents),
            },
            Command::Overlap {
                ref windows,
                result,
            } => Request::Overlap {
                windows: windows.each_ref().map(|window| self.window(window)),
                result: self.result(result),
            },
            Command::Allocate {
                bytes,
                lifetime,
                is_fixed,
                result,
            } => Request::Allocate {
                bytes: self.home(bytes),
                lifetime,
                is_fixed,
                result: self.result(result),
            },
            Command::Free { pointer } => Request::Free(self.pointer(pointer)),
            Command::EnterScope => Request::EnterScope,
            Command::LeaveScope => Request::LeaveScope,
            Command::Global { ref global, result } => {
                let name: Arc<str> = self
                    .module()
                    .symbol_name(global.symbol)
                    .unwrap_or_default()
                    .into();
                if !global.is_constant
                    && self
                        .code
                        .needs
                        .globals
                        .iter()
                        .all(|(known, _)| *known != name)
                {
                    self.code.needs.globals.push((
                        Arc::clone(&name),
                        ValueType::cells(global.element, global.cells),
                    ));
                }
                Request::Global {
                    name,
                    global: global.clone(),
                    result: self.result(result),
                }
            }
            Command::Size { block, result } => Request::Size {
                block: self.home(block),
                result: self.result(result),
            },
            Command::Address { block, result } => Request::Address {
                block: self.home(block),
                result: self.result(result),
            },
            _ => unreachable!("it takes more than one request"),
        }
    }

    /// Whether a rule does nothing but give the same lane at every index.
    fn is_splat(&self, each: &ForEach, element: Lane) -> bool {
        let Effects {
            commands,
            ub,
            approximations,
            ..
        } = &each.effects;
        commands.is_empty()
            && ub.is_empty()
            && approximations.is_empty()
            && self.has_home(element.bits)
            && self.has_home(element.poison)
    }

    fn emit_contents(
        &mut self,
        op: Op,
        sizes: &[Term],
        width: u32,
        pattern: Pattern,
        result: Term,
    ) -> Register {
        let (sizes, result) = (self.homes(sizes), self.result(result));
        self.request(
            op,
            Request::Contents {
                sizes,
                width,
                pattern,
                result,
            },
        );
        result
    }

    /// A loop over `each`, whose terms go up to `end`. `finish` ends each trip.
    fn emit_each(
        &mut self,
        op: Op,
        each: &ForEach,
        end: Term,
        finish: impl FnOnce(&mut Self),
    ) -> Result<(), Unsupported> {
        let index = each.index.iter().map(|&term| self.result(term)).collect();
        let (odometer, sizes) = (self.code.odometers.len() as u32, self.homes(&each.sizes));
        let width = each
            .sizes
            .first()
            .map(|&size| self.scratch.terms.width(size));
        self.code.odometers.push(Odometer {
            index,
            sizes,
            sign: 1 << (width.unwrap_or(1) - 1),
            fuel: 0,
        });
        let (first, count) = (self.placeholder(), self.placeholder());
        let odometers = self.code.odometers.len();
        let was_pinned = std::mem::replace(&mut self.loops.is_pinned, true);
        self.emit_effects(op, &each.effects, end)?;
        self.loops.is_pinned = was_pinned;
        finish(self);
        self.emit(Instruction::NextIndex {
            odometer,
            to: count as u32,
        });

        let fuel = 1 + ((self.code.instructions.len() - count) / INSTRUCTIONS_PER_OP) as u32;
        let is_innermost = self.code.odometers.len() == odometers;
        let segment = self.inner_segment(is_innermost);
        self.code.odometers[odometer as usize].fuel = fuel;
        self.code.instructions[count] = Instruction::Count { segment, fuel };
        self.code.instructions[first] = Instruction::FirstIndex {
            odometer,
            to: self.address(),
        };
        Ok(())
    }

    /// Loads and stores of machine words get instructions of their own, unless they are traced.
    pub fn request(&mut self, op: Op, request: Request) {
        let action = self.code.actions.len() as u32;
        let is_word = |lane: LaneRegisters, bytes: u32| {
            let width = self.registers.width(lane[0]);
            !self.settings.traces && (1..=8).contains(&bytes) && width <= 8 * bytes
        };
        let is_narrow = |lane: LaneRegisters| !self.registers.is_wide(lane[0]);
        let instruction = match request {
            Request::Load {
                pointer,
                bytes,
                result,
                ..
            } if is_word(result, bytes) => Instruction::Load {
                pointer,
                result,
                bytes: bytes as u8,
                width: self.registers.width(result[0]) as u8,
                action,
            },
            Request::Store {
                pointer,
                bytes,
                value,
                ..
            } if is_word(value, bytes) => Instruction::Store {
                pointer,
                value,
                bytes: bytes as u8,
                op,
                action,
            },
            Request::Append { contents, value } if is_narrow(value) => Instruction::Append {
                contents,
                value,
                action,
            },
            Request::Element {
                contents, result, ..
            } if is_narrow(result) => Instruction::Element {
                contents,
                result,
                action,
            },
            _ => Instruction::ActIf {
                condition: Register::TRUE,
                action,
            },
        };
        self.scratch.has_stored |= matches!(
            request,
            Request::Store { .. } | Request::WriteWindow { .. } | Request::Free(_)
        );
        self.emit(instruction);
        self.code.actions.push(Action::Request {
            op,
            request: Box::new(request),
        });
    }

    fn bind(&mut self, variable: Term, register: Register) {
        if !self.has_home(variable) {
            self.scratch.homes[variable.index()] = Some(register);
            // The terms that were passed over because they wait for it come next.
            self.scratch.cursor = self.scratch.cursor.min(variable.index());
        }
    }

    /// A new register for a variable that a command sets.
    fn result(&mut self, variable: Term) -> Register {
        let register = self.registers.add_zero(self.scratch.terms.width(variable));
        self.bind(variable, register);
        register
    }

    fn result_lane(&mut self, lane: Lane) -> LaneRegisters {
        [self.result(lane.bits), self.result(lane.poison)]
    }

    fn homes(&self, terms: &[Term]) -> IndexRegisters {
        terms.iter().map(|&term| self.home(term)).collect()
    }

    pub fn lane(&self, lane: Lane) -> LaneRegisters {
        [self.home(lane.bits), self.home(lane.poison)]
    }

    fn pointer(&self, pointer: Pointer) -> PointerRegisters {
        [self.home(pointer.block), self.home(pointer.offset)]
    }

    fn window(&self, window: &Window) -> WindowRegisters {
        WindowRegisters {
            origin: self.pointer(window.origin),
            sizes: self.homes(&window.sizes),
            strides: self.homes(&window.strides),
            cell_bytes: window.cell_bytes,
        }
    }
}
