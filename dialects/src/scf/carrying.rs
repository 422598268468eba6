//! Recipes for loops and branches that carry tensors or vectors through other recipes.

use crate::writing::*;

/// A value of the type of `old`, which depends on the newest value of `kind`.
pub(crate) fn updated(w: &Writer, old: &Var, kind: Kind) -> Var {
    let ty = &old.ty;
    let Some(new) = newest(w, kind).filter(|new| new.ty.element == ty.element) else {
        return old.clone();
    };
    if new.ty == *ty && w.chance(85) {
        return new;
    }
    if let Some(other) = w
        .find(|value| value.ty == *ty && value != old)
        .filter(|_| w.chance(25))
    {
        return other;
    }
    let element = element_of(w, &new);
    match ty.kind {
        Kind::Tensor => w.value(
            ty,
            format!(
                "tensor.insert {element} into {old}[{}] : {ty}",
                indices(w, ty)
            ),
        ),
        Kind::Vector => {
            let spread = w.value(
                ty,
                format!("vector.broadcast {element} : {} to {ty}", element.ty),
            );
            combine(w, &[old.clone(), spread])
        }
        _ => combine(w, &[old.clone(), element]),
    }
}

/// One or two values for a loop to start from.
fn initial_values(w: &Writer, kind: Kind) -> Option<Vec<Var>> {
    if w.chance(20) {
        return Some(vec![operand(w, &Ty::scalar(w.settings.element))]);
    }
    let first = current(w, kind, 0..=3)?;
    let second = w.chance(30).then(|| input(w, &first.ty));
    Some([first].into_iter().chain(second).collect())
}

/// One to three recipes of the family.
pub(crate) fn a_few(w: &Writer) -> Option<()> {
    w.grow(w.one_of([1, 1, 1, 2, 2, 3]));
    Some(())
}

/// Whether to open one more region. Few programs nest them, so that most stay small.
fn may_nest(w: &Writer) -> Option<()> {
    (w.depth() == 0 || w.depth() == 1 && w.chance(30)).then_some(())
}

/// Runs `body`, and gives what to pass on in place of `carried`.
fn next_values(w: &Writer, carried: &[Var], kind: Kind, body: Recipe) -> Option<Vec<Var>> {
    body(w)?;
    let mut next = carried.to_vec();
    let changed = if w.chance(75) { next.len() - 1 } else { 0 };
    next[changed] = updated(w, &carried[changed], kind);
    // Unless it is told otherwise, bufferization refuses a loop whose tensors change places.
    if w.chance(if kind == Kind::Tensor { 15 } else { 30 }) {
        next.reverse();
    }
    Some(next)
}

fn like(w: &Writer, values: &[Var]) -> Vec<Var> {
    values.iter().map(|value| w.fresh(&value.ty)).collect()
}

fn types(values: &[Var]) -> Vec<Ty> {
    values.iter().map(|value| value.ty.clone()).collect()
}

fn assignments(carried: &[Var], initial: &[Var]) -> String {
    list(
        carried
            .iter()
            .zip(initial)
            .map(|(carried, initial)| format!("{carried} = {initial}")),
    )
}

fn yielding(w: &Writer, values: &[Var]) -> Option<()> {
    w.op(format!("scf.yield {} : {}", list(values), types_of(values)));
    Some(())
}

/// The header of a loop of a few trips or none, and its counter, if the body is to use that.
fn header(w: &Writer) -> (Vec<Var>, String) {
    let (start, end) = (w.one_of([0, 0, 0, 1]), w.one_of([1, 2, 2, 3, 3, 4]));
    let counter = w.fresh(&Ty::INDEX).within(start, start.max(end - 1));
    let end = if w.chance(25) {
        symbol(w, 0, end)
    } else {
        index(w, end)
    };
    let (start, step) = (index(w, start), index(w, w.one_of([1, 1, 1, 2])));
    let text = format!("scf.for {counter} = {start} to {end} step {step}");
    (Vec::from_iter(w.chance(65).then_some(counter)), text)
}

/// `scf.for` around a recipe that works on buffers.
pub(crate) fn repeat(w: &Writer, body: Recipe) -> Option<()> {
    may_nest(w)?;
    let (counter, header) = header(w);
    let body = w.region(&counter, || {
        body(w)?;
        let last = newest(w, Kind::Vector).filter(|last| last.ty.element == w.settings.element);
        if let Some(last) = last.filter(|_| w.chance(40)) {
            keep(w, &element_of(w, &last));
        }
        Some(())
    })?;
    w.op(format!("{header} {{\n{body}}}"));
    Some(())
}

pub(crate) fn counted_loop(w: &Writer, kind: Kind) -> Option<()> {
    loop_around(w, kind, a_few)
}

/// `scf.for` around a recipe that works on what the loop carries.
pub(crate) fn loop_around(w: &Writer, kind: Kind, body: Recipe) -> Option<()> {
    may_nest(w)?;
    let initial = initial_values(w, kind)?;
    let ((counter, header), carried) = (header(w), like(w, &initial));
    let body = w.region(&[counter, carried.clone()].concat(), || {
        yielding(w, &next_values(w, &carried, kind, body)?)
    })?;
    let (arguments, results) = (assignments(&carried, &initial), types_of(&initial));
    let text = format!("{header} iter_args({arguments}) -> ({results}) {{\n{body}}}");
    w.values(&types(&initial), text);
    Some(())
}

pub(crate) fn while_loop(w: &Writer, kind: Kind) -> Option<()> {
    (w.depth() < 1).then_some(())?;
    let initial = [vec![index(w, 0)], initial_values(w, kind)?].concat();
    let (tested, mut carried) = (like(w, &initial), like(w, &initial));
    carried[0].range = Some((0, 1));
    let before = w.region(&tested, || {
        let goes_on = w.value(
            &Ty::BOOL,
            format!("arith.cmpi slt, {}, {} : index", tested[0], index(w, 2)),
        );
        let mut passed = tested.clone();
        if w.chance(30) {
            passed[1..].reverse();
        }
        w.op(format!(
            "scf.condition({goes_on}) {} : {}",
            list(&passed),
            types_of(&passed)
        ));
        Some(())
    })?;
    let after = w.region(&carried, || {
        let next = next_values(w, &carried[1..], kind, a_few)?;
        let count = w.value(
            &Ty::INDEX,
            format!("arith.addi {}, {} : index", carried[0], index(w, 1)),
        );
        yielding(w, &[vec![count], next].concat())
    })?;
    let (arguments, all) = (assignments(&tested, &initial), types_of(&initial));
    let block = list(carried.iter().map(Var::declaration));
    w.values(&types(&initial), format!("scf.while ({arguments}) : ({all}) -> ({all}) {{\n{before}}} do {{\n^bb0({block}):\n{after}}}"));
    Some(())
}

pub(crate) fn branch(w: &Writer, kind: Kind) -> Option<()> {
    may_nest(w)?;
    let (old, condition) = (initial_values(w, kind)?, condition(w));
    let changed = w.region(&[], || yielding(w, &next_values(w, &old, kind, a_few)?))?;
    let other = w.region(&[], || {
        yielding(
            w,
            &Vec::from_iter(old.iter().map(|value| input(w, &value.ty))),
        )
    })?;
    let results = types_of(&old);
    let text = match w.below(8) {
        0 => format!("scf.execute_region -> ({results}) {{\n{changed}}}"),
        1..=3 => format!("scf.if {condition} -> ({results}) {{\n{other}}} else {{\n{changed}}}"),
        _ => format!("scf.if {condition} -> ({results}) {{\n{changed}}} else {{\n{other}}}"),
    };
    w.values(&types(&old), text);
    Some(())
}

/// A loop over the tiles of one dimension of a tensor, as tiling leaves it.
pub(crate) fn tiled_loop(w: &Writer) -> Option<()> {
    may_nest(w)?;
    let first = current(w, Kind::Tensor, 1..=3)?;
    let second = w.chance(40).then(|| input(w, &first.ty));
    let (ty, initial) = (
        first.ty.clone(),
        Vec::from_iter([first].into_iter().chain(second)),
    );
    let axis = w.below(ty.rank());
    let [trips, tile] = factors(w, ty.sizes[axis].value, 2)[..] else {
        return None;
    };
    let (start, end) = (
        if trips > 1 && w.chance(15) { tile } else { 0 },
        trips * tile,
    );
    let counter = w.fresh(&Ty::INDEX).within(start, end - tile);
    let mut part = ty.clone();
    part.sizes[axis] = extent(w, tile);
    let offsets = list((0..ty.rank()).map(|other| {
        if other == axis {
            counter.to_string()
        } else {
            "0".into()
        }
    }));
    let slice = format!(
        "[{offsets}] [{}] [{}]",
        mixed_list(w, &part.sizes),
        list(vec![1; ty.rank()])
    );

    let (is_parallel, carried) = (w.chance(55), like(w, &initial));
    // The trips of a parallel loop may read only their own tiles of what they share.
    let mut visible = if is_parallel {
        Vec::new()
    } else {
        carried.clone()
    };
    visible.push(counter.clone());
    let body = w.region(&visible, || {
        let (mut next, mut inserts) = (carried.clone(), String::new());
        for position in w.permutation(carried.len()) {
            let target = &carried[position];
            let source = if w.chance(50) {
                target.clone()
            } else {
                input(w, &ty)
            };
            let old = w.value(
                &part,
                format!("tensor.extract_slice {source}{slice} : {ty} to {part}"),
            );
            w.grow(w.below(4 - carried.len()));
            let insert = format!(
                "{} into {target}{slice} : {part} into {ty}",
                updated(w, &old, Kind::Tensor)
            );
            match is_parallel {
                true => inserts += &format!("tensor.parallel_insert_slice {insert}\n"),
                false => next[position] = w.value(&ty, format!("tensor.insert_slice {insert}")),
            }
        }
        match is_parallel {
            true => w.op(format!("scf.forall.in_parallel {{\n{inserts}}}")),
            false => yielding(w, &next)?,
        }
        Some(())
    })?;
    let header = if is_parallel {
        let [start, end, step] = [start, end, tile].map(|bound| mixed(w, extent(w, bound)));
        format!("scf.forall ({counter}) = ({start}) to ({end}) step ({step}) shared_outs")
    } else {
        let [start, end, step] = [start, end, tile].map(|bound| index(w, bound));
        format!("scf.for {counter} = {start} to {end} step {step} iter_args")
    };
    let (arguments, results) = (assignments(&carried, &initial), types_of(&initial));
    w.values(
        &types(&initial),
        format!("{header}({arguments}) -> ({results}) {{\n{body}}}"),
    );
    Some(())
}
