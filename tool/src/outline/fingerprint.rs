//! Tells functions of one name apart by their code, wherever they stand in a file.
//!
//! A fingerprint covers the tokens of a symbol and of the symbols that it names, and the transform
//! scripts beside it. Comments, layout and the names of values, blocks and aliases do not count.
//! Baselines store fingerprints, so no release may change how they are made.

use std::fmt::Write;

use foldcheck_ir::Source;
use rustc_hash::FxHashMap;

use super::Symbol;
use super::ops::split_definitions;
use super::tokens::{Token, tokenize};
use crate::stable_hash;

/// The fingerprints of the symbols in one chunk.
pub struct Fingerprints {
    /// By the last part of their names.
    symbols: FxHashMap<String, Vec<Definition>>,
    whole: u32,
}

struct Definition {
    path: String,
    line: usize,
    is_function: bool,
    fingerprint: u32,
}

impl Fingerprints {
    pub fn new(chunk: &Source) -> Self {
        let tokens = tokenize(chunk.text().as_bytes());
        let mut aliases = FxHashMap::default();
        for definition in split_definitions(&tokens, 0) {
            if let [name, equals, value @ ..] = definition
                && equals.is("=")
                && b"#!".contains(&name.text[0])
            {
                aliases.insert(name.text, hash(value, &aliases));
            }
        }
        let all = Symbol::all_in(chunk.text());
        let tokens_of = |symbol: &Symbol| {
            let [start, end] = [symbol.bytes.start, symbol.bytes.end]
                .map(|offset| tokens.partition_point(|token| token.offset < offset));
            &tokens[start..end]
        };
        let hashed = (all.iter().filter(|symbol| symbol.op != Symbol::MODULE))
            .map(|symbol| (symbol, hash(tokens_of(symbol), &aliases)));
        let hashed = Vec::from_iter(hashed);
        let by_place = FxHashMap::from_iter(
            (hashed.iter()).map(|&(symbol, own)| ((symbol.parent, &*symbol.name), own)),
        );
        let scripts = hashed.iter().filter(|(symbol, _)| {
            symbol.op.starts_with("transform.") || symbol.op.starts_with("pdl")
        });
        let scripts = combine(scripts.map(|&(_, own)| own));
        let mut symbols = FxHashMap::<_, Vec<_>>::default();
        for &(symbol, own) in &hashed {
            let named = tokens_of(symbol).iter().filter_map(Token::symbol);
            let named = named.filter_map(|name| by_place.get(&(symbol.parent, &*name)).copied());
            symbols
                .entry(symbol.name.clone())
                .or_default()
                .push(Definition {
                    path: symbol.path(&all),
                    line: symbol.line(chunk),
                    is_function: symbol.op.ends_with(".func"),
                    fingerprint: combine([own, scripts].into_iter().chain(named)),
                });
        }
        let whole = hash(&tokens, &aliases);
        Self { symbols, whole }
    }

    /// That of the symbol which verdicts call `name`, or of the whole chunk if there is none.
    pub fn of(&self, name: &str, line: Option<usize>) -> u32 {
        let last = name.rsplit("::").next().unwrap_or(name);
        let alike = (self.symbols.get(name)).or_else(|| self.symbols.get(last));
        let distance = |one: &&Definition| (Some(one.line) != line, one.path != name);
        let closest = alike.and_then(|alike| alike.iter().min_by_key(distance));
        closest.map_or(self.whole, |one| one.fingerprint)
    }

    pub fn of_functions(&self) -> impl Iterator<Item = u32> {
        let functions = self.symbols.values().flatten();
        functions.filter_map(|one| one.is_function.then_some(one.fingerprint))
    }
}

fn hash(tokens: &[Token<'_>], aliases: &FxHashMap<&[u8], u32>) -> u32 {
    let (mut text, mut locals) = (String::new(), FxHashMap::default());
    for token in tokens {
        let written = match (token.text[0], aliases.get(token.text)) {
            (b'%' | b'^', _) => {
                let next = locals.len();
                write!(text, "%{} ", locals.entry(token.text).or_insert(next))
            }
            (_, Some(alias)) => write!(text, "#{alias} "),
            _ => write!(text, "{} ", String::from_utf8_lossy(token.text)),
        };
        written.expect("a string takes any text");
    }
    stable_hash(&text)
}

fn combine(hashes: impl Iterator<Item = u32>) -> u32 {
    stable_hash(&String::from_iter(hashes.map(|hash| format!("{hash} "))))
}
