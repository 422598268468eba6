//! The custom form of an op.

use crate::{Module, Op, OpParser, OpPrinter, OpState, ParseResult, Slot};

/// How an op is written after its name.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// It has only the generic form.
    Generic,
    /// A sequence of pieces. Types that it leaves out follow from the definition.
    Format(&'static [Piece]),
    /// A hook that reads a custom form. The op is printed in generic form.
    ReadOnly(fn(&mut OpParser, &mut OpState) -> ParseResult<()>),
    /// Hooks. `parse` fills in all but the kind and the position; `print` sees only verified ops.
    Custom {
        parse: fn(&mut OpParser, &mut OpState) -> ParseResult<()>,
        print: fn(&mut OpPrinter, &Module, Op),
    },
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
    /// The types of a group, with commas between them.
    TypeOf(Slot),
    /// Pieces that appear only if their first, an operand piece, has operands.
    IfOperands(&'static [Piece]),
}

impl Syntax {
    /// `%a, %b modifiers {attributes} : type`, with the type of the first operand.
    pub const OPERAND_TYPE: Self = Self::Format(&[
        Piece::Operands,
        Piece::Modifiers,
        Piece::AttrDict,
        Piece::Token(":"),
        Piece::TypeOf(Slot::Operand(0)),
    ]);

    /// `%a, %b modifiers {attributes}`, where the definition fixes every type.
    pub const NO_TYPE: Self = Self::Format(&[Piece::Operands, Piece::Modifiers, Piece::AttrDict]);

    /// `%a modifiers {attributes} : type to type`.
    pub const CAST: Self = Self::Format(&[
        Piece::Operands,
        Piece::Modifiers,
        Piece::AttrDict,
        Piece::Token(":"),
        Piece::TypeOf(Slot::Operand(0)),
        Piece::Token("to"),
        Piece::TypeOf(Slot::Result(0)),
    ]);

    /// `predicate, %a, %b modifiers {attributes} : type`.
    pub const COMPARE: Self = Self::Format(&[
        Piece::Property(0),
        Piece::Token(","),
        Piece::Operands,
        Piece::Modifiers,
        Piece::AttrDict,
        Piece::Token(":"),
        Piece::TypeOf(Slot::Operand(0)),
    ]);

    /// `{attributes} %a, %b : type, type`, with nothing after the attributes if there is no operand.
    pub const RETURN: Self = Self::Format(&[
        Piece::AttrDict,
        Piece::IfOperands(&[
            Piece::Operands,
            Piece::Token(":"),
            Piece::TypeOf(Slot::Operand(0)),
        ]),
    ]);
}
