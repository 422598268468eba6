//! Reading an op by the pieces of its [`Syntax::Format`](crate::Syntax::Format).

use std::ops::Range;

use smallvec::SmallVec;

use crate::{
    Arity, AttrConstraint, AttrKind, Attribute, Context, DYNAMIC, EnumStorage, NamedAttr,
    OPERAND_SEGMENT_SIZES, OpDef, OpParser, OpState, Operands, ParseResult, Piece, PropertyDef,
    RESULT_SEGMENT_SIZES, Slot, Type, TypeRelation, Types,
};

/// What the pieces of one op have read so far.
struct Written {
    def: &'static OpDef,
    start: usize,
    operands: Operands,
    /// Where each group is in `operands`.
    groups: SmallVec<[Range<usize>; 4]>,
    types: SmallVec<[(Slot, Types); 2]>,
}

impl Written {
    fn written_types(&self, slot: Slot) -> Option<&Types> {
        self.types
            .iter()
            .find(|(written, _)| *written == slot)
            .map(|(_, types)| types)
    }

    fn types(&self, context: &Context, slot: Slot, attributes: &[NamedAttr]) -> Option<Types> {
        let groups = self.def.operands.len() + self.def.results.len();
        self.types_of(context, slot, attributes, groups)
    }

    /// The types of a group: as written, or from its relation, or from a written group that has
    /// the same types, or from its constraint. `fuel` stops relations that form a circle.
    fn types_of(
        &self,
        context: &Context,
        slot: Slot,
        attributes: &[NamedAttr],
        fuel: usize,
    ) -> Option<Types> {
        if let Some(types) = self.written_types(slot) {
            return Some(Types::from_slice(types));
        }
        let group = self.def.group(slot);
        let from_relation = group.relation.and_then(|relation| {
            let sources = match relation {
                TypeRelation::OfProperty(name) => {
                    let value = context.find_attr(attributes, name)?;
                    Types::from_elem(context.attr_type(value)?, 1)
                }
                _ => self.types_of(
                    context,
                    relation.source()?,
                    attributes,
                    fuel.checked_sub(1)?,
                )?,
            };
            let related = sources.iter().map(|&ty| relation.apply(context, ty));
            Some(related.collect())
        });
        from_relation
            .or_else(|| {
                let is_twin = |other: Slot| {
                    self.def.group(other).relation == Some(TypeRelation::SameAs(slot))
                };
                self.types
                    .iter()
                    .find(|(other, _)| is_twin(*other))
                    .map(|(_, types)| types.clone())
            })
            .or_else(|| Some(Types::from_elem(group.constraint.only_type(context)?, 1)))
    }
}

impl OpParser<'_> {
    #[inline(never)]
    pub(super) fn formatted(
        &mut self,
        def: &'static OpDef,
        pieces: &[Piece],
        state: &mut OpState,
    ) -> ParseResult<()> {
        let groups = def.operands.iter().map(|_| 0..0).collect();
        let mut written = Written {
            def,
            start: self.position,
            operands: Operands::new(),
            groups,
            types: SmallVec::new(),
        };
        self.pieces(pieces, &mut written, state)?;
        self.resolve_groups(&written, state)?;
        self.infer_results(&written, state)
    }

    fn pieces(
        &mut self,
        pieces: &[Piece],
        written: &mut Written,
        state: &mut OpState,
    ) -> ParseResult<()> {
        let def = written.def;
        for piece in pieces {
            match *piece {
                // A `%` here would be the result of the next op.
                Piece::Operands if def.operands.is_empty() => {}
                Piece::Operands => self.all_operands(written)?,
                Piece::OperandGroup(group) => self.operand_group(group, written)?,
                Piece::Property(index) => {
                    let value = self.bare_property(&def.properties[index])?;
                    self.add_attribute(state, def.properties[index].name, value)?;
                }
                Piece::Modifiers => self.modifiers(def, state)?,
                Piece::AttrDict => self.attr_dict(state)?,
                Piece::Token(token) => self.expect(token)?,
                Piece::TypeOf(slot) => {
                    let types = self.group_types(slot, written)?;
                    written.types.push((slot, types));
                }
                Piece::IfOperands(inner) if self.at_operand() => {
                    self.pieces(inner, written, state)?
                }
                Piece::IfPresent(
                    inner @ ([Piece::Token(token), ..] | [Piece::NoSpace, Piece::Token(token), ..]),
                ) if self.peek(token) => self.pieces(inner, written, state)?,
                Piece::Mixed(group, property) => {
                    let (first, name) = (written.operands.len(), def.properties[property].name);
                    let operands = self.mixed_list(state, name, ["[", "]"])?;
                    written.operands.extend(operands);
                    written.groups[group] = first..written.operands.len();
                }
                Piece::Region(_) => state.regions.push(self.region(&[])?),
                Piece::FunctionalType => self.functional_type(written)?,
                Piece::IfOperands(_) | Piece::IfPresent(_) | Piece::Space | Piece::NoSpace => {}
            }
        }
        Ok(())
    }

    /// Reads a list as [`Piece::Mixed`] writes it into the property `name`, and gives its operands.
    pub fn mixed_list(
        &mut self,
        state: &mut OpState,
        name: &str,
        [open, close]: [&str; 2],
    ) -> ParseResult<Operands> {
        let (mut numbers, mut operands) = (Vec::new(), Operands::new());
        self.list(open, close, |parser| {
            if !parser.at_operand() {
                return parser.integer().map(|number| numbers.push(number));
            }
            operands.push(parser.operand()?);
            numbers.push(DYNAMIC);
            Ok(())
        })?;
        self.add_integers(state, name, Type::I64, &numbers)?;
        Ok(operands)
    }

    fn functional_type(&mut self, written: &mut Written) -> ParseResult<()> {
        let (start, (inputs, results)) = (self.position, self.signature()?);
        let count = written.operands.len();
        if inputs.len() != count {
            let problem = format!("{} types are given for {count} operands", inputs.len());
            return Err(self.error_at(start, problem));
        }
        if written.def.results.is_empty() && !results.is_empty() {
            return Err(self.error_at(start, "this op has no results"));
        }
        let mut rest = &inputs[..];
        for (index, group) in written.groups.iter().enumerate() {
            let own = rest.split_off(..group.len()).expect("the counts agree");
            written.types.push((Slot::Operand(index), own.into()));
        }
        if !written.def.results.is_empty() {
            written.types.push((Slot::Result(0), results));
        }
        Ok(())
    }

    /// Adds an attribute that the op's syntax spells out, unless its dictionary gave it too.
    pub fn add_attribute(
        &self,
        state: &mut OpState,
        name: &str,
        value: Attribute,
    ) -> ParseResult<()> {
        let entry = self.context.named(name, value);
        if state
            .attributes
            .iter()
            .any(|other| other.name == entry.name)
        {
            let problem = format!("the attribute `{name}` is given twice");
            return Err(self.error_at(self.previous_end, problem));
        }
        state.attributes.push(entry);
        Ok(())
    }

    /// [`OpParser::add_attribute`], for a dense array of the integer type `element`.
    pub fn add_integers(
        &self,
        state: &mut OpState,
        name: &str,
        element: Type,
        values: &[i64],
    ) -> ParseResult<()> {
        self.add_attribute(state, name, self.context.int_array_attr(element, values))
    }

    fn all_operands(&mut self, written: &mut Written) -> ParseResult<()> {
        let (start, def) = (self.position, written.def);
        written.operands = self.operands()?;
        let count = written.operands.len();
        for (index, group) in written.groups.iter_mut().enumerate() {
            *group = match def.group_range(self.context, Slot::Operand(index), count, &[]) {
                Some(range) => range,
                None if self.at_end() => return Err(self.expected("an operand")),
                None => {
                    let (name, wanted) = (def.name, def.operands.len());
                    let problem = format!("`{name}` takes {wanted} operands, not {count}");
                    return Err(self.error_at(start, problem));
                }
            };
        }
        Ok(())
    }

    fn operand_group(&mut self, group: usize, written: &mut Written) -> ParseResult<()> {
        let first = written.operands.len();
        match written.def.operands[group].arity {
            Arity::Variadic => written.operands.extend(self.operands()?),
            Arity::Optional if !self.at_operand() => {}
            Arity::Optional | Arity::Single => written.operands.push(self.operand()?),
        }
        written.groups[group] = first..written.operands.len();
        Ok(())
    }

    fn group_types(&mut self, slot: Slot, written: &Written) -> ParseResult<Types> {
        match written.def.group(slot).arity {
            Arity::Optional | Arity::Variadic if !self.at_type() => Ok(Types::new()),
            Arity::Variadic => self.types(),
            Arity::Optional | Arity::Single => Ok(Types::from_elem(self.ty()?, 1)),
        }
    }

    /// A property as [`Piece::Property`] writes it.
    pub fn bare_property(&mut self, property: &PropertyDef) -> ParseResult<Attribute> {
        match property.constraint {
            AttrConstraint::Enum(def) if !self.peek("#") => self.enum_attribute(def),
            AttrConstraint::DenseArray(element) => {
                let values: Vec<_> =
                    self.list_of("[", "]", |parser| parser.number_of_type(element))?;
                Ok(self.context.intern_attr(AttrKind::DenseArray {
                    element,
                    values: values.into(),
                }))
            }
            _ => self.attribute_of_type(property.implied_type(self.context)),
        }
    }

    /// The properties of `def` that have a keyword, as [`Piece::Modifiers`] writes them.
    pub fn modifiers(&mut self, def: &OpDef, state: &mut OpState) -> ParseResult<()> {
        for property in def.properties.iter() {
            let value = match (property.keyword, property.enum_def()) {
                (Some(""), Some(cases)) if cases.value_of(self.peek_keyword()).is_some() => {
                    self.context.enum_attr(cases, self.enum_value(cases)?)
                }
                (None | Some(""), _) => continue,
                (Some(keyword), _) if !self.eat(keyword) => continue,
                (Some(_), Some(cases)) if cases.storage != EnumStorage::Bracketed => {
                    self.enclosed("<", ">", |parser| parser.enum_attribute(cases))?
                }
                (Some(_), _) if matches!(property.constraint, AttrConstraint::Unit) => {
                    Attribute::UNIT
                }
                (Some(_), _) => self.bare_property(property)?,
            };
            self.add_attribute(state, property.name, value)?;
        }
        Ok(())
    }

    fn resolve_groups(&mut self, written: &Written, state: &mut OpState) -> ParseResult<()> {
        let def = written.def;
        for (index, range) in written.groups.iter().enumerate() {
            let (slot, operands) = (Slot::Operand(index), &written.operands[range.clone()]);
            let is_written = written.written_types(slot).is_some();
            if operands.is_empty() && !is_written {
                continue;
            }
            let types = written.types(self.context, slot, &state.attributes);
            match types.as_deref() {
                Some(&[ty]) if !is_written || operands.len() == 1 => {
                    for &operand in operands {
                        state.operands.push(self.resolve(operand, ty)?);
                    }
                }
                Some(types) => state.operands.extend(self.resolve_all(operands, types)?),
                None => {
                    let problem = format!(
                        "the type of `{}` cannot be inferred",
                        def.operands[index].name
                    );
                    return Err(self.error_at(written.start, problem));
                }
            }
        }
        if def.has_operand_segments() {
            let sizes: Vec<_> = written
                .groups
                .iter()
                .map(|range| range.len() as i64)
                .collect();
            self.add_integers(state, OPERAND_SEGMENT_SIZES, Type::I32, &sizes)?;
        }
        Ok(())
    }

    fn infer_results(&mut self, written: &Written, state: &mut OpState) -> ParseResult<()> {
        let (def, context) = (written.def, self.context);
        let mut sizes = SmallVec::<[i64; 4]>::new();
        for index in 0..def.results.len() {
            let slot = Slot::Result(index);
            let is_left_to_hook = def.infer.is_some() && written.written_types(slot).is_none();
            let types = written.types(context, slot, &state.attributes);
            let Some(types) = types.filter(|_| !is_left_to_hook) else {
                let operands = self.module.types_of(&state.operands);
                let Some(types) = def.infer_result_types(context, &operands, &state.attributes)
                else {
                    let name = def.name;
                    let problem =
                        format!("the result type of `{name}` cannot be inferred from this");
                    return Err(self.error_at(written.start, problem));
                };
                state.result_types = types;
                return Ok(());
            };
            sizes.push(types.len() as i64);
            state.result_types.extend_from_slice(&types);
        }
        if def.has_result_segments() {
            self.add_integers(state, RESULT_SEGMENT_SIZES, Type::I32, &sizes)?;
        }
        Ok(())
    }
}
