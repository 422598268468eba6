//! Queries to Z3, and a cache of its answers and those of exhaustion.
//!
//! The cache key is the whole query, up to the names of its variables, with its encoding and budget.
//! So a cached answer is the one that asking again would give.

use std::time::Instant;

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Assignment, FloatPrim, Node, Prim, Term, Terms, Var};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ladder::Ladder;
use super::{Answer, Method, bdd, exhaustion};
use crate::smt::{self, Limits, MAX_GATES, Undecided, integers, linear};

/// The cache is emptied when its queries have this many nodes in all.
const MAX_CACHED_NODES: usize = 1 << 18;

/// The work of handing one term to the solver as linear arithmetic.
const LINEAR_TERM_COST: u64 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Encoding {
    AllInputs { evaluations: u64 },
    Bits,
    Integers,
    Linear { index_width: u32 },
}

/// All that an answer depends on, so that a remembered one is what asking again would give.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    nodes: Vec<Node>,
    constants: Vec<Bits>,
    encoding: Encoding,
    work: u64,
}

/// Answers to earlier queries, from any graph.
#[derive(Default)]
pub(super) struct Cache {
    answers: FxHashMap<Key, Answer>,
    nodes: usize,
}

impl Cache {
    fn insert(&mut self, key: Key, answer: Answer) {
        self.nodes += key.nodes.len();
        if self.nodes > MAX_CACHED_NODES {
            *self = Cache::default();
        } else {
            self.answers.insert(key, answer);
        }
    }
}

/// A condition copied to a graph of its own, where its handles depend on its shape alone.
struct Query {
    terms: Terms,
    goal: Term,
    /// Each variable of the copy, and its original.
    variables: Vec<(Var, Var)>,
}

impl Query {
    fn new(source: &Terms, condition: Term) -> Query {
        let (mut terms, mut variables) = (Terms::new(), Vec::new());
        let mut copies = FxHashMap::<Term, Term>::default();
        for term in source.reachable(&[condition]) {
            let node = source.node(term);
            let copy = if let Some(value) = source.as_constant(term) {
                terms.constant(value.clone())
            } else if let Prim::Var(original) = node.prim {
                let copy = terms.variable(node.width);
                variables.extend(terms.as_variable(copy).map(|var| (var, original)));
                copy
            } else {
                let args: SmallVec<[Term; 3]> = node.args().iter().map(|arg| copies[arg]).collect();
                terms.apply(node.prim, &args, node.width)
            };
            copies.insert(term, copy);
        }
        Query {
            terms,
            goal: copies[&condition],
            variables,
        }
    }

    fn key(&self, encoding: Encoding, work: u64) -> Key {
        let all = self.terms.reachable(&[self.goal]);
        Key {
            nodes: all.iter().map(|&term| self.terms.node(term)).collect(),
            constants: all
                .iter()
                .filter_map(|&term| self.terms.as_constant(term).cloned())
                .collect(),
            encoding,
            work,
        }
    }

    /// Roughly the work of just reading the query. The solver does not count that, nor stop in it.
    fn size(&self, encoding: Encoding) -> u64 {
        use FloatPrim::{Add, Convert, Div, Fma, FromInteger, Mul, Rem, Sqrt, Sub};
        let gates = |term| {
            let node = self.terms.node(term);
            let width = u64::from(node.args().last().map_or(0, |&arg| self.terms.width(arg)));
            let by_constant = node
                .args()
                .last()
                .and_then(|&arg| self.terms.as_constant(arg));
            match (node.prim, by_constant) {
                // Arithmetic on long numerals takes time that Z3 does not count either.
                _ if encoding == Encoding::Integers => 256.max(width * width / 64),
                _ if matches!(encoding, Encoding::Linear { .. }) => LINEAR_TERM_COST,
                (Prim::Mul, Some(factor)) => {
                    4 * width * u64::from(factor.wrapping_abs().count_ones())
                }
                (Prim::Mul | Prim::UMulOverflows | Prim::SMulOverflows, _) => 4 * width * width,
                (Prim::UDiv | Prim::SDiv | Prim::URem | Prim::SRem, _) => 12 * width * width,
                (Prim::Shl | Prim::LShr | Prim::AShr, None) => width * u64::from(width.ilog2() + 1),
                // A product and a division of twice the precision for each bit of the exponent.
                (Prim::Float(Rem, format), _) => {
                    64 * u64::from((format.exponent_bits() + 1) * format.precision().pow(2))
                }
                (Prim::Float(Add(_) | Sub(_) | Mul(_) | Div(_) | Fma(_) | Sqrt, _), _) => {
                    12 * width * width
                }
                (Prim::Float(Convert(..) | FromInteger { .. }, _), _) => 64 * width,
                _ => width,
            }
        };
        let setup = match encoding {
            Encoding::Integers => 12_000,
            _ => 3_000,
        };
        setup
            + self
                .terms
                .reachable(&[self.goal])
                .into_iter()
                .map(gates)
                .sum::<u64>()
    }

    fn original_assignment(&self, model: &Assignment) -> Assignment {
        let value = |&(var, original): &(Var, Var)| Some((original, model.get(var)?.clone()));
        self.variables.iter().filter_map(value).collect()
    }
}

impl Ladder<'_> {
    /// Asks about a condition in normal form, in each encoding that suits it.
    pub(super) fn ask(&mut self, condition: Term, work: u64) -> Answer {
        let query = Query::new(self.terms, condition);
        if !integers::suits(&query.terms, query.goal) {
            return self.ask_in(Encoding::Bits, &query, work);
        }
        match self.ask_in(Encoding::Integers, &query, work / 2) {
            Answer::Unknown(_) => self.ask_in(Encoding::Bits, &query, work / 2),
            answer => answer,
        }
    }

    /// An assignment that this gives need not satisfy the condition.
    pub(super) fn ask_linear(&mut self, condition: Term, index_width: u32, work: u64) -> Answer {
        self.ask_in(
            Encoding::Linear { index_width },
            &Query::new(self.terms, condition),
            work,
        )
    }

    pub(super) fn ask_in_bits(&mut self, condition: Term, work: u64) -> Answer {
        self.ask_in(Encoding::Bits, &Query::new(self.terms, condition), work)
    }

    /// Tries every input, in batches or as a BDD, if either fits its limit.
    pub(super) fn try_all_inputs(
        &mut self,
        condition: Term,
        evaluations: u64,
        steps: u64,
    ) -> Option<Answer> {
        let (query, deadline) = (Query::new(self.terms, condition), self.effort.deadline);
        let decide = || {
            let answer =
                exhaustion::decide(&mut query.terms.clone(), query.goal, evaluations, deadline);
            if answer.is_some() || Instant::now() > deadline {
                return answer;
            }
            let may_fit = !bdd::would_explode(&query.terms, query.goal);
            let answer = may_fit
                .then(|| bdd::decide(&query.terms, query.goal, steps))
                .flatten();
            Some(answer.unwrap_or(Answer::Unknown(String::new())))
        };
        let answer = self.remembered(&query, Encoding::AllInputs { evaluations }, steps, decide);
        answer.filter(|answer| !matches!(answer, Answer::Unknown(_)))
    }

    fn ask_in(&mut self, encoding: Encoding, query: &Query, work: u64) -> Answer {
        match query.size(encoding) {
            size if size > MAX_GATES => {
                return Answer::Unknown("too large for the solver".to_owned());
            }
            size if size > work => {
                return Answer::Unknown("too large for the solver in this time".to_owned());
            }
            _ => {}
        }
        let (terms, goal) = (&query.terms, query.goal);
        if let Some(on_query) = self.effort.on_query {
            on_query(&match encoding {
                Encoding::Integers => integers::smtlib(terms, goal),
                Encoding::Linear { index_width } => linear::smtlib(terms, goal, index_width),
                _ => smt::smtlib(terms, goal),
            });
        }
        let limits = Limits {
            resources: u32::try_from(work).unwrap_or(u32::MAX),
            time: self
                .effort
                .deadline
                .saturating_duration_since(Instant::now()),
        };
        let solve = || match encoding {
            Encoding::Integers => integers::solve(terms, goal, &limits),
            Encoding::Linear { index_width } => linear::solve(terms, goal, index_width, &limits),
            _ => smt::solve(terms, goal, &limits),
        };
        let ask = || match (!limits.time.is_zero()).then(solve)? {
            smt::Answer::Unsat => Some(Answer::Unsatisfiable(Method::Smt)),
            smt::Answer::Sat(model) => Some(Answer::Satisfiable(model, Method::Smt)),
            smt::Answer::Unknown(Undecided::Time) => None,
            smt::Answer::Unknown(reason) => Some(Answer::Unknown(reason.to_string())),
        };
        self.remembered(query, encoding, work, ask)
            .unwrap_or_else(|| Answer::Unknown(Undecided::Time.to_string()))
    }

    /// What `decide` says of a query, now or earlier. It gives nothing if the clock stopped it.
    fn remembered(
        &mut self,
        query: &Query,
        encoding: Encoding,
        work: u64,
        decide: impl FnOnce() -> Option<Answer>,
    ) -> Option<Answer> {
        let key = query.key(encoding, work);
        let cache = &mut self.prover.cache;
        let answer = match cache.answers.get(&key) {
            Some(answer) => answer.clone(),
            None => {
                let answer = decide()?;
                cache.insert(key, answer.clone());
                answer
            }
        };
        Some(match answer {
            Answer::Satisfiable(model, method) => {
                Answer::Satisfiable(query.original_assignment(&model), method)
            }
            other => other,
        })
    }
}
