//! Programs with their constants left blank, as a tree in which each node adds one op.

use foldcheck_ir::{Context, Trait, Type, Types};
use smallvec::SmallVec;

use super::Error;
use super::MAX_SWEEP_SHAPES;
use crate::form::Form;

pub(super) const MAX_OPERANDS: usize = 3;

/// Where an operand comes from. Commutative operands are kept in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// Counting through the results of all earlier ops.
    Result(u8),
    /// One past the arguments so far makes a new one.
    Argument(u8),
    Constant,
}

type Sources = SmallVec<[Source; MAX_OPERANDS]>;

struct Node {
    parent: Option<u32>,
    form: u32,
    sources: [Source; MAX_OPERANDS],
    /// Whether every earlier op feeds a later one, so that this ends a program.
    is_complete: bool,
}

/// Nodes come after their parents, and after all shorter skeletons.
pub(super) struct Skeletons(Vec<Node>);

/// What a further op can build on.
#[derive(Default)]
struct Prefix {
    arguments: Types,
    /// Each result's type, and the position of its op.
    results: SmallVec<[(Type, usize); 4]>,
    /// Whether each op feeds a later one.
    feeds: SmallVec<[bool; 4]>,
}

impl Prefix {
    fn push(&mut self, form: &Form, sources: &[Source]) {
        for (source, &ty) in sources.iter().zip(&form.operands) {
            match *source {
                Source::Result(index) => self.feeds[self.results[usize::from(index)].1] = true,
                Source::Argument(index) if usize::from(index) == self.arguments.len() => {
                    self.arguments.push(ty)
                }
                _ => {}
            }
        }
        self.results
            .extend(form.results.iter().map(|&ty| (ty, self.feeds.len())));
        self.feeds.push(false);
    }

    fn uses(&self, sources: &[Source], position: usize) -> bool {
        sources.iter().any(|source| matches!(*source, Source::Result(index) if self.results[usize::from(index)].1 == position))
    }

    /// Calls `found` with every way to go on from `chosen` to sources for all of `types`.
    fn wirings(
        &mut self,
        types: &[Type],
        chosen: &mut Sources,
        found: &mut impl FnMut(&Self, &[Source]),
    ) {
        let Some(&ty) = types.get(chosen.len()) else {
            return found(self, chosen);
        };
        let known = self.arguments.len();
        let results = (0..self.results.len()).filter(|&index| self.results[index].0 == ty);
        let arguments =
            (0..=known).filter(|&index| self.arguments.get(index).is_none_or(|&other| other == ty));
        let options: SmallVec<[Source; 8]> = results
            .map(|index| Source::Result(index as u8))
            .chain(arguments.map(|index| Source::Argument(index as u8)))
            .chain([Source::Constant])
            .collect();
        for source in options {
            self.arguments
                .extend((source == Source::Argument(known as u8)).then_some(ty));
            chosen.push(source);
            self.wirings(types, chosen, found);
            chosen.pop();
            self.arguments.truncate(known);
        }
    }
}

impl Skeletons {
    pub fn enumerate(
        context: &Context,
        forms: &[Form],
        max_ops: usize,
    ) -> Result<Skeletons, Error> {
        let mut skeletons = Skeletons(Vec::new());
        let mut parents = vec![None];
        for remaining in (0..max_ops).rev() {
            let first = skeletons.0.len();
            for parent in parents {
                skeletons.extend(context, forms, parent, remaining)?;
            }
            let has_variable =
                |&node: &usize| skeletons.0[node].sources != [Source::Constant; MAX_OPERANDS];
            parents = (first..skeletons.0.len())
                .filter(has_variable)
                .map(|node| Some(node as u32))
                .collect();
            if parents.is_empty() {
                break;
            }
        }
        Ok(skeletons)
    }

    /// Adds every op that can follow `parent` when `remaining` more may follow it.
    fn extend(
        &mut self,
        context: &Context,
        forms: &[Form],
        parent: Option<u32>,
        remaining: usize,
    ) -> Result<(), Error> {
        let mut prefix = Prefix::default();
        for (form, sources) in parent
            .into_iter()
            .flat_map(|parent| self.ops(parent, forms))
        {
            prefix.push(form, sources);
        }
        let previous_form = parent.map(|parent| self.0[parent as usize].form);
        for (index, form) in (0..).zip(forms) {
            let commutes = context
                .op_def(form.kind)
                .is_some_and(|def| def.has_trait(Trait::Commutative));
            prefix.wirings(
                &form.operands,
                &mut Sources::new(),
                &mut |prefix, sources| {
                    let earlier = prefix.feeds.len();
                    let unused = (0..earlier)
                        .filter(|&op| !prefix.feeds[op] && !prefix.uses(sources, op))
                        .count();
                    let is_repeat = (commutes && !sources.is_sorted())
                        || previous_form.is_some_and(|previous| {
                            let only_constants =
                                sources.iter().all(|&source| source == Source::Constant);
                            only_constants
                                || (index < previous && !prefix.uses(sources, earlier - 1))
                        });
                    if !is_repeat && unused <= remaining.saturating_mul(MAX_OPERANDS - 1) {
                        let sources = std::array::from_fn(|index| {
                            *sources.get(index).unwrap_or(&Source::Constant)
                        });
                        self.0.push(Node {
                            parent,
                            form: index,
                            sources,
                            is_complete: unused == 0,
                        });
                    }
                },
            );
            if self.0.len() > MAX_SWEEP_SHAPES {
                return Err(Error::TooLarge);
            }
        }
        Ok(())
    }

    /// The skeletons that are whole programs.
    pub fn complete(&self) -> impl Iterator<Item = u32> {
        (0..)
            .zip(&self.0)
            .filter(|(_, node)| node.is_complete)
            .map(|(index, _)| index)
    }

    /// The ops of a skeleton, in order.
    pub fn ops<'a>(
        &'a self,
        skeleton: u32,
        forms: &'a [Form],
    ) -> impl Iterator<Item = (&'a Form, &'a [Source])> {
        let node = |index: u32| &self.0[index as usize];
        let path: SmallVec<[&Node; 4]> =
            std::iter::successors(Some(node(skeleton)), |child| child.parent.map(node)).collect();
        path.into_iter().rev().map(|node| {
            let form = &forms[node.form as usize];
            (form, &node.sources[..form.operands.len()])
        })
    }
}
