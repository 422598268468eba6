//! Tells functions of one name apart by their code, wherever they stand in a file.
//!
//! A fingerprint covers the tokens of a symbol and of the symbols that it names, the `@tgt` of a `@src`,
//! and the transform scripts beside it. Comments, layout and the names of values, blocks and aliases
//! do not count.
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
            let target = (symbol.name.strip_prefix("src")).map(|rest| format!("tgt{rest}"));
            let named = named
                .chain(target)
                .filter_map(|name| by_place.get(&(symbol.parent, &*name)).copied());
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

    /// The name in verdicts and the fingerprint of each function.
    pub fn of_functions(&self) -> impl Iterator<Item = (&str, u32)> {
        let functions = self.symbols.values().flatten();
        functions.filter_map(|one| one.is_function.then_some((&*one.path, one.fingerprint)))
    }
}

fn hash(tokens: &[Token<'_>], aliases: &FxHashMap<&[u8], u32>) -> u32 {
    // A name gets a new number where it is defined again, or once the braces around it have closed.
    let (mut text, mut locals) = (String::new(), FxHashMap::default());
    let (mut count, mut scopes) = (0, Vec::new());
    for (position, token) in tokens.iter().enumerate() {
        match token.text {
            b"{" => scopes.push(Vec::new()),
            b"}" => (scopes.pop().into_iter().flatten()).for_each(|name| _ = locals.remove(name)),
            _ => {}
        }
        let written = match (token.text[0], aliases.get(token.text)) {
            (b'%' | b'^', _) => {
                if is_assigned(&tokens[position + 1..]) || !locals.contains_key(token.text) {
                    locals.insert(token.text, count);
                    count += 1;
                    scopes
                        .last_mut()
                        .into_iter()
                        .for_each(|scope| scope.push(token.text));
                }
                write!(text, "%{} ", locals[token.text])
            }
            (_, Some(alias)) => write!(text, "#{alias} "),
            _ => write!(text, "{} ", String::from_utf8_lossy(token.text)),
        };
        written.expect("a string takes any text");
    }
    stable_hash(&text)
}

/// Whether a name that `rest` follows is on the left of an `=`, alone or as in `%r:2 =`.
fn is_assigned(rest: &[Token<'_>]) -> bool {
    match rest {
        [colon, count, equals, ..] if colon.is(":") => {
            count.text[0].is_ascii_digit() && equals.is("=")
        }
        _ => rest.first().is_some_and(|next| next.is("=")),
    }
}

fn combine(hashes: impl Iterator<Item = u32>) -> u32 {
    stable_hash(&String::from_iter(hashes.map(|hash| format!("{hash} "))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_src(text: &str) -> u32 {
        Fingerprints::new(&Source::new("", text)).of("src", None)
    }

    #[test]
    fn a_name_that_is_used_again_is_another_value() {
        let text = |i: &str, a: &str| {
            format!(
                "func.func @src() {{ x.for %i = 0 {{ ^b(%a: i8): x.use %i, %a }}
                   x.for {i} = 0 {{ ^b({a}: i8): x.use {i}, {a} }} }}"
            )
        };
        assert_eq!(of_src(&text("%i", "%a")), of_src(&text("%j", "%b")));
        let swapped = text("%j", "%b").replace("%j, %b", "%b, %j");
        assert_ne!(of_src(&text("%j", "%b")), of_src(&swapped));
    }

    #[test]
    fn a_source_covers_its_target() {
        let pair = |op| format!("func.func @src() {{ x.a }}\nfunc.func @tgt() {{ {op} }}");
        assert_ne!(of_src(&pair("x.a")), of_src(&pair("x.b")));
    }
}
