//! The families of structured control flow over buffers.

mod parallel;

use crate::affine::recipes::keep_index;
use crate::memref::recipes::{temporary, used_view};
use crate::writing::{
    Family, Kind, Ty, Var, Writer, buffer, buffer_of, combine, condition, copy, dynamic_sizes,
    index, index_within, keep, list, load, scalar, shape, size, size_of, statement, store, symbol,
    types_of,
};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        name: "buffer-loops",
        dialects: &["scf", "memref"],
        recipes: &[
            (8, counted_loop),
            (4, carrying_loop),
            (4, tiled_loop),
            (2, scaled_loop),
            (4, while_loop),
            (3, conditional),
            (2, chosen_buffer),
            (1, swapping_loop),
            (1, switch),
            (1, used_view),
            (1, temporary),
        ],
        length: (1, 2),
    },
    Family {
        name: "parallel-loops",
        dialects: &["scf", "memref"],
        recipes: &[
            (6, parallel::single),
            (5, parallel::siblings),
            (3, parallel::reducing),
            (1, parallel::histogram),
        ],
        length: (1, 1),
    },
];

/// The range of a counted loop.
#[derive(Clone)]
struct Range {
    variable: Var,
    lower: Var,
    upper: Var,
    step: Var,
}

impl Range {
    /// A range of at most `count` numbers, which may start below zero, be empty or have gaps.
    fn new(w: &Writer, count: i64) -> Range {
        let low = w.one_of([0, 0, 0, 0, 0, 0, 1, 2, -1, -2]);
        let end = low + count;
        let lower = if w.chance(10) {
            symbol(w, low, low + 2)
        } else {
            index(w, low)
        };
        let upper = match w.below(12) {
            0 | 1 => symbol(w, low - w.between(0, 1), end),
            2 => index(w, w.between(low - 1, end)),
            _ => index(w, end),
        };
        let step = if w.chance(8) {
            symbol(w, 1, 3)
        } else {
            index(w, w.one_of([1, 1, 1, 1, 2, 2, 3]))
        };
        Range {
            variable: w.fresh(&Ty::INDEX).within(low, end - 1),
            lower,
            upper,
            step,
        }
    }

    /// A range over about one dimension of a buffer.
    fn any(w: &Writer) -> Range {
        let source = buffer(w);
        let axis = w.below(source.ty.rank());
        match source.ty.sizes.get(axis) {
            Some(size) if size.is_dynamic && w.chance(60) => Range {
                variable: w.fresh(&Ty::INDEX).within(0, size.value - 1),
                lower: index(w, 0),
                upper: size_of(w, &source, axis),
                step: index(w, w.one_of([1, 1, 2])),
            },
            size => Range::new(w, size.map_or(2, |size| size.value.min(6))),
        }
    }

    /// The `scf.for` up to what it carries.
    fn header(&self) -> String {
        format!(
            "scf.for {} = {} to {} step {}",
            self.variable, self.lower, self.upper, self.step
        )
    }

    fn write(&self, w: &Writer, fill: impl FnOnce() -> Option<()>) -> Option<()> {
        let body = w.region(std::slice::from_ref(&self.variable), fill)?;
        w.op(format!("{} {{\n{body}}}", self.header()));
        Some(())
    }
}

/// What a region holds: a statement, or less often a recipe of the family.
fn contents(w: &Writer) -> Option<()> {
    match w.chance(match w.depth() {
        1 => 35,
        2 => 15,
        _ => 0,
    }) {
        true => w.draw(w.settings.family.recipes),
        false => statement(w),
    }
}

fn yield_values(w: &Writer, values: &[Var]) -> Option<()> {
    w.op(format!("scf.yield {} : {}", list(values), types_of(values)));
    Some(())
}

/// Runs `fill` as it is, in a loop, or under a condition.
pub(crate) fn around(w: &Writer, fill: &dyn Fn() -> Option<()>) -> Option<()> {
    match w.below(7) {
        0 | 1 => Range::new(w, size(w).min(3)).write(w, fill)?,
        2 | 3 => w.op(format!(
            "scf.if {} {{\n{}}}",
            condition(w),
            w.region(&[], fill)?
        )),
        4 => w.op(format!(
            "scf.execute_region {{\n{}scf.yield\n}}",
            w.region(&[], fill)?
        )),
        _ => fill()?,
    }
    Some(())
}

pub(crate) fn counted_loop(w: &Writer) -> Option<()> {
    Range::any(w).write(w, || (0..w.one_of([1, 1, 2])).try_for_each(|_| contents(w)))
}

pub(crate) fn conditional(w: &Writer) -> Option<()> {
    let (condition, then) = (condition(w), w.region(&[], || contents(w))?);
    let otherwise = w.region(&[], || if w.chance(40) { contents(w) } else { Some(()) })?;
    w.op(format!(
        "scf.if {condition} {{\n{then}}} else {{\n{otherwise}}}"
    ));
    if w.chance(25) {
        // Neighbours with one condition are merged.
        w.op(format!(
            "scf.if {condition} {{\n{}}}",
            w.region(&[], || statement(w))?
        ));
    }
    Some(())
}

fn switch(w: &Writer) -> Option<()> {
    let arm = || w.region(&[], || statement(w).map(|()| w.op("scf.yield")));
    let (chosen, first) = (index_within(w, 0, 3), w.between(0, 2));
    let cases = (first..=first + w.between(0, 1))
        .map(|case| Some(format!("case {case} {{\n{}}}\n", arm()?)));
    w.op(format!(
        "scf.index_switch {chosen}\n{}default {{\n{}}}",
        cases.collect::<Option<String>>()?,
        arm()?
    ));
    Some(())
}

/// The next values of what a loop carries. Some pass through unchanged, or change places.
fn advanced(w: &Writer, carried: &[Var]) -> Vec<Var> {
    let next = |value: &Var| match w.below(8) {
        0 => carried[w.below(carried.len())].clone(),
        1 => scalar(w),
        _ => combine(w, &[value.clone(), load(w, &buffer(w))]),
    };
    let next = carried.iter().map(next).collect();
    if w.chance(40) {
        store(w, &scalar(w), &buffer(w));
    }
    next
}

fn scalars(w: &Writer, count: usize) -> Vec<Var> {
    (0..count)
        .map(|_| w.fresh(&Ty::scalar(w.settings.element)))
        .collect()
}

fn carrying_loop(w: &Writer) -> Option<()> {
    let (range, carried) = (Range::any(w), scalars(w, w.one_of([1, 1, 2])));
    let starts = list(
        carried
            .iter()
            .map(|value| format!("{value} = {}", scalar(w))),
    );
    let arguments = [std::slice::from_ref(&range.variable), &carried].concat();
    let body = w.region(&arguments, || yield_values(w, &advanced(w, &carried)))?;
    let text = format!(
        "{} iter_args({starts}) -> ({}) {{\n{body}}}",
        range.header(),
        types_of(&carried)
    );
    keep(
        w,
        &w.values(
            &Vec::from_iter(carried.into_iter().map(|value| value.ty)),
            text,
        )[0],
    );
    Some(())
}

/// A loop over tiles, whose last may be partial, as peeling and specialization look for it.
fn tiled_loop(w: &Writer) -> Option<()> {
    let width = w.between(2, 4);
    let range = Range {
        step: index(w, width),
        ..Range::new(w, w.between(3, 7))
    };
    range.write(w, || {
        // A bound that is a little off must not be taken for that of a tile.
        let (limit, slack) = (
            width + w.one_of([0, 0, 0, 0, 1, -1]),
            w.one_of(["", "", "", "", " + 1"]),
        );
        let map = format!(
            "affine_map<(i)[end] -> ({limit}, i * -1 + end{slack})>({})[{}]",
            range.variable, range.upper
        );
        let length = w.define(
            w.fresh(&Ty::INDEX).within(1, limit),
            format!("affine.min {map}"),
        );
        if w.chance(35) {
            keep_index(w, &length);
            return Some(());
        }
        let variable = w.fresh(&Ty::INDEX).within(0, limit - 1);
        Range {
            variable,
            lower: index(w, 0),
            upper: length,
            step: index(w, 1),
        }
        .write(w, || statement(w))
    })
}

/// A loop whose variable is only used in a sum or a product, which may be folded into its range.
fn scaled_loop(w: &Writer) -> Option<()> {
    let range = Range::new(w, size(w).min(4));
    let body = w.region(&[], || {
        let mut value = range.variable.clone();
        for _ in 0..w.between(1, 2) {
            let other = if w.chance(30) {
                symbol(w, w.between(-1, 1), 2)
            } else {
                index(w, w.one_of([1, 2, 2, 3, 0, -1]))
            };
            let ((low, high), (least, greatest)) = (value.range?, other.range?);
            let (op, ends) = match w.chance(50) {
                true => (
                    "addi",
                    [low + least, low + least, high + greatest, high + greatest],
                ),
                false => (
                    "muli",
                    [low * least, low * greatest, high * least, high * greatest],
                ),
            };
            let next = w
                .fresh(&Ty::INDEX)
                .within(*ends.iter().min()?, *ends.iter().max()?);
            w.op(format!("{next} = arith.{op} {value}, {other} : index"));
            value = next;
        }
        w.bind(value);
        statement(w)
    })?;
    w.op(format!("{} {{\n{body}}}", range.header()));
    Some(())
}

/// A loop that counts for itself. Its first region runs once more than its second.
fn while_loop(w: &Writer) -> Option<()> {
    let Range {
        variable,
        lower,
        upper,
        step,
    } = Range::any(w);
    let counter = w.fresh(&Ty::INDEX);
    let count = w.below(2);
    let (before, after) = (scalars(w, count), scalars(w, count));
    let starts = std::iter::once(format!("{counter} = {lower}"));
    let starts = list(
        starts.chain(
            before
                .iter()
                .map(|value| format!("{value} = {}", scalar(w))),
        ),
    );
    let test = w.region(&before, || {
        if w.chance(20) {
            statement(w)?;
        }
        let comparison = w.one_of([
            format!("slt, {counter}, {upper}"),
            format!("sgt, {upper}, {counter}"),
        ]);
        let goes_on = w.value(&Ty::BOOL, format!("arith.cmpi {comparison} : index"));
        let passed = [std::slice::from_ref(&counter), &before].concat();
        w.op(format!(
            "scf.condition({goes_on}) {} : {}",
            list(&passed),
            types_of(&passed)
        ));
        Some(())
    })?;
    let arguments = [std::slice::from_ref(&variable), &after].concat();
    let body = w.region(&arguments, || {
        let mut next = advanced(w, &after);
        if next.is_empty() {
            contents(w)?;
        }
        next.insert(
            0,
            w.value(&Ty::INDEX, format!("arith.addi {variable}, {step} : index")),
        );
        yield_values(w, &next)
    })?;
    let (types, header) = (
        types_of(&arguments),
        list(arguments.iter().map(Var::declaration)),
    );
    let text = format!(
        "scf.while ({starts}) : ({types}) -> ({types}) {{\n{test}}} do {{\n^bb0({header}):\n{body}}}"
    );
    w.values(
        &Vec::from_iter(arguments.into_iter().map(|value| value.ty)),
        text,
    );
    Some(())
}

/// A memref of the type of `source`: an earlier one, or a new copy that is never freed.
pub(crate) fn new_or_old(w: &Writer, source: &Var) -> Var {
    let ty = &source.ty;
    if w.chance(45) {
        return buffer_of(w, ty);
    }
    let local = w.value(ty, format!("memref.alloc({}) : {ty}", dynamic_sizes(w, ty)));
    copy(w, source, &local);
    local
}

/// An `scf.if` that gives a buffer.
pub(crate) fn chosen_buffer(w: &Writer) -> Option<()> {
    let (source, mut yielded) = (buffer_of(w, &shape(w, Kind::MemRef, 1)), Vec::new());
    let mut arm = || {
        w.region(&[], || {
            yielded.push(new_or_old(w, &source));
            yield_values(w, &yielded[yielded.len() - 1..])
        })
    };
    let text = format!(
        "scf.if {} -> {} {{\n{}}} else {{\n{}}}",
        condition(w),
        source.ty,
        arm()?,
        arm()?
    );
    let chosen = w.define(w.fresh(&source.ty).viewing(&Vec::from_iter(&yielded)), text);
    store(w, &scalar(w), &chosen);
    keep(w, &load(w, &w.one_of([chosen, source])));
    Some(())
}

/// A loop that carries a buffer, and goes on with another.
fn swapping_loop(w: &Writer) -> Option<()> {
    let source = buffer_of(w, &shape(w, Kind::MemRef, 1));
    let (range, ty) = (Range::new(w, 3), &source.ty);
    // Later trips may hold any buffer, so no copy may count on this one being apart from another.
    let mut current = w.fresh(ty);
    current.blocks = u64::MAX;
    let body = w.region(&[range.variable.clone(), current.clone()], || {
        let next = new_or_old(w, &current);
        store(w, &combine(w, &[load(w, &current)]), &next);
        yield_values(w, &[next])
    })?;
    let text = format!(
        "{} iter_args({current} = {source}) -> ({ty}) {{\n{body}}}",
        range.header()
    );
    keep(
        w,
        &load(w, &w.define(w.fresh(ty).viewing(&[&current]), text)),
    );
    Some(())
}
