//! The `complex` dialect: here the ops that build a number and take it apart.

mod arithmetic;

use foldcheck_ir::TypeConstraint::{self, Float};
use foldcheck_ir::{
    AttrConstraint, Context, Dialect, Fold, FoldRule, Module, Op, OpDef, OpParser, OpPrinter,
    OpState, OpView, ParseResult, PropertyDef, RegistryError, Slot, Syntax, Trait, Type, TypeKind,
    ValueDef, assembly_format,
};
use foldcheck_semantics::{Flow, Lane, Meaning, Semantics, Step, Unsupported};
use smallvec::smallvec;

use crate::arith::{self, FAST_MATH};
use crate::{Ops, meaning};

const COMPLEX: TypeConstraint = TypeConstraint::Complex(&Float);
const VALUE: PropertyDef = PropertyDef::required(
    "value",
    AttrConstraint::Array(&AttrConstraint::Typed(TypeConstraint::Any)),
);
const OF_PARTS: &str = "of-parts";

const fn real_valued(name: &'static str) -> OpDef {
    unary(name)
        .results(&[])
        .result(ValueDef::single("result", Float))
        .infer(|context, operands, _| Some(smallvec![part_type(context, *operands.first()?)?]))
}

const fn unary(name: &'static str) -> OpDef {
    OpDef::unary(name, COMPLEX)
        .property(FAST_MATH)
        .traits(&[Trait::Pure])
}

/// `complex.create`: poison if either part is.
pub const CREATE: OpDef = OpDef::new("complex.create")
    .operand(ValueDef::single("real", Float))
    .operand(ValueDef::single("imaginary", Float).same_as(Slot::Operand(0)))
    .result(ValueDef::single("complex", COMPLEX))
    .traits(&[Trait::Pure])
    .infer(|context, operands, _| {
        Some(smallvec![
            context.intern_type(TypeKind::Complex(*operands.first()?))
        ])
    })
    .syntax(Syntax::custom(parse_create, print_create))
    .folds(&[FoldRule::new(OF_PARTS, reassemble)]);
/// `complex.re`: the real part.
pub const RE: OpDef =
    real_valued("complex.re").folds(&[FoldRule::new(OF_PARTS, |op| fold_part(op, 0))]);
/// `complex.im`: the imaginary part.
pub const IM: OpDef =
    real_valued("complex.im").folds(&[FoldRule::new(OF_PARTS, |op| fold_part(op, 1))]);
/// `complex.constant`.
pub const CONSTANT: OpDef = OpDef::new("complex.constant")
    .property(VALUE)
    .result(ValueDef::single(
        "complex",
        TypeConstraint::Complex(&TypeConstraint::Any),
    ))
    .traits(&[Trait::Pure, Trait::ConstantLike])
    .verify(verify_constant)
    .result_name(|_, _, _| Some("cst".into()))
    .syntax(assembly_format! { Property(0), AttrDict, ":", TypeOf(Result(0)) });

const DIALECT: Dialect =
    Dialect::new("complex")
        .depends_on(&["arith"])
        .materialize(|context, value, ty| {
            let is_pair = context.as_array(value).is_some() && part_type(context, ty).is_some();
            is_pair
                .then_some(&CONSTANT)
                .or_else(|| arith::materialize(context, value, ty))
        });

const OPS: Ops = &[
    (
        &CREATE,
        Meaning::new(|step| {
            meaning::binary(step, |terms, real, imaginary| terms.concat(imaginary, real))
        }),
    ),
    (&RE, Meaning::new(|step| part(step, 0))),
    (&IM, Meaning::new(|step| part(step, 1))),
    (&CONSTANT, Meaning::new(constant)),
];

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, OPS)?;
    semantics.add_ops(arithmetic::OPS)
}

fn part(step: &mut Step<'_>, index: u32) -> Result<Flow, Unsupported> {
    let width = step.result_format(0)?.width();
    step.elementwise(|step, [number]| [Lane::defined(step.extract(number, index * width, width))])
}

fn constant(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let context = step.context();
    step.result_format(0)?;
    let parts = step
        .property(&VALUE)
        .and_then(|parts| context.as_array(parts))
        .expect("a required property");
    let [real, imaginary] =
        [0, 1].map(|index| context.as_splat(parts[index]).expect("the op is verified"));
    meaning::result(Lane::defined(step.constant(imaginary.concat(real))))
}

fn part_type(context: &Context, ty: Type) -> Option<Type> {
    match context.type_kind(ty) {
        TypeKind::Complex(part) => Some(*part),
        _ => None,
    }
}

fn verify_constant(module: &Module, op: Op) -> Result<(), String> {
    let context = module.context();
    let wanted = part_type(context, module.value_type(module.result(op, 0)));
    let parts = module
        .attr_as(op, VALUE.name, Context::as_array)
        .unwrap_or_default();
    if parts.len() == 2
        && parts
            .iter()
            .all(|&part| context.attr_type(part) == wanted && context.as_splat(part).is_some())
    {
        return Ok(());
    }
    Err("needs two numbers of its element type".into())
}

fn parse_create(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let operands = parser.operands()?;
    parser.attr_dict(state)?;
    let (start, ty) = (parser.position(), parser.colon_type()?);
    let part = part_type(parser.context(), ty)
        .ok_or_else(|| parser.error_at(start, "expected a complex type"))?;
    state.operands = parser.resolve_all(&operands, &[part, part])?;
    state.result_types.push(ty);
    Ok(())
}

fn print_create(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer
        .write(" ")
        .operands(module.operands(op))
        .attr_dict(op, &[])
        .write(" : ")
        .types(&module.result_types(op));
}

fn reassemble(op: OpView<'_>) -> Option<Fold> {
    let whole = op.lhs().defined_by(&RE)?.operand(0);
    (op.rhs().defined_by(&IM)?.operand(0) == whole).then(|| Fold::to(whole))
}

fn fold_part(op: OpView<'_>, index: usize) -> Option<Fold> {
    match op.operand(0).constant() {
        Some(parts) => Some(Fold::to(*op.context().as_array(parts)?.get(index)?)),
        None => Some(Fold::to(op.operand(0).defined_by(&CREATE)?.operand(index))),
    }
}
