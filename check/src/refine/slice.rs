//! Cuts a long trace down to the lines that lead to a difference: a dynamic backward slice.

use foldcheck_ir::{Module, Op, Value};
use foldcheck_semantics::limits::MAX_TRACE_LINES;
use foldcheck_semantics::{Execution, Outcome, TraceLine};
use rustc_hash::FxHashSet;

use super::mismatch::Mismatch;
use super::observe::Place;
use crate::Function;

/// A trace of at most so many ops is shown whole.
const MAX_WHOLE_LINES: usize = 24;

/// The same for one that uses memory, in which each trip of a loop counts too.
const MAX_WHOLE_LINES_WITH_MEMORY: usize = 10;

/// Of a longer one, the last so many lines of its slice are shown.
const MAX_SLICE_LINES: usize = 14;

/// What is to be explained.
pub(super) struct Criterion {
    values: FxHashSet<Value>,
    /// Blocks, each with a byte in it.
    bytes: Vec<(u64, u64)>,
    /// How many lines of the trace come before it.
    lines: usize,
}

impl Criterion {
    /// `cell` is the block and the byte that differ, if one does. A tensor has block 0.
    pub fn of(
        function: Function<'_>,
        run: &Execution,
        mismatch: &Mismatch,
        cell: Option<(u64, u64)>,
    ) -> Criterion {
        let (module, call) = (
            function.module(),
            mismatch.call.and_then(|call| run.calls.get(call)),
        );
        let ends: Vec<Op> = match (call, &run.outcome) {
            (Some(call), _) => vec![call.op],
            (_, Outcome::Ub { op, .. } | Outcome::Aborted { op, .. }) => vec![*op],
            _ => terminators(module, function.op)
                .filter(|&op| module.successors(op).is_empty())
                .collect(),
        };
        let is_wanted = |position: usize| match mismatch.place {
            Some(
                Place::Lane { value, .. }
                | Place::Element { value, .. }
                | Place::Sizes(value)
                | Place::Target(value),
            ) => position == value,
            Some(Place::Cell { .. } | Place::Liveness(_)) => false,
            None => true,
        };
        let operands = ends
            .iter()
            .flat_map(|&op| module.operands(op).iter().enumerate());
        Criterion {
            values: operands
                .filter(|(position, _)| is_wanted(*position))
                .map(|(_, &value)| value)
                .collect(),
            bytes: Vec::from_iter(cell),
            lines: call.map_or(run.trace.len(), |call| call.lines),
        }
    }
}

/// The values that a line gives the contents of.
pub(super) fn defined_by(module: &Module, line: &TraceLine) -> Vec<Value> {
    match line.block {
        Some(block) => module.block_arguments(block).to_vec(),
        None => module.results(line.op).collect(),
    }
}

fn terminators(module: &Module, op: Op) -> impl Iterator<Item = Op> {
    let blocks = module
        .regions(op)
        .iter()
        .flat_map(|&region| module.blocks(region));
    blocks.filter_map(|block| module.last_op(block))
}

/// The lines that a report shows, and whether others were left out.
pub(super) fn lines_to_show<'e>(
    function: Function<'_>,
    run: &'e Execution,
    mut wanted: Criterion,
) -> (Vec<&'e TraceLine>, bool) {
    let module = function.module();
    let is_constant =
        |line: &TraceLine| line.block.is_none() && crate::trace::is_constant(module, line.op);
    // Its end was not recorded.
    if run.trace.len() >= MAX_TRACE_LINES {
        return (Vec::new(), true);
    }
    let uses_memory = run.trace.iter().any(|line| !line.touches.is_empty());
    let whole = run
        .trace
        .iter()
        .filter(|line| uses_memory || line.block.is_none());
    let most = if uses_memory {
        MAX_WHOLE_LINES_WITH_MEMORY
    } else {
        MAX_WHOLE_LINES
    };
    if whole.clone().filter(|line| !is_constant(line)).count() <= most {
        return (whole.collect(), false);
    }
    let (mut lines, mut shown) = (Vec::new(), 0);
    for line in run.trace[..wanted.lines].iter().rev() {
        let (defined, known) = (defined_by(module, line), wanted.bytes.len());
        let stores = line.touches.iter().filter(|touch| touch.is_store);
        wanted.bytes.retain(|(block, byte)| {
            !stores
                .clone()
                .any(|store| store.block == *block && store.bytes.contains(byte))
        });
        let needed = defined
            .iter()
            .filter(|value| wanted.values.remove(value))
            .count();
        if needed == 0 && wanted.bytes.len() == known
            || shown == MAX_SLICE_LINES && !is_constant(line)
        {
            continue;
        }
        lines.push(line);
        shown += usize::from(!is_constant(line));
        if line.block.is_none() {
            let sources = std::iter::once(line.op).chain(terminators(module, line.op));
            wanted
                .values
                .extend(sources.flat_map(|op| module.operands(op)));
            let loads = line
                .touches
                .iter()
                .filter(|touch| !touch.is_store)
                .take(MAX_SLICE_LINES);
            wanted
                .bytes
                .extend(loads.map(|load| (load.block, load.bytes.start)));
        }
    }
    lines.reverse();
    (lines, true)
}
