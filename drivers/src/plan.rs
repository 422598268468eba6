//! Carrying out the replacements of a fold, all or nothing.

use foldcheck_ir::{Constant, Folded, Module, Op, Replacement, Rewriter, StepKind, Stopped, Value};
use smallvec::SmallVec;

use crate::Values;

/// Which of the replaced results need a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    All,
    /// The constants of the others need not be possible.
    Used,
}

#[derive(Clone, Copy)]
enum Source {
    Value(Value),
    Constant(Constant),
}

/// A value or a possible constant for each result of an op. One that stays stands for itself.
pub(crate) struct Plan(SmallVec<[Source; 2]>);

impl Plan {
    /// Gives `None` if nothing is replaced, or if a wanted constant cannot be materialised. Nothing
    /// has been made or moved by then, so there is nothing to clean up.
    pub fn new(module: &Module, op: Op, folded: &Folded, wanted: Wanted) -> Option<Self> {
        let source = |(result, &replacement)| match replacement {
            _ if wanted == Wanted::Used && !module.has_uses(result) => Some(Source::Value(result)),
            Replacement::Keep => Some(Source::Value(result)),
            Replacement::Value(value) => Some(Source::Value(value)),
            Replacement::Constant(value) => {
                let ty = module.value_type(result);
                Constant::choose(module.context(), module.kind(op), value, ty).map(Source::Constant)
            }
        };
        let sources = module.results(op).zip(&folded.replacements).map(source);
        let sources: SmallVec<_> = sources.collect::<Option<_>>()?;
        (!sources.is_empty()).then_some(Self(sources))
    }

    /// The value for each result, with constants from `make`.
    pub fn materialize(self, mut make: impl FnMut(Constant) -> Value) -> Values {
        let value = |source| match source {
            Source::Value(value) => value,
            Source::Constant(constant) => make(constant),
        };
        self.0.into_iter().map(value).collect()
    }
}

/// Points the uses of each result of `op` at its entry in `values`, and erases the op if the fold
/// is full. Says whether either happened, and if so ends the step.
pub(crate) fn redirect(
    rewriter: &mut Rewriter,
    op: Op,
    rule: &'static str,
    values: &[Value],
    is_full: bool,
) -> Result<bool, Stopped> {
    let mut progress = is_full;
    for (result, &value) in rewriter.results(op).zip(values) {
        if result != value && rewriter.has_uses(result) {
            rewriter.replace_all_uses(result, value);
            progress = true;
        }
    }
    if is_full {
        rewriter.erase(op);
    }
    if progress {
        rewriter.finish_step(StepKind::Fold, rule, op)?;
    }
    Ok(progress)
}
