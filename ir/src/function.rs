//! The syntax and rules that ops with [`Trait::Function`](crate::Trait::Function) share.

use crate::{
    Argument, Attribute, Block, Context, FUNCTION_TYPE, InsertPoint, Module, Op, OpKind, OpParser,
    OpPrinter, OpState, ParseResult, RegionStyle, SYMBOL_NAME, SYMBOL_VISIBILITY, Syntax, Type,
    Types, Value,
};

/// The property that holds a dictionary for each argument of a function.
pub const ARGUMENT_ATTRS: &str = "arg_attrs";
/// The property that holds a dictionary for each result of a function.
pub const RESULT_ATTRS: &str = "res_attrs";

pub(crate) const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

impl Syntax {
    /// `private @name(%a: type {attributes}) -> type attributes {...} { body }`.
    pub const FUNCTION: Self = Self::custom(|parser, state| parser.function(state, None), print);
}

impl Module {
    /// Ends `block` with a `returns` op of `results`, and appends its region to the module as a
    /// public `function` op.
    pub fn finish_function(
        &mut self,
        [function, returns]: [OpKind; 2],
        name: &str,
        block: Block,
        results: &[Value],
    ) -> Op {
        let (context, state) = (self.context().clone(), OpState::new(returns));
        self.create_op_at(InsertPoint::End(block), state.operands(results));
        let region = self.block_region(block).expect("the block is in a region");
        let inputs = self.types_of(self.entry_arguments(region));
        let ty = context.function_type(&inputs, &self.types_of(results));
        let state = OpState::new(function).region(region).attributes(&[
            context.named(SYMBOL_NAME, context.string_attr(name)),
            context.named(FUNCTION_TYPE, context.type_attr(ty)),
        ]);
        self.create_op_at(InsertPoint::End(self.body()), state)
    }
}

/// The arguments or the results in a signature.
#[derive(Default)]
struct Side {
    types: Types,
    dictionaries: smallvec::SmallVec<[Attribute; 4]>,
}

impl Side {
    /// `(type {attributes}, ...)`.
    fn in_parentheses(parser: &mut OpParser) -> ParseResult<Side> {
        let mut side = Side::default();
        parser.list("(", ")", |parser| {
            parser.ty().and_then(|ty| side.push(parser, ty))
        })?;
        Ok(side)
    }

    /// As [`Side::in_parentheses`], or one bare type.
    fn of_results(parser: &mut OpParser) -> ParseResult<Side> {
        if parser.peek("(") {
            return Side::in_parentheses(parser);
        }
        let mut side = Side::default();
        side.types.push(parser.ty()?);
        Ok(side)
    }

    /// Adds `ty`, with the dictionary that follows it, if one does.
    fn push(&mut self, parser: &mut OpParser, ty: Type) -> ParseResult<()> {
        self.types.push(ty);
        self.dictionaries.push(if parser.peek("{") {
            parser.attribute()?
        } else {
            Attribute::EMPTY_DICTIONARY
        });
        Ok(())
    }

    fn store(&self, parser: &OpParser, state: &mut OpState, name: &str) -> ParseResult<()> {
        if self
            .dictionaries
            .iter()
            .all(|&each| each == Attribute::EMPTY_DICTIONARY)
        {
            return Ok(());
        }
        parser.add_attribute(state, name, parser.context().array_attr(&self.dictionaries))
    }
}

/// Makes a dialect's own function type from the builtin one, and whether `...` ends the arguments.
/// It gives nothing for a signature that the dialect cannot have.
type FunctionTypeFn = fn(&Context, Type, is_variadic: bool) -> Option<Type>;

impl OpParser<'_> {
    /// What [`Syntax::FUNCTION`] reads, for an op that may have a function type of its own.
    pub fn function(
        &mut self,
        state: &mut OpState,
        own_type: Option<FunctionTypeFn>,
    ) -> ParseResult<()> {
        let arguments = parse_header(self, state, own_type)?;
        let start = self.position();
        if !self.peek("{") || self.peek("{-#") {
            state.regions.push(self.module().create_region());
            return Ok(());
        }
        let body = self.region(&arguments)?;
        state.regions.push(body);
        match self.module().entry_block(body) {
            Some(_) => Ok(()),
            None => Err(self.error_at(start, "the body of a function cannot be empty")),
        }
    }

    /// Reads the signature of a call, in which each type may have attributes. The results and the
    /// attributes go to `state`, and the types of the arguments are returned.
    pub fn call_signature(&mut self, state: &mut OpState) -> ParseResult<Types> {
        let inputs = Side::in_parentheses(self)?;
        self.expect("->")?;
        let results = Side::of_results(self)?;
        inputs.store(self, state, ARGUMENT_ATTRS)?;
        results.store(self, state, RESULT_ATTRS)?;
        state.result_types = results.types;
        Ok(inputs.types)
    }
}

fn parse_header(
    parser: &mut OpParser,
    state: &mut OpState,
    own_type: Option<FunctionTypeFn>,
) -> ParseResult<Vec<Argument>> {
    let context = parser.context();
    if let Some(visibility) = VISIBILITIES.into_iter().find(|word| parser.eat(word)) {
        parser.add_attribute(state, SYMBOL_VISIBILITY, context.string_attr(visibility))?;
    }
    let name = parser.symbol_name()?;
    parser.add_attribute(state, SYMBOL_NAME, context.string_attr(&*name))?;
    let (mut arguments, mut inputs) = (Vec::new(), Side::default());
    let (start, mut is_variadic) = (parser.position(), false);
    parser.list("(", ")", |parser| {
        if own_type.is_some() && parser.eat("...") {
            is_variadic = true;
            return if parser.peek(")") {
                Ok(())
            } else {
                Err(parser.expected("`)`"))
            };
        }
        let is_named = if inputs.types.is_empty() {
            parser.at_operand()
        } else {
            !arguments.is_empty()
        };
        let argument = is_named.then(|| parser.typed_argument()).transpose()?;
        let ty = argument.map_or_else(|| parser.ty(), |argument| Ok(argument.ty))?;
        arguments.extend(argument);
        inputs.push(parser, ty)?;
        parser.skip_location()
    })?;
    let results = match parser.eat("->") {
        true => Side::of_results(parser)?,
        false => Side::default(),
    };
    let builtin = context.function_type(&inputs.types, &results.types);
    let ty = own_type.map_or(Some(builtin), |make| make(context, builtin, is_variadic));
    let ty = ty.ok_or_else(|| parser.error_at(start, "this op cannot have such a signature"))?;
    parser.add_attribute(state, FUNCTION_TYPE, context.type_attr(ty))?;
    inputs.store(parser, state, ARGUMENT_ATTRS)?;
    results.store(parser, state, RESULT_ATTRS)?;
    parser.attr_dict_with_keyword(state)?;
    Ok(arguments)
}

fn dictionaries<'a>(module: &'a Module, op: Op, name: &str) -> &'a [Attribute] {
    module
        .attr_as(op, name, Context::as_array)
        .unwrap_or_default()
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    let (inputs, results) = module.function_signature(op).unwrap_or_default();
    let body = module.regions(op)[0];
    let entry = module.entry_block(body);
    printer.write(" ");
    if let Some(visibility) = module.attr_as(op, SYMBOL_VISIBILITY, Context::as_str) {
        printer.write(visibility).write(" ");
    }
    printer.symbol_name(module.symbol_name(op).unwrap_or_default());
    let print_side =
        |printer: &mut OpPrinter, types: &[Type], names: &[Value], dictionaries: &[Attribute]| {
            printer
                .write("(")
                .separated(types.iter().enumerate(), |printer, (index, &ty)| {
                    if let Some(&name) = names.get(index) {
                        printer.operand(name).write(": ");
                    }
                    printer.ty(ty);
                    if let Some(&dictionary) = dictionaries
                        .get(index)
                        .filter(|&&each| each != Attribute::EMPTY_DICTIONARY)
                    {
                        printer.write(" ").attribute(dictionary);
                    }
                });
            printer.write(")");
        };
    print_side(
        printer,
        inputs,
        module.entry_arguments(body),
        dictionaries(module, op, ARGUMENT_ATTRS),
    );
    match dictionaries(module, op, RESULT_ATTRS) {
        [] | [Attribute::EMPTY_DICTIONARY] => _ = printer.optional_arrow_types(results),
        dictionaries => print_side(printer.write(" -> "), results, &[], dictionaries),
    }
    printer.attr_dict_with_keyword(
        op,
        &[
            SYMBOL_NAME,
            SYMBOL_VISIBILITY,
            FUNCTION_TYPE,
            ARGUMENT_ATTRS,
            RESULT_ATTRS,
        ],
    );
    if entry.is_some() {
        printer.write(" ").region(body, RegionStyle::BODY);
    }
}

pub(crate) fn verify(module: &Module, op: Op) -> Result<(), String> {
    let context = module.context();
    let (inputs, results) = module
        .function_signature(op)
        .ok_or("needs a function type")?;
    for (name, types) in [(ARGUMENT_ATTRS, inputs), (RESULT_ATTRS, results)] {
        let dictionaries = dictionaries(module, op, name);
        if module.attr(op, name).is_some() && dictionaries.len() != types.len() {
            return Err(format!("needs {} dictionaries in `{name}`", types.len()));
        }
        for &dictionary in dictionaries {
            let entries = context
                .as_dictionary(dictionary)
                .ok_or_else(|| format!("needs dictionaries in `{name}`"))?;
            if let Some(bare) = entries
                .iter()
                .map(|entry| context.ident_str(entry.name))
                .find(|name| !name.contains('.'))
            {
                return Err(format!(
                    "has `{bare}` on an argument or result, where a name needs a dialect's prefix"
                ));
            }
        }
    }
    match module
        .regions(op)
        .first()
        .and_then(|&body| module.entry_block(body))
    {
        Some(entry) if *module.argument_types(entry) != *inputs => Err(format!(
            "takes ({}), but its entry block takes ({})",
            context.display_types(inputs),
            context.display_types(&module.argument_types(entry))
        )),
        _ => Ok(()),
    }
}
