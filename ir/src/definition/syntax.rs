//! The custom form of an op.

use crate::{Module, Op, OpParser, OpPrinter, OpState, ParseResult, Slot};

/// Reads the custom form of an op.
pub type ParseFn = fn(&mut OpParser, &mut OpState) -> ParseResult<()>;
type PrintFn = fn(&mut OpPrinter, &Module, Op);

/// How an op is written after its name.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// It has only the generic form.
    Generic,
    /// A sequence of pieces. Types that it leaves out follow from the definition.
    Format(&'static [Piece]),
    /// A hook that reads a custom form. The op is printed in generic form.
    ReadOnly(ParseFn),
    /// Hooks. `parse` fills in all but the kind and the position; `print` sees only verified ops.
    Custom { parse: ParseFn, print: PrintFn },
}

/// A [`Syntax::Format`], written much as TableGen's `assemblyFormat` is. Each entry is a [`Piece`]
/// without its prefix, or a string for a token.
#[macro_export]
macro_rules! assembly_format {
    (@piece $token:literal) => { $crate::Piece::Token($token) };
    (@piece $piece:expr) => { $piece };
    ($($piece:expr),* $(,)?) => {{
        #[allow(unused_imports)]
        use $crate::{Piece::*, Slot::*};
        $crate::Syntax::Format(&[$($crate::assembly_format!(@piece $piece)),*])
    }};
}

/// One step of a [`Syntax::Format`]. Spaces fall where TableGen's `assemblyFormat` puts them.
#[derive(Clone, Copy, Debug)]
pub enum Piece {
    /// Every operand, with commas between them.
    Operands,
    /// The operands of one group, with commas between them.
    OperandGroup(usize),
    /// The property at this position: an integer-stored or spaced enum as its case, a bracketed
    /// enum as `<case>`, a dense array as `[1, 2]`, and anything else as an attribute.
    Property(usize),
    /// The properties that have a keyword and are present, in the order of the definition.
    Modifiers,
    /// The attributes that no other piece writes, as `{name = value}`, if there are any.
    AttrDict,
    /// Punctuation or a keyword.
    Token(&'static str),
    /// A space where there would be none, as before `[`.
    Space,
    /// No space where there would be one, as before the `:` of `offset:`.
    NoSpace,
    /// The types of a group, with commas between them.
    TypeOf(Slot),
    /// Pieces that appear only if their first, an operand piece, has operands.
    IfOperands(&'static [Piece]),
    /// Pieces that start with a token, and appear only if they have operands or a property to write.
    IfPresent(&'static [Piece]),
    /// `[1, %i]`, from a group of operands and the position of a property. That is a dense array of
    /// the numbers, with [`DYNAMIC`](crate::DYNAMIC) in the place of each operand.
    Mixed(usize, usize),
    /// The region at this position, with its arguments and terminators. Regions come in order.
    Region(usize),
    /// `(operand types) -> result types`, for an op with at most one group of results.
    FunctionalType,
}

impl Syntax {
    /// Short for [`Syntax::Custom`].
    pub const fn custom(parse: ParseFn, print: PrintFn) -> Self {
        Self::Custom { parse, print }
    }

    /// `%a, %b modifiers {attributes} : type`, with the type of the first operand.
    pub const OPERAND_TYPE: Self = assembly_format! {
        Operands, Modifiers, AttrDict, ":", TypeOf(Operand(0)),
    };

    /// `%a, %b modifiers {attributes}`, where the definition fixes every type.
    pub const NO_TYPE: Self = assembly_format! { Operands, Modifiers, AttrDict };

    /// `%a modifiers {attributes} : type to type`.
    pub const CAST: Self = assembly_format! {
        Operands, Modifiers, AttrDict, ":", TypeOf(Operand(0)), "to", TypeOf(Result(0)),
    };

    /// `predicate, %a, %b modifiers {attributes} : type`.
    pub const COMPARE: Self = assembly_format! {
        Property(0), ",", Operands, Modifiers, AttrDict, ":", TypeOf(Operand(0)),
    };

    /// `{attributes} %a, %b : type, type`, with nothing after the attributes if there is no operand.
    pub const RETURN: Self = assembly_format! {
        AttrDict, IfOperands(&[Operands, Token(":"), TypeOf(Operand(0))]),
    };
}
