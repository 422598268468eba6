//! Runs a control-flow graph along all its paths at once.
//!
//! The blocks of a region and the regions of an op are both such graphs. Nodes run in an order
//! that puts each after its predecessors, once, on values merged from every edge that arrives.

use std::collections::BTreeMap;

use foldcheck_ir::{Block, Op};
use foldcheck_numbers::Bits;

use super::events::Position;
use super::executor::Executor;
use super::memory::Memory;
use super::schedule::Item;
use crate::datum::{Data, Datum};
use crate::term::Term;
use crate::{Edge, Flow, Target, Unsupported};

/// The node that stands for leaving the graph.
pub(super) const EXIT: usize = usize::MAX;

/// What the nodes of a graph are.
#[derive(Clone, Copy)]
pub(super) enum Graph<'g> {
    /// Blocks, in reverse post-order, and each block's index in that order.
    Blocks(&'g [Block], &'g rustc_hash::FxHashMap<Block, usize>),
    /// The regions of an op with these operands.
    Regions(Op, &'g [Datum]),
}

/// Control on its way to a node.
#[derive(Clone)]
pub(super) struct Arrival {
    pub node: usize,
    /// When this edge is taken, given that the graph was entered. Leaving the outer conditions
    /// out keeps a merged value the same term wherever a pass moves the op.
    pub path: Term,
    pub position: Position,
    pub memory: Memory,
    pub values: Data,
}

impl Executor<'_, '_> {
    /// Runs a whole graph, and gives the values that leave it, if any path does.
    pub(super) fn run_graph(
        &mut self,
        graph: Graph<'_>,
        items: &[Item],
        entries: Vec<Arrival>,
    ) -> Result<Option<Data>, Unsupported> {
        let exits = self.run_items(graph, items, entries)?;
        Ok(self.merge(exits).map(|exit| {
            (self.position, self.heap.memory) = (exit.position, exit.memory);
            exit.values
        }))
    }

    /// Runs `items` once, and gives the edges that lead elsewhere, or back.
    pub(super) fn run_items(
        &mut self,
        graph: Graph<'_>,
        items: &[Item],
        entries: Vec<Arrival>,
    ) -> Result<Vec<Arrival>, Unsupported> {
        let mut pending: BTreeMap<usize, Vec<Arrival>> = BTreeMap::new();
        let mut arrivals = entries;
        for item in items {
            for arrival in arrivals.drain(..) {
                pending.entry(arrival.node).or_default().push(arrival);
            }
            let Some(entry) = self.merge(pending.remove(&item.node).unwrap_or_default()) else {
                continue;
            };
            arrivals = match &item.cycle {
                None => self.run_node(graph, entry)?,
                Some(cycle) => self.run_loop(graph, cycle, entry)?,
            };
        }
        Ok(pending.into_values().flatten().chain(arrivals).collect())
    }

    fn run_node(
        &mut self,
        graph: Graph<'_>,
        mut entry: Arrival,
    ) -> Result<Vec<Arrival>, Unsupported> {
        let outer = self.guard;
        self.guard = self.terms.all([outer, entry.path]);
        self.position = entry.position;
        // Taking it leaves the only reference, so that a store copies nothing.
        self.heap.memory = std::mem::take(&mut entry.memory);
        let edges = match graph {
            Graph::Blocks(blocks, _) => self.run_block(blocks[entry.node], entry.values)?,
            Graph::Regions(op, operands) => self.run_region_of(op, operands, &entry)?,
        };
        self.guard = outer;
        Ok(self.follow(graph, entry.path, edges))
    }

    /// Runs one region of an op, then asks the op where control goes next.
    fn run_region_of(
        &mut self,
        op: Op,
        operands: &[Datum],
        entry: &Arrival,
    ) -> Result<Vec<Edge>, Unsupported> {
        let region = self.module().regions(op)[entry.node];
        let Some(yielded) = self.run_region(region, entry.values.clone())? else {
            return Ok(Vec::new());
        };
        let resumed = crate::Resumed {
            region: entry.node,
            arguments: &entry.values,
            yielded: &yielded,
        };
        match self.step(op, operands, Some(resumed))? {
            Flow::Branch(edges) => Ok(edges),
            Flow::Results(results) => Ok(vec![Edge::always(Target::Exit, results)]),
            _ => Err(Unsupported::new(
                "a region must be followed by results or a branch",
            )),
        }
    }

    /// Turns first-match edges into exclusive ones, and drops those that are never taken.
    pub(super) fn follow(
        &mut self,
        graph: Graph<'_>,
        path: Term,
        edges: Vec<Edge>,
    ) -> Vec<Arrival> {
        let mut arrivals = Vec::with_capacity(edges.len());
        let mut remaining = path;
        for edge in edges {
            let decided = self.terms.ground(edge.when).map(Bits::is_one);
            if decided == Some(false) {
                continue;
            }
            let node = match (edge.to, graph) {
                (Target::Block(block), Graph::Blocks(_, index)) => index[&block],
                (Target::Region(region), Graph::Regions(..)) => region,
                (Target::Exit, _) => EXIT,
                _ => panic!("a meaning branched out of its graph"),
            };
            let when = if decided.is_some() {
                Term::TRUE
            } else {
                edge.when
            };
            let path = self.terms.all([remaining, when]);
            arrivals.push(Arrival {
                node,
                path,
                position: self.position,
                memory: self.heap.memory.clone(),
                values: edge.values,
            });
            if decided.is_some() {
                break;
            }
            remaining = self.terms.unless(remaining, when);
        }
        arrivals
    }

    /// Joins edges, of which at most one is taken, into one.
    pub(super) fn merge(&mut self, arrivals: Vec<Arrival>) -> Option<Arrival> {
        arrivals.into_iter().rev().reduce(|rest, first| {
            let pairs = first.values.iter().zip(&rest.values);
            Arrival {
                node: first.node,
                values: pairs
                    .map(|(a, b)| Datum::select(self.terms, first.path, a, b))
                    .collect(),
                position: self.join(first.path, first.position, rest.position),
                memory: Memory::select(
                    self.terms,
                    self.environment,
                    first.path,
                    &first.memory,
                    &rest.memory,
                ),
                path: self.terms.or(first.path, rest.path),
            }
        })
    }
}
