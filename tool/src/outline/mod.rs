//! Finds the top-level ops of MLIR text without parsing it.
//!
//! To learn which function a tool fails on, the tool is given parts of the file. Cutting the text,
//! rather than printing our IR, works for syntax that only the tool knows, for syntax that not
//! even the tool knows, and for every MLIR version; and the tool's line numbers stay right.

mod fingerprint;
mod ops;
mod symbols;
mod tokens;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub use fingerprint::Fingerprints;
use ops::{
    MAX_MODULE_DEPTH, body_ops, functions_in, is_code, is_module, is_private, split_ops,
    symbol_name,
};
pub use symbols::Symbol;
use tokens::{Token, tokenize};

/// A top-level op that defines a symbol: a function, a global or a nested module.
#[derive(Debug)]
pub struct Item {
    pub name: String,
    /// The functions that it is or holds, named by their path from the top, as in `inner::f`.
    pub functions: Vec<String>,
    pub is_private: bool,
    bytes: Range<usize>,
    lines: Range<usize>,
    /// The other items that it mentions.
    uses: Vec<usize>,
}

/// The items of a text. Everything between them (aliases, resources, the enclosing module)
/// belongs to every part, and so do the items that no function needs.
pub struct Outline<'a> {
    text: &'a str,
    items: Vec<Item>,
    /// The items that no function needs, such as transform scripts. The tool may need them.
    shared: Vec<usize>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        let tokens = tokenize(text.as_bytes());
        let mut ops = split_ops(&tokens, 0);
        while let [only] = ops[..]
            && is_module(only)
            && only[0].depth < MAX_MODULE_DEPTH
        {
            ops = body_ops(only);
        }
        let (ops, names): (Vec<_>, Vec<_>) = ops
            .into_iter()
            .filter_map(|op| Some((op, symbol_name(op).or(is_module(op).then(String::new))?)))
            .unzip();
        let by_name: FxHashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let items = ops.iter().zip(&names).enumerate().map(|(own, (op, name))| {
            let (first, last) = (&op[0], &op[op.len() - 1]);
            let mentioned = op.iter().filter_map(Token::symbol);
            let uses = mentioned.filter_map(|name| by_name.get(&*name).copied());
            let mut functions = functions_in(op);
            if functions.is_empty() && is_code(op) {
                functions.push(name.clone());
            }
            Item {
                name: name.clone(),
                functions,
                is_private: is_private(op),
                bytes: first.offset..last.offset + last.text.len(),
                lines: first.line..last.line + 1,
                uses: uses.filter(|&used| used != own).collect(),
            }
        });
        let mut outline = Self {
            text,
            items: items.collect(),
            shared: Vec::new(),
        };
        let reached = outline.closure(&outline.roots());
        outline.shared = (0..reached.len()).filter(|&item| !reached[item]).collect();
        outline
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The offset at which one more item could stand.
    pub(crate) fn end_of_items(&self) -> usize {
        let last = self.items.last();
        last.map_or(self.text.len(), |item| item.bytes.end)
    }

    /// The text of one item.
    pub fn source(&self, item: usize) -> &'a str {
        &self.text[self.items[item].bytes.clone()]
    }

    /// The other items that one mentions.
    pub(crate) fn uses(&self, item: usize) -> &[usize] {
        &self.items[item].uses
    }

    /// Where one item is in the text.
    pub(crate) fn range(&self, item: usize) -> Range<usize> {
        self.items[item].bytes.clone()
    }

    /// The item that is or holds the function called `name`.
    pub fn item_with(&self, name: &str) -> Option<usize> {
        self.items
            .iter()
            .position(|item| item.functions.iter().any(|function| function == name))
    }

    /// The line on which an item starts.
    pub fn line_of(&self, item: usize) -> usize {
        self.items[item].lines.start
    }

    /// The item that covers a line, counted from 1.
    pub fn item_at_line(&self, line: usize) -> Option<usize> {
        let index = self.items.partition_point(|item| item.lines.end <= line);
        let item = self.items.get(index)?;
        item.lines.contains(&line).then_some(index)
    }

    /// The items with functions that are tried in their own right. A private function that others
    /// use is not one: it goes wherever they go.
    pub fn roots(&self) -> Vec<usize> {
        let with_functions = (0..self.items.len()).filter(|&i| !self.items[i].functions.is_empty());
        let (private, mut roots): (Vec<_>, Vec<_>) =
            with_functions.partition(|&item| self.items[item].is_private);
        let mut reached = self.closure(&roots);
        let mut is_used = vec![false; self.items.len()];
        for &used in self.items.iter().flat_map(|item| &item.uses) {
            is_used[used] = true;
        }
        // Unused ones first, so that a used one becomes a root only in a cycle of its own.
        let (unused, used): (Vec<usize>, Vec<usize>) =
            private.iter().partition(|&&item| !is_used[item]);
        for item in unused.into_iter().chain(used) {
            if !reached[item] {
                self.mark_reached(&[item], &mut reached);
                roots.push(item);
            }
        }
        roots.sort_unstable();
        roots
    }

    /// For each item, whether it is one of `roots` or is needed by one.
    pub fn closure(&self, roots: &[usize]) -> Vec<bool> {
        let mut reached = vec![false; self.items.len()];
        self.mark_reached(roots, &mut reached);
        reached
    }

    fn mark_reached(&self, roots: &[usize], reached: &mut [bool]) {
        let mut pending = roots.to_vec();
        while let Some(item) = pending.pop() {
            if !std::mem::replace(&mut reached[item], true) {
                pending.extend(&self.items[item].uses);
            }
        }
    }

    /// The text without the functions that `roots` do not need. The rest keeps its lines.
    pub fn part(&self, roots: &[usize]) -> String {
        let mut kept = self.closure(roots);
        self.mark_reached(&self.shared, &mut kept);
        self.text_of(kept)
    }

    fn text_of(&self, kept: Vec<bool>) -> String {
        let mut part = String::new();
        let mut copied = 0;
        for (item, keep) in self.items.iter().zip(kept) {
            if !keep {
                part.push_str(&self.text[copied..item.bytes.start]);
                part.extend(std::iter::repeat_n('\n', item.lines.len() - 1));
                copied = item.bytes.end;
            }
        }
        part.push_str(&self.text[copied..]);
        part
    }

    /// Only `roots` and what they need, as a file of its own without gaps.
    pub fn extract(&self, roots: &[usize]) -> String {
        let part = self.text_of(self.closure(roots));
        let lines = part.lines().filter(|line| !line.trim().is_empty());
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}
