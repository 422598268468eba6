//! Recognises ops, functions and modules in a list of tokens, in custom and generic form.

use super::tokens::{Token, unquote};

/// The ops at `depth`, without alias definitions and file metadata.
pub fn split_ops<'t, 'a>(tokens: &'t [Token<'a>], depth: usize) -> Vec<&'t [Token<'a>]> {
    let mut ops = split_definitions(tokens, depth);
    ops.retain(|op| !b"#!{^".contains(&op[0].text[0]));
    ops
}

/// The ops at `depth`, and the alias definitions, block labels and file metadata between them.
pub fn split_definitions<'t, 'a>(tokens: &'t [Token<'a>], depth: usize) -> Vec<&'t [Token<'a>]> {
    let starts = (0..tokens.len()).filter(|&i| tokens[i].depth == depth && starts_op(&tokens[i..]));
    let bounds: Vec<usize> = starts.chain([tokens.len()]).collect();
    Vec::from_iter(bounds.windows(2).map(|pair| &tokens[pair[0]..pair[1]]))
}

fn starts_op(tokens: &[Token<'_>]) -> bool {
    let next_is = |text| tokens.get(1).is_some_and(|next| next.is(text));
    let token = &tokens[0];
    token.is_op("func.func")
        || is_module(tokens)
        || match token.text[0] {
            b'#' | b'!' => next_is("="),
            b'{' => next_is("-"),
            b'"' => token.starts_line && next_is("("),
            b'%' | b'^' => token.starts_line,
            first => token.starts_line && first.is_ascii_alphabetic() && token.text.contains(&b'.'),
        }
}

pub fn is_function(op: &[Token<'_>]) -> bool {
    // Other dialects follow the convention, as in `llvm.func`.
    let name = op[0].text.strip_suffix(b"\"").unwrap_or(op[0].text);
    name.ends_with(b".func") && !b"@%#!^".contains(&name[0])
}

pub fn is_module(op: &[Token<'_>]) -> bool {
    op[0].is("module") || op[0].is_op("builtin.module")
}

fn is_generic(op: &[Token<'_>]) -> bool {
    op[0].text[0] == b'"'
}

/// The ops in the first region of a module, or of a dialect's own kind of module.
pub fn body_ops<'t, 'a>(module: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let depth = module[0].depth + usize::from(is_generic(module));
    let before_body = if is_generic(module) {
        let opens = |pair: &[Token<'_>]| pair[0].is("(") && pair[1].is("{");
        module.windows(2).position(opens)
    } else {
        let opens = |pair: &[Token<'_>]| pair[1].is("{") && pair[1].depth == depth;
        let mut pairs = module.windows(2);
        pairs.position(|pair| opens(pair) && !pair[0].is("attributes"))
    };
    let inside = before_body.map_or(&[][..], |before| &module[before + 2..]);
    let length = inside.iter().take_while(|t| t.depth > depth).count();
    split_ops(&inside[..length], depth + 1)
}

/// The value of a string attribute of an op in generic form.
fn string_attribute(op: &[Token<'_>], name: &str) -> Option<String> {
    let is_own = |entry: &&[Token<'_>]| entry[0].depth == op[0].depth + 1 && entry[0].is(name);
    op.windows(3)
        .find(is_own)
        .map(|entry| unquote(entry[2].text))
}

pub fn symbol_name(op: &[Token<'_>]) -> Option<String> {
    if is_generic(op) {
        return string_attribute(op, "sym_name");
    }
    let mut own = op.iter().filter(|token| token.depth == op[0].depth);
    let defines_values = op[0].text[0] == b'%';
    own.find_map(Token::symbol).filter(|_| !defines_values)
}

pub fn is_private(op: &[Token<'_>]) -> bool {
    if is_generic(op) {
        string_attribute(op, "sym_visibility").is_some_and(|visibility| visibility == "private")
    } else {
        op.get(1).is_some_and(|token| token.is("private"))
    }
}

/// Whether a function has a body. In custom form only a body follows `)`, a type or `}` with `{`.
fn is_defined(function: &[Token<'_>]) -> bool {
    let depth = function[0].depth;
    if is_generic(function) {
        let mut runs = function.windows(3);
        return runs.any(|run| run[0].is("(") && run[1].is("{") && !run[2].is("}"));
    }
    let opens = |pair: &[Token<'_>]| pair[1].is("{") && pair[1].depth == depth;
    let mut pairs = function.windows(2);
    pairs.any(|pair| opens(pair) && !pair[0].is("attributes"))
}

/// Whether braces follow that hold ops, not attributes.
fn has_body(op: &[Token<'_>]) -> bool {
    if is_generic(op) {
        return is_defined(op);
    }
    let opens = |run: &[Token<'_>]| run[0].is("{") && run[0].depth == op[0].depth;
    let is_attribute = |run: &[Token<'_>]| {
        run[1].is("}") || !run[1].text.starts_with(b"%") && b"=,}".contains(&run[2].text[0])
    };
    op.windows(3).any(|run| opens(run) && !is_attribute(run))
}

/// Whether `op` is a symbol with code of its own, such as `hw.module`. A transform script is not
/// one: it is part of the pass.
pub fn is_code(op: &[Token<'_>]) -> bool {
    let name = op[0].text.strip_prefix(b"\"").unwrap_or(op[0].text);
    !is_module(op) && !name.starts_with(b"transform.") && !name.starts_with(b"pdl") && has_body(op)
}

pub fn functions_in(op: &[Token<'_>]) -> Vec<String> {
    let mut functions = Vec::new();
    let mut pending = vec![(op, String::new())];
    while let Some((op, prefix)) = pending.pop() {
        let name = symbol_name(op);
        if is_function(op) && is_defined(op) {
            functions.extend(name.map(|name| prefix + &name));
        } else if (is_module(op) || name.is_some()) && op[0].depth < MAX_MODULE_DEPTH {
            let prefix = name.map_or(prefix.clone(), |name| format!("{prefix}{name}::"));
            pending.extend(
                body_ops(op)
                    .into_iter()
                    .rev()
                    .map(|op| (op, prefix.clone())),
            );
        }
    }
    functions
}

/// Each level of nested modules is scanned again, so the levels are bounded.
pub const MAX_MODULE_DEPTH: usize = 64;
