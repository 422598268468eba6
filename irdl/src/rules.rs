//! The checks that look at several constraints at once, because they share variables.

use std::fmt;

use foldcheck_ir::{AttrPredicate, Attribute, Context, CustomTrait, Module, Op, Slot, Value};

use super::constraint::{Bindings, Constraint, Subject, admit_each, join};

/// All the parameters of a type or attribute, as one array.
pub struct ParameterRules(pub Vec<&'static Constraint>);

impl AttrPredicate for ParameterRules {
    fn accepts(&self, context: &Context, attr: Attribute) -> bool {
        context.as_array(attr).is_some_and(|parameters| {
            admit_each(context, &self.0, parameters, &mut Bindings::new())
        })
    }
}

impl fmt::Display for ParameterRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "<{}>, and equal where they share a constraint",
            join(&self.0, ", ")
        )
    }
}

/// All the constraints of an op.
#[derive(Default)]
pub struct OpRules {
    pub groups: Vec<(Slot, &'static Constraint)>,
    pub attributes: Vec<(&'static str, &'static Constraint)>,
    /// The position of each region whose arguments are constrained, and their constraints.
    pub region_arguments: Vec<(usize, Vec<&'static Constraint>)>,
}

impl OpRules {
    pub const NAME: &str = "irdl";
}

impl CustomTrait for OpRules {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn verify_op(&self, module: &Module, op: Op) -> Result<(), String> {
        let context = module.context();
        let def = module.def(op).expect("the op has these rules");
        let mut bindings = Bindings::new();
        let mut check = |part: &str, constraint: &Constraint, subject: Subject| {
            if constraint.admits(context, subject, &mut bindings) {
                return Ok(());
            }
            Err(format!(
                "needs `{part}` to be {constraint}, and to agree with whatever shares that constraint, but it is `{}`",
                subject.text(context)
            ))
        };
        let type_of = |value: Value| Subject::Type(module.value_type(value));
        for &(name, constraint) in &self.attributes {
            module.attr(op, name).map_or(Ok(()), |attr| {
                check(name, constraint, Subject::of_attr(context, attr))
            })?;
        }
        for &(slot, constraint) in &self.groups {
            for index in module.group_range(op, slot).unwrap_or_default() {
                let value = match slot {
                    Slot::Operand(_) => module.operand(op, index),
                    Slot::Result(_) => module.result(op, index),
                };
                check(def.group(slot).name, constraint, type_of(value))?;
            }
        }
        for (index, constraints) in &self.region_arguments {
            let (name, region) = (def.regions[*index].name, module.regions(op).get(*index));
            let arguments = region.map_or(&[][..], |&region| module.entry_arguments(region));
            if arguments.len() != constraints.len() {
                return Err(format!(
                    "needs {} arguments in its region `{name}`, but has {}",
                    constraints.len(),
                    arguments.len()
                ));
            }
            for (constraint, &argument) in constraints.iter().zip(arguments) {
                check(name, constraint, type_of(argument))?;
            }
        }
        Ok(())
    }
}
