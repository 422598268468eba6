//! The variables of a meanings file: `!T` for a type, `#n` for any other text, `%xs...` for a list
//! of operands, and `#(2 * #n)` for a number that follows from others.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldcheck_ir::{Context, parse_type};

use super::syntax;

/// The text of each variable, by its name with the sigil and any dots.
pub(super) type Bindings = BTreeMap<String, String>;

/// What ends the name of a variable that stands for a list.
pub(super) const DOTS: &str = "...";

const MAX_EXPRESSION_BYTES: usize = 1000;

/// Where `text` names a variable or an alias.
pub(super) fn places(text: &str) -> Vec<Range<usize>> {
    let (mut places, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find(['"', '!', '#', '%']).map(|n| at + n) {
        if text[start..].starts_with('"') {
            at = syntax::string_end(text, start);
            continue;
        }
        let name = &text[start + 1..];
        let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_$".contains(c));
        at = text.len() - rest.len();
        if name.len() == rest.len() || name.starts_with(|c: char| c.is_ascii_digit()) {
            continue;
        }
        if rest.starts_with(DOTS) {
            places.push(start..at + DOTS.len());
        } else if !text[start..].starts_with('%') && !rest.starts_with(['.', '<']) {
            places.push(start..at);
        }
    }
    places
}

pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    places(text).into_iter().map(|place| &text[place])
}

/// `text` with the variables that are bound written out. An empty list takes one comma with it.
pub(super) fn replace(text: &str, bindings: &Bindings) -> String {
    let (mut replaced, mut copied) = (String::new(), 0);
    for place in places(text) {
        let Some(value) = bindings.get(&text[place.clone()]) else {
            continue;
        };
        replaced.extend([&text[copied..place.start], value]);
        copied = place.end;
        if value.is_empty() {
            let (kept, later) = (replaced.trim_end(), text[copied..].trim_start_matches(' '));
            if kept.ends_with(',') {
                replaced.remove(kept.len() - 1);
            } else if later.starts_with(',') {
                copied = text.len() - later.len() + 1;
            }
        }
    }
    replaced + &text[copied..]
}

/// As [`replace`], and with each `#(...)` computed. One that cannot be is left for the parser to
/// refuse, which says where it is.
pub(super) fn substitute(context: &Arc<Context>, text: &str, bindings: &Bindings) -> String {
    let replaced = replace(text, bindings);
    let (mut computed, mut rest) = (String::new(), &*replaced);
    while let Some(at) = rest.find("#(") {
        let group = syntax::group(&rest[at + 1..], '(');
        let group = group.filter(|[_, inside, _]| inside.len() <= MAX_EXPRESSION_BYTES);
        match group.and_then(|[_, inside, after]| Some((evaluate(context, inside)?, after))) {
            Some((number, after)) => {
                computed.extend([&rest[..at], &number.to_string()]);
                computed += &syntax::line_ends(&rest[at..rest.len() - after.len()]);
                rest = after;
            }
            None => {
                computed.push_str(&rest[..at + 1]);
                rest = &rest[at + 1..];
            }
        }
    }
    computed + rest
}

fn evaluate(context: &Arc<Context>, text: &str) -> Option<i128> {
    let text = text.trim();
    for operators in ["+-", "*/"] {
        let is_binary = |&(start, end): &(usize, usize)| {
            let ends_operand = |last: char| last.is_ascii_alphanumeric() || last == ')';
            operators.contains(&text[start..end])
                && text[..start].trim_end().ends_with(ends_operand)
        };
        if let Some((start, end)) = syntax::outer(text).filter(is_binary).last() {
            let left = evaluate(context, &text[..start])?;
            let right = evaluate(context, &text[end..])?;
            return match &text[start..end] {
                "+" => left.checked_add(right),
                "-" => left.checked_sub(right),
                "*" => left.checked_mul(right),
                _ => left.checked_div(right),
            };
        }
    }
    let ty = |text| parse_type(context, text).ok();
    match syntax::group(text, '(') {
        Some(["" | "#", inside, ""]) => evaluate(context, inside),
        Some(["width", inside, ""]) => {
            let width = context.storage_width(context.element_type(ty(inside)?));
            width.map(i128::from)
        }
        Some(["rank", inside, ""]) => Some(context.shape(ty(inside)?)?.len() as i128),
        Some(["max", inside, ""]) => {
            let mut numbers = syntax::list(inside).into_iter();
            numbers.try_fold(i128::MIN, |most, text| {
                Some(most.max(evaluate(context, text)?))
            })
        }
        // A variable may hold a whole attribute, as `17 : i32`.
        _ => text.split(':').next()?.trim().parse().ok(),
    }
}
