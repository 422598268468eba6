//! Attributes: the handle, what it stands for, and how to make and read the common ones.

use foldcheck_numbers::Bits;

use crate::{AffineMap, Context, EnumDef, EnumStorage, Ident, IntegerSet, Type, TypeKind};

/// An interned attribute. [`Context::attr_kind`] says what it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Attribute(u32);

/// The attributes that have the same handle in every context.
impl Attribute {
    pub const EMPTY_DICTIONARY: Attribute = Attribute(0);
    pub const UNIT: Attribute = Attribute(1);
    pub const FALSE: Attribute = Attribute(2);
    pub const TRUE: Attribute = Attribute(3);
}

/// An entry of a dictionary.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct NamedAttr {
    pub name: Ident,
    pub value: Attribute,
}

/// A short list of entries.
pub type NamedAttrs = smallvec::SmallVec<[NamedAttr; 2]>;

/// The structure of an attribute.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum AttrKind {
    Unit,
    /// `value` is as wide as the type, and 64 bits wide for `index`.
    Integer {
        ty: Type,
        value: Bits,
    },
    Float {
        ty: Type,
        bits: Bits,
    },
    String {
        bytes: Box<[u8]>,
        ty: Option<Type>,
    },
    Type(Type),
    Array(Box<[Attribute]>),
    /// Sorted by name.
    Dictionary(Box<[NamedAttr]>),
    /// `@root::@nested`.
    SymbolRef(Box<[Ident]>),
    /// Numbers in row-major order, two for each complex element. A splat holds one element.
    Dense {
        ty: Type,
        values: Box<[Bits]>,
    },
    /// Elements of a type that is not a number. A splat holds one element.
    DenseStrings {
        ty: Type,
        values: Box<[Box<[u8]>]>,
    },
    /// `array<i32: 1, 2>`.
    DenseArray {
        element: Type,
        values: Box<[Bits]>,
    },
    /// Elements kept in the file's resource section. `data` is its bytes as a string attribute, if
    /// the file has them, so that one key with other data is another attribute.
    DenseResource {
        ty: Type,
        key: Ident,
        data: Option<Attribute>,
    },
    /// `indices` and `values` are dense attributes.
    Sparse {
        ty: Type,
        indices: Attribute,
        values: Attribute,
    },
    AffineMap(AffineMap),
    IntegerSet(IntegerSet),
    /// A stride or the offset may be [`DYNAMIC`](crate::DYNAMIC).
    Strided {
        strides: Box<[i64]>,
        offset: i64,
    },
    Location(Location),
    /// `distinct[id]<referenced>`.
    Distinct {
        id: u64,
        referenced: Attribute,
    },
    /// A case or set of flags of an enum that has its own attribute, as `#arith.overflow<nsw>`.
    Enum {
        def: &'static EnumDef,
        value: u64,
    },
    /// An attribute with a [`ParametricDef`](crate::ParametricDef). The name includes the dialect.
    Dialect {
        name: Ident,
        parameters: Box<[Attribute]>,
    },
    /// An attribute without a definition, kept as the text that follows its dialect's name.
    Opaque {
        dialect: Ident,
        body: Box<str>,
        ty: Option<Type>,
    },
}

/// What `loc(...)` holds. Nested locations are attributes too.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Location {
    Unknown,
    /// `file` is a string attribute; `start` and `end` are a line and a column.
    File {
        file: Attribute,
        start: (u32, u32),
        end: (u32, u32),
    },
    Name {
        name: Attribute,
        child: Option<Attribute>,
    },
    CallSite {
        callee: Attribute,
        caller: Attribute,
    },
    Fused {
        metadata: Option<Attribute>,
        parts: Box<[Attribute]>,
    },
}

/// Shrinks `values` to one element of `stride` entries if all elements are the same.
fn compress_splat<T: PartialEq + Clone>(values: &mut Box<[T]>, stride: usize) {
    if values.len() > stride && values[stride..] == values[..values.len() - stride] {
        *values = values[..stride].into();
    }
}

impl Context {
    pub(crate) fn intern_common_attributes(&self) {
        self.dictionary_attr(&[]);
        self.intern_attr(AttrKind::Unit);
        self.i64_attr(Type::I1, 0);
        self.i64_attr(Type::I1, 1);
    }

    /// The handle of an attribute. Dictionaries are sorted and splats compressed first, so that
    /// an attribute has one handle however it was written.
    pub fn intern_attr(&self, mut kind: AttrKind) -> Attribute {
        match &mut kind {
            AttrKind::Dictionary(entries) => {
                entries.sort_by_key(|entry| self.ident_str(entry.name))
            }
            AttrKind::Dense { ty, values }
                if self.shape(*ty).is_some_and(|shape| shape.contains(&0)) =>
            {
                *values = Box::default();
            }
            AttrKind::Dense { ty, values } => compress_splat(values, self.numbers_per_element(*ty)),
            AttrKind::DenseStrings { values, .. } => compress_splat(values, 1),
            _ => {}
        }
        Attribute(self.attributes.intern(kind))
    }

    /// How many numbers make one element of a dense attribute of type `ty`.
    pub(crate) fn numbers_per_element(&self, ty: Type) -> usize {
        match self.type_kind(self.element_type(ty)) {
            TypeKind::Complex(_) => 2,
            _ => 1,
        }
    }

    /// The structure of an attribute.
    #[inline]
    pub fn attr_kind(&self, attr: Attribute) -> &AttrKind {
        self.attributes.get(attr.0)
    }

    /// An attribute of an integer or index type.
    pub fn int_attr(&self, ty: Type, value: Bits) -> Attribute {
        debug_assert_eq!(self.storage_width(ty), Some(value.width()));
        self.intern_attr(AttrKind::Integer { ty, value })
    }

    /// An attribute of an integer or index type, with `value` sign-extended or truncated to fit.
    pub fn i64_attr(&self, ty: Type, value: i64) -> Attribute {
        let width = self.storage_width(ty).expect("an integer or index type");
        self.int_attr(ty, Bits::from_i64(width, value))
    }

    /// `true` or `false`.
    pub fn bool_attr(&self, value: bool) -> Attribute {
        if value {
            Attribute::TRUE
        } else {
            Attribute::FALSE
        }
    }

    /// An attribute of a float type, from its bit pattern.
    pub fn float_attr(&self, ty: Type, bits: Bits) -> Attribute {
        debug_assert_eq!(self.storage_width(ty), Some(bits.width()));
        self.intern_attr(AttrKind::Float { ty, bits })
    }

    /// A dense attribute, from all its elements or from the one element of a splat.
    pub fn dense_attr(&self, ty: Type, values: impl Into<Box<[Bits]>>) -> Attribute {
        self.intern_attr(AttrKind::Dense {
            ty,
            values: values.into(),
        })
    }

    /// The integer, float or splat attribute of type `ty` in which every element is `bits`.
    pub fn splat_attr(&self, ty: Type, bits: Bits) -> Attribute {
        match self.type_kind(ty) {
            TypeKind::Integer { .. } | TypeKind::Index => self.int_attr(ty, bits),
            TypeKind::Float(_) => self.float_attr(ty, bits),
            _ => self.dense_attr(ty, [bits]),
        }
    }

    /// The attribute of a scalar or shaped type with these elements, of which a splat needs one.
    pub fn elements_attr(&self, ty: Type, elements: Vec<Bits>) -> Attribute {
        match &elements[..] {
            [bits] => self.splat_attr(ty, bits.clone()),
            _ => self.dense_attr(ty, elements),
        }
    }

    /// `array<element: values>`, for an integer type `element`.
    pub fn int_array_attr(&self, element: Type, values: &[i64]) -> Attribute {
        let width = self.storage_width(element).expect("an integer type");
        let values = values
            .iter()
            .map(|&value| Bits::from_i64(width, value))
            .collect();
        self.intern_attr(AttrKind::DenseArray { element, values })
    }

    /// A string without a type.
    pub fn string_attr(&self, text: impl AsRef<[u8]>) -> Attribute {
        self.intern_attr(AttrKind::String {
            bytes: text.as_ref().into(),
            ty: None,
        })
    }

    /// A type as an attribute.
    pub fn type_attr(&self, ty: Type) -> Attribute {
        self.intern_attr(AttrKind::Type(ty))
    }

    /// `[elements]`.
    pub fn array_attr(&self, elements: &[Attribute]) -> Attribute {
        self.intern_attr(AttrKind::Array(elements.into()))
    }

    /// A dictionary of entries with distinct names, given in any order.
    pub fn dictionary_attr(&self, entries: &[NamedAttr]) -> Attribute {
        self.intern_attr(AttrKind::Dictionary(entries.into()))
    }

    /// An entry for a dictionary.
    pub fn named(&self, name: &str, value: Attribute) -> NamedAttr {
        NamedAttr {
            name: self.ident(name),
            value,
        }
    }

    /// `@name`.
    pub fn symbol_ref_attr(&self, name: &str) -> Attribute {
        self.intern_attr(AttrKind::SymbolRef([self.ident(name)].into()))
    }

    /// A case or set of flags of an enum, stored as its definition says.
    pub fn enum_attr(&self, def: &'static EnumDef, value: u64) -> Attribute {
        match def.storage {
            EnumStorage::Integer(ty) => self.i64_attr(ty, value as i64),
            EnumStorage::Bracketed | EnumStorage::Spaced => {
                self.intern_attr(AttrKind::Enum { def, value })
            }
        }
    }

    /// An attribute that a dialect defines, by its full name.
    pub fn dialect_attr(&self, name: &str, parameters: &[Attribute]) -> Attribute {
        self.intern_attr(AttrKind::Dialect {
            name: self.ident(name),
            parameters: parameters.into(),
        })
    }

    /// The type of a value that this attribute could be, if it has one.
    pub fn attr_type(&self, attr: Attribute) -> Option<Type> {
        match self.attr_kind(attr) {
            AttrKind::Integer { ty, .. }
            | AttrKind::Float { ty, .. }
            | AttrKind::Dense { ty, .. }
            | AttrKind::DenseStrings { ty, .. }
            | AttrKind::DenseResource { ty, .. }
            | AttrKind::Sparse { ty, .. } => Some(*ty),
            AttrKind::String { ty, .. } | AttrKind::Opaque { ty, .. } => *ty,
            _ => None,
        }
    }

    /// The value of an integer attribute.
    pub fn as_int(&self, attr: Attribute) -> Option<&Bits> {
        match self.attr_kind(attr) {
            AttrKind::Integer { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The value of an integer attribute, read as signed, if it fits.
    pub fn as_i64(&self, attr: Attribute) -> Option<i64> {
        self.as_int(attr)?.to_i64()
    }

    /// The numbers of an integer, float or dense attribute. A splat has one.
    pub fn as_elements(&self, attr: Attribute) -> Option<&[Bits]> {
        match self.attr_kind(attr) {
            AttrKind::Integer { value: bits, .. } | AttrKind::Float { bits, .. } => {
                Some(std::slice::from_ref(bits))
            }
            AttrKind::Dense { values, .. } => Some(values),
            _ => None,
        }
    }

    /// The one number of an integer, float or splat attribute.
    pub fn as_splat(&self, attr: Attribute) -> Option<&Bits> {
        match self.as_elements(attr)? {
            [bits] => Some(bits),
            _ => None,
        }
    }

    /// The values of `array<iN: ...>`, read as signed.
    pub fn as_int_array(&self, attr: Attribute) -> Option<Vec<i64>> {
        match self.attr_kind(attr) {
            AttrKind::DenseArray { element, values } if self.int_width(*element).is_some() => {
                values.iter().map(Bits::to_i64).collect()
            }
            _ => None,
        }
    }

    /// The text of a string attribute, if it is UTF-8.
    pub fn as_str(&self, attr: Attribute) -> Option<&str> {
        match self.attr_kind(attr) {
            AttrKind::String { bytes, .. } => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    /// The type in a type attribute.
    pub fn as_type(&self, attr: Attribute) -> Option<Type> {
        match self.attr_kind(attr) {
            AttrKind::Type(ty) => Some(*ty),
            _ => None,
        }
    }

    /// The elements of an array attribute.
    pub fn as_array(&self, attr: Attribute) -> Option<&[Attribute]> {
        match self.attr_kind(attr) {
            AttrKind::Array(elements) => Some(elements),
            _ => None,
        }
    }

    /// The entries of a dictionary, sorted by name.
    pub fn as_dictionary(&self, attr: Attribute) -> Option<&[NamedAttr]> {
        match self.attr_kind(attr) {
            AttrKind::Dictionary(entries) => Some(entries),
            _ => None,
        }
    }

    /// The name in a symbol reference that is not nested.
    pub fn as_symbol(&self, attr: Attribute) -> Option<&str> {
        match self.attr_kind(attr) {
            AttrKind::SymbolRef(path) if path.len() == 1 => Some(self.ident_str(path[0])),
            _ => None,
        }
    }

    /// The names in a symbol reference, outermost first. Any other attribute has none.
    pub fn symbol_path(&self, attr: Attribute) -> &[Ident] {
        match self.attr_kind(attr) {
            AttrKind::SymbolRef(path) => path,
            _ => &[],
        }
    }

    /// The numbers of a `dense_resource` whose data the file holds, if each fills whole bytes or is
    /// a boolean, and the data has the size of the type.
    pub fn resource_elements(&self, attr: Attribute) -> Option<Vec<Bits>> {
        let AttrKind::DenseResource { ty, data, .. } = *self.attr_kind(attr) else {
            return None;
        };
        let AttrKind::String { bytes, .. } = self.attr_kind(data?) else {
            return None;
        };
        let number = match *self.type_kind(self.element_type(ty)) {
            TypeKind::Complex(part) => part,
            _ => self.element_type(ty),
        };
        let width = self.storage_width(number)?;
        let is_plain =
            matches!(width, 8 | 16 | 32 | 64) || width == 1 && bytes.iter().all(|&byte| byte <= 1);
        let stride = width.div_ceil(8) as usize;
        let size = self
            .element_count(ty)?
            .checked_mul((self.numbers_per_element(ty) * stride) as u64)?;
        let numbers = || {
            bytes
                .chunks(stride)
                .map(|bytes| Bits::from_le_bytes(width, bytes))
        };
        (is_plain && size == bytes.len() as u64).then(|| numbers().collect())
    }

    /// The map in an affine map attribute.
    pub fn as_affine_map(&self, attr: Attribute) -> Option<&AffineMap> {
        match self.attr_kind(attr) {
            AttrKind::AffineMap(map) => Some(map),
            _ => None,
        }
    }

    /// The value of an enum, whichever way it is stored.
    pub fn as_enum(&self, attr: Attribute) -> Option<u64> {
        match self.attr_kind(attr) {
            AttrKind::Enum { value, .. } => Some(*value),
            AttrKind::Integer { value, .. } => value.to_u64(),
            _ => None,
        }
    }

    /// The parameters of `attr`, if it is the dialect attribute with this full name.
    pub(crate) fn as_dialect_attr(&self, attr: Attribute, full_name: &str) -> Option<&[Attribute]> {
        match self.attr_kind(attr) {
            AttrKind::Dialect { name, parameters } if self.ident_str(*name) == full_name => {
                Some(parameters)
            }
            _ => None,
        }
    }

    /// The value called `name` among `entries`.
    pub fn find_attr(&self, entries: &[NamedAttr], name: &str) -> Option<Attribute> {
        entries
            .iter()
            .find(|entry| self.ident_str(entry.name) == name)
            .map(|entry| entry.value)
    }
}
