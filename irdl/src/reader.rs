//! Reading the body of one `irdl.operation`, `irdl.type` or `irdl.attribute`.

use foldcheck_ir::limits::MAX_NESTING_DEPTH;
use foldcheck_ir::{
    Arity, AttrKind, Diagnostic, DiagnosticKind, Module, Op, OpDef, SymbolTables, Value,
};
use rustc_hash::FxHashMap;

use super::constraint::{Constraint, ConstraintKind};
use super::cpp::Predicate;
use super::syntax::{
    ALL_OF, ANY, ANY_OF, ATTRIBUTE, ATTRIBUTES, BASE, C_PRED, IS, OPERANDS, PARAMETERS, PARAMETRIC,
    REGION, REGIONS, RESULTS, TYPE,
};

/// The most constraints that one IRDL constraint may be made of, counting each use of a shared one.
const MAX_IRDL_CONSTRAINTS: usize = 10_000;

/// The name of a definition with that of its dialect. `tblgen-to-irdl` puts a sigil in front of
/// the names of types and attributes, which is not part of them.
pub fn full_name(module: &Module, definition: Op) -> Result<String, Diagnostic> {
    let name_of = |op| {
        module
            .symbol_name(op)
            .ok_or_else(|| Diagnostic::invalid_op(module, op, "needs a name"))
    };
    let dialect = module
        .parent_op(definition)
        .ok_or_else(|| Diagnostic::invalid_op(module, definition, "must be in a dialect"))?;
    Ok(format!(
        "{}.{}",
        name_of(dialect)?,
        name_of(definition)?.trim_start_matches(['!', '#'])
    ))
}

/// An entry of `irdl.operands` or one of the other lists.
pub struct Entry {
    pub name: &'static str,
    pub arity: Arity,
    pub value: Value,
}

#[derive(Clone, Copy)]
struct Measured {
    constraint: &'static Constraint,
    size: usize,
    depth: usize,
}

pub struct Body<'a> {
    module: &'a Module,
    pub definition: Op,
    constraints: FxHashMap<Value, Measured>,
}

impl<'a> Body<'a> {
    pub fn read(
        module: &'a Module,
        definition: Op,
        symbols: &mut SymbolTables,
    ) -> Result<Self, Diagnostic> {
        let mut body = Self {
            module,
            definition,
            constraints: FxHashMap::default(),
        };
        let lists = [
            &PARAMETERS,
            &OPERANDS,
            &RESULTS,
            &ATTRIBUTES,
            &REGIONS,
            &REGION,
        ];
        for op in module
            .child_ops(definition)
            .filter(|&op| !lists.iter().any(|def| module.is(op, def)))
        {
            let kind = body.constraint_kind(op, symbols)?;
            let result = module
                .results(op)
                .next()
                .ok_or_else(|| Diagnostic::invalid_op(module, op, "needs a result"))?;
            let parts = || {
                module
                    .operands(op)
                    .iter()
                    .filter_map(|part| body.constraints.get(part))
            };
            let size = 1 + parts().map(|part| part.size).sum::<usize>();
            let depth = 1 + parts().map(|part| part.depth).max().unwrap_or(0);
            if size > MAX_IRDL_CONSTRAINTS || depth > MAX_NESTING_DEPTH {
                let message = format!(
                    "this constraint exceeds the limit of {MAX_IRDL_CONSTRAINTS} parts or of {MAX_NESTING_DEPTH} levels"
                );
                return Err(Diagnostic::new(
                    DiagnosticKind::Limit,
                    message,
                    module.source(),
                    module.span(op),
                ));
            }
            let variable = module.uses(result).nth(1).map(|_| result.index());
            body.constraints.insert(
                result,
                Measured {
                    constraint: Box::leak(Box::new(Constraint { kind, variable })),
                    size,
                    depth,
                },
            );
        }
        Ok(body)
    }

    fn constraint_kind(
        &self,
        op: Op,
        symbols: &mut SymbolTables,
    ) -> Result<ConstraintKind, Diagnostic> {
        let (module, context) = (self.module, self.module.context());
        let attr = |name: &str| {
            module.attr(op, name).ok_or_else(|| {
                Diagnostic::invalid_op(module, op, &format!("needs the attribute `{name}`"))
            })
        };
        let string = |name: &str| {
            context
                .as_str(attr(name)?)
                .ok_or_else(|| Diagnostic::invalid_op(module, op, "needs a string"))
        };
        let mut referenced = |name: &str| {
            let reference = attr(name)?;
            // A reference is either to a neighbour, or from outside the dialect.
            let mut users = module.ancestors(self.definition).take(2);
            match users.find_map(|user| symbols.resolve(module, user, reference)) {
                Some(target) if module.is(target, &TYPE) => {
                    Ok(format!("!{}", full_name(module, target)?))
                }
                Some(target) if module.is(target, &ATTRIBUTE) => {
                    Ok(format!("#{}", full_name(module, target)?))
                }
                _ => Err(Diagnostic::invalid_op(
                    module,
                    op,
                    &format!(
                        "refers to `{}`, which is no type or attribute here",
                        context.display_attr(reference)
                    ),
                )),
            }
        };
        Ok(match module.def(op) {
            Some(def) if *def == ANY => ConstraintKind::Any,
            Some(def) if *def == IS => {
                ConstraintKind::Is(context.display_attr(attr("expected")?).to_string())
            }
            Some(def) if *def == C_PRED => ConstraintKind::Cpp(Predicate::new(string("pred")?)),
            Some(def) if *def == ANY_OF => ConstraintKind::AnyOf(self.operand_constraints(op)?),
            Some(def) if *def == ALL_OF => ConstraintKind::AllOf(self.operand_constraints(op)?),
            Some(def) if *def == PARAMETRIC => {
                ConstraintKind::Parametric(referenced("base_type")?, self.operand_constraints(op)?)
            }
            Some(def) if *def == BASE && module.attr(op, "base_ref").is_some() => {
                ConstraintKind::Base(referenced("base_ref")?)
            }
            Some(def) if *def == BASE => match string("base_name")? {
                name if name.starts_with(['!', '#']) => ConstraintKind::Base(name.to_owned()),
                _ => {
                    let problem = "needs a name that starts with `!` or `#`";
                    return Err(Diagnostic::invalid_op(module, op, problem));
                }
            },
            _ => {
                let problem = "cannot be part of an IRDL definition";
                return Err(Diagnostic::invalid_op(module, op, problem));
            }
        })
    }

    /// The constraint that `user` takes as `value`.
    pub fn constraint(&self, user: Op, value: Value) -> Result<&'static Constraint, Diagnostic> {
        let measured = self.constraints.get(&value).ok_or_else(|| {
            Diagnostic::invalid_op(
                self.module,
                user,
                "must use constraints that are defined before it",
            )
        })?;
        Ok(measured.constraint)
    }

    pub fn operand_constraints(&self, op: Op) -> Result<Vec<&'static Constraint>, Diagnostic> {
        self.module
            .operands(op)
            .iter()
            .map(|&value| self.constraint(op, value))
            .collect()
    }

    /// The op of the body that is a `def`, if there is one.
    pub fn list(&self, def: &OpDef) -> Result<Option<Op>, Diagnostic> {
        let mut lists = self
            .module
            .child_ops(self.definition)
            .filter(|&op| self.module.is(op, def));
        match (lists.next(), lists.next()) {
            (_, Some(second)) => Err(Diagnostic::invalid_op(
                self.module,
                second,
                "may appear only once in a definition",
            )),
            (first, None) => Ok(first),
        }
    }

    /// The entries of a list. There are none if the body lacks it.
    pub fn entries(&self, def: &OpDef) -> Result<Vec<Entry>, Diagnostic> {
        let (module, context) = (self.module, self.module.context());
        let Some(list) = self.list(def)? else {
            return Ok(Vec::new());
        };
        let names = module
            .attr(list, "names")
            .or(module.attr(list, "attributeValueNames"))
            .and_then(|names| context.as_array(names));
        let mut arities = match module
            .attr(list, "variadicity")
            .map(|attr| context.attr_kind(attr))
        {
            Some(AttrKind::Opaque { body, .. }) => {
                body.split(['[', ',', ']']).skip(1).map(str::trim).collect()
            }
            _ => Vec::new(),
        }
        .into_iter();
        let entry = |(index, &value): (usize, &Value)| {
            let name = names
                .and_then(|names| context.as_str(*names.get(index)?))
                .map_or_else(|| format!("#{index}"), String::from);
            let arity = match arities.next() {
                None | Some("single") => Arity::Single,
                Some("optional") => Arity::Optional,
                Some("variadic") => Arity::Variadic,
                Some(other) => {
                    let problem =
                        format!("needs `single`, `optional` or `variadic`, not `{other}`");
                    return Err(Diagnostic::invalid_op(module, list, &problem));
                }
            };
            Ok(Entry {
                name: name.leak(),
                arity,
                value,
            })
        };
        module
            .operands(list)
            .iter()
            .enumerate()
            .map(entry)
            .collect()
    }
}
