//! Reads values from text. `docs/testing.md` has the syntax.

use foldcheck_numbers::{Bits, Signedness};

use super::grid::{cell_count, nth_index};
use super::{Array, Concrete, Given, Index, Input, InputTypes, Kind, Pattern, ValueType};
use crate::{Element, Extent, Layout};

/// Lists and structs may nest this deeply.
const MAX_NESTING: usize = 64;

/// Why text is not a value of some type.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LiteralError {
    #[error("`{text}`: {reason}")]
    Element { text: String, reason: String },
    #[error("expected a list of {expected} elements in brackets, found {found}")]
    Count { expected: usize, found: usize },
    #[error("the brackets do not match")]
    Brackets,
    #[error("expected {expected}, found `{found}`")]
    Expected {
        expected: &'static str,
        found: String,
    },
    #[error("the rows of the list have different lengths")]
    Ragged,
    #[error("the sizes {0:?} do not fit the type, or the strides do not fit them")]
    Shape(Vec<u64>),
    #[error("the type has another offset or other strides")]
    Layout,
    #[error("the cell {0:?} is outside the sizes")]
    Outside(Vec<u64>),
    #[error("its addresses do not fit in `index`")]
    TooLarge,
    #[error("only memrefs and pointers have strides, an offset or a block")]
    NotMemory,
}

/// Why some texts are not an [`Input`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InputError {
    /// With the number of values that were given.
    #[error("another number of values than {0} is needed")]
    Count(usize),
    /// With the position among [`InputTypes::values`].
    #[error("bad value: {1}")]
    Value(usize, LiteralError),
    #[error("bad value for {0}: {1}")]
    Setting(String, LiteralError),
    #[error("the function uses no mutable global {0}")]
    NoSuchGlobal(String),
}

type Parsed<T> = Result<T, LiteralError>;

/// The entries of a list in order, however it is nested.
#[derive(Default)]
struct List<'t> {
    entries: Vec<&'t str>,
    /// The length of the first list at each depth.
    lengths: Vec<Option<u64>>,
    is_ragged: bool,
}

struct Reader<'t> {
    rest: &'t str,
    vscale: u64,
}

impl<'t> Reader<'t> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_start().strip_prefix(token);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn expected<T>(&self, expected: &'static str) -> Parsed<T> {
        let found = self.rest.trim().chars().take(20).collect();
        Err(LiteralError::Expected { expected, found })
    }

    fn finish<T>(&self, value: T) -> Parsed<T> {
        match self.rest.trim() {
            "" => Ok(value),
            rest if rest.starts_with(']') => Err(LiteralError::Brackets),
            _ => self.expected("the end of the value"),
        }
    }

    /// A number, a name, or a complex number in parentheses. It may be empty.
    fn word(&mut self) -> &'t str {
        let rest = self.rest.trim_start();
        let end = match rest.starts_with('(') {
            true => rest.find(')').map(|close| close + 1),
            false => rest.find(|c: char| c.is_whitespace() || "[]{}(),=".contains(c)),
        };
        let word;
        (word, self.rest) = rest.split_at(end.unwrap_or(rest.len()));
        word
    }

    fn number<T: std::str::FromStr>(&mut self) -> Parsed<T> {
        let start = self.rest;
        self.word().parse().or_else(|_| {
            self.rest = start;
            self.expected("a whole number in range")
        })
    }

    fn numbers<T: std::str::FromStr>(&mut self, [open, close]: [&str; 2]) -> Parsed<Vec<T>> {
        if !self.eat(open) {
            return self.expected("a list of numbers");
        }
        let mut numbers = Vec::new();
        while !self.eat(close) {
            numbers.push(self.number()?);
            self.eat(",");
        }
        Ok(numbers)
    }

    /// The rest of a list whose `[` has been read.
    fn list(&mut self, list: &mut List<'t>, depth: usize) -> Parsed<()> {
        list.lengths.resize(list.lengths.len().max(depth + 1), None);
        let mut length = 0;
        while !self.eat("]") {
            if depth < MAX_NESTING && self.eat("[") {
                self.list(list, depth + 1)?;
            } else {
                list.is_ragged |= list.lengths.len() > depth + 1;
                list.entries.push(
                    Some(self.word())
                        .filter(|word| !word.is_empty())
                        .ok_or(LiteralError::Brackets)?,
                );
            }
            length += 1;
            self.eat(",");
        }
        list.is_ragged |= *list.lengths[depth].get_or_insert(length) != length;
        Ok(())
    }

    /// Appends the leaves of a value of `ty`.
    fn value(&mut self, ty: &ValueType, leaves: &mut Vec<Given>) -> Parsed<()> {
        let layout = ty.layout;
        let given = match layout.extent {
            Extent::Fields(_) if self.eat("poison") => {
                leaves.extend(
                    ty.leaves()
                        .iter()
                        .map(|leaf| Given::Lanes(poison(leaf.layout))),
                );
                return Ok(());
            }
            Extent::Fields(fields) => {
                if !self.eat("{") {
                    return self.expected("the fields of a struct in braces");
                }
                for &field in fields {
                    self.value(&field.into(), leaves)?;
                    self.eat(",");
                }
                return if self.eat("}") {
                    Ok(())
                } else {
                    self.expected("`}`")
                };
            }
            Extent::Pointer(_) if self.eat("null") => Given::Lanes(
                layout
                    .lanes()
                    .map(|lane| Some(Bits::zero(lane.width())))
                    .collect(),
            ),
            Extent::Pointer(_) | Extent::Fixed(_) if self.eat("poison") => {
                Given::Lanes(poison(layout))
            }
            Extent::Scalar => {
                Given::Lanes(Concrete::from_iter([layout.element.parse(self.word())?]))
            }
            Extent::Fixed(expected) => Given::Lanes(self.vector(layout.element, expected)?),
            _ => self.array(ty)?.into(),
        };
        leaves.push(given);
        Ok(())
    }

    fn vector(&mut self, element: Element, expected: usize) -> Parsed<Concrete> {
        let mut list = List::default();
        if !self.eat("[") {
            return Err(LiteralError::Count { expected, found: 1 });
        }
        self.list(&mut list, 0)?;
        // As in a dense attribute, one entry stands for all.
        if let [splat] = list.entries[..] {
            list.entries.resize(expected, splat);
        }
        match list.entries.len() {
            found if found != expected => Err(LiteralError::Count { expected, found }),
            _ => list
                .entries
                .iter()
                .map(|text| element.parse(text))
                .collect(),
        }
    }

    fn array(&mut self, ty: &ValueType) -> Parsed<Array> {
        let (element, mut list) = (ty.element(), List::default());
        let mut array = Array::new(Vec::new(), Pattern::Splat(Bits::zero(element.width())));
        let is_list = self.eat("[");
        if is_list {
            self.list(&mut list, 0)?;
        } else if self.eat("poison") {
            array.pattern = Pattern::Poison;
        } else {
            let (start, name) = (self.rest, self.word());
            let pattern = self
                .numbers(["(", ")"])
                .ok()
                .and_then(|numbers| Pattern::parse(name, &numbers));
            let Some(pattern) = pattern else {
                self.rest = start;
                return self.expected("a list in brackets, or a pattern such as `count(1)`");
            };
            array.pattern = pattern;
        }
        let (sizes, offset) = self.modifiers(&mut array, element)?;
        array.sizes = match sizes {
            Some(sizes) => sizes,
            None => infer_sizes(&list, ty, self.vscale)?,
        };
        array.offset = offset.unwrap_or(0);
        array.check(ty, self.vscale)?;
        let is_placed = array.strides.is_some()
            || offset.is_some()
            || array.block.is_some()
            || array.base | array.capacity != 0;
        if is_placed && ty.kind() == Some(Kind::Tensor) {
            return Err(LiteralError::NotMemory);
        }
        let (own_offset, own_strides) = array.layout(ty);
        if offset.is_some_and(|offset| offset != own_offset)
            || array
                .strides
                .as_ref()
                .is_some_and(|strides| *strides != own_strides)
        {
            return Err(LiteralError::Layout);
        }
        let sizes = array.grid(ty).sizes;
        let is_inside = |index: &&Index| {
            index.len() == sizes.len() && index.iter().zip(&sizes).all(|(index, size)| index < size)
        };
        if let Some(index) = array.cells.keys().find(|index| !is_inside(index)) {
            return Err(LiteralError::Outside(index.to_vec()));
        }
        match (&list.entries[..], cell_count(&sizes) as usize) {
            _ if !is_list => {}
            ([splat], 0 | 2..) => {
                array.pattern = element
                    .parse(splat)?
                    .map_or(Pattern::Poison, Pattern::Splat)
            }
            (entries, expected) if entries.len() != expected => {
                return Err(LiteralError::Count {
                    expected,
                    found: entries.len(),
                });
            }
            (entries, _) => {
                for (position, text) in (0..).zip(entries) {
                    let value = element.parse(text)?;
                    array
                        .cells
                        .entry(nth_index(&sizes, position))
                        .or_insert(value);
                }
            }
        }
        Ok(array)
    }

    /// Reads what follows the contents. Gives the sizes and the offset, if they are there.
    fn modifiers(
        &mut self,
        array: &mut Array,
        element: Element,
    ) -> Parsed<(Option<Vec<u64>>, Option<i64>)> {
        let (mut sizes, mut offset) = (None, None);
        loop {
            let start = self.rest;
            match self.word() {
                "sizes" => sizes = Some(self.numbers(["[", "]"])?),
                "strides" => array.strides = Some(self.numbers(["[", "]"])?),
                "offset" => offset = Some(self.number()?),
                "block" => array.block = Some(self.number()?),
                "base" => array.base = self.number()?,
                "capacity" => array.capacity = self.number()?,
                "with" => {
                    let index = self.numbers(["[", "]"])?;
                    if !self.eat("=") {
                        return self.expected("`=`");
                    }
                    array
                        .cells
                        .insert(index.into(), element.parse(self.word())?);
                }
                _ => {
                    self.rest = start;
                    return Ok((sizes, offset));
                }
            }
        }
    }
}

/// The sizes of a value of `ty` that is written as `list`: by its nesting, or else by its length.
fn infer_sizes(list: &List<'_>, ty: &ValueType, vscale: u64) -> Parsed<Vec<u64>> {
    let mut nested = Vec::from_iter(list.lengths.iter().flatten().copied());
    let count = list.entries.len() as u64;
    if list.is_ragged || !nested.is_empty() && cell_count(&nested) != count {
        return Err(LiteralError::Ragged);
    }
    let is_single = count == 1 || nested.is_empty();
    let is_nested = nested.len() > 1;
    nested.truncate(
        nested
            .len()
            .saturating_sub(usize::from(ty.inner.is_some() && is_nested)),
    );
    let Some(shape) = &ty.shape else {
        return Ok(nested);
    };
    if !is_single && is_nested && nested.len() == shape.len() {
        return Ok(nested);
    }
    let fixed = Vec::from_iter(
        shape
            .iter()
            .filter_map(|dim| dim.size(vscale))
            .chain(ty.inner),
    );
    // The last dynamic dimension of a flat list takes all that the static ones leave.
    let mut left = if is_single {
        1
    } else {
        count / cell_count(&fixed).max(1)
    };
    let mut sizes = Vec::new();
    for (dim, size) in shape.iter().enumerate().rev() {
        sizes.push(size.size(vscale).unwrap_or_else(|| match count {
            0 if !is_single => nested.get(dim).copied().unwrap_or(0),
            _ => std::mem::replace(&mut left, 1),
        }));
    }
    sizes.reverse();
    Ok(sizes)
}

fn poison(layout: Layout) -> Concrete {
    layout.lanes().map(|_| None).collect()
}

fn parse_leaves(text: &str, ty: &ValueType, vscale: u64, leaves: &mut Vec<Given>) -> Parsed<()> {
    let mut reader = Reader { rest: text, vscale };
    reader.value(ty, leaves)?;
    reader.finish(())
}

impl Concrete {
    /// Reads what [`Concrete::display`] writes. Also read are unsigned and hexadecimal integers, flat
    /// lists, one entry for all, and patterns. A bare [`Layout`] leaves all sizes to the text.
    pub fn parse(text: &str, ty: impl Into<ValueType>) -> Result<Concrete, LiteralError> {
        let (types, mut input) = (
            InputTypes::new(vec![ty.into()]),
            Input {
                leaves: Vec::new(),
                vscale: 1,
                events: None,
            },
        );
        parse_leaves(text, &types.values[0], input.vscale, &mut input.leaves)?;
        Ok(input.values(&types).values.remove(0))
    }
}

impl Input {
    /// Reads what [`Input::texts`] writes: a text for each value and, anywhere among them, the
    /// settings `vscale=N`, `events=N` and `@global=VALUE`.
    pub fn parse<'t>(
        texts: impl IntoIterator<Item = &'t str>,
        types: &InputTypes,
    ) -> Result<Input, InputError> {
        let mut input = Input {
            leaves: Vec::new(),
            vscale: 1,
            events: None,
        };
        let (mut values, mut globals) = (Vec::new(), vec![Given::Initial; types.globals.len()]);
        for text in texts {
            let bad = |name: &str| {
                let name = name.to_owned();
                move |error| InputError::Setting(name, error)
            };
            let mut reader = Reader {
                rest: text,
                vscale: 1,
            };
            if reader.eat("vscale=") {
                let vscale = reader
                    .number::<std::num::NonZeroU16>()
                    .and_then(|vscale| reader.finish(vscale));
                input.vscale = vscale.map_err(bad("vscale"))?.get().into();
            } else if reader.eat("events=") {
                input.events = Some(
                    reader
                        .number()
                        .and_then(|seed| reader.finish(seed))
                        .map_err(bad("events"))?,
                );
            } else if reader.eat("@") {
                let mut named = types.globals.iter().enumerate();
                let Some((global, name)) = named.find(|(_, name)| reader.eat(&format!("{name}=")))
                else {
                    return Err(InputError::NoSuchGlobal(format!("@{}", reader.word())));
                };
                let array = reader.array(&types.leaves[types.first_global() + global]);
                globals[global] = array
                    .and_then(|array| reader.finish(array))
                    .map_err(bad(&format!("@{name}")))?
                    .into();
            } else {
                values.push(text);
            }
        }
        if values.len() != types.values.len() {
            return Err(InputError::Count(values.len()));
        }
        for (position, (text, ty)) in values.into_iter().zip(&types.values).enumerate() {
            parse_leaves(text, ty, input.vscale, &mut input.leaves)
                .map_err(|error| InputError::Value(position, error))?;
        }
        input.leaves.extend(globals);
        Ok(input)
    }
}

impl Element {
    /// One scalar, or `None` for `poison`.
    fn parse(self, text: &str) -> Parsed<Option<Bits>> {
        let invalid = |reason: &dyn ToString| LiteralError::Element {
            text: text.to_owned(),
            reason: reason.to_string(),
        };
        let bits = match (text, self) {
            ("poison", _) => return Ok(None),
            ("true" | "false", Element::Integer(1)) => Bits::from_bool(text == "true"),
            (_, Element::Integer(_) | Element::Opaque) => {
                Bits::parse(self.width(), text, Signedness::Signless)
                    .map_err(|error| invalid(&error))?
            }
            (_, Element::Float(format)) => format.parse(text).map_err(|error| invalid(&error))?,
            (_, Element::Complex(format)) => {
                let parts = text
                    .strip_prefix('(')
                    .and_then(|text| text.strip_suffix(')')?.split_once(','));
                let (real, imaginary) =
                    parts.ok_or_else(|| invalid(&"expected `(real, imaginary)`"))?;
                let part = |text: &str| format.parse(text.trim()).map_err(|error| invalid(&error));
                part(imaginary)?.concat(&part(real)?)
            }
        };
        Ok(Some(bits))
    }
}
