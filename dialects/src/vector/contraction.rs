//! Products that are added up: `vector.contract`, `vector.outerproduct` and `vector.fma`.

use foldcheck_ir::TypeConstraint::{self, Any, Float};
use foldcheck_ir::{
    AffineExpr, AffineMap, AttrConstraint, Context, EnumDef, EnumStorage, Module, NamedAttrs, Op,
    OpDef, OpParser, OpPrinter, OpState, ParseResult, PropertyDef, Slot, Syntax, Trait, Type,
    ValueDef,
};
use foldcheck_numbers::Rounding;
use foldcheck_semantics::term::FloatPrim;
use foldcheck_semantics::{Datum, Element, Flow, Lane, Meaning, Step, Unsupported};

use super::combining::{Combiner, KINDS, Kind, LATER_FAST_MATH, drop_empty_flags};
use super::mask::{self, Mask};
use super::{MASK_VECTOR, VECTOR, dimensions, result_type, tabulate, with_dimensions};
use crate::Ops;
use crate::checks::require;
use crate::meaning::{self, Computation, FloatOp, IteratorKind, LoopNest, Structured};

/// A larger nest works on tensors, for which the interpreter compiles a loop and not each iteration.
const MAX_UNROLLED_ITERATIONS: i64 = 4096;

pub(super) const ITERATORS: EnumDef = EnumDef::cases(
    "vector.iterator_type",
    EnumStorage::Bracketed,
    &[("parallel", 0), ("reduction", 1)],
);
const INDEXING_MAPS: PropertyDef = PropertyDef::required(
    "indexing_maps",
    AttrConstraint::Array(&AttrConstraint::AffineMap),
);
const ITERATOR_TYPES: PropertyDef = PropertyDef::required(
    "iterator_types",
    AttrConstraint::Array(&AttrConstraint::Enum(&ITERATORS)),
);
/// How products are combined, which by default is by adding them.
const KIND: PropertyDef = PropertyDef::optional("kind", AttrConstraint::Enum(&KINDS))
    .default_value(|context, _| context.enum_attr(&KINDS, 0));

/// `vector.contract`: combines the accumulator with the product of `lhs` and `rhs` at each point of
/// an iteration space. Only MLIR 16 has `masks`.
pub const CONTRACT: OpDef = OpDef::new("vector.contract")
    .not_generated()
    .operand(ValueDef::single("lhs", VECTOR))
    .operand(ValueDef::single("rhs", VECTOR))
    .operand(ValueDef::single("acc", Any).same_as(Slot::Result(0)))
    .operand(ValueDef::variadic("masks", MASK_VECTOR))
    .result(ValueDef::single("result", Any))
    .properties(&[INDEXING_MAPS, ITERATOR_TYPES, KIND, LATER_FAST_MATH])
    .upgrade(|context, _, attributes| drop_empty_flags(context, attributes))
    .traits(&[Trait::Pure])
    .verify(verify_contract)
    .syntax(Syntax::custom(parse_contract, print_contract));

/// `vector.outerproduct`: each element of `lhs` times each of `rhs`, which may be a scalar. Adding
/// to an accumulator of floats is fused.
pub const OUTER_PRODUCT: OpDef = OpDef::new("vector.outerproduct")
    .not_generated()
    .operand(ValueDef::single("lhs", VECTOR))
    .operand(ValueDef::single("rhs", Any))
    .operand(ValueDef::optional("acc", VECTOR).same_as(Slot::Result(0)))
    .result(ValueDef::single("result", VECTOR))
    .property(KIND)
    .traits(&[Trait::Pure])
    .infer(|context, operands, _| Some([outer_type(context, operands)?].into_iter().collect()))
    .syntax(Syntax::custom(parse_outer, print_outer));

const FLOAT_VECTOR: ValueDef = ValueDef::single("lhs", TypeConstraint::Vector(&Float));

const FUSED: FloatPrim = FloatPrim::Fma(Rounding::NearestEven);

/// `vector.fma`: `lhs * rhs + acc`, rounded once.
pub const FMA: OpDef = OpDef::new("vector.fma")
    .not_generated()
    .operand(FLOAT_VECTOR)
    .operand(ValueDef::single("rhs", VECTOR).same_as(Slot::Operand(0)))
    .operand(ValueDef::single("acc", VECTOR).same_as(Slot::Operand(0)))
    .result(ValueDef::single("result", VECTOR).same_as(Slot::Operand(0)))
    .traits(&[Trait::Pure, Trait::Elementwise])
    .syntax(Syntax::OPERAND_TYPE);

pub(super) const OPS: Ops = &[
    (
        &CONTRACT,
        Meaning::new(|step| mask::maskable(step, contract)),
    ),
    (
        &OUTER_PRODUCT,
        Meaning::new(|step| mask::maskable(step, outer_product)),
    ),
    (
        &FMA,
        Meaning::new(|step| FloatOp::primitive_flow::<3>(step, FUSED)),
    ),
];

/// The loops of an op that combines its last operand with a term for each iteration.
pub(super) struct Accumulating {
    /// For each operand, the loop of each of its dimensions.
    pub iterators: Vec<Vec<usize>>,
    /// Whether each loop is a reduction.
    pub reductions: Vec<bool>,
}

impl Accumulating {
    /// `term` gets an element of each other operand. An iteration that is masked off is left out.
    pub fn flow(
        mut self,
        step: &mut Step<'_>,
        mask: Option<Mask>,
        term: impl Fn(&mut Step<'_>, &[Lane]) -> Lane + 'static,
    ) -> Result<Flow, Unsupported> {
        let (module, combiner, loops) = (step.module(), Combiner::of(step)?, self.reductions.len());
        let types = module.operand_types(step.op());
        let mut operands = Vec::from_iter(step.operands().iter().cloned().zip(types));
        if let Some(mask) = mask::around(module, step.op()).filter(|_| mask.is_some()) {
            operands.insert(0, (step.value(mask)?, module.value_type(mask)));
            self.iterators.insert(0, (0..loops).collect());
        }
        let mut trips = vec![1; loops];
        for (iterators, &(_, ty)) in self.iterators.iter().zip(&operands) {
            for (&iterator, (size, _)) in iterators.iter().zip(dimensions(step.context(), ty)) {
                trips[iterator] = size;
            }
        }
        let iterations = trips.into_iter().fold(1, i64::saturating_mul);
        let map = |iterators: Vec<usize>| AffineMap {
            dims: loops as u32,
            symbols: 0,
            results: iterators
                .into_iter()
                .map(|dim| AffineExpr::Dim(dim as u32))
                .collect(),
        };
        let kind = |is_reduction| {
            if is_reduction {
                IteratorKind::Reduction
            } else {
                IteratorKind::Parallel
            }
        };
        let nest = LoopNest {
            maps: self.iterators.into_iter().map(map).collect(),
            iterators: self.reductions.into_iter().map(kind).collect(),
        };
        let masks = usize::from(mask.is_some());
        let body = Computation::function(combiner.accumulation(), move |step, elements| {
            let (total, term) = (elements[elements.len() - 1], term(step, &elements[masks..]));
            let next = combiner.combine(step, total, term);
            elements[..masks].iter().fold(next, |next, &bit| {
                Lane::select(step, bit.bits, next, total).tainted_by(step, &[bit])
            })
        });
        if iterations <= MAX_UNROLLED_ITERATIONS {
            return Structured {
                nest,
                operands,
                body,
            }
            .run(step)
            .map(Flow::Results);
        }
        let (context, result_type) = (step.context(), result_type(step));
        for (datum, ty) in &mut operands {
            if let Some(shape) = context.shape(*ty).filter(|_| !context.is_scalable(*ty)) {
                let tensor = context.tensor_type(shape, context.element_type(*ty));
                (*datum, *ty) = (retyped(step, datum, *ty, tensor)?, tensor);
            }
        }
        let computed_type = operands[operands.len() - 1].1;
        let results = Structured {
            nest,
            operands,
            body,
        }
        .run(step)?;
        meaning::result(retyped(step, &results[0], computed_type, result_type)?)
    }
}

/// The elements of `datum`, which has the type `from`, as a value of the type `to`.
fn retyped(step: &mut Step<'_>, datum: &Datum, from: Type, to: Type) -> Result<Datum, Unsupported> {
    let shaped = step.shaped_as(datum, from)?;
    step.to_datum(&shaped, to)
}

/// Operands of a narrower type are extended first, and integers by their sign.
fn contract(step: &mut Step<'_>, mask: Option<Mask>) -> Result<Flow, Unsupported> {
    let (module, op, product) = (
        step.module(),
        step.op(),
        Combiner::of(step)?.with_kind(Kind::Mul),
    );
    let (from, to) = (
        step.operand_layout(0)?.element,
        step.result_layout(0)?.element,
    );
    let widens = match (from, to) {
        (Element::Integer(_), Element::Integer(_)) | (Element::Float(_), Element::Float(_)) => {
            from == to || from.width() < to.width()
        }
        _ => false,
    };
    let (iterators, reductions) = (
        iterators(module, op).expect("the op is verified"),
        reductions(module, op),
    );
    // A parallel loop that the result lacks is harmless if it runs once.
    let is_plain = iteration_mask(module, op).is_some_and(|mask| {
        let mut loops = dimensions(module.context(), mask).into_iter().enumerate();
        loops
            .all(|(dim, size)| size == (1, false) || reductions[dim] != iterators[2].contains(&dim))
    });
    if !widens || !is_plain || step.operands().len() > 3 {
        return Err(Unsupported::no_model(
            "has types or iterators with no model",
        ));
    }
    let extend = move |step: &mut Step<'_>, lane: Lane| match (from, product.float) {
        _ if from == to => lane,
        (Element::Float(from), Some(wide)) => {
            FloatOp { from, ..wide }.convert(step, lane, wide.from, Rounding::NearestEven)
        }
        _ => Lane {
            bits: step.resize_signed(lane.bits, to.width()),
            ..lane
        },
    };
    Accumulating {
        iterators: iterators.into(),
        reductions,
    }
    .flow(step, mask, move |step, elements| {
        let [lhs, rhs] = [elements[0], elements[1]].map(|lane| extend(step, lane));
        product.combine(step, lhs, rhs)
    })
}

fn outer_product(step: &mut Step<'_>, mask: Option<Mask>) -> Result<Flow, Unsupported> {
    let (combiner, lhs, rhs) = (Combiner::of(step)?, step.shaped(0)?, step.shaped(1)?);
    let accumulator = (step.operands().len() > 2)
        .then(|| step.shaped(2))
        .transpose()?;
    tabulate(step, move |step, index| {
        let (lhs, rhs) = (
            step.element(&lhs, &index[..1])?,
            step.element(&rhs, &index[1..])?,
        );
        let product = |step: &mut Step<'_>| combiner.with_kind(Kind::Mul).combine(step, lhs, rhs);
        let Some(accumulator) = &accumulator else {
            let product = product(step);
            return mask::poison_where_off(step, mask.as_ref(), index, product);
        };
        let total = step.element(accumulator, index)?;
        let accumulate = |step: &mut Step<'_>| {
            Ok(
                match combiner.float.filter(|_| combiner.kind == Kind::Add) {
                    Some(float) => float.primitive(step, FUSED, &[lhs, rhs, total]),
                    None => {
                        let product = product(step);
                        combiner.combine(step, product, total)
                    }
                },
            )
        };
        mask::select(step, mask.as_ref(), index, accumulate, total)
    })
}

/// Whether each iterator of a contraction is a reduction.
fn reductions(module: &Module, op: Op) -> Vec<bool> {
    let iterators = module.attr_as(op, ITERATOR_TYPES.name, Context::as_array);
    let is_reduction = |&iterator| module.context().as_enum(iterator) == Some(1);
    iterators
        .unwrap_or_default()
        .iter()
        .map(is_reduction)
        .collect()
}

/// For `lhs`, `rhs` and `acc`, the iterator of each dimension. Nothing unless each map is made of
/// distinct iterators.
fn iterators(module: &Module, op: Op) -> Option<[Vec<usize>; 3]> {
    let (context, count) = (module.context(), reductions(module, op).len());
    let maps = module.attr_as(op, INDEXING_MAPS.name, Context::as_array)?;
    let of_map = |&map| {
        let map = context
            .as_affine_map(map)
            .filter(|map| map.dims as usize == count)?;
        let mut iterators = Vec::new();
        for result in &map.results {
            match *result {
                AffineExpr::Dim(dim) if !iterators.contains(&(dim as usize)) => {
                    iterators.push(dim as usize)
                }
                _ => return None,
            }
        }
        Some(iterators)
    };
    maps.iter()
        .map(of_map)
        .collect::<Option<Vec<_>>>()?
        .try_into()
        .ok()
}

/// The type of a mask with an element for each point of a contraction's iteration space. Nothing
/// unless each iterator has just one size.
pub(super) fn iteration_mask(module: &Module, op: Op) -> Option<Type> {
    let mut sizes = vec![None; reductions(module, op).len()];
    for (iterators, ty) in iterators(module, op)?.iter().zip(module.operand_types(op)) {
        for (&iterator, size) in iterators.iter().zip(dimensions(module.context(), ty)) {
            if *sizes[iterator].get_or_insert(size) != size {
                return None;
            }
        }
    }
    let sizes = sizes.into_iter().collect::<Option<Vec<_>>>()?;
    Some(with_dimensions(module.context(), &sizes, Type::I1))
}

fn verify_contract(module: &Module, op: Op) -> Result<(), String> {
    let (context, types) = (module.context(), module.operand_types(op));
    let iterators = iterators(module, op)
        .ok_or("needs three indexing maps, each of which picks distinct iterators")?;
    let has_rank =
        |(iterators, &ty): (&Vec<_>, _)| iterators.len() == dimensions(context, ty).len();
    require(
        iterators.iter().zip(&types).all(has_rank),
        "needs a result in each indexing map for each dimension of its operand",
    )?;
    require(
        context.element_type(types[0]) == context.element_type(types[1]),
        "needs `lhs` and `rhs` to have one element type",
    )
}

/// `iterator_types` as the custom form writes it, in strings, or else as the op holds it.
fn convert_iterators(context: &Context, attributes: &mut NamedAttrs, to_strings: bool) {
    let convert = |&iterator| {
        let converted = if to_strings {
            let keyword = context
                .as_enum(iterator)
                .and_then(|case| ITERATORS.keyword_of(case));
            keyword.map(|keyword| context.string_attr(keyword))
        } else {
            let case = context
                .as_str(iterator)
                .and_then(|keyword| ITERATORS.value_of(keyword));
            case.map(|case| context.enum_attr(&ITERATORS, case))
        };
        converted.unwrap_or(iterator)
    };
    for entry in attributes {
        if context.ident_str(entry.name) == ITERATOR_TYPES.name
            && let Some(iterators) = context.as_array(entry.value)
        {
            entry.value = context.array_attr(&Vec::from_iter(iterators.iter().map(convert)));
        }
    }
}

/// The properties that the custom form writes before the operands.
const LEADING: [&str; 4] = [
    INDEXING_MAPS.name,
    ITERATOR_TYPES.name,
    KIND.name,
    LATER_FAST_MATH.name,
];

/// `{maps, iterators} %lhs, %rhs, %acc : lhs, rhs into acc`.
fn parse_contract(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, start) = (parser.context(), parser.position());
    let leading = context.as_dictionary(parser.attribute()?);
    let leading = leading.ok_or_else(|| parser.error_at(start, "expected a dictionary"))?;
    state.attributes.extend_from_slice(leading);
    let operands = parser.operands()?;
    parser.attr_dict(state)?;
    convert_iterators(context, &mut state.attributes, false);
    let lhs = parser.colon_type()?;
    parser.expect(",")?;
    let rhs = parser.ty()?;
    parser.expect("into")?;
    let mut types = vec![lhs, rhs, parser.ty()?];
    if operands.len() == 5 {
        types.extend([lhs, rhs].map(|ty| context.with_element_type(ty, Type::I1)));
    }
    state.result_types.push(types[2]);
    state.operands = parser.resolve_all(&operands, &types)?;
    Ok(())
}

fn print_contract(printer: &mut OpPrinter, module: &Module, op: Op) {
    let (context, types) = (module.context(), module.operand_types(op));
    let present = |(name, value): (_, Option<_>)| Some(context.named(name, value?));
    let values = LEADING.map(|name| match name {
        "kind" => module.property(op, &KIND),
        _ => module.attr(op, name),
    });
    let mut leading: NamedAttrs = LEADING
        .into_iter()
        .zip(values)
        .filter_map(present)
        .collect();
    convert_iterators(context, &mut leading, true);
    printer
        .write(" ")
        .attribute(context.dictionary_attr(&leading));
    printer.write(" ").operands(module.operands(op));
    printer
        .attr_dict(op, &LEADING)
        .write(" : ")
        .types(&types[..2]);
    printer.write(" into ").ty(types[2]);
}

fn outer_type(context: &Context, operands: &[Type]) -> Option<Type> {
    let [lhs, rhs] = *operands.first_chunk()?;
    let (element, [outer, inner]) = (
        context.element_type(lhs),
        [lhs, rhs].map(|ty| dimensions(context, ty)),
    );
    let fits = outer.len() == 1
        && (rhs == element || inner.len() == 1 && context.element_type(rhs) == element);
    fits.then(|| with_dimensions(context, &[outer, inner].concat(), element))
}

/// `%lhs, %rhs, %acc : lhs, rhs`.
fn parse_outer(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let operands = parser.operands()?;
    parser.attr_dict(state)?;
    parser.expect(":")?;
    let (start, mut types) = (parser.position(), parser.types()?);
    let problem = "expected a vector of rank 1, and then another or its element type";
    let result =
        outer_type(parser.context(), &types).ok_or_else(|| parser.error_at(start, problem))?;
    // MLIR lets the accumulator's type be written too.
    types.truncate(2);
    types.extend((operands.len() > 2).then_some(result));
    state.result_types.push(result);
    state.operands = parser.resolve_all(&operands, &types)?;
    Ok(())
}

fn print_outer(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer.write(" ").operands(module.operands(op));
    printer
        .attr_dict(op, &[])
        .write(" : ")
        .types_of(&module.operands(op)[..2]);
}
