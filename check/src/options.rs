//! How to check.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{Assumption, Binding, Engine};

/// Gets a function's name, and the SMT-LIB text of a query about it.
pub type QueryObserver = Arc<dyn Fn(&str, &str) + Send + Sync>;

/// Says something of an op, given its name.
pub type OpPredicate = Arc<dyn Fn(&str) -> bool + Send + Sync>;

/// A request from another thread to end the work early. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    pub fn request(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How to check.
#[derive(Clone)]
pub struct Options {
    pub engine: Engine,
    /// For each function. It sizes the solver's deterministic limits too.
    pub timeout: Duration,
    /// Sizes those limits in its place. Set well below `timeout`, it keeps the clock out of verdicts.
    pub effort: Option<Duration>,
    /// By default 64, and also 32 where all index arithmetic is in the `index` dialect.
    pub index_width: Option<u32>,
    /// The width that the passes under test lower `index` to. It takes the place of that default.
    pub lowered_index_width: Option<u32>,
    pub on_query: Option<QueryObserver>,
    /// Narrows the question. Each report lists these.
    pub assume: Vec<Assumption>,
    /// An input that is suspected to be a counterexample, and is tried before any search.
    pub try_first: Option<Vec<Binding>>,
    /// Whether a proof is sought for functions with tensors or memory. A search that only wants
    /// counterexamples is far quicker without.
    pub seeks_proofs: bool,
    /// Whether the compiler under test has no definition of an op. Only then does a counterexample
    /// through that op stand.
    pub is_unknown_to_tool: Option<OpPredicate>,
    /// Once it is requested, the functions that have not been started on are `unknown`.
    pub stop: Stop,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            engine: Engine::Ladder,
            timeout: Duration::from_secs(5),
            effort: None,
            index_width: None,
            lowered_index_width: None,
            on_query: None,
            assume: Vec::new(),
            try_first: None,
            seeks_proofs: true,
            is_unknown_to_tool: None,
            stop: Stop::default(),
        }
    }
}
