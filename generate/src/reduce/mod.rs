//! The edits that make a program smaller, and the order in which to try them.

mod edit;
mod maps;
mod propose;
mod shapes;
mod size;
mod window;

use foldcheck_semantics::Semantics;

use crate::specimen::Specimen;
pub use edit::{Edit, plainest_op};
pub use maps::expressions;
pub use shapes::Along;
pub use size::Size;
pub use window::halves;

/// All the edits of a program this small cost less to try than another start of the tool.
const MAX_OPS_FOR_ONE_GROUP: usize = 16;

/// The edits of a program in groups, last first, each with whether to tidy the result.
pub fn plan(specimen: &Specimen) -> Vec<(Vec<Edit>, bool)> {
    let [bold, fine] = propose::edits(specimen);
    let mut groups = match specimen.ops().len() <= MAX_OPS_FOR_ONE_GROUP {
        true => vec![([bold, fine].concat(), true)],
        false => vec![(bold, true), (fine, true)],
    };
    // Dead code may be the very thing that the tool trips over.
    if Size::of(&specimen.clone().tidy()) != Size::of(specimen) {
        groups.extend(groups.clone().into_iter().map(|(edits, _)| (edits, false)));
    }
    groups.reverse();
    groups
}

/// Each valid program that one edit makes smaller, with the boldest edits first.
pub fn smaller(specimen: Specimen, semantics: &Semantics) -> impl Iterator<Item = Specimen> {
    let (size, groups) = (Size::of(&specimen), plan(&specimen).into_iter().rev());
    let edits = groups.flat_map(|(edits, tidy)| edits.into_iter().map(move |edit| (edit, tidy)));
    edits.filter_map(move |(edit, tidy)| {
        let edited = edit.apply(&specimen, semantics)?;
        let edited = if tidy { edited.tidy() } else { edited };
        (Size::of(&edited) < size && edited.is_valid()).then_some(edited)
    })
}

/// Reduces a program until no edit helps, where `fails` is cheap enough to ask one at a time.
pub fn reduce_in_process(
    mut best: Specimen,
    semantics: &Semantics,
    fails: &dyn Fn(&Specimen) -> bool,
) -> Specimen {
    while let Some(next) = smaller(best.clone(), semantics).find(fails) {
        best = next;
    }
    best
}
