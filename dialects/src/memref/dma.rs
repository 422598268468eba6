//! The DMA ops of `memref` and `affine`. A transfer is a copy that is complete as soon as it starts,
//! so a wait does nothing, and the tags are never touched. That is taken to be all that a transfer
//! may do only where it is awaited at once.

use std::ops::Range;

use foldcheck_ir::TypeConstraint::Any;
use foldcheck_ir::{
    Attribute, Effect, MemoryEffects, Module, Op, OpDef, OpParser, OpPrinter, OpState, ParseResult,
    PropertyDef, Syntax, Trait, Type, Value, ValueDef,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported, View};
use smallvec::smallvec;

use super::access::print_element;
use super::folds::OF_ERASING_CAST;
use super::types::{RANKED, layout, memory_space, on_buffers, shape, verify_elements};
use crate::Ops;
use crate::affine::subscripts;
use crate::meaning::memory::{self, no_results, scalars};

/// One entry in an op's list of operands.
#[derive(Clone, Copy)]
enum Part {
    /// A memref and its indices.
    Element,
    /// A memref and the operands of the map in the property at this position.
    Mapped(usize),
    Number,
}

use Part::{Element, Mapped, Number};

const MAPS: [PropertyDef; 3] = [
    subscripts::property("src_map"),
    subscripts::property("dst_map"),
    subscripts::property("tag_map"),
];

const fn dma(name: &'static str) -> OpDef {
    on_buffers(name)
        .operand(ValueDef::variadic("operands", Any))
        .folds(&[OF_ERASING_CAST])
        .verify(verify)
        .syntax(Syntax::custom(parse, print))
}

/// `memref.dma_start`: copies consecutive elements. In the memory space with the lower number they
/// may come in runs, a stride apart.
pub const DMA_START: OpDef = dma("memref.dma_start").effects_by(start_effects);
/// `memref.dma_wait`: waits for a transfer. It declares no effects, so no access moves past it.
pub const DMA_WAIT: OpDef = dma("memref.dma_wait");
/// `affine.dma_start`: as `memref.dma_start`.
pub const AFFINE_DMA_START: OpDef = dma("affine.dma_start")
    .properties(&MAPS)
    .effects_by(start_effects);
/// `affine.dma_wait`: as `memref.dma_wait`.
pub const AFFINE_DMA_WAIT: OpDef = dma("affine.dma_wait").property(MAPS[2]);

/// The parts of each op. A start may end with two more numbers: the stride, and the length of a run.
const FORMS: [(&OpDef, &[Part]); 4] = [
    (&DMA_START, &[Element, Element, Number, Element]),
    (&DMA_WAIT, &[Element, Number]),
    (
        &AFFINE_DMA_START,
        &[Mapped(0), Mapped(1), Mapped(2), Number],
    ),
    (&AFFINE_DMA_WAIT, &[Mapped(2), Number]),
];

pub(super) const OPS: Ops = &[
    (&DMA_START, Meaning::new(start)),
    (&DMA_WAIT, Meaning::new(wait)),
];

pub(crate) const AFFINE_OPS: Ops = &[
    (&AFFINE_DMA_START, Meaning::new(start)),
    (&AFFINE_DMA_WAIT, Meaning::new(wait)),
];

fn form(def: Option<&OpDef>) -> &'static [Part] {
    let row = FORMS.iter().find(|row| Some(row.0) == def);
    row.expect("a DMA op").1
}

/// Each part with the positions of its operands, if the op has just those.
fn parts(module: &Module, op: Op) -> Option<Vec<(Part, Range<usize>)>> {
    let (context, types) = (module.context(), module.operand_types(op));
    let (form, mut parts, mut end) = (form(module.def(op)), Vec::new(), 0);
    for &part in form {
        let (start, ty) = (end, *types.get(end)?);
        end += 1 + match part {
            Element => shape(context, ty).len(),
            Mapped(map) => subscripts::operand_count(module, op, &MAPS[map]),
            Number => 0,
        };
        let is_typed = if matches!(part, Number) {
            ty == Type::INDEX
        } else {
            RANKED.accepts(context, ty)
        };
        let are_indices = types
            .get(start + 1..end)?
            .iter()
            .all(|&ty| ty == Type::INDEX);
        parts.push((is_typed && are_indices).then_some((part, start..end))?);
    }
    match types[end..] {
        [] => {}
        [Type::INDEX, Type::INDEX] if form.len() > 2 => {
            parts.extend([end, end + 1].map(|at| (Number, at..at + 1)))
        }
        _ => return None,
    }
    Some(parts)
}

/// A start reads its source, and writes to its destination and its tag.
fn start_effects(module: &Module, op: Op) -> MemoryEffects {
    let parts = parts(module, op).expect("the op is verified").into_iter();
    let memrefs = parts.filter(|part| !matches!(part.0, Number));
    let effects = [Effect::Read, Effect::Write, Effect::Write]
        .into_iter()
        .zip(memrefs);
    effects
        .map(|(effect, (_, range))| effect.on(module.operand(op, range.start)))
        .collect()
}

fn start(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, context) = (step.module(), step.context());
    let parts = parts(module, step.op()).expect("the op is verified");
    let types = [0, 1].map(|side| step.operand_type(parts[side].1.start));
    if types.iter().any(|&ty| layout(context, ty).is_some()) {
        return Err(Unsupported::no_model(
            "transfers a memref that has a layout",
        ));
    }
    let numbers = parts.iter().filter(|part| matches!(part.0, Number));
    let numbers = Vec::from_iter(numbers.map(|part| step.operand(part.1.start).scalar()));
    for number in &numbers {
        let faults = [number.poison, step.is_negative(number.bits)];
        let is_bad = step.any(faults);
        step.ub_if(is_bad, "a count or stride is negative or poison");
    }
    let (count, one) = (numbers[0].bits, step.index(1));
    // The transfer is `runs` runs of `length` elements, which start a stride apart on each side.
    let (mut runs, mut length, mut strides) = (one, count, [count; 2]);
    if let [_, stride, run] = numbers[..] {
        let spaces = types
            .map(|ty| memory_space(context, ty).map_or(Some(0), |space| context.as_i64(space)));
        let (slower, known) = match (spaces, step.all_known(&[count, run.bits]).as_deref()) {
            ([Some(from), Some(to)], Some(&[count, run]))
                if from != to && run > 0 && count % run == 0 =>
            {
                (usize::from(to < from), count / run)
            }
            _ => {
                return Err(Unsupported::no_model(
                    "is strided, but not in a fixed number of whole runs between two numbered memory spaces",
                ));
            }
        };
        (runs, length, strides) = (step.index(known), run.bits, [run.bits; 2]);
        strides[slower] = stride.bits;
        if slower == 1 && known > 1 {
            let repeats = step.slt(stride.bits, length);
            step.ub_if(repeats, "a transfer writes an element twice");
        }
    }
    let [source, target] =
        [0, 1].map(|side| transferred(step, &parts[side], [runs, length], strides[side]));
    memory::copy(step, &source?, &target?)?;
    if !is_awaited_at_once(module, step.op()) {
        step.may_do_otherwise();
    }
    no_results()
}

/// Where the ops on memory are taken as events, this must be one too, so that it keeps its place.
fn wait(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    step.require_memory()?;
    no_results()
}

/// The map and the operands that name the tag of a DMA op, and its count.
fn tag(module: &Module, op: Op) -> Option<(Option<Attribute>, &[Value], Value)> {
    let (parts, operands) = (parts(module, op)?, module.operands(op));
    let (_, tag) = parts.iter().rfind(|part| !matches!(part.0, Number))?;
    let (_, count) = parts.iter().find(|part| matches!(part.0, Number))?;
    Some((
        module.attr(op, MAPS[2].name),
        &operands[tag.clone()],
        operands[count.start],
    ))
}

/// Whether only pure ops lie between a start and a wait for it.
fn is_awaited_at_once(module: &Module, start: Op) -> bool {
    let mut later = std::iter::successors(module.next_op(start), |&op| module.next_op(op));
    later
        .find(|&op| !module.has_trait(op, Trait::Pure))
        .is_some_and(|op| {
            (module.is(op, &DMA_WAIT) || module.is(op, &AFFINE_DMA_WAIT))
                && tag(module, op) == tag(module, start)
        })
}

/// The elements of one side of a transfer. It is UB for them not to be within their memref.
fn transferred(
    step: &mut Step<'_>,
    (part, operands): &(Part, Range<usize>),
    sizes: [Term; 2],
    stride: Term,
) -> Result<View, Unsupported> {
    let whole = step.view(operands.start)?;
    let index: Vec<Lane> = match *part {
        Mapped(map) => subscripts::index(step, &MAPS[map], operands.start),
        _ => scalars(&step.operands()[operands.start + 1..operands.end]),
    };
    let [zero, one] = [0, 1].map(|number| step.index(number));
    let count = step.element_count(&sizes);
    let is_empty = step.equal(count, zero);
    let has_elements = step.negation(is_empty);
    let index = step.guarded_by(has_elements, |step| step.checked_index(&whole, &index));
    let (offset, total) = (
        step.position(&whole, &index),
        step.element_count(&whole.sizes),
    );
    let (room, later_runs) = (
        step.difference(total, offset),
        step.difference(sizes[0], one),
    );
    let last_run = step.product(later_runs, stride);
    let extent = step.sum(last_run, sizes[1]);
    let faults = [
        step.mul_overflows_signed(later_runs, stride),
        step.ult(room, extent),
    ];
    let is_outside = step.any(faults);
    let is_outside = step.unless(is_outside, is_empty);
    step.ub_if(is_outside, "a transfer is out of bounds");
    let rank = step.index(2);
    Ok(View {
        offset,
        sizes: sizes[..].into(),
        strides: smallvec![stride, one],
        rank,
        ..whole
    })
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let parts = parts(module, op).ok_or("needs memrefs with their indices, and a count")?;
    let operands = module.operands(op);
    for (part, range) in &parts {
        if let Mapped(map) = *part {
            subscripts::verify(module, op, &MAPS[map], &operands[range.clone()])?;
        }
    }
    if matches!(parts[1].0, Number) {
        return Ok(());
    }
    verify_elements(
        module.context(),
        [0, 1].map(|side| module.value_type(operands[parts[side].1.start])),
    )
}

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    // Each memref with its place among the operands. Its type comes last.
    let mut memrefs = Vec::new();
    for (position, &part) in form(parser.context().op_def(state.kind)).iter().enumerate() {
        if position > 0 {
            parser.expect(",")?;
        }
        if matches!(part, Number) {
            parser.add_operand(state, Type::INDEX)?;
            continue;
        }
        memrefs.push((state.operands.len() + memrefs.len(), parser.operand()?));
        match part {
            Mapped(map) => subscripts::parse(parser, state, &MAPS[map])?,
            _ => parser.list("[", "]", |parser| parser.add_operand(state, Type::INDEX))?,
        }
    }
    while parser.eat(",") {
        parser.add_operand(state, Type::INDEX)?;
    }
    parser.attr_dict(state)?;
    for (position, (place, memref)) in memrefs.into_iter().enumerate() {
        parser.expect(if position == 0 { ":" } else { "," })?;
        let ty = parser.ty()?;
        state.operands.insert(place, parser.resolve(memref, ty)?);
    }
    Ok(())
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    let (parts, mut memrefs) = (parts(module, op).expect("the op is verified"), Vec::new());
    printer
        .write(" ")
        .separated(parts, |printer, (part, range)| {
            let values = &module.operands(op)[range];
            match part {
                Number => {
                    printer.operands(values);
                    return;
                }
                Element => print_element(printer, values),
                Mapped(map) => subscripts::print(printer, module, op, &MAPS[map], values),
            }
            memrefs.push(values[0]);
        });
    printer
        .attr_dict(op, &MAPS.map(|map| map.name))
        .write(" : ")
        .types_of(&memrefs);
}
