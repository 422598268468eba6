//! Constants, operands, conditions and the arithmetic between loads and stores.

use super::{Kind, Ty, Var, Writer, index_within, list};

/// A constant scalar, vector or tensor of small numbers. The type must be static.
pub fn constant(w: &Writer, ty: &Ty) -> Var {
    let literal = match ty.kind {
        Kind::Scalar => number(w, ty),
        _ if w.chance(50) => format!("dense<{}>", number(w, ty)),
        _ => format!("dense<{}>", elements(w, ty, &ty.shape())),
    };
    w.at_entry(|| w.value(ty, format!("arith.constant {literal} : {ty}")))
}

fn number(w: &Writer, ty: &Ty) -> String {
    match w.one_of([0, 0, 1, 1, 2, 3, 5, 7, -1, -4]) {
        number if ty.is_float() => format!("{number}.0"),
        number if ty.element == "i1" => (number & 1).to_string(),
        number => number.to_string(),
    }
}

/// The nested lists of a dense attribute.
pub fn elements(w: &Writer, ty: &Ty, shape: &[i64]) -> String {
    match shape {
        [] => number(w, ty),
        [size, inner @ ..] => format!("[{}]", list((0..*size).map(|_| elements(w, ty, inner)))),
    }
}

/// A scalar, vector or tensor of this type: mostly an earlier value, else a new argument or constant.
pub fn operand(w: &Writer, ty: &Ty) -> Var {
    match w.find(|value| value.ty == *ty) {
        Some(value) if w.chance(65) => value,
        _ if ty.is_static() && w.chance(25) => constant(w, ty),
        _ => w.argument(w.fresh(ty)),
    }
}

/// The name of an associative and commutative op on elements of this type.
pub fn reduction(w: &Writer, ty: &Ty) -> &'static str {
    match ty.is_float() {
        true => w.one_of([
            "arith.addf",
            "arith.addf",
            "arith.addf",
            "arith.mulf",
            "arith.maximumf",
            "arith.minimumf",
        ]),
        false => w.one_of([
            "arith.addi",
            "arith.addi",
            "arith.addi",
            "arith.addi",
            "arith.muli",
            "arith.andi",
            "arith.ori",
            "arith.xori",
            "arith.maxsi",
            "arith.minsi",
            "arith.maxui",
            "arith.minui",
        ]),
    }
}

/// A value that depends on all of `inputs`, which have one type. Of one input it is often just that.
///
/// # Panics
/// If there is no input.
pub fn combine(w: &Writer, inputs: &[Var]) -> Var {
    let ty = &inputs[0].ty;
    let binary = |lhs: Var, rhs: &Var| {
        let op = match ty.is_float() {
            true => w.one_of(["addf", "addf", "subf", "mulf"]),
            false => w.one_of([
                "addi", "addi", "addi", "subi", "subi", "muli", "muli", "xori",
            ]),
        };
        let (lhs, rhs) = w.one_of([(&lhs, rhs), (rhs, &lhs)]);
        w.value(ty, format!("arith.{op} {lhs}, {rhs} : {ty}"))
    };
    let combined = inputs[1..].iter().fold(inputs[0].clone(), binary);
    match w.chance(if inputs.len() == 1 { 45 } else { 10 }) {
        false => combined,
        true if ty.is_float() && w.chance(30) => {
            w.value(ty, format!("arith.negf {combined} : {ty}"))
        }
        true => {
            // With itself, a value would often cancel and hide a fault.
            let other =
                Some(operand(w, ty)).filter(|other| !inputs.contains(other) && *other != combined);
            binary(combined, &other.unwrap_or_else(|| w.argument(w.fresh(ty))))
        }
    }
}

/// An `i1`: an argument, or a comparison of an index that varies.
pub fn condition(w: &Writer) -> Var {
    let varying = w.find(|value| value.range.is_some_and(|(low, high)| low < high));
    let Some((lhs, (low, high))) = varying
        .filter(|_| w.chance(70))
        .and_then(|lhs| Some((lhs.clone(), lhs.range?)))
    else {
        return operand(w, &Ty::BOOL);
    };
    let rhs = super::index(w, w.between(low, high));
    let predicate = w.one_of(["slt", "slt", "eq", "ne", "sge", "sgt", "sle", "ult"]);
    w.value(
        &Ty::BOOL,
        format!("arith.cmpi {predicate}, {lhs}, {rhs} : index"),
    )
}

/// A vector of `i1`, of rank 1 or more.
pub fn mask(w: &Writer, shape: &[i64]) -> Var {
    let ty = Ty::fixed(Kind::Vector, shape, "i1");
    match w.below(5) {
        0 | 1 => operand(w, &ty),
        2 => {
            let is_empty = w.chance(10);
            let ends = shape
                .iter()
                .map(|&size| if is_empty { 0 } else { w.between(1, size) });
            w.value(&ty, format!("vector.constant_mask [{}] : {ty}", list(ends)))
        }
        _ => {
            let ends = list(shape.iter().map(|&size| index_within(w, 0, size)));
            w.value(&ty, format!("vector.create_mask {ends} : {ty}"))
        }
    }
}
