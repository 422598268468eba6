//! Reduced, ordered binary decision diagrams, with negation on the edges.

use std::ops::Not;

use rustc_hash::FxHashMap;

/// A function of the inputs: a node's index, and in the lowest bit whether it is negated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Decision {
    input: u32,
    high: Bit,
    low: Bit,
}

/// Diagrams in which equal functions are one [`Bit`]. An operation gives nothing once the steps
/// are spent. It recurses once for each input at most.
pub struct Graph {
    nodes: Vec<Decision>,
    interned: FxHashMap<Decision, Bit>,
    results: FxHashMap<[Bit; 3], Bit>,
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
            results: FxHashMap::default(),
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
        let bit = self.interned.entry(node).or_insert_with(|| {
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
        let key = [test, then.negated_if(negate), otherwise.negated_if(negate)];
        if let Some(result) = self.results.get(&key) {
            return Some(result.negated_if(negate));
        }
        let nodes = key.map(|bit| self.node(bit));
        let input = nodes[0].input.max(nodes[1].input).max(nodes[2].input);
        let branches = |index: usize| match nodes[index] {
            node if node.input == input => (node.high, node.low),
            _ => (key[index], key[index]),
        };
        let (test, then, otherwise) = (branches(0), branches(1), branches(2));
        let high = self.ite(test.0, then.0, otherwise.0)?;
        let low = self.ite(test.1, then.1, otherwise.1)?;
        let result = self.decision(input, high, low);
        self.results.insert(key, result);
        Some(result.negated_if(negate))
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
