//! The parts of an op's definition: groups of values, properties and regions.

use crate::{AttrConstraint, Attribute, Context, EnumDef, Release, TypeConstraint};

/// The property that says how many operands are in each group.
pub const OPERAND_SEGMENT_SIZES: &str = "operandSegmentSizes";
/// The property that says how many results are in each group.
pub const RESULT_SEGMENT_SIZES: &str = "resultSegmentSizes";

/// How many values are in a group.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arity {
    Single,
    Optional,
    Variadic,
}

/// A group of operands or results, by its position in the definition.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Slot {
    Operand(usize),
    Result(usize),
}

/// How the types of a group follow from another part of the op.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TypeRelation {
    /// The type of a single value; or, of a variadic group, its types one by one.
    SameAs(Slot),
    /// `i1` in the shape of that value.
    BoolOfShape(Slot),
    /// The element type of that value.
    ElementOf(Slot),
    /// The type of the property with this name.
    OfProperty(&'static str),
}

/// A group of operands or results.
#[derive(Clone, Copy)]
pub struct ValueDef {
    pub name: &'static str,
    pub arity: Arity,
    pub constraint: TypeConstraint,
    pub relation: Option<TypeRelation>,
}

impl ValueDef {
    /// Exactly one value.
    pub const fn single(name: &'static str, constraint: TypeConstraint) -> Self {
        Self {
            name,
            arity: Arity::Single,
            constraint,
            relation: None,
        }
    }

    /// One value or none.
    pub const fn optional(name: &'static str, constraint: TypeConstraint) -> Self {
        Self {
            arity: Arity::Optional,
            ..Self::single(name, constraint)
        }
    }

    /// Any number of values.
    pub const fn variadic(name: &'static str, constraint: TypeConstraint) -> Self {
        Self {
            arity: Arity::Variadic,
            ..Self::single(name, constraint)
        }
    }

    /// Ties the group's types to another part of the op.
    pub const fn related(self, relation: TypeRelation) -> Self {
        Self {
            relation: Some(relation),
            ..self
        }
    }

    /// Gives the group the type of another.
    pub const fn same_as(self, slot: Slot) -> Self {
        self.related(TypeRelation::SameAs(slot))
    }
}

type DefaultFn = fn(&Context, &PropertyDef) -> Attribute;

/// Whether an op must have a property.
#[derive(Clone, Copy)]
pub enum Presence {
    Required,
    Optional,
    /// Absent means this value. An op never stores its default, so equal ops have equal attributes.
    Default(DefaultFn),
}

/// An attribute that belongs to an op's definition.
#[derive(Clone, Copy)]
pub struct PropertyDef {
    pub name: &'static str,
    pub constraint: AttrConstraint,
    pub presence: Presence,
    /// Set if [`Piece::Modifiers`](crate::Piece::Modifiers) writes the property: a unit as the
    /// keyword alone (`exact`), an enum as `keyword<value>`, or as its bare case if this is empty.
    pub keyword: Option<&'static str>,
    /// The first release in which the op has it.
    pub since: Release,
}

impl PropertyDef {
    /// A property that every op of the kind has.
    pub const fn required(name: &'static str, constraint: AttrConstraint) -> Self {
        Self {
            name,
            constraint,
            presence: Presence::Required,
            keyword: None,
            since: Release::Mlir22,
        }
    }

    /// A property that may be absent.
    pub const fn optional(name: &'static str, constraint: AttrConstraint) -> Self {
        Self {
            presence: Presence::Optional,
            ..Self::required(name, constraint)
        }
    }

    /// A flag that is present or absent, written as `keyword`.
    pub const fn unit(name: &'static str, keyword: &'static str) -> Self {
        Self::optional(name, AttrConstraint::Unit).keyword(keyword)
    }

    /// A set of flags that is empty by default, written as `keyword<flags>`.
    pub const fn flags(name: &'static str, keyword: &'static str, def: &'static EnumDef) -> Self {
        Self::optional(name, AttrConstraint::Enum(def))
            .keyword(keyword)
            .default_value(|context, property| {
                context.enum_attr(property.enum_def().expect("flags are an enum"), 0)
            })
    }

    setters! {
        /// Sets the field [`keyword`](Self#structfield.keyword).
        keyword(keyword: &'static str) => keyword = Some(keyword);
        /// Says that the op lacks it in earlier releases.
        since(release: Release) => since = release;
        /// Gives the property a value for when it is absent.
        default_value(make: DefaultFn) => presence = Presence::Default(make);
    }

    /// The value that stands when the property is absent.
    pub fn default_attr(&self, context: &Context) -> Option<Attribute> {
        match self.presence {
            Presence::Default(make) => Some(make(context, self)),
            Presence::Required | Presence::Optional => None,
        }
    }

    /// The type that a custom form leaves out, because the property can have no other.
    pub(crate) fn implied_type(&self, context: &Context) -> Option<crate::Type> {
        match self.constraint {
            AttrConstraint::Integer(types) => types.only_type(context),
            _ => None,
        }
    }

    /// Every value of a flag, boolean or enum, where `None` is its absence. Others have too many.
    pub fn all_values(&self, context: &Context) -> Option<Vec<Option<Attribute>>> {
        let present = match self.constraint {
            AttrConstraint::Unit => vec![Attribute::UNIT],
            AttrConstraint::Integer(TypeConstraint::Bool) => {
                vec![Attribute::FALSE, Attribute::TRUE]
            }
            AttrConstraint::Enum(def) => def
                .all_values()?
                .into_iter()
                .map(|value| context.enum_attr(def, value))
                .collect(),
            _ => return None,
        };
        let absent = matches!(self.presence, Presence::Optional).then_some(None);
        Some(
            absent
                .into_iter()
                .chain(present.into_iter().map(Some))
                .collect(),
        )
    }

    /// The enum that the property holds, if it holds one.
    pub const fn enum_def(&self) -> Option<&'static EnumDef> {
        match self.constraint {
            AttrConstraint::Enum(def) => Some(def),
            _ => None,
        }
    }
}

/// A region of an op, or a run of them.
#[derive(Clone, Copy, Debug)]
pub struct RegionDef {
    pub name: &'static str,
    pub min_blocks: usize,
    pub max_blocks: usize,
    /// Whether this stands for any number of regions. Only the last entry may.
    pub is_variadic: bool,
    /// Whether ops may use values that are defined after them.
    pub is_graph: bool,
}

impl RegionDef {
    /// A region with any number of blocks.
    pub const fn any(name: &'static str) -> Self {
        Self {
            name,
            min_blocks: 0,
            max_blocks: usize::MAX,
            is_variadic: false,
            is_graph: false,
        }
    }

    /// A region with exactly one block.
    pub const fn single_block(name: &'static str) -> Self {
        Self {
            min_blocks: 1,
            ..Self::at_most_one_block(name)
        }
    }

    /// A region that is empty or has one block.
    pub const fn at_most_one_block(name: &'static str) -> Self {
        Self {
            max_blocks: 1,
            ..Self::any(name)
        }
    }

    setters! {
        /// Makes this stand for any number of regions.
        variadic() => is_variadic = true;
        /// Makes this a graph region.
        graph() => is_graph = true;
    }
}
