//! Orders a control-flow graph for execution, and finds its loops.

use foldcheck_ir::{Block, DominatorTree, Module, Region, Trait, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Unsupported;
use crate::limits::MAX_EXECUTION_DEPTH;

/// A node, or the whole loop that it is the header of.
pub(super) struct Item {
    pub node: usize,
    pub cycle: Option<Cycle>,
}

pub(super) struct Cycle {
    /// Starts with the header.
    pub body: Vec<Item>,
    /// The values defined in the loop and used after it.
    pub escaping: Vec<Value>,
    /// Whether the header may leave the loop, and otherwise always goes on to the second item.
    pub header_has_one_successor: bool,
    /// The values defined in the header and used elsewhere.
    pub header_values: Vec<Value>,
}

impl Item {
    fn plain(node: usize) -> Item {
        Item { node, cycle: None }
    }

    /// The regions of an op, in order; one loop if control can return to the first.
    pub fn regions(count: usize, repeats: bool) -> Vec<Item> {
        let body = (0..count).map(Item::plain).collect();
        if !repeats {
            return body;
        }
        vec![Item {
            node: 0,
            cycle: Some(Cycle {
                body,
                escaping: Vec::new(),
                header_has_one_successor: count == 2,
                header_values: Vec::new(),
            }),
        }]
    }
}

/// The reachable blocks of a region.
pub(super) struct Schedule {
    /// In reverse post-order.
    pub blocks: Vec<Block>,
    pub index: FxHashMap<Block, usize>,
    pub items: Vec<Item>,
}

impl Schedule {
    pub fn new(module: &Module, region: Region) -> Result<Schedule, Unsupported> {
        let blocks = DominatorTree::new(module, region)
            .reverse_post_order()
            .to_vec();
        let index: FxHashMap<_, _> = blocks
            .iter()
            .enumerate()
            .map(|(i, &block)| (block, i))
            .collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        for (node, &block) in blocks.iter().enumerate() {
            for successor in module.block_successors(block) {
                predecessors[index[successor]].push(node);
            }
        }
        let nest = Nest {
            module,
            blocks: &blocks,
            predecessors,
        };
        let items = nest.items((0..blocks.len()).collect(), None, 0)?;
        Ok(Schedule {
            blocks,
            index,
            items,
        })
    }
}

struct Nest<'a> {
    module: &'a Module,
    blocks: &'a [Block],
    predecessors: Vec<Vec<usize>>,
}

impl Nest<'_> {
    /// Schedules `nodes`, which are the body of the loop at `header`, if there is one.
    fn items(
        &self,
        nodes: Vec<usize>,
        header: Option<usize>,
        depth: usize,
    ) -> Result<Vec<Item>, Unsupported> {
        if depth > MAX_EXECUTION_DEPTH {
            return Err(Unsupported::past_limit("nested loops", MAX_EXECUTION_DEPTH));
        }
        let mut items = Vec::new();
        let mut nested = FxHashSet::default();
        for node in nodes {
            if nested.contains(&node) {
                continue;
            }
            if Some(node) == header || self.predecessors[node].iter().all(|&from| from < node) {
                items.push(Item::plain(node));
                continue;
            }
            let members = self.loop_at(node)?;
            nested.extend(members.iter().copied());
            let escaping = self.escaping(&members);
            let follows_header = |member: &&usize| self.predecessors[**member].contains(&node);
            let successors: Vec<_> = members.iter().filter(follows_header).collect();
            let may_leave = self.module.block_successors(self.blocks[node]).len() > 1;
            let mut header_values = self.escaping(&[node]);
            // What a cast in the header reads from before the loop keeps its one definition.
            header_values
                .retain(|&value| self.module.value_block(value) == Some(self.blocks[node]));
            let cycle = Cycle {
                escaping,
                header_has_one_successor: may_leave
                    && matches!(successors[..], [&next] if next != node),
                header_values,
                body: self.items(members, Some(node), depth + 1)?,
            };
            items.push(Item {
                node,
                cycle: Some(cycle),
            });
        }
        Ok(items)
    }

    /// The nodes that reach a back edge to `header` without passing it, in order.
    fn loop_at(&self, header: usize) -> Result<Vec<usize>, Unsupported> {
        let mut members = std::collections::BTreeSet::from([header]);
        let mut stack: Vec<_> = self.predecessors[header]
            .iter()
            .copied()
            .filter(|&from| from > header)
            .collect();
        while let Some(node) = stack.pop() {
            if node < header {
                return Err(Unsupported::new("a loop with more than one entry"));
            }
            if members.insert(node) {
                stack.extend(&self.predecessors[node]);
            }
        }
        Ok(members.into_iter().collect())
    }

    fn escaping(&self, members: &[usize]) -> Vec<Value> {
        let module = self.module;
        let inside: FxHashSet<Block> = members.iter().map(|&node| self.blocks[node]).collect();
        let used_outside = |value: &Value| {
            module.users(*value).any(|user| {
                let mut blocks = module
                    .ancestors(user)
                    .filter_map(|op| module.parent_block(op));
                !blocks.any(|block| inside.contains(&block))
            })
        };
        let defined = members.iter().flat_map(|&node| {
            let block = self.blocks[node];
            module
                .block_arguments(block)
                .iter()
                .copied()
                .chain(module.ops(block).flat_map(|op| module.results(op)))
        });
        let mut escaping: Vec<Value> = defined.filter(used_outside).collect();
        // A user may look through a chain of casts, and forward what went into it.
        let mut seen: FxHashSet<Value> = escaping.iter().copied().collect();
        let mut next = 0;
        while let Some(&value) = escaping.get(next) {
            if let Some(cast) = module
                .defining_op(value)
                .filter(|&op| module.has_trait(op, Trait::Cast))
            {
                escaping.extend(
                    module
                        .operands(cast)
                        .iter()
                        .filter(|&&operand| seen.insert(operand)),
                );
            }
            next += 1;
        }
        escaping
    }
}
