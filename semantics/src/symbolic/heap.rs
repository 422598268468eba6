//! What one symbolic run knows of memory and of shaped values, which its steps read and add to.

use std::rc::Rc;

use foldcheck_ir::{Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Budget;
use super::cells::{CellKind, Log};
use super::contents::Contents;
use super::memory::Memory;
use super::polynomial::{Address, Polynomials};
use super::races::Access;
use super::{Environment, Options};
use crate::term::{Term, Terms};
use crate::{ChoiceKey, Datum, Indices, Lane, Step, Unsupported, View};

/// What a step has under the symbolic executor.
pub(crate) struct Symbolic<'a> {
    pub environment: &'a mut Environment,
    pub heap: &'a mut Heap,
}

pub(crate) struct Heap {
    pub(super) is_specification: bool,
    follows_choices: bool,
    pub(super) takes_every_index: bool,
    pub(super) budget: Budget,
    /// See [`Run::is_abstract`](super::Run::is_abstract).
    pub is_abstract: bool,

    /// Two conditions that both hold when the step runs.
    pub(super) when: [Term; 2],
    /// Whether the step is in a loop that was cut open, or in the region of an unknown op.
    pub(super) is_in_scope: bool,
    /// How many rules and reductions are running at an arbitrary index.
    pub element_depth: usize,
    /// How many loops around the step are cut open, and how many are parallel.
    pub(super) cut_depth: usize,
    pub(super) parallel_depth: usize,
    /// The view, and the index in it, that the step is accessing.
    pub(super) route: Option<Rc<(View, Indices)>>,
    /// Whether it is accessing a view at all. The route is kept only once a window has been written.
    pub(super) is_in_view: bool,
    pub(super) has_windows: bool,
    /// The latest view of each type and block, which a loop asks for again and again.
    pub views: FxHashMap<(Type, Term), (Datum, View)>,

    /// These three wait for the executor, and say when they hold whatever step is running.
    pub(super) ub: Vec<Term>,
    pub(super) excluded: Vec<Term>,
    pub(super) unmodelled: Vec<Term>,

    pub(super) memory: Memory,
    /// How many times memory has changed, and how many of those came before the latest event.
    pub(super) writes: usize,
    pub(super) observed_writes: usize,
    /// The blocks that this run has made, oldest first, and those of them that the environment can reach.
    pub(super) blocks: Vec<usize>,
    pub(super) exposed: Vec<usize>,
    /// Those whose address it has taken as an integer, which any event may be told.
    pub(super) addressed: Vec<usize>,
    /// How many of `blocks` there were when each open scope began.
    pub(super) scopes: Vec<usize>,
    pub(super) constant_globals: FxHashMap<Op, usize>,
    /// The accesses since the outermost parallel loop began.
    pub(super) accesses: Vec<Access>,
    /// The storages from outside the function that it has used, each with whether that was a write.
    pub(super) used: FxHashSet<(usize, bool)>,

    /// The handle of `contents[0]`.
    pub(super) first_handle: u32,
    pub(super) contents: Vec<Contents>,
    pub(super) logs: Vec<Log>,
    /// By handle, index and width, since poison contents have one handle whatever their element.
    pub(super) elements: FxHashMap<(Term, Indices, u32), Lane>,
    pub(super) cells: FxHashMap<(Term, Address, CellKind), Lane>,
    pub(super) polynomials: Polynomials,
}

/// A point to which a heap can be taken back. Memory itself travels with each edge.
pub(super) struct HeapMark([usize; 4]);

impl Heap {
    pub(super) fn new(options: &Options<'_>, terms: &Terms, environment: &Environment) -> Heap {
        Heap {
            is_specification: options.is_specification,
            follows_choices: options.follows_choices,
            takes_every_index: options.takes_every_index,
            budget: Budget::new(options, terms),
            is_abstract: false,
            when: [Term::TRUE; 2],
            is_in_scope: false,
            element_depth: 0,
            cut_depth: 0,
            parallel_depth: 0,
            route: None,
            is_in_view: false,
            has_windows: false,
            views: FxHashMap::default(),
            ub: Vec::new(),
            excluded: Vec::new(),
            unmodelled: Vec::new(),
            memory: Memory::default(),
            writes: 0,
            observed_writes: 0,
            blocks: Vec::new(),
            exposed: Vec::new(),
            addressed: Vec::new(),
            scopes: Vec::new(),
            constant_globals: FxHashMap::default(),
            accesses: Vec::new(),
            used: FxHashSet::default(),
            first_handle: environment.next_own_handle(),
            contents: Vec::new(),
            logs: Vec::new(),
            elements: FxHashMap::default(),
            cells: FxHashMap::default(),
            polynomials: Polynomials::default(),
        }
    }

    pub(super) fn mark(&self) -> HeapMark {
        HeapMark([
            self.blocks.len(),
            self.exposed.len(),
            self.scopes.len(),
            self.accesses.len(),
        ])
    }

    pub(super) fn roll_back(&mut self, HeapMark([blocks, exposed, scopes, accesses]): HeapMark) {
        self.blocks.truncate(blocks);
        self.exposed.truncate(exposed);
        self.scopes.truncate(scopes);
        self.accesses.truncate(accesses);
        // The conditions that came with these answers are being forgotten.
        self.elements.clear();
        self.cells.clear();
    }

    pub(super) fn has_blocks(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub(super) fn expose_addressed(&mut self) {
        for block in &self.addressed {
            if self.blocks.contains(block) && !self.exposed.contains(block) {
                self.exposed.push(*block);
            }
        }
    }

    pub(super) fn exposed_count(&self) -> usize {
        self.exposed.len()
    }

    pub fn enter_scope(&mut self) {
        self.scopes.push(self.blocks.len());
    }

    pub(super) fn scope_count(&self) -> usize {
        self.scopes.len()
    }

    /// Forgets the scopes that no path left.
    pub(super) fn truncate_scopes(&mut self, count: usize) {
        self.scopes.truncate(count);
    }

    /// Whether the run wrote to one storage from outside and used another of a different element type.
    pub(super) fn needs_types_apart(&self, environment: &Environment) -> bool {
        let is_typed = |storage: usize| environment.entry.is_shared_by_type(storage);
        let mut written = self
            .used
            .iter()
            .filter(|&&(storage, is_write)| is_write && is_typed(storage));
        written.any(|&(storage, _)| {
            self.used
                .iter()
                .any(|&(other, _)| other != storage && is_typed(other))
        })
    }
}

impl Symbolic<'_> {
    pub fn reborrow(&mut self) -> Symbolic<'_> {
        Symbolic {
            environment: self.environment,
            heap: self.heap,
        }
    }

    /// The choice that the first run made about the same term. The second only needs some way of
    /// choosing, and with this one the two build the same terms.
    pub fn followed_choice(&mut self, key: ChoiceKey, width: u32) -> Option<Term> {
        if !(self.heap.follows_choices && self.heap.is_specification) {
            return None;
        }
        let (choices, followed) = self.environment.choices.get_mut(&key.subject(width))?;
        *followed += 1;
        choices.get(*followed - 1).or(choices.last()).copied()
    }

    /// A choice that stands for one on each trip is not offered, since it may not be followed from outside.
    pub fn offer_choice(&mut self, key: ChoiceKey, width: u32, choice: Term) {
        if self.heap.follows_choices && !self.heap.is_specification && !self.heap.is_in_scope {
            self.environment
                .choices
                .entry(key.subject(width))
                .or_default()
                .0
                .push(choice);
        }
    }
}

impl Step<'_> {
    pub(super) fn parts(&mut self) -> (&mut Terms, &mut Environment, &mut Heap) {
        let symbolic = self.symbolic.as_mut().expect("the executor is symbolic");
        (self.terms, symbolic.environment, symbolic.heap)
    }

    pub(super) fn heap(&mut self) -> &mut Heap {
        self.parts().2
    }

    pub(super) fn environment(&mut self) -> &mut Environment {
        self.parts().1
    }

    /// When the step runs and `condition` holds.
    pub(super) fn absolutely(&mut self, condition: Term) -> Term {
        let (condition, [first, second]) = (self.guarded(condition), self.heap().when);
        match self.folded(condition) {
            Term::FALSE => Term::FALSE,
            condition => self.all([first, second, condition]),
        }
    }

    /// Where `condition` holds, and the step has no UB so far, the model says nothing. So no proof is
    /// found unless that is impossible.
    pub(super) fn unmodelled_if(&mut self, condition: Term) {
        if self.folded(condition) == Term::FALSE {
            return;
        }
        let ub = self
            .terms
            .any(self.effects.ub.iter().map(|&(condition, _)| condition));
        let condition = self.unless(condition, ub);
        let when = self.absolutely(condition);
        self.heap()
            .unmodelled
            .extend((when != Term::FALSE).then_some(when));
    }

    /// Says that the op may also do something that its meaning leaves out, such as act in another
    /// order. *Before* may be taken to follow the meaning, but nothing is then proved of *after*.
    pub fn may_do_otherwise(&mut self) {
        if self
            .symbolic
            .as_ref()
            .is_some_and(|symbolic| !symbolic.heap.is_specification)
        {
            self.heap().is_abstract = true;
            self.unmodelled_if(Term::TRUE);
        }
    }

    /// Counts a piece of work that is worth an op.
    pub(crate) fn charge(&mut self) -> Result<(), Unsupported> {
        match &mut self.symbolic {
            Some(symbolic) => symbolic.heap.budget.charge(self.terms),
            None => Ok(()),
        }
    }

    /// The arbitrary index of this rank.
    pub(super) fn probe(&mut self, rank: usize) -> Indices {
        let width = self.index_width();
        let (terms, environment, heap) = self.parts();
        heap.is_abstract = true;
        environment.probe(terms, heap.element_depth, rank, width)
    }
}
