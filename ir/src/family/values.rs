//! Types and values, with what a recipe knows of them beyond their text.

use std::fmt::{self, Display, Write};

/// A size, stride or offset. Its value is known to recipes even where the type says `?`.
/// A dynamic size of a vector is scalable, and its value is the least that it can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub value: i64,
    pub is_dynamic: bool,
}

impl Extent {
    pub const fn fixed(value: i64) -> Self {
        Self {
            value,
            is_dynamic: false,
        }
    }

    pub const fn dynamic(value: i64) -> Self {
        Self {
            value,
            is_dynamic: true,
        }
    }
}

impl std::ops::Add for Extent {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            value: self.value + other.value,
            is_dynamic: self.is_dynamic || other.is_dynamic,
        }
    }
}

impl std::ops::Mul for Extent {
    type Output = Self;

    /// As in MLIR's inference of types, a static zero makes the product static.
    fn mul(self, other: Self) -> Self {
        let is_zero = [self, other].contains(&Self::fixed(0));
        Self {
            value: self.value * other.value,
            is_dynamic: !is_zero && (self.is_dynamic || other.is_dynamic),
        }
    }
}

impl Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_dynamic {
            true => f.write_char('?'),
            false => self.value.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    Vector,
    Tensor,
    MemRef,
}

/// Where the cells of a memref lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    Identity,
    Strided {
        offset: Extent,
        strides: Vec<Extent>,
    },
    /// The text of an affine map.
    Map(&'static str),
}

/// A type, which displays as MLIR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ty {
    pub kind: Kind,
    /// The text of a scalar type.
    pub element: &'static str,
    pub sizes: Vec<Extent>,
    pub layout: Layout,
}

impl Ty {
    pub const INDEX: Ty = Ty::scalar("index");
    pub const BOOL: Ty = Ty::scalar("i1");

    pub const fn scalar(element: &'static str) -> Ty {
        Ty {
            kind: Kind::Scalar,
            element,
            sizes: Vec::new(),
            layout: Layout::Identity,
        }
    }

    pub fn new(kind: Kind, sizes: impl IntoIterator<Item = Extent>, element: &'static str) -> Ty {
        Ty {
            kind,
            element,
            sizes: sizes.into_iter().collect(),
            layout: Layout::Identity,
        }
    }

    /// A type with static sizes.
    pub fn fixed(kind: Kind, shape: &[i64], element: &'static str) -> Ty {
        Ty::new(kind, shape.iter().copied().map(Extent::fixed), element)
    }

    pub fn element_type(&self) -> Ty {
        Ty::scalar(self.element)
    }

    pub fn rank(&self) -> usize {
        self.sizes.len()
    }

    /// The actual sizes.
    pub fn shape(&self) -> Vec<i64> {
        self.sizes.iter().map(|size| size.value).collect()
    }

    pub fn is_static(&self) -> bool {
        self.sizes.iter().all(|size| !size.is_dynamic)
    }

    pub fn is_float(&self) -> bool {
        self.element.starts_with(['f', 'b'])
    }

    /// The offset and the strides, unless the layout is a map.
    pub fn strides(&self) -> Option<(Extent, Vec<Extent>)> {
        match &self.layout {
            Layout::Identity => {
                let mut strides = vec![Extent::fixed(1); self.rank()];
                for axis in (1..self.rank()).rev() {
                    strides[axis - 1] = strides[axis] * self.sizes[axis];
                }
                Some((Extent::fixed(0), strides))
            }
            Layout::Strided { offset, strides } => Some((*offset, strides.clone())),
            Layout::Map(_) => None,
        }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.kind {
            Kind::Scalar => return f.write_str(self.element),
            Kind::Vector => "vector<",
            Kind::Tensor => "tensor<",
            Kind::MemRef => "memref<",
        })?;
        self.sizes.iter().try_for_each(|size| match self.kind {
            Kind::Vector if size.is_dynamic => write!(f, "[{}]x", size.value),
            _ => write!(f, "{size}x"),
        })?;
        f.write_str(self.element)?;
        match &self.layout {
            Layout::Identity => {}
            Layout::Strided { offset, strides } => {
                write!(f, ", strided<[{}], offset: {offset}>", list(strides))?
            }
            Layout::Map(map) => write!(f, ", affine_map<{map}>")?,
        }
        f.write_char('>')
    }
}

/// How affine expressions may use an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    None,
    Dimension,
    Symbol,
}

/// A value, which displays as its name. Two are equal if they are the same value.
#[derive(Clone, Debug)]
pub struct Var {
    pub(super) number: u32,
    pub ty: Ty,
    /// The least and the greatest number that an index can be, if those are known.
    pub range: Option<(i64, i64)>,
    pub role: Role,
    /// One bit for each allocation or argument that a memref may point into.
    pub blocks: u64,
    /// The dictionary that follows its type, if it is an argument of the function.
    pub(super) attributes: &'static str,
}

impl Var {
    pub fn within(self, least: i64, greatest: i64) -> Var {
        Var {
            range: Some((least, greatest)),
            ..self
        }
    }

    pub fn with_role(self, role: Role) -> Var {
        Var { role, ..self }
    }

    pub fn with_attributes(self, attributes: &'static str) -> Var {
        Var { attributes, ..self }
    }

    /// This memref, as a view of any of `sources`.
    pub fn viewing(self, sources: &[&Var]) -> Var {
        let blocks = sources.iter().fold(0, |all, source| all | source.blocks);
        Var { blocks, ..self }
    }

    /// Whether two memrefs may share cells even if no two arguments overlap.
    pub fn may_alias(&self, other: &Var) -> bool {
        self.blocks & other.blocks != 0
    }

    /// Whether this is an index that always lies from `least` to `greatest`.
    pub fn is_within(&self, least: i64, greatest: i64) -> bool {
        self.range
            .is_some_and(|(low, high)| least <= low && high <= greatest)
    }

    /// `%name: type`, as in a list of block arguments.
    pub fn declaration(&self) -> String {
        format!("{self}: {}", self.ty)
    }

    /// How often `text` names this value.
    pub(super) fn count_in(&self, text: &str) -> usize {
        let name = self.to_string();
        let ends = text
            .match_indices(&name)
            .map(|(start, _)| start + name.len());
        ends.filter(|&end| !text[end..].starts_with(|next: char| next.is_ascii_digit()))
            .count()
    }
}

impl PartialEq for Var {
    fn eq(&self, other: &Var) -> bool {
        self.number == other.number
    }
}

impl Display for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%v{}", self.number)
    }
}

/// The items, with commas between them.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut text = String::new();
    for (position, item) in items.into_iter().enumerate() {
        let comma = if position == 0 { "" } else { ", " };
        write!(text, "{comma}{item}").expect("a string takes any text");
    }
    text
}

/// The types of the values, with commas between them.
pub fn types_of<'a>(values: impl IntoIterator<Item = &'a Var>) -> String {
    list(values.into_iter().map(|value| &value.ty))
}
