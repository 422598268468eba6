//! Turning IRDL's ops into dialects, ops, types and attributes.

use foldcheck_ir::{
    Arity, AttrConstraint, CustomTrait, Diagnostic, DiagnosticKind, Dialect, Module, Op, OpDef,
    ParametricDef, PropertyDef, RegionDef, Registry, Slot, Span, SymbolTables, Trait,
    TypeConstraint, Value, ValueDef,
};

use super::TRAITS_ATTRIBUTE;
use super::reader::{Body, Entry, full_name};
use super::rules::{OpRules, ParameterRules};
use super::syntax::{
    ATTRIBUTE, ATTRIBUTES, DIALECT, OPERANDS, OPERATION, PARAMETERS, REGION, REGIONS, RESULTS, TYPE,
};

/// The traits that a definition may name, which are those that need nothing else of it.
pub const NAMED_TRAITS: [(&str, Trait); 16] = [
    ("pure", Trait::Pure),
    ("no_memory_effect", Trait::NoMemoryEffect),
    ("only_reads_memory", Trait::OnlyReadsMemory),
    ("recursive_memory_effects", Trait::RecursiveMemoryEffects),
    ("speculatable", Trait::Speculatable),
    ("recursively_speculatable", Trait::RecursivelySpeculatable),
    ("commutative", Trait::Commutative),
    ("idempotent", Trait::Idempotent),
    ("involution", Trait::Involution),
    ("cast", Trait::Cast),
    ("elementwise", Trait::Elementwise),
    ("terminator", Trait::Terminator),
    ("no_terminator", Trait::NoTerminator),
    ("isolated_from_above", Trait::IsolatedFromAbove),
    ("symbol", Trait::Symbol),
    ("symbol_table", Trait::SymbolTable),
];

pub fn register(
    registry: &mut Registry,
    module: &Module,
    custom_traits: &[&'static dyn CustomTrait],
) -> Result<(), Diagnostic> {
    let mut loader = Loader {
        module,
        custom_traits,
        symbols: SymbolTables::default(),
    };
    let mut dialects = module
        .walk(module.root())
        .filter(|&op| module.is(op, &DIALECT))
        .peekable();
    if dialects.peek().is_none() {
        let name = module.source().map_or("the module", |source| source.name());
        return Err(Diagnostic::new(
            DiagnosticKind::Invalid,
            format!("{name} holds no `irdl.dialect`"),
            None,
            Span::NONE,
        ));
    }
    dialects.try_for_each(|dialect| loader.dialect(registry, dialect))
}

struct Loader<'a> {
    module: &'a Module,
    custom_traits: &'a [&'static dyn CustomTrait],
    symbols: SymbolTables,
}

impl Loader<'_> {
    fn dialect(&mut self, registry: &mut Registry, dialect: Op) -> Result<(), Diagnostic> {
        let module = self.module;
        let name = module
            .symbol_name(dialect)
            .filter(|name| !name.is_empty() && !name.contains('.'));
        let name = name
            .ok_or_else(|| Diagnostic::invalid_op(module, dialect, "needs a name without `.`"))?;
        let (mut types, mut attributes, mut ops) = (Vec::new(), Vec::new(), Vec::new());
        for op in module.child_ops(dialect) {
            if module
                .symbol_name(op)
                .is_some_and(|name| self.symbols.table(module, dialect).get(name) != Some(op))
            {
                let problem = "repeats the name of an earlier definition";
                return Err(Diagnostic::invalid_op(module, op, problem));
            }
            let body = Body::read(module, op, &mut self.symbols)?;
            match module.def(op) {
                Some(def) if *def == TYPE => types.extend(self.parametric(&body)?),
                Some(def) if *def == ATTRIBUTE => attributes.extend(self.parametric(&body)?),
                Some(def) if *def == OPERATION => ops.push((op, self.operation(&body)?)),
                _ => {
                    let problem = "cannot be part of an IRDL dialect";
                    return Err(Diagnostic::invalid_op(module, op, problem));
                }
            }
        }
        if registry.dialect(name).is_none() {
            let definition = Dialect::new(String::from(name).leak())
                .types(types.leak())
                .attributes(attributes.leak());
            registry
                .add_dialect(definition)
                .expect("the dialect is new");
        }
        for (op, def) in ops {
            if registry.kind_named(def.name).is_none() {
                registry.add_op(Box::leak(Box::new(def))).map_err(|error| {
                    Diagnostic::invalid_op(module, op, &format!("cannot be added: {error}"))
                })?;
            }
        }
        Ok(())
    }

    /// `tblgen-to-irdl` leaves parameters out, and its types have a syntax of their own. So a
    /// definition of its making gives `None`, and what it defines is read as unknown.
    fn parametric(&self, body: &Body) -> Result<Option<ParametricDef>, Diagnostic> {
        let constraints = match body.list(&PARAMETERS)? {
            Some(list) => body.operand_constraints(list)?,
            None if self
                .module
                .symbol_name(body.definition)
                .is_some_and(|name| name.starts_with(['!', '#'])) =>
            {
                return Ok(None);
            }
            None => Vec::new(),
        };
        let parameters: Vec<_> = constraints
            .iter()
            .map(|&constraint| AttrConstraint::Dynamic(constraint))
            .collect();
        let together = AttrConstraint::Dynamic(Box::leak(Box::new(ParameterRules(constraints))));
        Ok(Some(ParametricDef {
            name: full_name(self.module, body.definition)?.leak(),
            parameters: parameters.leak(),
            together,
        }))
    }

    fn operation(&self, body: &Body) -> Result<OpDef, Diagnostic> {
        let (mut rules, mut singles) = (OpRules::default(), Vec::new());
        let operands = groups(body, &OPERANDS, Slot::Operand, &mut singles, &mut rules)?;
        let results = groups(body, &RESULTS, Slot::Result, &mut singles, &mut rules)?;
        for Entry { name, value, .. } in body.entries(&ATTRIBUTES)? {
            rules
                .attributes
                .push((name, body.constraint(body.definition, value)?));
        }
        let properties = rules.attributes.iter().map(|&(name, constraint)| {
            PropertyDef::required(name, AttrConstraint::Dynamic(constraint))
        });
        let def = OpDef::new(full_name(self.module, body.definition)?.leak())
            .operands(operands.leak())
            .results(results.leak())
            .properties(Vec::from_iter(properties).leak())
            .regions(self.regions(body, &mut rules)?.leak());
        self.with_traits(def, body.definition, rules)
    }

    fn regions(&self, body: &Body, rules: &mut OpRules) -> Result<Vec<RegionDef>, Diagnostic> {
        let module = self.module;
        let mut regions = Vec::new();
        for Entry { name, value, .. } in body.entries(&REGIONS)? {
            // `tblgen-to-irdl` gives C++ in place of a variadic region.
            let Some(op) = module
                .defining_op(value)
                .filter(|&op| module.is(op, &REGION))
            else {
                regions.push(RegionDef::any(name).variadic());
                continue;
            };
            if module.attr(op, "constrainedArguments").is_some() {
                rules
                    .region_arguments
                    .push((regions.len(), body.operand_constraints(op)?));
            }
            let size = module.attr(op, "numberOfBlocks").map(|size| {
                let size = module
                    .context()
                    .as_i64(size)
                    .and_then(|size| usize::try_from(size).ok());
                size.ok_or_else(|| {
                    Diagnostic::invalid_op(module, op, "needs a size that is not negative")
                })
            });
            let any = RegionDef::any(name);
            regions.push(size.transpose()?.map_or(any, |size| RegionDef {
                min_blocks: size,
                max_blocks: size,
                ..any
            }));
        }
        Ok(regions)
    }

    fn with_traits(&self, mut def: OpDef, op: Op, rules: OpRules) -> Result<OpDef, Diagnostic> {
        let (module, context) = (self.module, self.module.context());
        let mut custom: Vec<&'static dyn CustomTrait> = vec![Box::leak(Box::new(rules))];
        let Some(list) = module.attr(op, TRAITS_ATTRIBUTE) else {
            return Ok(def
                .traits(&[Trait::Unspecified])
                .successors_at_least(0)
                .custom_traits(custom.leak()));
        };
        let names = context.as_array(list).and_then(|names| {
            names
                .iter()
                .map(|&name| context.as_str(name))
                .collect::<Option<Vec<_>>>()
        });
        for name in names.ok_or_else(|| {
            Diagnostic::invalid_op(
                module,
                op,
                &format!("needs `{TRAITS_ATTRIBUTE}` to be an array of strings"),
            )
        })? {
            if let Some(&(_, member)) = NAMED_TRAITS.iter().find(|(known, _)| *known == name) {
                def = def.traits(&[member]);
            } else if let Some(&found) = self
                .custom_traits
                .iter()
                .find(|custom| custom.name() == name)
            {
                custom.push(found);
            } else {
                let known = NAMED_TRAITS
                    .iter()
                    .map(|named| named.0)
                    .chain(self.custom_traits.iter().map(|custom| custom.name()));
                let problem = format!(
                    "names the trait `{name}`, which is not one of: {}",
                    Vec::from_iter(known).join(", ")
                );
                return Err(Diagnostic::invalid_op(module, op, &problem));
            }
        }
        if def.has_trait(Trait::Terminator) {
            def = def.successors_at_least(0);
        }
        Ok(def.custom_traits(custom.leak()))
    }
}

/// The groups of operands or results. One that shares its constraint with an earlier single
/// value, among `singles`, is given that value's type, so that it can be inferred and generated.
fn groups(
    body: &Body,
    list: &OpDef,
    slot_of: fn(usize) -> Slot,
    singles: &mut Vec<(Value, Slot)>,
    rules: &mut OpRules,
) -> Result<Vec<ValueDef>, Diagnostic> {
    let mut groups = Vec::new();
    for Entry { name, arity, value } in body.entries(list)? {
        let slot = slot_of(groups.len());
        let constraint = body.constraint(body.definition, value)?;
        let group = ValueDef {
            name,
            arity,
            constraint: TypeConstraint::Dynamic(constraint),
            relation: None,
        };
        groups.push(
            singles
                .iter()
                .find(|(shared, _)| *shared == value)
                .map_or(group, |&(_, earlier)| group.same_as(earlier)),
        );
        singles.extend((arity == Arity::Single).then_some((value, slot)));
        rules.groups.push((slot, constraint));
    }
    Ok(groups)
}
