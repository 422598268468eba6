//! Finds the symbols of a text at every depth, so that one can be replaced by a newer version.

use std::ops::Range;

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
