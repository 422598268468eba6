//! What the ops on buffers of several dialects have in common.

use foldcheck_ir::{DYNAMIC, Type};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Data, Datum, Flow, Indices, Lane, Step, Unsupported, View, mapped_layout, stored_type,
};

/// The flow of an op that has no results.
pub fn no_results() -> Result<Flow, Unsupported> {
    Ok(Flow::Results(Data::new()))
}

/// The lanes of some scalars.
pub fn scalars(data: &[Datum]) -> Vec<Lane> {
    data.iter().map(Datum::scalar).collect()
}

/// The buffer in which the memref operand at `position` is [kept](stored_type).
pub fn stored_view(step: &mut Step<'_>, position: usize) -> Result<View, Unsupported> {
    let ty = stored_type(step.context(), step.operand_type(position));
    step.view_as(step.operand(position), ty)
}

/// That buffer, and where it has the memref's element at `index`.
fn locate(
    step: &mut Step<'_>,
    position: usize,
    index: &[Lane],
) -> Result<(View, Vec<Lane>), Unsupported> {
    let (context, ty, view) = (
        step.context(),
        step.operand_type(position),
        stored_view(step, position)?,
    );
    let Some((map, _)) = mapped_layout(context, ty) else {
        return Ok((view, index.into()));
    };
    let sizes = sizes_of(step, ty, &[]);
    step.checked_index(
        &View {
            sizes,
            ..view.clone()
        },
        index,
    );
    let index = Vec::from_iter(index.iter().map(|&lane| Datum::from(lane)));
    Ok((view, crate::affine::results(step, map, &index)))
}

/// The element at `index` of the memref operand at `position`.
pub fn load(step: &mut Step<'_>, position: usize, index: &[Lane]) -> Result<Datum, Unsupported> {
    let (view, index) = locate(step, position, index)?;
    step.load_at(&view, &index, Term::TRUE)
}

/// Writes what [`load`] reads.
pub fn store(
    step: &mut Step<'_>,
    position: usize,
    index: &[Lane],
    value: &Datum,
) -> Result<(), Unsupported> {
    let (view, index) = locate(step, position, index)?;
    step.store_at(&view, &index, value, Term::TRUE)
}

/// Copies one view to another. It is UB for their sizes to differ, or for them to overlap in part.
pub fn copy(step: &mut Step<'_>, source: &View, target: &View) -> Result<(), Unsupported> {
    let mut views = [source.clone(), target.clone()];
    // An unranked view has spare dimensions.
    let rank = source.sizes.len().min(target.sizes.len());
    for view in &mut views {
        view.sizes.truncate(rank);
        view.strides.truncate(rank);
    }
    let [source, target] = &views;
    let equal = [
        step.are_equal(&source.sizes, &target.sizes),
        step.equal(source.rank, target.rank),
    ];
    let agree = step.all(equal);
    let disagree = step.negation(agree);
    step.ub_if(disagree, "the sizes of a copy disagree");
    let cells = |view: &View| (view.base, view.offset, view.strides.clone());
    if cells(source) == cells(target) {
        return step.read_view(source).map(drop);
    }
    let overlap = step.overlap_in_part(source, target)?;
    step.ub_if(overlap, "the two sides of a copy overlap");
    let contents = step.read_view(source)?;
    step.write_view(target, &contents)
}

/// The sizes of the ranked type `ty`, with one of `dynamic` for each that it leaves open.
pub fn sizes_of(step: &mut Step<'_>, ty: Type, dynamic: &[Lane]) -> Indices {
    let (shape, mut dynamic) = (step.context().shape(ty).unwrap_or_default(), dynamic.iter());
    let size = |&size| match size {
        DYNAMIC => dynamic.next().expect("the op is verified").bits,
        _ => step.index(size),
    };
    shape.iter().map(size).collect()
}

/// The memref operand at `index`, and whether it is poison, for an op to which that is not UB.
pub fn view_or_poison(step: &mut Step<'_>, index: usize) -> Result<(View, Term), Unsupported> {
    let lanes = step.operand(index).lanes();
    let defined = lanes.iter().map(|lane| Lane::defined(lane.bits)).collect();
    let view = step.view_as(&defined, step.operand_type(index))?;
    Ok((view, lanes[0].poison))
}

/// `view` as the op's result at `index`, which is poison where `poison` holds.
pub fn result_datum(
    step: &mut Step<'_>,
    index: usize,
    view: &View,
    poison: Term,
) -> Result<Datum, Unsupported> {
    let ty = step.result_type(index);
    if mapped_layout(step.context(), ty).is_some() {
        return Err(Unsupported::no_model(
            "gives a view whose layout has no strides",
        ));
    }
    let datum = view.to_datum(step, ty)?;
    Ok(datum
        .lanes()
        .iter()
        .map(|lane| Lane { poison, ..*lane })
        .collect())
}

/// The flow of an op whose one result is `view`, or poison where `poison` holds.
pub fn view_result(step: &mut Step<'_>, view: &View, poison: Term) -> Result<Flow, Unsupported> {
    super::result(result_datum(step, 0, view, poison)?)
}

/// Whether a view has no element.
pub fn is_empty(step: &mut Step<'_>, view: &View) -> Term {
    let zero = step.index(0);
    let tests = Vec::from_iter(view.sizes.iter().map(|&size| step.equal(size, zero)));
    step.any(tests)
}

/// Whether a view would reach other cells with these strides than it does with its own.
pub fn needs_other_strides(step: &mut Step<'_>, view: &View, strides: &[Term]) -> Term {
    let (one, mut faults) = (step.index(1), Vec::new());
    for ((&size, &own), &other) in view.sizes.iter().zip(&view.strides).zip(strides) {
        let either = [step.equal(own, other), step.equal(size, one)];
        if !either.contains(&Term::TRUE) {
            let agrees = step.any(either);
            faults.push(step.negation(agrees));
        }
    }
    let differs = step.any(faults);
    if differs == Term::FALSE {
        return differs;
    }
    let is_empty = is_empty(step, view);
    step.unless(differs, is_empty)
}
