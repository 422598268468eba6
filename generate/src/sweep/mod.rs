//! Every small program over some ops and types, numbered so that any batch can be built alone.

mod forms;
mod parts;
mod skeletons;

use std::sync::Arc;

use foldcheck_ir::{Context, Module};

use crate::Profile;
use crate::random::EXHAUSTIVE_WIDTH;
use parts::Parts;
use skeletons::Skeletons;

/// How many programs a sweep may have when their constants are left blank. Each takes some memory.
const MAX_SWEEP_SHAPES: usize = 8_000_000;

/// How large a sweep is, beside the ops that its profile allows.
#[derive(Clone, Debug)]
pub struct Bounds {
    /// The most ops in a program, apart from constants.
    pub ops: usize,
    /// The types that ops may take and give, as MLIR writes them. `i1` is added where an op takes
    /// nothing else.
    pub types: Vec<String>,
    /// How many corner constants are tried in a type that is too wide to try them all.
    pub corners: usize,
}

/// Why there is no such sweep.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is not an integer, index or float type, nor a vector or static tensor of one")]
    Type(String),
    #[error("nothing to sweep: no op takes only these types and flags")]
    Empty,
    #[error(
        "past the limit of {MAX_SWEEP_SHAPES} program shapes in a sweep; choose fewer ops or types"
    )]
    TooLarge,
}

/// A numbered list of programs, shortest first.
pub struct Sweep {
    profile: Profile,
    bounds: Bounds,
    coverage: String,
    skeletons: Skeletons,
    /// Each complete skeleton, and the number of its first program.
    starts: Vec<(u32, u64)>,
    count: u64,
}

impl Sweep {
    /// Counts the programs over the ops of `profile`, whose weights and types do not matter.
    pub fn new(context: &Arc<Context>, profile: Profile, bounds: Bounds) -> Result<Sweep, Error> {
        let parts = Parts::new(context, &profile, &bounds)?;
        let skeletons = Skeletons::enumerate(context, &parts.forms, bounds.ops)?;
        let (mut starts, mut count) = (Vec::new(), 0u64);
        for skeleton in skeletons.complete() {
            starts.push((skeleton, count));
            count = parts
                .programs_of(&skeletons, skeleton)
                .and_then(|more| count.checked_add(more))
                .ok_or(Error::TooLarge)?;
        }
        if count == 0 {
            return Err(Error::Empty);
        }
        Ok(Sweep {
            coverage: coverage(&parts, &bounds),
            profile,
            bounds,
            skeletons,
            starts,
            count,
        })
    }

    /// How many programs there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Exactly what the sweep covers, in a few sentences.
    pub fn coverage(&self) -> &str {
        &self.coverage
    }

    /// Appends the programs with these numbers, each named `@f` and its number. The module may be
    /// of any context of the sweep's registry.
    pub fn append_programs(&self, numbers: impl IntoIterator<Item = u64>, module: &mut Module) {
        let parts = Parts::new(module.context(), &self.profile, &self.bounds)
            .expect("the types were read before");
        for number in numbers {
            assert!(number < self.count, "the sweep has no program {number}");
            let (skeleton, start) =
                self.starts[self.starts.partition_point(|&(_, start)| start <= number) - 1];
            parts.build(
                module,
                &format!("f{number}"),
                &self.skeletons,
                skeleton,
                number - start,
            );
        }
    }
}

fn coverage(parts: &Parts, bounds: &Bounds) -> String {
    let mut ops: Vec<&str> = parts
        .forms
        .iter()
        .map(|form| parts.scaffold.context.op_name(form.kind))
        .collect();
    ops.dedup();
    format!(
        "every program of up to {} ops in which each op feeds a later one or is the last, over the types {} and the ops {}, \
             with {}. Operands are results, arguments{} or constants: all of them up to {EXHAUSTIVE_WIDTH} bits, and {} corner \
             values beyond; vectors are splats. An op on constants alone is only tried by itself. Arguments are numbered by first use, and \
             commutative operands and independent ops come in one order.",
        bounds.ops,
        bounds.types.join(", "),
        ops.join(", "),
        forms::PROPERTY_COVERAGE,
        if parts.scaffold.placeholders.is_empty() {
            ""
        } else {
            ", poison"
        },
        bounds.corners,
    )
}
