//! Finds the symbols of a text at every depth, so that one can be replaced by a newer version.

use std::ops::Range;

use foldcheck_ir::{Source, Span};

use super::ops::{MAX_MODULE_DEPTH, body_ops, is_function, is_module, split_ops, symbol_name};
use super::tokens::{Token, tokenize, unquote};

/// An op that defines a symbol, or a module.
#[derive(Debug)]
pub struct Symbol {
    /// The name of the op.
    pub op: String,
    /// Empty for a module that has none.
    pub name: String,
    pub bytes: Range<usize>,
    /// The position of the symbol that holds it.
    pub parent: Option<usize>,
}

impl Symbol {
    pub const MODULE: &str = "builtin.module";

    /// All those of `text`, each before the ones that it holds.
    pub fn all_in(text: &str) -> Vec<Symbol> {
        let tokens = tokenize(text.as_bytes());
        let mut symbols = Vec::new();
        collect(split_ops(&tokens, 0), None, &mut symbols);
        symbols
    }

    /// Its name after those of the symbols in `all` that hold it, as in `inner::f`. A module around
    /// the whole file does not count.
    pub fn path(&self, all: &[Symbol]) -> String {
        let is_root = |position| {
            position == 0
                && all[0].op == Self::MODULE
                && all[all.len() - 1].bytes.end <= all[0].bytes.end
        };
        let outer = std::iter::successors(self.parent, |&parent| all[parent].parent);
        let outer = outer.filter(|&parent| !is_root(parent) && !all[parent].name.is_empty());
        outer.fold(self.name.clone(), |path, parent| {
            format!("{}::{path}", all[parent].name)
        })
    }

    /// The line of the file on which it starts. `source` has the text that it was found in.
    pub fn line(&self, source: &Source) -> usize {
        let start = source.whole().end.min(self.bytes.start as u32);
        source.position(Span { start, end: start }).line
    }
}

fn collect(ops: Vec<&[Token<'_>]>, parent: Option<usize>, symbols: &mut Vec<Symbol>) {
    for op in ops {
        let Some(name) = symbol_name(op).or(is_module(op).then(String::new)) else {
            continue;
        };
        let (first, last) = (&op[0], &op[op.len() - 1]);
        symbols.push(Symbol {
            op: match is_module(op) {
                true => Symbol::MODULE.into(),
                false => unquote(first.text),
            },
            name,
            bytes: first.offset..last.offset + last.text.len(),
            parent,
        });
        if !is_function(op) && first.depth < MAX_MODULE_DEPTH {
            collect(body_ops(op), Some(symbols.len() - 1), symbols);
        }
    }
}
