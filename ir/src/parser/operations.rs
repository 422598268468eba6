//! One op, in generic or custom form.

use std::mem::replace;

use smallvec::SmallVec;

use crate::{
    Block, Diagnostic, DiagnosticKind, InsertPoint, Notation, OPERAND_SEGMENT_SIZES, OpDef, OpKind,
    OpParser, OpState, ParseResult, RESULT_SEGMENT_SIZES, Span, Syntax, Trait,
};

/// Each `%name` or `%name:count` before the `=`.
type ResultNames = SmallVec<[(Span, u32); 2]>;

impl OpParser<'_> {
    /// Reads an op into the end of `block`.
    pub(super) fn operation(&mut self, block: Block) -> ParseResult<()> {
        let start = self.position;
        let names = self.result_names()?;
        let is_generic = self.peek("\"");
        let mut state = OpState::new(if is_generic {
            self.quoted_op_name()?
        } else {
            self.bare_op_name()?
        });
        let notation = match self.context.op_def(state.kind) {
            Some(def) if !is_generic => self
                .custom_form(def, &mut state)
                .map(|()| Notation::Custom)?,
            _ => self.generic_form(&mut state)?,
        };
        state.span = self.span_from(start);
        self.skip_location()?;
        self.finish_operation(block, state, &names, notation)
    }

    /// Kept apart, so that its locals take no stack while nested regions are read.
    #[inline(never)]
    fn finish_operation(
        &mut self,
        block: Block,
        mut state: OpState,
        names: &[(Span, u32)],
        notation: Notation,
    ) -> ParseResult<()> {
        let named: u64 = names.iter().map(|&(_, count)| u64::from(count)).sum();
        if named != 0 && named != state.result_types.len() as u64 {
            let (name, count) = (self.context.op_name(state.kind), state.result_types.len());
            let problem = format!("`{name}` has {count} results, but {named} are named");
            return Err(self.error_at(state.span.start as usize, problem));
        }
        if let Some(def) = self.context.op_def(state.kind) {
            self.upgrade(def, &mut state);
            if let Some(restructure) = def.restructure {
                restructure(&mut self.module, &mut state, notation);
            }
        }
        let op = self.module.create_op_at(InsertPoint::End(block), state);
        let mut index = 0;
        for &(name, count) in names {
            self.define(name, self.module.result(op, index), count)?;
            index += count as usize;
        }
        Ok(())
    }

    /// Turns the attributes that older releases print into today's.
    fn upgrade(&self, def: &OpDef, state: &mut OpState) {
        let context = self.context;
        for entry in &mut state.attributes {
            match context.ident_str(entry.name) {
                "operand_segment_sizes" if def.has_operand_segments() => {
                    entry.name = context.ident(OPERAND_SEGMENT_SIZES)
                }
                "result_segment_sizes" if def.has_result_segments() => {
                    entry.name = context.ident(RESULT_SEGMENT_SIZES)
                }
                _ => {}
            }
        }
        if let Some(upgrade) = def.upgrade {
            upgrade(context, state.operands.len(), &mut state.attributes);
        }
    }

    fn result_names(&mut self) -> ParseResult<ResultNames> {
        let mut names = ResultNames::new();
        if self.at_operand() {
            self.separated(|parser| {
                let name = parser.value_name()?;
                let count = parser.after(":", Self::unsigned)?.unwrap_or(1);
                if count == 0 {
                    return Err(parser
                        .error_at(name.start as usize, "a name must cover at least one result"));
                }
                names.push((name, count));
                Ok(())
            })?;
            self.expect("=")?;
        }
        Ok(names)
    }

    fn quoted_op_name(&mut self) -> ParseResult<OpKind> {
        let (start, name) = (self.position, self.keyword_or_string()?);
        if name.is_empty() || name.contains('\0') {
            let problem = "the name of an op cannot be empty or hold a null character";
            return Err(self.error_at(start, problem));
        }
        if !self.options.allow_unregistered_dialects {
            self.check_dialect_allowed(name.split('.').next().unwrap_or_default(), start)?;
        }
        Ok(self.context.op_kind(&name))
    }

    fn bare_op_name(&mut self) -> ParseResult<OpKind> {
        let (name, registry) = (self.peek_keyword(), self.context.registry());
        let kind = registry
            .kind_named(name)
            .or_else(|| registry.kind_in_dialect(self.default_dialect, name));
        let kind = kind.ok_or_else(|| self.unknown_op(name))?;
        self.advance(name.len());
        Ok(kind)
    }

    #[cold]
    fn unknown_op(&self, name: &str) -> Diagnostic {
        if name.is_empty() {
            return self.expected("an op");
        }
        let message = format!(
            "the custom form of `{name}` is not known; an unknown op can be read in generic form (`--mlir-print-op-generic`), or with `--read-with TOOL`"
        );
        self.diagnostic(DiagnosticKind::UnknownCustomOp, self.position, message)
    }

    fn custom_form(&mut self, def: &'static OpDef, state: &mut OpState) -> ParseResult<()> {
        let outer_dialect = replace(&mut self.default_dialect, def.default_dialect);
        let was_isolated = replace(
            &mut self.is_isolated,
            def.has_trait(Trait::IsolatedFromAbove),
        );
        match def.syntax {
            Syntax::Format(pieces) => self.formatted(def, pieces, state)?,
            Syntax::Custom { parse, .. } | Syntax::ReadOnly(parse) => parse(self, state)?,
            Syntax::Generic => {
                let message = format!("`{}` can be read only in generic form", def.name);
                return Err(self.diagnostic(
                    DiagnosticKind::UnknownCustomOp,
                    self.position,
                    message,
                ));
            }
        }
        (self.default_dialect, self.is_isolated) = (outer_dialect, was_isolated);
        Ok(())
    }

    fn generic_form(&mut self, state: &mut OpState) -> ParseResult<Notation> {
        let operands = self.enclosed_operands("(", ")")?;
        if self.eat("[") {
            self.separated(|parser| parser.successor().map(|block| state.successors.push(block)))?;
            self.expect("]")?;
        }
        let properties_start = self.position;
        if self.eat("<") {
            state.unknown_properties = Some(self.attribute()?);
            self.expect(">")?;
        }
        // MLIR 16 has no properties.
        let notation = match state.unknown_properties {
            Some(_) if !self.options.older_enum_numbers => Notation::Generic,
            _ => Notation::OlderGeneric,
        };
        if self.eat("(") {
            let was_isolated = replace(&mut self.is_isolated, false);
            self.separated(|parser| parser.region(&[]).map(|region| state.regions.push(region)))?;
            self.is_isolated = was_isolated;
            self.expect(")")?;
        }
        self.attr_dict(state)?;
        self.module.note_generic_op(state);
        self.merge_properties(state, properties_start)?;
        self.expect(":")?;
        let (operand_types, result_types) = self.signature()?;
        state.operands = self.resolve_all(&operands, &operand_types)?;
        state.result_types = result_types;
        Ok(notation)
    }

    /// Puts the properties of a known op among its attributes. One that its definition lacks is
    /// kept too, where MLIR drops it, since a later release may have given it a meaning.
    fn merge_properties(&self, state: &mut OpState, start: usize) -> ParseResult<()> {
        let is_known = self.context.op_def(state.kind).is_some();
        if let Some(properties) = state.unknown_properties.take_if(|_| is_known) {
            let entries = self.context.as_dictionary(properties).ok_or_else(|| {
                self.error_at(start, "the properties of this op must be a dictionary")
            })?;
            state
                .attributes
                .retain(|attr| entries.iter().all(|entry| entry.name != attr.name));
            state.attributes.extend_from_slice(entries);
        }
        Ok(())
    }
}
