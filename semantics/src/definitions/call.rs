//! Runs the function that defines an op: once, or once for each element.

use std::rc::Rc;

use foldcheck_ir::{Attribute, Op, Type};
use foldcheck_numbers::Bits;

use crate::{
    Data, Datum, Element, Extent, Flow, Indices, Lane, Meaning, Program, Shaped, Step, Unsupported,
};

/// The meaning of every op that has a definition.
pub(crate) const DEFINED: Meaning = Meaning::new(call_definition);

impl Program<'_> {
    /// Whether the stack blocks of the function that `op` runs die when that returns. A definition
    /// stands in place of its op, which may give such a block as its result.
    pub(crate) fn call_is_scope(&self, op: Op) -> bool {
        !self.links().by_op.contains_key(&op)
    }
}

impl Step<'_> {
    /// Whether `op` takes its meaning from a [`Definition`](super::Definition).
    pub fn is_defined(&self, op: Op) -> bool {
        self.program.link(op).is_some()
    }

    /// Whether the lanes of a value of type `ty` are, as they stand, a value of type `low`.
    pub(crate) fn is_carried_by(&self, ty: Type, low: Type) -> bool {
        if ty == low {
            return true;
        }
        let (context, ty) = (self.context(), self.program.representation(ty));
        let [element, carrier] = [ty, low].map(|ty| context.element_type(ty));
        let is_integer = |ty| ty == Type::INDEX || context.int_width(ty).is_some();
        ty == low
            || is_integer(element)
                && context
                    .int_width(carrier)
                    .map(|width| context.int_type(width))
                    == Some(carrier)
                && context.with_element_type(ty, carrier) == low
                && self.layout(ty) == self.layout(low)
    }
}

fn call_definition(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op, context) = (step.module(), step.op(), step.context());
    let linked = step.program.link(op).expect("the op is defined")?;
    let Some(function) = linked.function else {
        let unused = step.result_layout(0)?.poison(step);
        return Ok(Flow::Results([unused].into_iter().collect()));
    };
    let mut types = module.operand_types(op);
    let (parameters, returned) = module.function_signature(function).unwrap_or_default();
    let results = module.result_types(op);
    let mut pairs = (types.iter().zip(parameters)).chain(results.iter().zip(returned));
    let fits = pairs.all(|(&own, &low)| match linked.is_elementwise {
        true => step.is_carried_by(context.element_type(own), low),
        false => step.is_carried_by(own, low),
    });
    if !fits {
        return Err(Unsupported::no_model(
            "is lowered to types that are not known to represent its own",
        ));
    }
    let mut arguments: Data = step.operands().into();
    for &attribute in &linked.arguments {
        let ty = context.attr_type(attribute).expect("it holds numbers");
        arguments.push(constant(step, attribute, ty)?);
        types.push(ty);
    }
    if linked.is_elementwise {
        return map_elements(step, function, &arguments, &types).map(Flow::Results);
    }
    for &value in &linked.captured {
        arguments.push(step.value(value)?);
    }
    Ok(Flow::Call(function, arguments))
}

fn constant(step: &mut Step<'_>, attribute: Attribute, ty: Type) -> Result<Datum, Unsupported> {
    let (layout, numbers) = (step.layout(ty)?, step.context().as_elements(attribute));
    let parts = 1 + usize::from(matches!(layout.element, Element::Complex(_)));
    let element = |number: &[Bits]| match number {
        [real, imaginary] => imaginary.concat(real),
        _ => number[0].resize_signed(layout.element.width()),
    };
    let mut elements = numbers
        .expect("it holds numbers")
        .chunks(parts)
        .map(element);
    match layout.extent {
        Extent::Scalar => {
            let number = elements.next().expect("a scalar has one element");
            Ok(Lane::defined(step.constant(number)).into())
        }
        _ => step.from_constants(ty, elements.collect()),
    }
}

/// A scalar or a value of rank 0 is repeated for every element. It is UB for other shapes to differ.
fn map_elements(
    step: &mut Step<'_>,
    function: Op,
    arguments: &[Datum],
    types: &[Type],
) -> Result<Data, Unsupported> {
    let results = step.module().result_types(step.op());
    let body = step.body(step.module().regions(function)[0])?;
    let shaped = |(datum, &ty)| step.shaped_as(datum, ty);
    let sources = arguments.iter().zip(types).map(shaped);
    let sources: Rc<[Shaped]> = sources.collect::<Result<_, _>>()?;

    let mut sizes = Indices::new();
    for dim in 0..step.context().shape(results[0]).map_or(0, <[i64]>::len) {
        let given = sources.iter().filter_map(|source| source.sizes.get(dim));
        let mut all = (step.static_size(results[0], dim).into_iter()).chain(given.copied());
        let unsized_result = || Unsupported::no_model("has a size that no operand gives");
        let common = all.next().ok_or_else(unsized_result)?;
        for size in all.filter(|&size| size != common) {
            let is_same = step.equal(common, size);
            let differs = step.negation(is_same);
            step.ub_if(differs, "operands of different shapes");
        }
        sizes.push(common);
    }
    let result = |(position, &ty): (usize, &Type)| {
        let (body, sources) = (body.clone(), Rc::clone(&sources));
        step.tabulate(ty, &sizes, move |step, index| {
            let element =
                |source: &Shaped| Ok(step.element(source, &index[..source.sizes.len()])?.into());
            let elements = sources.iter().map(element);
            let elements = elements.collect::<Result<Data, Unsupported>>()?;
            Ok(body.run(step, elements, &[])?[position].scalar())
        })
    };
    results.iter().enumerate().map(result).collect()
}
