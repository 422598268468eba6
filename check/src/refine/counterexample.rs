//! Puts inputs and executions into the words of a report.

use std::sync::Arc;

use foldcheck_ir::{Op, Value};
use foldcheck_semantics::limits::MAX_LISTED_CELLS;
use foldcheck_semantics::{
    Concrete, Escaped, Execution, Grid, Kind, Layout, Outcome, Owner, Referent, TraceLine, Values,
};

use super::mismatch::Mismatch;
use super::observe::{Observation, Place};
use super::session::Request;
use super::slice::{self, Criterion};
use crate::{
    Behaviour, Binding, Counterexample, Difference, Ending, Function, Method, Subject, TracedCall,
    TracedOp,
};

/// A value in a trace, or beside a marked cell, shows at most about so many cells.
const MAX_SHOWN_CELLS: u64 = 36;

/// One side of a counterexample.
struct Side<'e> {
    request: &'e Request<'e>,
    function: Function<'e>,
    run: &'e Execution,
    results: &'e [Layout],
    /// Each pointer and memref among the arguments, with the position of its argument.
    buffers: Vec<(usize, Referent)>,
    arguments: &'e [Binding],
}

/// A cell in which the two sides differ, as part of a value that has a name.
struct MarkedCell {
    name: String,
    referent: Referent,
    index: Vec<u64>,
}

/// The counterexample that two executions make, if they make one. `values` is what they were given,
/// if any of that refers to memory.
pub(super) fn judge(
    request: &Request<'_>,
    results: &[Layout],
    (arguments, values): (Vec<Binding>, Option<&Values>),
    [before, after]: [&Execution; 2],
    method: Method,
) -> Option<Counterexample> {
    let mismatch = Mismatch::between(before, after, results)?;
    let sides = [(request.before, before), (request.after, after)].map(|(function, run)| {
        let buffers = values.map_or(Vec::new(), |values| run.final_arguments(&values.values));
        Side {
            request,
            function,
            run,
            results,
            buffers,
            arguments: &arguments,
        }
    });
    let cells = [0, 1].map(|side| sides[side].marked_cell(&mismatch, &sides[1 - side]));
    let difference = difference(&sides, &mismatch, &cells);
    let [before, after] = [0, 1].map(|side| sides[side].behaviour(&mismatch, cells[side].as_ref()));
    let blocks = &sides[0].run.argument_blocks;
    let globals = values
        .iter()
        .flat_map(|values| &values.globals)
        .map(|(_, value)| value);
    let storages = |value: &Concrete| {
        Vec::from_iter(
            value
                .referents()
                .iter()
                .filter_map(|referent| referent.storage.as_ref().map(Arc::as_ptr)),
        )
    };
    let given = Vec::from_iter(
        values
            .iter()
            .flat_map(|values| &values.values)
            .flat_map(storages),
    );
    let has_overlap = (1..blocks.len()).any(|later| blocks[..later].contains(&blocks[later]))
        || globals
            .flat_map(storages)
            .any(|global| given.contains(&global));
    Some(Counterexample {
        kind: mismatch.kind,
        method,
        arguments,
        before,
        after,
        call: mismatch.call,
        difference,
        has_overlap,
    })
}

/// What differs, unless that is plain from the results.
fn difference(
    sides: &[Side<'_>; 2],
    mismatch: &Mismatch,
    cells: &[Option<MarkedCell>; 2],
) -> Option<Difference> {
    let each = |describe: &dyn Fn(&Side<'_>) -> Option<String>| {
        sides
            .each_ref()
            .map(|side| describe(side).unwrap_or("poison".into()))
    };
    let referent = |side: &Side<'_>, value: usize| {
        side.observation(mismatch)?.values[value]
            .referents()
            .first()
            .cloned()
    };
    let (subject, place, [before, after]) = match mismatch.place.as_ref()? {
        Place::Lane { .. } => return None,
        &Place::Sizes(value) => {
            let sizes = each(&|side| Some(format!("{:?}", referent(side, value)?.grid?.sizes)));
            (
                Subject::Sizes,
                format!("the shape of {}", value_name(mismatch, value)),
                sizes,
            )
        }
        &Place::Target(value) => {
            let targets = each(&|side| side.target(mismatch, &referent(side, value)?));
            (Subject::Target, value_name(mismatch, value), targets)
        }
        Place::Liveness(owner) => (
            Subject::Liveness,
            sides[0].owner_name(owner),
            ["alive".into(), "dead".into()],
        ),
        place @ (Place::Element { .. } | Place::Cell { .. }) => {
            let subject = if matches!(place, Place::Cell { .. }) {
                Subject::Memory
            } else {
                Subject::Element
            };
            let [old, new] = [cells[0].as_ref()?, cells[1].as_ref()?];
            let text = |cell: &MarkedCell| {
                cell.referent.element.display(
                    cell.referent
                        .cell(&cell.index)
                        .and_then(|cell| cell.value())
                        .as_ref(),
                )
            };
            (
                subject,
                format!("{}{:?}", old.name, old.index),
                [text(old), text(new)],
            )
        }
    };
    Some(Difference {
        subject,
        place,
        before,
        after,
    })
}

fn value_name(mismatch: &Mismatch, value: usize) -> String {
    format!(
        "{} #{value}",
        if mismatch.call.is_some() {
            "operand"
        } else {
            "result"
        }
    )
}

/// The name of each argument and input of *before*.
pub(super) fn input_names(
    function: Function<'_>,
    input_ops: &[Op],
) -> impl Iterator<Item = String> {
    let module = function.module();
    let inputs = input_ops.iter().map(|&op| module.result(op, 0));
    let values = function.parameters().iter().copied().chain(inputs);
    let name = |(number, value)| {
        module
            .value_name(value)
            .unwrap_or_else(|| format!("%arg{number}"))
    };
    values.enumerate().map(name)
}

/// The arguments and inputs of *before*, each with its name.
pub(super) fn bindings(
    request: &Request<'_>,
    arguments: &[Concrete],
    inputs: &[(Op, Concrete)],
) -> Vec<Binding> {
    let (function, ops) = (
        request.before,
        Vec::from_iter(inputs.iter().map(|input| input.0)),
    );
    let inputs = inputs
        .iter()
        .map(|(op, value)| (function.module().result(*op, 0), value));
    let values = function
        .parameters()
        .iter()
        .copied()
        .zip(arguments)
        .chain(inputs);
    let binding = |(name, (value, contents))| Binding {
        name,
        value: text(request, function, value, contents, MAX_LISTED_CELLS),
    };
    input_names(function, &ops)
        .zip(values)
        .map(binding)
        .collect()
}

impl<'e> Side<'e> {
    fn observation(&self, mismatch: &Mismatch) -> Option<Observation<'e>> {
        match mismatch.call {
            Some(call) => Some(Observation::of_event(self.run.calls.get(call)?)),
            None => Observation::at_end(self.run, self.results),
        }
    }

    fn owner_name(&self, owner: &Owner) -> String {
        match owner {
            Owner::Argument(argument) => self.arguments[*argument].name.clone(),
            Owner::Global(name) => format!("@{name}"),
            Owner::New(number) => format!("new buffer #{number}"),
        }
    }

    /// Where a memref or a pointer points, in words.
    fn target(&self, mismatch: &Mismatch, referent: &Referent) -> Option<String> {
        let (block, grid) = (
            self.observation(mismatch)?.block(referent.block)?,
            referent.grid.as_ref()?,
        );
        let cell = i64::from(referent.element.bytes());
        let strides = Vec::from_iter(grid.strides.iter().map(|stride| stride / cell));
        Some(format!(
            "at offset {} in {} with strides {strides:?}",
            grid.origin / cell,
            self.owner_name(&block.owner)
        ))
    }

    fn marked_cell(&self, mismatch: &Mismatch, other: &Side<'_>) -> Option<MarkedCell> {
        let observation = self.observation(mismatch)?;
        match mismatch.place.as_ref()? {
            Place::Element {
                value,
                referent,
                index,
            } => Some(MarkedCell {
                name: value_name(mismatch, *value),
                referent: observation.values[*value]
                    .referents()
                    .get(*referent)?
                    .clone(),
                index: index.to_vec(),
            }),
            Place::Cell { owner, offset } => {
                // A global that this side never asked for is as it was.
                let block = observation.owned_by(owner).cloned().or_else(|| {
                    let block = other.observation(mismatch)?.owned_by(owner)?;
                    Some(Escaped {
                        number: 0,
                        storage: Arc::new(block.storage.untouched()),
                        ..block.clone()
                    })
                });
                Some(self.cell_of_block(&block?, *offset))
            }
            _ => None,
        }
    }

    /// The cell as part of an argument if it is in one, and else as part of its whole block.
    fn cell_of_block(&self, block: &Escaped, offset: u64) -> MarkedCell {
        let storage = Some(Arc::clone(&block.storage));
        let in_argument = self
            .buffers
            .iter()
            .filter(|(_, buffer)| buffer.block == block.number)
            .find_map(|(argument, buffer)| {
                let index = buffer.grid.as_ref()?.index_at(offset)?.to_vec();
                let referent = Referent {
                    storage: storage.clone(),
                    ..buffer.clone()
                };
                Some(MarkedCell {
                    name: self.arguments[*argument].name.clone(),
                    referent,
                    index,
                })
            });
        in_argument.unwrap_or_else(|| {
            let bytes = u64::from(block.element.bytes());
            let (sizes, strides) = (vec![block.storage.size() / bytes], vec![bytes as i64]);
            let grid = Some(Grid {
                base: 0,
                origin: 0,
                sizes,
                strides,
            });
            let prefix = if matches!(block.owner, Owner::Argument(_)) {
                "the block of "
            } else {
                ""
            };
            MarkedCell {
                name: format!("{prefix}{}", self.owner_name(&block.owner)),
                referent: Referent {
                    lanes: 0..0,
                    kind: Kind::Buffer,
                    element: block.element,
                    block: block.number,
                    grid,
                    storage,
                },
                index: vec![offset / bytes],
            }
        })
    }

    /// The cell of an argument or a global at which an op made its one access.
    fn touched_cell(&self, line: &TraceLine) -> Option<String> {
        let [touch] = &line.touches[..] else {
            return None;
        };
        let block =
            self.run.memory.iter().find(|block| {
                block.number == touch.block && !matches!(block.owner, Owner::New(_))
            })?;
        let (cell, is_one) = (
            self.cell_of_block(block, touch.bytes.start),
            touch.bytes.end - touch.bytes.start <= block.element.bytes().into(),
        );
        let direction = if touch.is_store { "to" } else { "from" };
        Some(format!(
            "{direction} {}{:?}{}",
            cell.name,
            cell.index,
            if is_one { "" } else { " on" }
        ))
    }

    fn texts(
        &self,
        values: impl IntoIterator<Item = Value>,
        contents: &[Concrete],
        most_cells: u64,
    ) -> Vec<String> {
        let text =
            |(value, contents)| text(self.request, self.function, value, contents, most_cells);
        values.into_iter().zip(contents).map(text).collect()
    }

    fn behaviour(&self, mismatch: &Mismatch, cell: Option<&MarkedCell>) -> Behaviour {
        let (module, run) = (self.function.module(), self.run);
        let ending = match run.outcome {
            Outcome::Returned(ref results) => {
                let text = |(result, &layout): (&Concrete, _)| result.display(layout);
                Ending::Returned(results.iter().zip(self.results).map(text).collect())
            }
            Outcome::Ub { op, reason } => Ending::Ub { op, reason },
            Outcome::Aborted { op, message } => Ending::Aborted {
                op,
                message: module.context().as_str(message).unwrap_or_default().into(),
            },
        };
        let place = cell.and_then(|cell| {
            Some((
                cell.referent.block,
                cell.referent.grid.as_ref()?.offset(&cell.index),
            ))
        });
        let (lines, is_cut) = slice::lines_to_show(
            self.function,
            run,
            Criterion::of(self.function, run, mismatch, place),
        );
        let traced = |line: &TraceLine| TracedOp {
            op: line.op,
            block: line.block,
            results: self.texts(
                slice::defined_by(module, line),
                &line.results,
                MAX_SHOWN_CELLS,
            ),
            poison: line.poison,
            cell: self.touched_cell(line),
        };
        let calls = run.calls.iter().map(|call| TracedCall {
            callee: module
                .callee(call.op)
                .filter(|_| call.callee.is_some())
                .unwrap_or(module.op_name(call.op))
                .into(),
            is_call: call.callee.is_some(),
            arguments: self.texts(
                module.operands(call.op).iter().copied(),
                &call.arguments,
                MAX_LISTED_CELLS,
            ),
            results: self.texts(module.results(call.op), &call.results, MAX_LISTED_CELLS),
        });
        let memory = self
            .buffers
            .iter()
            .filter(|_| matches!(ending, Ending::Returned(_)))
            .map(|(argument, buffer)| Binding {
                name: self.arguments[*argument].name.clone(),
                value: buffer.display_contents(),
            });
        Behaviour {
            trace: lines.into_iter().map(traced).collect(),
            is_cut,
            calls: calls.collect(),
            memory: memory.collect(),
            marked: cell.map(|cell| Binding {
                name: cell.name.clone(),
                value: cell.referent.display(MAX_SHOWN_CELLS, Some(&cell.index)),
            }),
            last_store: cell.zip(place).and_then(|(cell, (_, offset))| {
                let store = cell.referent.storage.as_ref()?.last_writer(offset)?;
                // A report is written from the module as it was given, which has no definitions.
                (!self.function.program.is_of_definition(store)).then_some(store)
            }),
            ending,
        }
    }
}

fn text(
    request: &Request<'_>,
    function: Function<'_>,
    value: Value,
    contents: &Concrete,
    most_cells: u64,
) -> String {
    let ty = function.module().value_type(value);
    let layout = function.program.layout(ty, request.assumptions);
    layout.map_or_else(
        |_| "poison".to_owned(),
        |layout| contents.display_within(layout, most_cells),
    )
}
