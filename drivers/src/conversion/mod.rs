//! Dialect conversion: rewriting ops until a [`Target`] finds them legal.
//!
//! Where a pattern changes types, materialisations join the new values to the old uses at once,
//! and those that end up unused are erased at the end. So the IR is valid, and means the same,
//! after every step.

mod legalizer;
mod rewriter;
mod signatures;
mod target;

use foldcheck_ir::{Op, OpDef, Rewriter, Stopped};

pub use rewriter::{ConversionRewriter, TypeConverter};
pub use target::{Legality, Target};

type PatternFn<'a> = dyn Fn(&mut ConversionRewriter<'_, '_>, Op) -> Option<()> + 'a;

/// A named rewrite towards the target. It gives `None` to decline.
pub struct ConversionPattern<'a> {
    name: &'static str,
    root: &'static OpDef,
    benefit: u16,
    has_bounded_recursion: bool,
    apply: Box<PatternFn<'a>>,
}

impl<'a> ConversionPattern<'a> {
    /// A pattern for `root` ops, with a benefit of 1.
    pub fn new(
        name: &'static str,
        root: &'static OpDef,
        apply: impl Fn(&mut ConversionRewriter<'_, '_>, Op) -> Option<()> + 'a,
    ) -> Self {
        Self {
            name,
            root,
            benefit: 1,
            has_bounded_recursion: false,
            apply: Box::new(apply),
        }
    }

    /// Sets the benefit. Higher ones are tried first, and equal ones in the order given.
    pub fn benefit(self, benefit: u16) -> Self {
        Self { benefit, ..self }
    }

    /// Lets it apply to the ops that it made itself, promising that this ends.
    pub fn bounded_recursion(self) -> Self {
        Self {
            has_bounded_recursion: true,
            ..self
        }
    }
}

/// How much must be converted.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// Only finds out which ops could be legalised, and leaves the IR as it was.
    Analysis,
    /// Ops that the target calls illegal must go. Those it says nothing about may stay.
    Partial,
    /// Every op must end up legal.
    Full,
}

/// Why a conversion failed. With rollback, the IR is as it was before.
#[derive(Clone, Copy, PartialEq, Eq, Debug, thiserror::Error)]
pub enum ConversionError {
    #[error("an op could not be legalized")]
    Illegal(Op),
    /// Without rollback there is no way back to try something else.
    #[error("`{rule}` made an op that could not be legalized")]
    IllegalResult { rule: &'static str, op: Op },
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// What a conversion found, among the ops that were there at its start.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct ConversionReport {
    /// Those that were legal or could be made so.
    pub legalized: Vec<Op>,
    /// The others.
    pub remaining: Vec<Op>,
}

/// A target, and the means to reach it.
pub struct Conversion<'a> {
    target: Target<'a>,
    /// Highest benefit first.
    patterns: Vec<ConversionPattern<'a>>,
    types: Option<&'a dyn TypeConverter>,
    rollback: bool,
}

impl<'a> Conversion<'a> {
    /// A conversion with rollback, that keeps every type.
    pub fn new(
        target: Target<'a>,
        patterns: impl IntoIterator<Item = ConversionPattern<'a>>,
    ) -> Self {
        let mut patterns: Vec<_> = patterns.into_iter().collect();
        patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.benefit));
        Self {
            target,
            patterns,
            types: None,
            rollback: true,
        }
    }

    /// Says how types change.
    pub fn with_types(self, types: &'a dyn TypeConverter) -> Self {
        Self {
            types: Some(types),
            ..self
        }
    }

    /// With rollback, a fold or pattern whose ops cannot be legalised is undone and the next one
    /// tried. Without, that is an error, but nothing is recorded and partial folds apply.
    pub fn with_rollback(self, rollback: bool) -> Self {
        Self { rollback, ..self }
    }

    /// Converts the ops inside `root`. One that is not legal is folded if it can be, and else
    /// given to the patterns.
    pub fn apply(
        &self,
        rewriter: &mut Rewriter,
        root: Op,
        mode: Mode,
    ) -> Result<ConversionReport, ConversionError> {
        let checkpoint = (self.rollback || mode == Mode::Analysis).then(|| rewriter.checkpoint());
        let outcome = legalizer::convert(self, rewriter, root, mode);
        if let Some(checkpoint) = checkpoint {
            match outcome {
                Ok(_) if mode != Mode::Analysis => rewriter.commit(checkpoint),
                _ => rewriter.roll_back(checkpoint),
            }
        }
        outcome
    }
}
