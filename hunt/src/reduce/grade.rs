//! How convincing a counterexample is. A maintainer fixes a wrong value on small numbers sooner than
//! poison that only the least integer shows, so reduction must not trade the one for the other.

use foldcheck_check::{Binding, Counterexample, Fault};
use foldcheck_generate::reduce::expressions;
use foldcheck_generate::specimen::Specimen;
use foldcheck_ir::{AffineExpr, Context, Trait, Type, TypeKind};
use foldcheck_numbers::Bits;

/// No ordinary number is larger than this, and none but zero is smaller than its inverse.
const LARGEST_ORDINARY: f64 = 1_048_576.0;

/// The words that end the contents of an array, and begin its layout.
const LAYOUT_WORDS: [&str; 6] = [
    " sizes",
    " strides",
    " offset",
    " block",
    " base",
    " capacity",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grade {
    /// Whether a defined value changed, and not only into poison or undefined behaviour.
    pub is_wrong_value: bool,
    pub is_ordinary: bool,
}

impl Grade {
    pub fn of(specimen: &Specimen, found: &Counterexample) -> Self {
        let inputs = Vec::from_iter(found.arguments.iter().map(|input| input.value.as_str()));
        Self {
            is_wrong_value: found.kind == Fault::Value,
            is_ordinary: is_ordinary(specimen, &inputs),
        }
    }

    /// Whether it is at least as convincing in both ways.
    pub fn reaches(self, floor: Self) -> bool {
        self.is_wrong_value >= floor.is_wrong_value && self.is_ordinary >= floor.is_ordinary
    }
}

/// Whether a program has only usual types, and neither it nor `inputs` has an extreme value.
pub fn is_ordinary(specimen: &Specimen, inputs: &[&str]) -> bool {
    let is_tame = |(text, ty): (&&str, Type)| tame(specimen.context(), text, ty, &mut 0) == *text;
    is_ordinary_program(specimen) && inputs.iter().zip(input_types(specimen)).all(is_tame)
}

/// The input with small numbers in place of its extreme values, if only those make it extreme.
/// A search stops at the first counterexample, which may be more extreme than it needs to be.
pub fn tamed(specimen: &Specimen, inputs: &[Binding]) -> Option<Vec<Binding>> {
    let mut replaced = 0;
    let tamed = inputs
        .iter()
        .zip(input_types(specimen))
        .map(|(input, ty)| Binding {
            name: input.name.clone(),
            value: tame(specimen.context(), &input.value, ty, &mut replaced),
        });
    let tamed = Vec::from_iter(tamed);
    (replaced > 0 && is_ordinary_program(specimen)).then_some(tamed)
}

/// The types of the arguments. The other inputs, such as globals, are taken as wide integers.
fn input_types(specimen: &Specimen) -> impl Iterator<Item = Type> {
    let arguments = specimen.module.argument_types(specimen.entry());
    arguments.into_iter().chain(std::iter::repeat(Type::I64))
}

/// The type of the numbers in a value of type `ty`.
fn number_type(context: &Context, ty: Type) -> Type {
    match (context.element_type(ty), context.type_kind(ty)) {
        (_, &TypeKind::Complex(part)) => part,
        (element, _) if element != ty => number_type(context, element),
        _ => ty,
    }
}

fn is_ordinary_program(specimen: &Specimen) -> bool {
    let (module, context) = (&specimen.module, specimen.context());
    let is_usual = |ty| match number_type(context, ty) {
        Type::F16 | Type::BF16 | Type::F32 | Type::F64 => true,
        other if context.float_format(other).is_some() => false,
        other => matches!(context.int_width(other), None | Some(1 | 8 | 16 | 32 | 64)),
    };
    let has_ordinary_numbers = |attr| {
        let ty = number_type(context, context.attr_type(attr)?);
        let number = |bits: &Bits| match context.float_format(ty) {
            Some(format) => format.to_f64(bits),
            None => bits.to_i64().map_or(f64::INFINITY, |number| number as f64),
        };
        let mut numbers = context.as_elements(attr)?.iter().map(number);
        Some(numbers.all(|number| is_ordinary_number(context, number, ty)))
    };
    let is_ordinary_op = |op| {
        let mut attrs = module.attrs(op).iter().map(|entry| entry.value);
        match module.has_trait(op, Trait::ConstantLike) {
            // A constant with no value is poison.
            true => attrs
                .next()
                .is_some_and(|attr| has_ordinary_numbers(attr) != Some(false)),
            false => attrs
                .flat_map(|attr| expressions(context.attr_kind(attr)))
                .all(is_small),
        }
    };
    specimen.value_types().into_iter().all(is_usual)
        && specimen.ops().into_iter().all(is_ordinary_op)
}

fn is_small(expression: &AffineExpr) -> bool {
    match expression {
        AffineExpr::Binary(_, lhs, rhs) => is_small(lhs) && is_small(rhs),
        &AffineExpr::Constant(number) => number.unsigned_abs() as f64 <= LARGEST_ORDINARY,
        _ => true,
    }
}

/// An integer is extreme from half of the largest that its type holds.
fn is_ordinary_number(context: &Context, number: f64, ty: Type) -> bool {
    let limit = match context.int_width(ty) {
        Some(width @ 8..=16) => f64::from((1 << (width - 2)) - 1),
        _ => LARGEST_ORDINARY,
    };
    number.to_bits() == 0 || (1.0 / LARGEST_ORDINARY..=limit).contains(&number.abs())
}

/// `text` with each extreme value replaced by a small number. `replaced` counts those.
fn tame(context: &Context, text: &str, ty: Type, replaced: &mut usize) -> String {
    let ty = number_type(context, ty);
    let end = LAYOUT_WORDS.iter().filter_map(|word| text.find(word)).min();
    let (contents, layout) = text.split_at(end.unwrap_or(text.len()));
    let is_separator = |c: char| " ,[](){}=".contains(c);
    let mut tamed = String::new();
    for piece in contents.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        let is_extreme = match word.parse::<f64>() {
            Ok(number) => !is_ordinary_number(context, number, ty),
            // A NaN with a payload is written as its bits.
            Err(_) => word == "poison" || word.starts_with("0x"),
        };
        *replaced += usize::from(is_extreme);
        match ty {
            _ if !is_extreme => tamed += word,
            Type::I1 => tamed += "true",
            _ => tamed += &(2 + *replaced % 7).to_string(),
        }
        tamed += &piece[word.len()..];
    }
    tamed + layout
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn limits_and_special_values_are_extreme() {
        let context = foldcheck_dialects::standard().context();
        for (ty, body, input, expected) in [
            ("i8", "", "-63", true),
            ("i8", "", "-128", false),
            ("i32", "", "-128", true),
            ("index", "", "4294967296", false),
            ("i3", "", "1", false),
            ("vector<2xf32>", "", "[0.0, -1.5]", true),
            ("vector<2xf32>", "", "[1.0, -0.0]", false),
            ("f32", "", "1.0e-40", false),
            ("f32", "", "0x7FC00001", false),
            ("f32", "", "-inf", false),
            ("memref<?xi8>", "", "count(1) sizes [100]", true),
            ("memref<2xi8>", "", "[1, poison]", false),
            ("i8", "%k = arith.constant 127 : i8", "1", false),
            ("i8", "%k = ub.poison : i8", "1", false),
            ("i8", "%k = arith.constant 3.0 : f32", "1", true),
        ] {
            let text = format!("func.func @f(%x: {ty}) {{ {body}\nreturn }}");
            let module = foldcheck_ir::parse_and_verify(&context, "f", &text).unwrap();
            let specimen = Specimen::named(&module, "f").unwrap();
            assert_eq!(
                is_ordinary(&specimen, &[input]),
                expected,
                "{input} for {text}"
            );
        }
    }
}
