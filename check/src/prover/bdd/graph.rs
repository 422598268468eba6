//! Reduced, ordered binary decision diagrams, with negation on the edges.

use std::hash::BuildHasher;
use std::ops::Not;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A function of the inputs: a node's index, and in the lowest bit whether it is negated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const FALSE: Bit = Bit(0);
    pub const TRUE: Bit = Bit(1);

    pub fn constant(value: bool) -> Bit {
        Bit(value.into())
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    fn negated_if(self, negate: bool) -> Bit {
        Bit(self.0 ^ u32::from(negate))
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_if(true)
    }
}

/// `if input { high } else { low }`, where `low` is not negated and both read only smaller inputs.
#[derive(Clone, Copy)]
struct Decision {
    input: u32,
    high: Bit,
    low: Bit,
}

/// Diagrams in which equal functions are one [`Bit`]. An operation gives nothing once the steps
/// are spent. It recurses once for each input at most.
pub struct Graph {
    nodes: Vec<Decision>,
    interned: FxHashMap<u128, Bit>,
    /// Recent results of `ite`, each in the one slot that its arguments hash to.
    results: Vec<[Bit; 4]>,
    steps_left: u64,
}

impl Graph {
    pub fn new(steps: u64) -> Graph {
        let terminal = Decision {
            input: 0,
            high: Bit::FALSE,
            low: Bit::FALSE,
        };
        Graph {
            nodes: vec![terminal],
            interned: FxHashMap::default(),
            results: vec![[Bit::FALSE; 4]; 256],
            steps_left: steps,
        }
    }

    /// Inputs count from 1, and the greatest is decided first.
    pub fn input(&mut self, input: u32) -> Bit {
        self.decision(input, Bit::TRUE, Bit::FALSE)
    }

    fn decision(&mut self, input: u32, high: Bit, low: Bit) -> Bit {
        if high == low {
            return low;
        }
        let negate = low.is_negated();
        let node = Decision {
            input,
            high: high.negated_if(negate),
            low: low.negated_if(negate),
        };
        let key = u128::from(input) << 64 | u128::from(node.high.0) << 32 | u128::from(node.low.0);
        let bit = self.interned.entry(key).or_insert_with(|| {
            self.nodes.push(node);
            Bit((self.nodes.len() as u32 - 1) << 1)
        });
        bit.negated_if(negate)
    }

    fn node(&self, bit: Bit) -> Decision {
        let Decision { input, high, low } = self.nodes[bit.0 as usize >> 1];
        Decision {
            input,
            high: high.negated_if(bit.is_negated()),
            low: low.negated_if(bit.is_negated()),
        }
    }

    pub fn ite(&mut self, test: Bit, then: Bit, otherwise: Bit) -> Option<Bit> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let given = |arm: Bit, holds: bool| match arm {
            _ if arm == test => Bit::constant(holds),
            _ if arm == !test => Bit::constant(!holds),
            _ => arm,
        };
        let (test, then, otherwise) = match (test, given(then, true), given(otherwise, false)) {
            (Bit::TRUE, ..) => return Some(then),
            (Bit::FALSE, ..) => return Some(otherwise),
            (_, then, otherwise) if then == otherwise => return Some(then),
            (_, Bit::TRUE, Bit::FALSE) => return Some(test),
            (_, Bit::FALSE, Bit::TRUE) => return Some(!test),
            (_, then, otherwise) if test.is_negated() => (!test, otherwise, then),
            (_, then, otherwise) => (test, then, otherwise),
        };
        let negate = otherwise.is_negated();
        let (then, otherwise) = (then.negated_if(negate), otherwise.negated_if(negate));
        let [a, b, c, result] = self.results[self.slot(test, then, otherwise)];
        if (a, b, c) == (test, then, otherwise) {
            return Some(result.negated_if(negate));
        }
        let input = self
            .node(test)
            .input
            .max(self.node(then).input)
            .max(self.node(otherwise).input);
        let (a, b, c) = (
            self.branches(test, input),
            self.branches(then, input),
            self.branches(otherwise, input),
        );
        let (high, low) = (self.ite(a.0, b.0, c.0)?, self.ite(a.1, b.1, c.1)?);
        let result = self.decision(input, high, low);
        if self.results.len() < 2 * self.nodes.len() {
            self.results = vec![[Bit::FALSE; 4]; 4 * self.results.len()];
        }
        let slot = self.slot(test, then, otherwise);
        self.results[slot] = [test, then, otherwise, result];
        Some(result.negated_if(negate))
    }

    fn slot(&self, test: Bit, then: Bit, otherwise: Bit) -> usize {
        FxBuildHasher.hash_one((test.0, then.0, otherwise.0)) as usize & (self.results.len() - 1)
    }

    /// `bit` with `input` set, and with it clear. It must read no greater input.
    fn branches(&self, bit: Bit, input: u32) -> (Bit, Bit) {
        let node = self.node(bit);
        if node.input == input {
            (node.high, node.low)
        } else {
            (bit, bit)
        }
    }

    pub fn and(&mut self, lhs: Bit, rhs: Bit) -> Option<Bit> {
        self.ite(lhs.min(rhs), lhs.max(rhs), Bit::FALSE)
    }

    pub fn or(&mut self, lhs: Bit, rhs: Bit) -> Option<Bit> {
        Some(!self.and(!lhs, !rhs)?)
    }

    pub fn xor(&mut self, lhs: Bit, rhs: Bit) -> Option<Bit> {
        self.ite(lhs.min(rhs), !lhs.max(rhs), lhs.max(rhs))
    }

    /// The inputs to set, with all others clear, for `bit` to be true. Nothing if it never is.
    pub fn satisfy(&self, mut bit: Bit) -> Option<Vec<u32>> {
        let mut set = Vec::new();
        while bit != Bit::TRUE && bit != Bit::FALSE {
            let node = self.node(bit);
            bit = node.low;
            if bit == Bit::FALSE {
                set.push(node.input);
                bit = node.high;
            }
        }
        (bit == Bit::TRUE).then_some(set)
    }
}
