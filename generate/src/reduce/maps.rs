//! Simpler affine maps and sets, and the edits that take operands and loops out of them.

use foldcheck_ir::{
    AffineExpr, AffineMap, AffineOp, AttrKind, Attribute, Context, IntegerSet, Op, Type, Value,
};

use super::edit::drop_operand;
use super::shapes::without_dimensions;
use crate::specimen::Specimen;

/// `expression` with each dimension, symbol and constant replaced.
pub fn substitute(expression: &AffineExpr, leaf: &dyn Fn(&AffineExpr) -> AffineExpr) -> AffineExpr {
    match expression {
        AffineExpr::Binary(op, lhs, rhs) => {
            AffineExpr::binary(*op, substitute(lhs, leaf), substitute(rhs, leaf))
        }
        other => leaf(other),
    }
}

/// The expressions of a map or a set. Other attributes have none.
pub fn expressions(kind: &AttrKind) -> Vec<&AffineExpr> {
    match kind {
        AttrKind::AffineMap(map) => map.results.iter().collect(),
        AttrKind::IntegerSet(set) => set.constraints.iter().map(|one| &one.expr).collect(),
        _ => Vec::new(),
    }
}

/// A map or a set with the leaves of its expressions replaced.
pub fn substitute_in(kind: &AttrKind, leaf: &dyn Fn(&AffineExpr) -> AffineExpr) -> AttrKind {
    let mut kind = kind.clone();
    let replace = |expression: &mut AffineExpr| *expression = substitute(expression, leaf);
    match &mut kind {
        AttrKind::AffineMap(map) => map.results.iter_mut().for_each(replace),
        AttrKind::IntegerSet(set) => {
            (set.constraints.iter_mut()).for_each(|one| replace(&mut one.expr))
        }
        _ => {}
    }
    kind
}

fn has_leaf(expression: &AffineExpr, leaf: &AffineExpr) -> bool {
    match expression {
        AffineExpr::Binary(_, lhs, rhs) => has_leaf(lhs, leaf) || has_leaf(rhs, leaf),
        other => other == leaf,
    }
}

/// A map or a set without one expression, or with one that is simpler. In a list of maps, one changes.
pub fn simpler(context: &Context, attr: Attribute) -> Vec<Attribute> {
    let kind = context.attr_kind(attr);
    let mut kinds = Vec::new();
    for (index, expression) in expressions(kind).into_iter().enumerate() {
        let replacements = simpler_expressions(expression).into_iter().map(Some);
        for replacement in replacements.chain([None]) {
            let mut kind = kind.clone();
            match (&mut kind, replacement) {
                (AttrKind::AffineMap(map), new) => drop(map.results.splice(index..=index, new)),
                (AttrKind::IntegerSet(set), Some(new)) => set.constraints[index].expr = new,
                (AttrKind::IntegerSet(set), None) if set.constraints.len() > 1 => {
                    set.constraints.remove(index);
                }
                _ => continue,
            }
            kinds.push(kind);
        }
    }
    let elements = context.as_array(attr).unwrap_or_default();
    for (index, &element) in elements.iter().enumerate() {
        for new in simpler(context, element) {
            let mut elements = elements.to_vec();
            elements[index] = new;
            kinds.push(AttrKind::Array(elements.into()));
        }
    }
    Vec::from_iter(kinds.into_iter().map(|kind| context.intern_attr(kind)))
}

/// The numbers nearer to zero that are tried for a size, a bound or an offset.
pub fn smaller_numbers(number: i64) -> Vec<i64> {
    const STEPPED_DOWN_FROM: u64 = 16;
    let step = i64::from(number.unsigned_abs() <= STEPPED_DOWN_FROM) * number.signum();
    let mut smaller = vec![0, 1, 2, 3, 4, number.signum(), number / 2, number - step];
    smaller.retain(|other| other.unsigned_abs() < number.unsigned_abs());
    smaller.sort_unstable();
    smaller.dedup();
    smaller
}

/// One operator is replaced by an operand, or one constant by a smaller one.
fn simpler_expressions(expression: &AffineExpr) -> Vec<AffineExpr> {
    let (op, lhs, rhs) = match expression {
        AffineExpr::Binary(op, lhs, rhs) => (*op, &**lhs, &**rhs),
        &AffineExpr::Constant(number) => {
            return Vec::from_iter(
                smaller_numbers(number)
                    .into_iter()
                    .map(AffineExpr::Constant),
            );
        }
        _ => return Vec::new(),
    };
    let left = simpler_expressions(lhs)
        .into_iter()
        .map(|lhs| (lhs, rhs.clone()));
    let right = simpler_expressions(rhs)
        .into_iter()
        .filter(|rhs| op == AffineOp::Add || *rhs != AffineExpr::Constant(0))
        .map(|rhs| (lhs.clone(), rhs));
    let inner = left
        .chain(right)
        .map(|(lhs, rhs)| AffineExpr::binary(op, lhs, rhs));
    [lhs.clone(), rhs.clone()]
        .into_iter()
        .chain(inner)
        .collect()
}

/// How many dimensions and symbols a map or a set has.
fn inputs(kind: &mut AttrKind) -> Option<[&mut u32; 2]> {
    match kind {
        AttrKind::AffineMap(AffineMap { dims, symbols, .. })
        | AttrKind::IntegerSet(IntegerSet { dims, symbols, .. }) => Some([dims, symbols]),
        _ => None,
    }
}

/// A map or a set in which `number` stands for one dimension or symbol, which is then gone.
fn without_input(kind: &AttrKind, input: &AffineExpr, number: i64) -> Option<AttrKind> {
    use AffineExpr::{Constant, Dim, Symbol};
    let mut kind = substitute_in(kind, &|leaf| match (leaf, input) {
        _ if leaf == input => Constant(number),
        (&Dim(own), &Dim(gone)) if own > gone => Dim(own - 1),
        (&Symbol(own), &Symbol(gone)) if own > gone => Symbol(own - 1),
        _ => leaf.clone(),
    });
    let [dims, symbols] = inputs(&mut kind)?;
    let count = if matches!(input, Dim(_)) {
        dims
    } else {
        symbols
    };
    *count = count.checked_sub(1)?;
    Some(kind)
}

/// Writes the constant operands of an op's maps into them, and drops the operands that they ignore.
pub fn fold_operands(s: &mut Specimen, op: Op) -> Option<()> {
    let context = s.context().clone();
    let groups = s.module.def(op)?.operands.iter().count();
    let mut maps = s.module.attrs(op).to_vec();
    maps.retain(|entry| !expressions(context.attr_kind(entry.value)).is_empty());
    for (number, entry) in maps.iter().enumerate() {
        let mut kind = context.attr_kind(entry.value).clone();
        let [dims, symbols] = inputs(&mut kind)?.map(|count| *count);
        // Several maps take the groups of operands in order, and a single one takes the last.
        let group = if maps.len() > 1 {
            number
        } else {
            groups.checked_sub(1)?
        };
        let range = (group < groups).then(|| s.module.operand_range(op, group))?;
        (range.len() == (dims + symbols) as usize).then_some(())?;
        let leaves = (0..dims).map(AffineExpr::Dim);
        let leaves = Vec::from_iter(leaves.chain((0..symbols).map(AffineExpr::Symbol)));
        for (position, input) in range.zip(leaves).rev() {
            let constant = s.module.constant_value(s.module.operand(op, position));
            let is_used = expressions(&kind).iter().any(|one| has_leaf(one, &input));
            let number = constant.and_then(|attr| context.as_i64(attr));
            if let Some(number) = number.or((!is_used).then_some(0)) {
                kind = without_input(&kind, &input, number)?;
                drop_operand(s, op, position)?;
            }
        }
        let name = context.ident_str(entry.name);
        s.module.set_attr(op, name, context.intern_attr(kind));
    }
    Some(())
}

/// The maps in `attr`, if it is a list with one for each operand of `op`, as a structured op has.
pub fn indexing_maps(s: &Specimen, op: Op, attr: Attribute) -> Option<Vec<&AffineMap>> {
    let list = s.context().as_array(attr)?;
    (list.len() == s.module.operands(op).len()).then_some(())?;
    let maps = list.iter().map(|&map| s.context().as_affine_map(map));
    maps.collect()
}

/// Takes one loop out of a structured op, and the dimensions that it runs over out of the operands.
pub fn drop_iterator(s: &mut Specimen, op: Op, iterator: u32) -> Option<()> {
    let (context, gone) = (s.context().clone(), AffineExpr::Dim(iterator));
    let attrs = s.module.attrs(op).to_vec();
    let (name, maps) = attrs
        .iter()
        .find_map(|entry| Some((entry.name, indexing_maps(s, op, entry.value)?)))?;
    let loops = maps.first()?.dims as usize;
    ((iterator as usize) < loops).then_some(())?;
    let (mut new_maps, mut retyped): (_, Vec<(Value, Type)>) = (Vec::new(), Vec::new());
    for (map, &operand) in maps.into_iter().zip(s.module.operands(op)) {
        let is_dropped = |dim: usize| map.results.get(dim) == Some(&gone);
        let ty = s.module.value_type(operand);
        retyped.push((operand, without_dimensions(&context, ty, &is_dropped)));
        let mut map = map.clone();
        map.results.retain(|result| *result != gone);
        new_maps.push(context.intern_attr(without_input(&AttrKind::AffineMap(map), &gone, 0)?));
    }
    let outputs = retyped.iter().rev().map(|&(_, ty)| ty);
    let results = Vec::from_iter(s.module.results(op));
    let results = Vec::from_iter(results.into_iter().rev().zip(outputs));
    for (value, ty) in retyped.into_iter().chain(results) {
        s.module.set_value_type(value, ty);
    }
    for entry in attrs {
        let list = match context.as_array(entry.value) {
            _ if entry.name == name => new_maps.clone(),
            Some(list) if list.len() == loops => {
                [&list[..iterator as usize], &list[iterator as usize + 1..]].concat()
            }
            _ => continue,
        };
        let name = context.ident_str(entry.name);
        s.module.set_attr(op, name, context.array_attr(&list));
    }
    Some(())
}
