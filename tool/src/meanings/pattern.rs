//! Matches the text of a type or an attribute against one with [variables](super::variables).
//!
//! It works on text because the parameters of a type with no definition are known only as text.

use super::syntax;
use super::variables::{self, Bindings, DOTS};

#[derive(Clone, Copy)]
enum Atom<'a> {
    Char(char),
    /// A letter or a digit after another, where a space makes two words of one.
    Letter {
        letter: char,
        is_spaced: bool,
    },
    /// A string with its quotes.
    String(&'a str),
    Variable(&'a str),
    /// A variable that continues a word, as in `i#w`.
    Digits(&'a str),
    /// The `?` of a tensor, which any size fits.
    Size,
    /// The `*x` of a tensor, which any shape fits.
    Shape,
}

/// Whether `text` fits `pattern`, but for spaces that change no word or string. Only then does
/// `bindings` gain the new variables.
pub(super) fn bind(pattern: &str, text: &str, bindings: &mut Bindings) -> bool {
    let pattern = variables::replace(pattern, bindings);
    let mut found = Vec::new();
    let fits = fits(&atoms(&pattern), text, &mut found);
    let found = found.into_iter().filter(|_| fits);
    bindings.extend(found.map(|(name, value)| (name.to_owned(), value.to_owned())));
    fits
}

fn atoms(pattern: &str) -> Vec<Atom<'_>> {
    let sizes = pattern.strip_prefix("tensor<").unwrap_or_default();
    let element = sizes.trim_start_matches(|c: char| c.is_ascii_digit() || "?*x ".contains(c));
    let sizes_end = (pattern.len() - element.len()) * usize::from(!sizes.is_empty());
    let mut places = variables::places(pattern).into_iter().peekable();
    let (mut atoms, mut at) = (Vec::new(), 0);
    while let Some(next) = pattern[at..].chars().next() {
        if let Some(place) = places.next_if(|place| place.start == at) {
            let continues_word = pattern[..at].ends_with(|c: char| c.is_alphabetic() && c != 'x');
            at = place.end;
            atoms.push(match continues_word {
                true => Atom::Digits(&pattern[place]),
                false => Atom::Variable(&pattern[place]),
            });
            continue;
        }
        // The `x` of a shape may stand apart from its sizes.
        let is_letter = |c: char| c != 'x' && (c.is_alphanumeric() || c == '_');
        let follows_letter = matches!(
            atoms.last(),
            Some(&(Atom::Char(last) | Atom::Letter { letter: last, .. })) if is_letter(last)
        );
        match next {
            '"' => {
                let end = syntax::string_end(pattern, at);
                atoms.push(Atom::String(&pattern[at..end]));
                at = end;
                continue;
            }
            '?' if at < sizes_end => atoms.push(Atom::Size),
            '*' if at < sizes_end => atoms.push(Atom::Shape),
            'x' if matches!(atoms.last(), Some(Atom::Shape)) => {}
            _ if next.is_whitespace() => {}
            _ if follows_letter && is_letter(next) => atoms.push(Atom::Letter {
                letter: next,
                is_spaced: pattern[..at].ends_with(char::is_whitespace),
            }),
            _ => atoms.push(Atom::Char(next)),
        }
        at += next.len_utf8();
    }
    atoms
}

fn fits<'p, 't>(
    atoms: &[Atom<'p>],
    mut text: &'t str,
    found: &mut Vec<(&'p str, &'t str)>,
) -> bool {
    let after_digits = |text: &'t str| text.trim_start_matches(|c: char| c.is_ascii_digit());
    let after_size = |text: &'t str| match text.strip_prefix(['?', '*']) {
        None => Some(after_digits(text)).filter(|rest| rest.len() < text.len()),
        dynamic => dynamic,
    };
    for (position, &atom) in atoms.iter().enumerate() {
        let has_space = text.starts_with(char::is_whitespace);
        text = text.trim_start();
        let rest = match atom {
            Atom::Char(wanted) => text.strip_prefix(wanted),
            Atom::Letter { letter, is_spaced } => {
                text.strip_prefix(letter).filter(|_| is_spaced == has_space)
            }
            Atom::String(wanted) => text.strip_prefix(wanted),
            Atom::Size => after_size(text).filter(|_| !text.starts_with('*')),
            Atom::Shape => {
                std::iter::successors(Some(text), |&text| after_size(text)?.strip_prefix('x'))
                    .last()
            }
            Atom::Digits(name) | Atom::Variable(name) => {
                let is_list = name.ends_with(DOTS);
                let items = syntax::outer(text).take_while(|&(start, end)| match atom {
                    Atom::Digits(_) => after_digits(&text[start..end]).is_empty(),
                    _ => is_list || text[start..end] != *",",
                });
                let starts_type = text.starts_with(|c: char| c.is_alphabetic() || "!(".contains(c));
                let ends = (is_list.then_some(0).into_iter()).chain(items.map(|(_, end)| end));
                return ends
                    .filter(|_| starts_type || is_list || !name.starts_with('!'))
                    .any(|end| {
                        let (value, known) = (text[..end].trim_end(), found.len());
                        let differs = |&(other, old): &(&str, &str)| other == name && old != value;
                        if found.iter().any(differs) {
                            return false;
                        }
                        found.push((name, value));
                        let fits = fits(&atoms[position + 1..], &text[end..], found);
                        if !fits {
                            found.truncate(known);
                        }
                        fits
                    });
            }
        };
        let Some(rest) = rest else { return false };
        text = rest;
    }
    text.trim().is_empty()
}
