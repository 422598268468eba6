//! The ops that begin and end the life of a block of memory.

use foldcheck_ir::TypeConstraint::{Any, Index, IntegerOfWidth};
use foldcheck_ir::{
    AttrConstraint, AttrKind, DYNAMIC, Module, Op, OpDef, OpParser, OpPrinter, OpState,
    ParseResult, PropertyDef, RegionDef, Syntax, Trait, Type, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Data, Datum, Edge, Flow, Indices, Lifetime, Meaning, Step, Target, Unsupported, View,
    stored_type,
};
use smallvec::smallvec;

use super::folds::OF_ANY_CAST;
use super::types::{
    MEMREF, RANKED, layout, on_buffers, shape, source_and_result, verify_dynamic_sizes,
    verify_same_cells,
};
use crate::checks::{require, same_types};
use crate::meaning::memory::{self, no_results};
use crate::{Ops, loops, meaning, sizes};

/// Addresses are not observable, so this has no bearing on what an op means.
pub(super) const ALIGNMENT: PropertyDef =
    PropertyDef::optional("alignment", AttrConstraint::Integer(IntegerOfWidth(64)));

const fn allocating(name: &'static str) -> OpDef {
    on_buffers(name)
        .operand(ValueDef::variadic("dynamicSizes", Index))
        .operand(ValueDef::variadic("symbolOperands", Index))
        .result(ValueDef::single("memref", RANKED))
        .property(ALIGNMENT)
.allocates(0).result_size(sizes::from_group::<0>)
        .verify(verify_allocation)
        .result_name(super::named_after_op)
        .syntax(assembly_format! {
            "(", OperandGroup(0), ")", IfPresent(&[NoSpace, Token("["), OperandGroup(1), Token("]")]),
            AttrDict, ":", TypeOf(Result(0)),
        })
}

/// `memref.alloc`: a new block on the heap, whose cells are uninitialised.
pub const ALLOC: OpDef = allocating("memref.alloc");

/// `memref.alloca`: a new block that lives until the nearest allocation scope ends.
pub const ALLOCA: OpDef = allocating("memref.alloca");

/// `memref.dealloc`: ends the life of a block on the heap.
pub const DEALLOC: OpDef = on_buffers("memref.dealloc")
    .operand(ValueDef::single("memref", MEMREF))
    .frees(0)
    .folds(&[OF_ANY_CAST])
    .syntax(Syntax::OPERAND_TYPE);

/// `memref.realloc`: moves as many elements as fit into a new block, and frees the old one.
pub const REALLOC: OpDef = on_buffers("memref.realloc")
    .operand(ValueDef::single("source", RANKED))
    .operand(ValueDef::optional("dynamicResultSize", Index))
    .result(ValueDef::single("result", RANKED))
    .property(ALIGNMENT)
    .reads(0)
    .frees(0)
    .allocates(0)
    .result_size(sizes::from_group::<1>)
    .verify(verify_realloc)
    .syntax(assembly_format! {
        OperandGroup(0), IfPresent(&[Token("("), OperandGroup(1), Token(")")]), AttrDict, ":",
        TypeOf(Operand(0)), "to", TypeOf(Result(0)),
    });

/// `memref.alloca_scope`: runs its region, and then ends the stack blocks that were made in it.
pub const ALLOCA_SCOPE: OpDef = on_buffers("memref.alloca_scope")
    .result(ValueDef::variadic("results", Any))
    .regions(&[RegionDef::single_block("bodyRegion")])
    .traits(&[Trait::RecursiveMemoryEffects])
    .verify(|module, op| loops::verify_region(module, op, 0, &[], &ALLOCA_SCOPE_RETURN))
    .verify_regions(|module, op| {
        let yielded = loops::yielded_types(module, module.regions(op)[0]);
        same_types(
            module,
            "yields",
            &yielded,
            "its results are",
            &module.result_types(op),
        )
    })
    .syntax(Syntax::custom(parse_scope, print_scope));

/// `memref.alloca_scope.return`: ends that region.
pub const ALLOCA_SCOPE_RETURN: OpDef =
    OpDef::return_like("memref.alloca_scope.return").parents(&["memref.alloca_scope"]);

pub(super) const OPS: Ops = &[
    (&ALLOC, Meaning::new(|step| allocate(step, Lifetime::Heap))),
    (
        &ALLOCA,
        Meaning::new(|step| allocate(step, Lifetime::Stack)),
    ),
    (&DEALLOC, Meaning::new(deallocate)),
    (&REALLOC, Meaning::new(reallocate)),
    (&ALLOCA_SCOPE, Meaning::new(scope)),
    (&ALLOCA_SCOPE_RETURN, Meaning::new(meaning::yield_operands)),
];

/// The sizes of `ty`, from the operand group `group`. It is UB for one to be negative
/// or poison.
fn new_sizes(step: &mut Step<'_>, ty: Type, group: usize) -> Indices {
    let (module, op) = (step.module(), step.op());
    let dynamic = memory::scalars(&step.operands()[module.operand_range(op, group)]);
    for size in &dynamic {
        let faults = [size.poison, step.is_negative(size.bits)];
        let is_bad = step.any(faults);
        step.ub_if(is_bad, "the size of a new buffer is negative or poison");
    }
    memory::sizes_of(step, ty, &dynamic)
}

fn allocate(step: &mut Step<'_>, lifetime: Lifetime) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    if !module.operand_group(op, 1).is_empty() {
        return Err(Unsupported::no_model("has a layout with symbols"));
    }
    let ty = stored_type(step.context(), step.result_type(0));
    let sizes = new_sizes(step, ty, 0);
    let view = step.allocate_view(ty, &sizes, lifetime)?;
    if let bytes @ 1.. = step.flags(&ALIGNMENT) {
        step.set_alignment(view.base, bytes);
    }
    meaning::result(view.to_datum(step, ty)?)
}

fn deallocate(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let view = memory::stored_view(step, 0)?;
    step.free(view.base)?;
    no_results()
}

/// A block that is large enough may also stay where it is, as it does in the lowering.
fn reallocate(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let ty = step.result_type(0);
    let (old, sizes) = (step.view(0)?, new_sizes(step, ty, 1));
    let grows = step.slt(old.sizes[0], sizes[0]);
    let (grows, moves_anyway) = (step.folded(grows), step.choose(1, old.base.block));
    let moves = if grows == Term::TRUE {
        grows
    } else {
        step.any([grows, moves_anyway])
    };
    let kept = step.ite(grows, old.sizes[0], sizes[0]);
    let new = step.allocate_view(ty, &sizes, Lifetime::Heap)?;
    let [from, to] = [&old, &new].map(|view| View {
        sizes: smallvec![kept],
        ..view.clone()
    });
    memory::copy(step, &from, &to)?;
    step.guarded_by(moves, |step| step.free(old.base))?;
    let in_place = View { sizes, ..old }.to_datum(step, ty)?;
    let moved = new.to_datum(step, ty)?;
    meaning::result(Datum::select(step, moves, &moved, &in_place))
}

fn scope(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let Some(resumed) = step.resumed() else {
        step.enter_scope()?;
        return Ok(Flow::Branch(vec![Edge::always(
            Target::Region(0),
            Data::new(),
        )]));
    };
    step.leave_scope();
    Ok(Flow::Results(resumed.yielded.into()))
}

fn verify_allocation(module: &Module, op: Op) -> Result<(), String> {
    verify_dynamic_sizes(module, op, 0)?;
    let context = module.context();
    let symbols = match layout(context, module.view(op).ty()).map(|attr| context.attr_kind(attr)) {
        None => 0,
        Some(AttrKind::AffineMap(map)) => map.symbols as usize,
        Some(AttrKind::Strided { strides, offset }) => {
            let entries = strides.iter().chain([offset]);
            entries.filter(|&&entry| entry == DYNAMIC).count()
        }
        Some(_) => return Ok(()),
    };
    let holds = module.operand_group(op, 1).len() == symbols;
    require(holds, "needs one operand for each symbol of its layout")
}

fn verify_realloc(module: &Module, op: Op) -> Result<(), String> {
    let context = module.context();
    let is_line = |ty| shape(context, ty).len() == 1;
    require(
        source_and_result(module, op).into_iter().all(is_line),
        "needs memrefs of rank 1",
    )?;
    verify_same_cells(module, op)?;
    verify_dynamic_sizes(module, op, 1)
}

fn parse_scope(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    state.result_types = parser.optional_arrow_types()?;
    state
        .regions
        .push(loops::parse_region(parser, &[], &ALLOCA_SCOPE_RETURN)?);
    parser.attr_dict(state)
}

fn print_scope(printer: &mut OpPrinter, module: &Module, op: Op) {
    loops::print_result_types(printer.write(" "), module, op);
    loops::print_body(printer, module, op, &[]);
}
