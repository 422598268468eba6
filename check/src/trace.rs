//! What ran on a counterexample, as text that outlives the modules.

use std::fmt;

use foldcheck_ir::{Attribute, Module, Op, Trait, Value};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Behaviour, Counterexample, Ending, Pair};

/// Wider traces go one above the other.
const MAX_SIDE_BY_SIDE: usize = 140;

/// A longer op or value does not widen its column.
const MAX_COLUMN: usize = 72;

/// A longer value is cut. The JSON report has all of it.
const MAX_VALUE: usize = 320;

/// Both sides of a counterexample.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Traces {
    /// Where the function is, as `file:line:column`.
    #[serde(skip)]
    pub location: Option<String>,
    /// Each input, as `%x = 1`.
    pub inputs: Vec<String>,
    pub before: Vec<Row>,
    pub after: Vec<Row>,
    /// The first cell in which the two differ, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub difference: Option<String>,
}

/// An executed op, and what it gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    pub op: String,
    pub value: String,
}

impl Traces {
    /// The traces of a counterexample to `pair`, whose functions are in these modules.
    pub fn new(found: &Counterexample, pair: &Pair, before: &Module, after: &Module) -> Self {
        let count = |module: &Module, function: Option<Op>| {
            Some(
                module
                    .entry_arguments(*module.regions(function?).first()?)
                    .len(),
            )
        };
        // Once a memref is spread over several parameters, the names of the inputs no longer fit.
        let same_parameters = pair
            .after
            .filter(|_| count(before, pair.before) == count(after, pair.after));
        Self {
            location: pair.before.and_then(|function| location(before, function)),
            inputs: found.arguments.iter().map(ToString::to_string).collect(),
            before: Tracer::new(before, pair.before, found).rows(&found.before),
            after: Tracer::new(after, same_parameters, found).rows(&found.after),
            difference: found.difference.as_ref().map(ToString::to_string),
        }
    }
}

/// The input, and what each op gave on it before and after.
impl fmt::Display for Traces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (before, after) = (column("before", &self.before), column("after", &self.after));
        let width = |lines: &[String]| {
            lines
                .iter()
                .map(|line| line.chars().count())
                .max()
                .unwrap_or(0)
        };
        let left = width(&before) + 4;
        let mut lines = Vec::new();
        if !self.inputs.is_empty() {
            lines.push(format!(
                "  input: {}",
                Vec::from_iter(self.inputs.iter().map(|input| cut(input))).join(", ")
            ));
        }
        if left + width(&after) > MAX_SIDE_BY_SIDE {
            lines.extend(before.into_iter().chain(after));
        } else {
            for row in 0..before.len().max(after.len()) {
                let [before, after] =
                    [&before, &after].map(|side| side.get(row).map_or("", String::as_str));
                lines.push(format!("{before:left$}{after}").trim_end().to_owned());
            }
        }
        lines.extend(
            self.difference
                .iter()
                .map(|difference| format!("  first difference: {}", one_line(difference))),
        );
        f.write_str(&lines.join("\n"))
    }
}

fn column(title: &str, rows: &[Row]) -> Vec<String> {
    let widths = rows.iter().map(|row| row.op.chars().count());
    let width = widths
        .filter(|&width| width <= MAX_COLUMN)
        .max()
        .unwrap_or(0);
    let rows = rows.iter().map(|row| {
        format!("  {:width$}    {}", row.op, cut(&row.value))
            .trim_end()
            .to_owned()
    });
    std::iter::once(format!(" {title}")).chain(rows).collect()
}

fn cut(value: &str) -> String {
    match value.char_indices().nth(MAX_VALUE) {
        Some((end, _)) => format!("{}...", &value[..end]),
        None => value.to_owned(),
    }
}

/// Escapes line breaks, so that users' text cannot start a line of a report.
pub fn one_line(text: &str) -> String {
    text.replace('\n', "\\n").replace('\r', "\\r")
}

/// Where an op is written, as `file:line:column`.
pub fn location(module: &Module, op: Op) -> Option<String> {
    let source = module.source()?;
    let position = module.position(op)?;
    Some(format!(
        "{}:{}:{}",
        source.name(),
        position.line,
        position.column
    ))
}

/// Whether a trace shows the value of `op` where it is used, in place of a line for it.
pub(crate) fn is_constant(module: &Module, op: Op) -> bool {
    let has_only_a_value = module
        .def(op)
        .is_some_and(|def| def.operands.is_empty() && def.property_named("value").is_some());
    module.has_trait(op, Trait::ConstantLike)
        || has_only_a_value && module.has_trait(op, Trait::Pure)
}

struct Tracer<'a> {
    module: &'a Module,
    /// What is shown in place of a value's name: constants, and the names of the inputs.
    shown: FxHashMap<Value, String>,
    /// The cell that differs, if one does.
    cell: Option<String>,
}

impl<'a> Tracer<'a> {
    fn new(module: &'a Module, function: Option<Op>, found: &Counterexample) -> Self {
        let entry = function.and_then(|function| module.entry_block(module.regions(function)[0]));
        let parameters = entry.map_or(&[][..], |entry| module.block_arguments(entry));
        let names = found.arguments.iter().map(|binding| binding.name.clone());
        let shown = parameters.iter().copied().zip(names).collect();
        let cell = found
            .difference
            .as_ref()
            .map(|difference| difference.place.clone());
        Self {
            module,
            shown,
            cell,
        }
    }

    fn rows(mut self, behaviour: &Behaviour) -> Vec<Row> {
        let row = |op: &str, value: &str| Row {
            op: op.into(),
            value: value.into(),
        };
        let mut rows = Vec::from_iter(behaviour.is_cut.then(|| row("...", "")));
        for traced in &behaviour.trace {
            let (module, mut value) = (self.module, traced.results.join(", "));
            let (mut op, defined) = match traced.block {
                Some(block) => {
                    let arguments = module.block_arguments(block);
                    (
                        format!(
                            "{} in {}",
                            self.list(arguments.iter().copied()),
                            one_line(module.op_name(traced.op))
                        ),
                        arguments.to_vec(),
                    )
                }
                None if is_constant(module, traced.op) && value.len() <= MAX_COLUMN => {
                    self.shown.insert(module.result(traced.op, 0), value);
                    continue;
                }
                None => (
                    self.describe(traced.op),
                    module.results(traced.op).collect(),
                ),
            };
            // With lines missing, or with shapes, the types can no longer be told from the ops.
            let types = Vec::from_iter(defined.iter().map(|&value| {
                module
                    .context()
                    .display_type(module.value_type(value))
                    .to_string()
            }))
            .join(", ");
            if (behaviour.is_cut || self.cell.is_some())
                && !types.is_empty()
                && !types.starts_with("!llvm.")
                && !op.ends_with(&format!(" to {types}"))
            {
                op = format!("{op} : {types}");
            }
            if let Some(cell) = &traced.cell {
                value = format!("{value} {}", one_line(cell))
                    .trim_start()
                    .to_owned();
            }
            if let Some(why) = traced.poison {
                value = format!("{value}: {why}");
            }
            rows.push(Row { op, value });
        }
        let (op, value) = match &behaviour.ending {
            // The marked value below says it better.
            Ending::Returned(_) if behaviour.marked.is_some() => ("return".into(), String::new()),
            Ending::Returned(values) => ("return".into(), values.join(", ")),
            Ending::Ub { op, reason } => (self.describe(*op), format!("ub: {reason}")),
            Ending::Aborted { op, message } => {
                (self.describe(*op), format!("abort: {}", one_line(message)))
            }
        };
        rows.push(Row { op, value });
        rows.extend(
            behaviour
                .marked
                .iter()
                .map(|marked| row(&one_line(&marked.name), &marked.value)),
        );
        if let (Some(cell), Some(store)) = (&self.cell, behaviour.last_store) {
            let place = location(self.module, store)
                .map_or(String::new(), |place| format!(" at {}", one_line(&place)));
            rows.push(row(
                &format!("last store to {}", one_line(cell)),
                &format!("{}{place}", self.describe(store)),
            ));
        }
        rows
    }

    fn list(&self, values: impl Iterator<Item = Value>) -> String {
        let name = |value| {
            self.shown
                .get(&value)
                .cloned()
                .or_else(|| self.module.value_name(value))
        };
        let names: Vec<String> = values
            .map(|value| name(value).unwrap_or("%_".into()))
            .collect();
        names.join(", ")
    }

    /// `%0 = arith.addi %x, 100 nsw`, whichever form the op was written in.
    fn describe(&self, op: Op) -> String {
        let (module, context) = (self.module, self.module.context());
        let results = self.list(module.results(op));
        let mut words = vec![results, "=".into(), one_line(module.op_name(op))];
        words.drain(..if module.results(op).is_empty() { 2 } else { 0 });
        words.extend(
            module
                .callee(op)
                .map(|callee| format!("@{}", one_line(callee))),
        );
        let (mut modifiers, is_llvm) = (Vec::new(), module.op_name(op).starts_with("llvm."));
        for property in module
            .def(op)
            .into_iter()
            .flat_map(|def| def.properties.iter())
        {
            let Some(attr) = module.attr(op, property.name) else {
                continue;
            };
            match property.enum_def().zip(context.as_enum(attr)) {
                Some((def, value)) if def.separator.is_none() => {
                    words.extend(def.keyword_of(value).map(String::from))
                }
                Some((def, value)) => {
                    let set = def
                        .cases
                        .iter()
                        .filter(|(_, flag)| flag.is_power_of_two() && value & flag != 0);
                    modifiers.extend(set.map(|(keyword, _)| keyword.to_string()));
                }
                None if attr == Attribute::UNIT => {
                    modifiers.push(property.keyword.unwrap_or(property.name).into())
                }
                // The field of an aggregate, the mask of a shuffle, and the like.
                None if is_llvm => {
                    modifiers.extend(
                        context.as_int_array(attr).map(|numbers| {
                            format!("{numbers:?}").replace(&i32::MIN.to_string(), "_")
                        }),
                    );
                    modifiers.extend(
                        context
                            .as_symbol(attr)
                            .filter(|_| module.callee(op).is_none())
                            .map(|name| format!("@{}", one_line(name))),
                    );
                    modifiers.extend(
                        context
                            .as_type(attr)
                            .map(|ty| format!("of {}", context.display_type(ty))),
                    );
                }
                None => {}
            }
        }
        words.push(self.list(module.operands(op).iter().copied()));
        words.extend(modifiers);
        if let ([from], [to]) = (&module.operand_types(op)[..], &module.result_types(op)[..])
            && from != to
            && module.regions(op).is_empty()
        {
            words.push(format!("to {}", context.display_type(*to)));
        }
        words.retain(|word| !word.is_empty());
        words.join(" ")
    }
}
