//! Recipes for named ops, and for generics that are one of them or nearly so.

use foldcheck_ir::AffineExpr;

use super::generics::{accumulate, shuffled};
use super::nest::{
    Nest, body, container, elements, source_of, subscripts, target_of, write_op, write_short,
};
use crate::linalg::body::Payload;
use crate::linalg::maps::{Maps, einsum};
use crate::linalg::table::{ROWS, STRIDES};
use crate::writing::*;

/// The ops that take maps, each with its usual ones.
const WITH_MAPS: [(&str, &str); 6] = [
    ("linalg.matmul", "mk,kn,mn"),
    ("linalg.matmul", "mk,kn,mn"),
    ("linalg.batch_matmul", "bmk,bkn,bmn"),
    ("linalg.batch_reduce_matmul", "bmnk:bmk,bkn,mn"),
    ("linalg.contract", "mk,kn,mn"),
    ("linalg.contract", "bmk,bk,bm"),
];

pub(crate) fn fill(w: &Writer) -> Option<()> {
    let target = match current(w, container(w), 0..=4)? {
        current if current.ty.kind == Kind::MemRef || w.chance(40) => current,
        current => destination(w, &current.ty),
    };
    write_op(
        w,
        "linalg.fill",
        &[operand(w, &target.ty.element_type())],
        &[target],
        "",
    )
}

/// Writes an op that takes the current value to one with other sizes. It gives those, and its property.
fn rearrange(
    w: &Writer,
    name: &str,
    plan: impl FnOnce(&[Extent]) -> (Vec<Extent>, String),
) -> Option<()> {
    let inputs = [current(w, container(w), 0..=4)?];
    let (sizes, property) = plan(&inputs[0].ty.sizes);
    (1..=5).contains(&sizes.len()).then_some(())?;
    let target = target_of(w, &resized(&inputs[0].ty, sizes), &inputs, false);
    write_short(w, name, &inputs, &[target], &property)
}

pub(crate) fn transpose(w: &Writer) -> Option<()> {
    rearrange(w, "linalg.transpose", |sizes| {
        let order = w.permutation(sizes.len());
        (
            at_positions(sizes, &order),
            format!("permutation = [{}]", list(&order)),
        )
    })
}

pub(super) fn broadcast(w: &Writer) -> Option<()> {
    rearrange(w, "linalg.broadcast", |sizes| {
        let mut sizes = sizes.to_vec();
        let count = w.one_of([0, 1, 1, 1, 1, 2, 2]);
        let mut added = w.permutation(sizes.len() + count)[..count].to_vec();
        added.sort_unstable();
        for &axis in &added {
            sizes.insert(axis, extent(w, w.between(1, 3)));
        }
        (
            sizes,
            format!("dimensions = [{}]", list(shuffled(w, &added, 20))),
        )
    })
}

pub(super) fn reduce(w: &Writer) -> Option<()> {
    let inputs = [current(w, container(w), 1..=4)?];
    let ty = &inputs[0].ty;
    let reduced = subset(w, ty.rank(), 60);
    let outputs = [target_of(
        w,
        &resized(ty, without_positions(&ty.sizes, &reduced)),
        &inputs,
        true,
    )];
    let arguments = elements(w, &[&inputs[..], &outputs].concat());
    let body = body(w, &arguments[..1], || {
        Some(vec![accumulate(
            w,
            &arguments[1],
            &combine(w, &arguments[..1]),
        )])
    })?;
    let block = list(arguments.iter().map(Var::declaration));
    write_short(
        w,
        "linalg.reduce",
        &inputs,
        &outputs,
        &format!("dimensions = [{}] ({block}) {{\n{body}}}", list(&reduced)),
    )
}

pub(super) fn map(w: &Writer) -> Option<()> {
    let mut inputs = vec![current(w, container(w), 0..=4)?];
    let ty = resized(&inputs[0].ty, inputs[0].ty.sizes.clone());
    inputs.extend(w.chance(50).then(|| source_of(w, &ty)));
    let outputs = [target_of(w, &ty, &inputs, false)];
    let arguments = elements(w, &[&inputs[..], &outputs].concat());
    let given = &arguments[..inputs.len()];
    let body = body(w, given, || Some(vec![combine(w, given)]))?;
    let block = list(arguments.iter().map(Var::declaration));
    write_short(
        w,
        "linalg.map",
        &inputs,
        &outputs,
        &format!("({block}) {{\n{body}}}"),
    )
}

/// An op such as `linalg.add` or `linalg.copy`, or `linalg.elementwise` with maps.
pub(super) fn pointwise(w: &Writer) -> Option<()> {
    let source = current(w, container(w), 0..=4)?;
    let (ty, rank) = (
        resized(&source.ty, source.ty.sizes.clone()),
        source.ty.rank(),
    );
    let mut inputs = vec![source];
    if w.chance(20) {
        let element = wider(w, ty.element)
            .filter(|_| w.chance(40))
            .map_or(ty.element, |(wide, _)| wide);
        let target = target_of(w, &with_element(&ty, element), &inputs, false);
        return write_op(
            w,
            &format!("linalg.copy {}", cast_attribute(w)),
            &inputs,
            &[target],
            "",
        );
    }
    let is_unary = ty.is_float() && w.chance(40);
    let function = match is_unary {
        true => w.one_of([
            "negf",
            "abs",
            "ceil",
            "floor",
            "square",
            "exp",
            "reciprocal",
        ]),
        false => w.one_of(["add", "add", "sub", "mul", "max_signed", "min_signed"]),
    };
    (ty.element != "i1").then_some(())?;
    let mut nest = Nest {
        loops: ty.sizes.clone(),
        maps: vec![subscripts(0..rank); 3 - usize::from(is_unary)],
    };
    let name = if w.chance(55) {
        format!("linalg.{}", function.trim_end_matches("_signed"))
    } else {
        if !is_unary && w.chance(40) {
            nest.maps[1] = subscripts(shuffled(w, &subset(w, rank, 75), 50));
        }
        if let Some(output) = nest.maps.last_mut() {
            *output = shuffled(w, output, 25);
        }
        format!("linalg.elementwise kind=#linalg.elementwise_kind<{function}> {{maps}}")
    };
    if !is_unary {
        inputs.push(source_of(w, &nest.operand_type(w, 1, ty.element)));
        if w.chance(40) {
            inputs.swap(0, 1);
            nest.maps.swap(0, 1);
        }
    }
    let target = target_of(
        w,
        &nest.operand_type(w, inputs.len(), ty.element),
        &inputs,
        false,
    );
    write_op(
        w,
        &name.replace("{maps}", &nest.maps_text()),
        &inputs,
        &[target],
        "",
    )
}

fn cast_attribute(w: &Writer) -> &'static str {
    if w.chance(25) {
        "{cast = #linalg.type_fn<cast_unsigned>}"
    } else {
        ""
    }
}

/// A row of the table of ops whose indices pass a test: its name, indices and payload.
fn pick_row(
    w: &Writer,
    is_wanted: impl Fn(&str) -> bool,
) -> Option<(&'static str, &'static str, Payload)> {
    let rows = ROWS.iter().filter_map(|row| match row.maps {
        // Releases after 19 have no such op.
        _ if row.def.name.contains("_transpose_") => None,
        Maps::Einsum(indices) if is_wanted(indices) => Some((row.def.name, indices, row.payload?)),
        _ => None,
    });
    w.pick(&Vec::from_iter(rows)).copied()
}

fn has_window(indices: &str) -> bool {
    indices.contains(char::is_uppercase)
}

/// Small loops for these maps.
fn nest_of(w: &Writer, indices: &str, strides: &[i64], dilations: &[i64]) -> Nest {
    let maps = einsum(indices, strides, dilations);
    let count = maps[0].dims as usize;
    // With equal sizes, a rewrite that mixes up two loops still verifies.
    let common = w.chance(40).then_some(2).filter(|_| count <= 4);
    let size = |_| {
        common.unwrap_or_else(|| {
            if count > 4 {
                w.one_of([1, 1, 2, 2])
            } else {
                w.between(1, 3)
            }
        })
    };
    Nest {
        loops: (0..count).map(size).map(|size| extent(w, size)).collect(),
        maps: maps.into_iter().map(|map| map.results).collect(),
    }
}

pub(super) fn contraction(w: &Writer) -> Option<()> {
    if w.chance(30) {
        let (name, indices, payload) = pick_row(w, |indices| !has_window(indices))?;
        return write_product(w, name, nest_of(w, indices, &[], &[]), payload);
    }
    let (name, indices) = w.one_of(WITH_MAPS);
    let mut nest = nest_of(w, indices, &[], &[]);
    let usual = nest.maps.clone();
    let operands = if name == "linalg.contract" { 3 } else { 2 };
    for map in nest.maps[..operands].iter_mut().filter(|_| w.chance(25)) {
        let rank = map.len();
        map[rank - 2..].reverse();
    }
    if nest.maps == usual && operands == 2 {
        return write_product(
            w,
            &format!("{name} {}", cast_attribute(w)),
            nest,
            Payload::MultiplyAdd,
        );
    }
    write_product(
        w,
        &format!("{name} {}", nest.maps_text()),
        nest,
        Payload::MultiplyAdd,
    )
}

/// A convolution or a pooling.
pub(super) fn convolution(w: &Writer) -> Option<()> {
    let most = w.one_of([1, 1, 2, 2, 2, 3]);
    let windows = |indices: &str| indices.matches(char::is_uppercase).count();
    let (name, indices, payload) = pick_row(w, |indices| windows(indices) == most)?;
    let row = ROWS.iter().find(|row| row.def.name == name)?;
    if !row
        .def
        .properties
        .iter()
        .any(|property| property.name == STRIDES.name)
    {
        return write_product(w, name, nest_of(w, indices, &[], &[]), payload);
    }
    let [strides, dilations] =
        [(); 2].map(|()| Vec::from_iter((0..most).map(|_| w.one_of([1, 1, 2]))));
    let steps = |steps| format!("dense<[{}]> : tensor<{most}xi64>", list(steps));
    let name = format!(
        "{name} {{strides = {}, dilations = {}}}",
        steps(&strides),
        steps(&dilations)
    );
    write_product(w, &name, nest_of(w, indices, &strides, &dilations), payload)
}

/// Writes a named op on new operands, or a generic that is like it.
fn write_product(w: &Writer, name: &str, mut nest: Nest, payload: Payload) -> Option<()> {
    let is_generic = !matches!(payload, Payload::Quantized) && w.chance(45);
    if is_generic && w.chance(35) {
        let operand = w.below(nest.maps.len());
        nest.maps[operand] = shuffled(w, &nest.maps[operand], 100);
    }
    let is_dim = |subscript: &AffineExpr| matches!(subscript, AffineExpr::Dim(_));
    let rank = nest.maps[0].len();
    let source = newest(w, Kind::Tensor)
        .filter(|source| source.ty.rank() == rank && nest.maps[0].iter().all(is_dim));
    for (subscript, &size) in nest.maps[0]
        .iter()
        .zip(source.iter().flat_map(|source| &source.ty.sizes))
    {
        if let AffineExpr::Dim(dim) = subscript {
            nest.loops[*dim as usize] = size;
        }
    }
    let narrow = source
        .as_ref()
        .map_or(w.settings.element, |source| source.ty.element);
    let is_float = Ty::scalar(narrow).is_float();
    let needs_integers = matches!(payload, Payload::Quantized) || name.contains("_unsigned ");
    (nest.is_small() && !(is_float && needs_integers)).then_some(())?;
    let widening = wider(w, narrow).filter(|_| w.chance(20));

    let last = nest.maps.len() - 1;
    let mut inputs = Vec::from_iter(source);
    for position in inputs.len()..last {
        let ty = Some(nest.operand_type(w, position, narrow)).filter(is_small)?;
        inputs.push(match ty.rank() {
            0 => operand(w, &Ty::scalar("i32")),
            _ => source_of(w, &ty),
        });
    }
    let element = widening.map_or(narrow, |(wide, _)| wide);
    let outputs = [target_of(
        w,
        &nest.operand_type(w, last, element),
        &inputs,
        true,
    )];
    if !is_generic {
        return write_op(w, name, &inputs, &outputs, "");
    }
    nest.write_generic(w, &inputs, &outputs, |arguments| {
        let [lhs, rhs, old] = arguments else {
            return None;
        };
        let extended = |value: &Var| match wider(w, narrow).zip(widening) {
            Some(((_, other), (_, usual))) => {
                let op = if w.chance(15) { other } else { usual };
                w.value(&old.ty, format!("{op} {value} : {narrow} to {element}"))
            }
            None => value.clone(),
        };
        Some(vec![match payload {
            Payload::Pool(_) => accumulate(w, old, &extended(if w.chance(90) { lhs } else { rhs })),
            _ => multiply_add(w, extended(lhs), extended(rhs), old),
        }])
    })
}

/// `old + lhs * rhs`, or that with one thing changed.
fn multiply_add(w: &Writer, mut lhs: Var, mut rhs: Var, old: &Var) -> Var {
    let (ty, suffix) = (&old.ty, if old.ty.is_float() { 'f' } else { 'i' });
    let binary =
        |op, lhs: &Var, rhs: &Var| w.value(ty, format!("arith.{op}{suffix} {lhs}, {rhs} : {ty}"));
    let change = w.below(14);
    match change {
        0 | 1 if ty.is_float() => lhs = w.value(ty, format!("arith.negf {lhs} : {ty}")),
        0 | 1 => lhs = combine(w, &[lhs, constant(w, ty)]),
        2 => rhs = lhs.clone(),
        3 => (lhs, rhs) = (rhs, lhs),
        _ => {}
    }
    let product = binary(if change == 4 { "add" } else { "mul" }, &lhs, &rhs);
    match change {
        5 => binary("sub", old, &product),
        6 | 7 => accumulate(w, old, &product),
        8 => binary("add", old, &combine(w, &[product])),
        _ => binary("add", old, &product),
    }
}
