//! The definition of a dialect, and of its types and attributes.

use crate::family::Family;
use crate::{
    AttrConstraint, Attribute, Context, EnumDef, FoldRule, MaterializeFn, OpParser, ParseResult,
    Type,
};

/// A type or attribute of a dialect. It is written as its name, then any parameters in `<>`.
#[derive(Clone, Copy)]
pub struct ParametricDef {
    /// The dialect and the mnemonic, as in `ub.poison`.
    pub name: &'static str,
    pub parameters: &'static [AttrConstraint],
    /// What an array of all the parameters must meet, where they depend on each other.
    pub together: AttrConstraint,
}

impl ParametricDef {
    /// A type or attribute with one parameter for each constraint.
    pub const fn new(name: &'static str, parameters: &'static [AttrConstraint]) -> Self {
        Self {
            name,
            parameters,
            together: AttrConstraint::Any,
        }
    }

    /// Checks the parameters of one such type or attribute. The error follows its name.
    pub fn check(
        &self,
        context: &crate::Context,
        parameters: &[crate::Attribute],
    ) -> Result<(), String> {
        if parameters.len() != self.parameters.len() {
            return Err(format!(
                "takes {} parameters, not {}",
                self.parameters.len(),
                parameters.len()
            ));
        }
        for (index, (constraint, &value)) in self.parameters.iter().zip(parameters).enumerate() {
            if !constraint.accepts(context, value) {
                return Err(format!(
                    "needs parameter #{index} to be {constraint}, but it is `{}`",
                    context.display_attr(value)
                ));
            }
        }
        if !self
            .together
            .accepts(context, context.array_attr(parameters))
        {
            return Err(format!("needs its parameters to be {}", self.together));
        }
        Ok(())
    }
}

/// Hooks for a dialect whose types are not written as a list of attributes.
#[derive(Clone, Copy)]
pub struct TypeSyntax {
    /// Reads what follows a mnemonic. For one that it does not know, it reads and gives nothing.
    pub parse: fn(&mut OpParser, mnemonic: &str) -> ParseResult<Option<Type>>,
    /// The text that follows the full name of a type with these parameters.
    pub print: fn(&Context, name: &str, parameters: &[Attribute]) -> String,
}

/// A namespace of ops, types and attributes. What it does not define is read as unknown.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub name: &'static str,
    /// The dialects whose ops its folds and patterns may create.
    pub dependencies: &'static [&'static str],
    /// The enums that are attributes of their own.
    pub enums: &'static [&'static EnumDef],
    pub attributes: &'static [ParametricDef],
    pub types: &'static [ParametricDef],
    /// Reads and prints all its types, in place of `types`.
    pub type_syntax: Option<TypeSyntax>,
    /// Whether the generator builds its ops from their definitions.
    pub is_generated: bool,
    /// The kinds of program that its recipes write.
    pub families: &'static [Family],
    /// Chooses the ops for the constants that its ops fold to.
    pub materialize: Option<MaterializeFn>,
    /// Tried on any of its ops that neither its own folds nor its traits' changed.
    pub folds: &'static [FoldRule],
}

impl Dialect {
    /// A dialect with nothing in it yet.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            dependencies: &[],
            enums: &[],
            attributes: &[],
            types: &[],
            type_syntax: None,
            is_generated: true,
            families: &[],
            materialize: None,
            folds: &[],
        }
    }

    setters! {
        /// Names the dialects that are loaded with this one.
        depends_on(dependencies: &'static [&'static str]) => dependencies = dependencies;
        /// Says which op stands for a constant.
        materialize(hook: MaterializeFn) => materialize = Some(hook);
        /// Lists the folds that serve all its ops.
        folds(folds: &'static [FoldRule]) => folds = folds;
        /// Lists its enum attributes.
        enums(enums: &'static [&'static EnumDef]) => enums = enums;
        /// Lists its other attributes.
        attributes(attributes: &'static [ParametricDef]) => attributes = attributes;
        /// Lists its types.
        types(types: &'static [ParametricDef]) => types = types;
        /// Gives its types a syntax of their own.
        type_syntax(syntax: TypeSyntax) => type_syntax = Some(syntax);
        /// Lists its families of generated programs.
        families(families: &'static [Family]) => families = families;
        /// Keeps its ops out of generated programs, apart from those that a family writes.
        not_generated() => is_generated = false;
    }
}
