//! Fits one function of a meanings file to one op.

use std::cmp::Reverse;

use foldcheck_dialects::func;
use foldcheck_ir::{
    Context, DYNAMIC, InsertPoint, Module, OPERAND_SEGMENT_SIZES, Op, OpState, Type, TypeKind,
    Types, parse_attribute, parse_type,
};
use foldcheck_semantics::Definition;

use super::header::{Header, Parameter};
use super::instance::{Text, USUAL_VARIABLE};
use super::variables::{self, Bindings};
use super::{SEGMENT_SIZES, attributes, casts, pattern, regions, syntax};

/// Why a function does not serve an op, in words that follow the function's name. Of several
/// overloads, the one that got furthest is most likely the one that was meant.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Misfit(pub Stage, pub String);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Types,
    Attributes,
    Body,
    Arguments,
}

/// An op, and a function that may define it.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub file: &'a Text,
    pub item: usize,
    pub header: &'a Header,
    pub module: &'a Module,
    pub op: Op,
}

impl<'a> Candidate<'a> {
    pub fn define(self) -> Result<Definition, Misfit> {
        self.check_segments()?;
        let operands = self.module.operand_types(self.op);
        match operands.len() {
            1 | 3.. if self.header.folds_left => self.fold(&operands),
            _ => self.fit(&operands, &self.module.result_types(self.op)),
        }
    }

    /// The types of an op's values do not say which optional groups are present. So a function
    /// serves the segment sizes that it states, or else takes each group as one argument.
    fn check_segments(self) -> Result<(), Misfit> {
        let context = self.module.context();
        for name in SEGMENT_SIZES {
            let Some(sizes) = self.module.attr_or_property(self.op, name) else {
                continue;
            };
            let is_one_each = |sizes: Vec<i64>| {
                let is_variadic = |group| {
                    self.header
                        .parameters
                        .get(group)
                        .is_some_and(|one: &Parameter| one.is_variadic)
                };
                let is_one = |(group, &size): (usize, &i64)| {
                    size == 1 || name == OPERAND_SEGMENT_SIZES && is_variadic(group)
                };
                sizes.iter().enumerate().all(is_one)
            };
            let is_served = match self.header.attributes.iter().find(|(own, _)| own == name) {
                Some((_, stated)) => parse_attribute(context, stated).is_ok_and(|own| own == sizes),
                None => context.as_int_array(sizes).is_some_and(is_one_each),
            };
            if !is_served {
                let sizes = context.display_attr(sizes);
                let problem = format!("does not have the attribute `{name} = {sizes}`");
                return Err(Misfit(Stage::Attributes, problem));
            }
        }
        Ok(())
    }

    /// How many of `count` operands each of the first parameters takes. Without segment sizes only
    /// the last can be variadic.
    fn group_sizes(self, count: usize) -> Option<Vec<usize>> {
        let parameters = &self.header.parameters;
        let Some(variadic) = parameters.iter().position(|one| one.is_variadic) else {
            return Some(vec![1; count]);
        };
        let sizes = match self.module.attr_or_property(self.op, OPERAND_SEGMENT_SIZES) {
            Some(sizes) => self.module.context().as_int_array(sizes)?,
            None => [vec![1; variadic], vec![count.checked_sub(variadic)? as i64]].concat(),
        };
        let size = |(&size, parameter): (&i64, &Parameter)| {
            usize::try_from(size)
                .ok()
                .filter(|&size| size == 1 || parameter.is_variadic)
        };
        let groups: Vec<usize> = sizes
            .iter()
            .zip(parameters)
            .map(size)
            .collect::<Option<_>>()?;
        let later = parameters.get(sizes.len()..)?;
        (groups.iter().sum::<usize>() == count && !later.iter().any(|one| one.is_variadic))
            .then_some(groups)
    }

    fn wrong_type(self) -> Misfit {
        let (module, context) = (self.module, self.module.context());
        let inputs = [
            module.operand_types(self.op),
            regions::parameter_types(module, self.op),
        ];
        let ty = context.function_type(&inputs.concat(), &module.result_types(self.op));
        Misfit(
            Stage::Types,
            format!("does not have the type {}", context.display_type(ty)),
        )
    }

    /// The definition of the op, were it to have these types.
    fn fit(self, operands: &[Type], results: &[Type]) -> Result<Definition, Misfit> {
        let Candidate {
            file,
            header,
            module,
            op,
            ..
        } = self;
        let context = module.context();
        let is_mapped = header.is_elementwise && results.iter().any(|&ty| context.is_shaped(ty));
        let scalar = |&ty: &Type| {
            if is_mapped {
                context.element_type(ty)
            } else {
                ty
            }
        };
        let bodies = regions::parameter_types(module, op);
        if is_mapped && !(bodies.is_empty() && can_map(context, operands, results)) {
            return Err(self.wrong_type());
        }
        let mut inputs: Types = operands
            .iter()
            .map(scalar)
            .chain(bodies.iter().copied())
            .collect();
        let mut outputs: Types = results.iter().map(scalar).collect();

        let mut sizes = self
            .group_sizes(operands.len())
            .ok_or_else(|| self.wrong_type())?;
        sizes.extend(bodies.iter().map(|_| 1));
        let (first, named) =
            (header.parameters.split_at_checked(sizes.len())).ok_or_else(|| self.wrong_type())?;
        let (mut bindings, pairs) = self
            .pair(first, &sizes, &inputs, &outputs)
            .ok_or_else(|| self.wrong_type())?;
        let text_of = |ty| context.display_type(ty).to_string();
        let mut unmatched = pairs;
        unmatched.retain(|(wanted, ty)| !pattern::bind(wanted, &text_of(*ty), &mut bindings));

        let values = attributes::bind(module, op, header, named, &mut bindings);
        for (parameter, &value) in named.iter().zip(values.iter().flatten()) {
            let own = context.attr_type(value).map(|ty| text_of(scalar(&ty)));
            if let (Some(wanted), Some(own)) = (&parameter.ty, own) {
                pattern::bind(wanted, &own, &mut bindings);
            }
        }
        // A type may be spelt in another way, or have a number in it that is computed from others.
        let fits = |(wanted, ty): &(String, Type)| {
            let wanted = variables::substitute(context, wanted, &bindings);
            parse_type(context, &wanted).is_ok_and(|wanted| casts::includes(context, wanted, *ty))
                || pattern::bind(&wanted, &text_of(*ty), &mut Bindings::new())
        };
        if !unmatched.iter().all(fits) {
            return Err(self.wrong_type());
        }
        let values = values.map_err(|problem| Misfit(Stage::Attributes, problem))?;
        let names_usual = |item: usize| {
            variables::names(&file.items[item].text).any(|name| name == USUAL_VARIABLE)
        };
        if let (None, Some(&first)) = (&file.usual_type, inputs.first().or(outputs.first()))
            && file.closure(self.item).into_iter().any(names_usual)
        {
            bindings
                .entry(USUAL_VARIABLE.into())
                .or_insert_with(|| text_of(first));
        }

        let (mut instance, function) =
            file.instantiate(context, self.item, &bindings)
                .map_err(|error| {
                    let given = bindings
                        .iter()
                        .filter(|(name, _)| !name.ends_with(variables::DOTS));
                    let given =
                        Vec::from_iter(given.map(|(name, value)| format!("{name} = {value:.40}")));
                    Misfit(
                        Stage::Body,
                        format!("is not valid with {}: {error}", given.join(", ")),
                    )
                })?;
        let (taken, given) = instance
            .function_signature(function)
            .ok_or_else(|| self.wrong_type())?;
        if taken.len() != inputs.len() + named.len() || given.len() != outputs.len() {
            return Err(self.wrong_type());
        }
        for (ty, &general) in inputs
            .iter_mut()
            .zip(taken)
            .chain(outputs.iter_mut().zip(given))
        {
            let mut both = [Some(*ty), file.representation(context, *ty)]
                .into_iter()
                .flatten();
            *ty = (both.find(|&ty| casts::includes(context, general, ty)))
                .ok_or_else(|| self.wrong_type())?;
        }
        let mut arguments = Vec::new();
        for ((parameter, value), &general) in named.iter().zip(values).zip(&taken[inputs.len()..]) {
            // The `i8` that represents a `ui8` holds 200, which any other does not.
            let element = context.element_type(general);
            let written = (parameter.ty.as_ref())
                .and_then(|ty| {
                    parse_type(context, &variables::substitute(context, ty, &bindings)).ok()
                })
                .map(|ty| context.element_type(ty))
                .filter(|&ty| {
                    context
                        .int_width(ty)
                        .is_some_and(|width| context.int_type(width) == element)
                });
            let converted =
                attributes::with_element_type(context, value, written.unwrap_or(element), element);
            let typed = converted.and_then(|value| Some((value, context.attr_type(value)?)));
            let fits = |&(_, ty): &(_, Type)| {
                casts::includes(context, general, scalar(&ty))
                    && (!is_mapped || can_map(context, &[ty], results))
            };
            let (value, ty) = typed.filter(fits).ok_or_else(|| {
                let (name, value) = (&parameter.name, context.display_attr(value).to_string());
                let problem = format!("cannot take {value:.80} as `%{name}: {}`", text_of(general));
                Misfit(Stage::Arguments, problem)
            })?;
            arguments.push(value);
            inputs.push(scalar(&ty));
        }
        regions::check(module, op, &instance, function)
            .map_err(|problem| Misfit(Stage::Arguments, problem))?;
        casts::narrow(&mut instance, function, &inputs, &outputs);
        Ok(Definition {
            module: instance,
            function,
            arguments,
            is_elementwise: is_mapped,
            lowering: None,
        })
    }

    /// The types of the variadic operands, and each type with the pattern that it must fit. The least
    /// static come first, since a variable that stands for one of those also serves the others.
    fn pair(
        self,
        parameters: &[Parameter],
        sizes: &[usize],
        mut inputs: &[Type],
        outputs: &[Type],
    ) -> Option<(Bindings, Vec<(String, Type)>)> {
        let context = self.module.context();
        let (mut lists, mut pairs) = (Bindings::new(), Vec::new());
        for (parameter, &size) in parameters.iter().zip(sizes) {
            let types = inputs.split_off(..size)?;
            if let Some(wanted) = &parameter.ty {
                pairs.extend(types.iter().map(|&ty| (wanted.clone(), ty)));
            }
            if parameter.is_variadic {
                let texts = types.iter().map(|&ty| context.display_type(ty).to_string());
                let [_, name] = parameter.list_variables();
                lists.insert(name, Vec::from_iter(texts).join(", "));
            }
        }
        let results = variables::replace(&self.header.results.join(", "), &lists);
        let results = syntax::list(&results);
        (results.len() == outputs.len()).then_some(())?;
        pairs.extend(
            results
                .into_iter()
                .map(str::to_owned)
                .zip(outputs.iter().copied()),
        );
        pairs.sort_by_key(|&(_, ty)| {
            Reverse(match context.shape(ty) {
                None if context.is_shaped(ty) => usize::MAX,
                shape => shape
                    .iter()
                    .flat_map(|shape| *shape)
                    .filter(|&&size| size == DYNAMIC)
                    .count(),
            })
        });
        Some((lists, pairs))
    }

    /// Defines the op by a chain of such ops that have two operands each.
    fn fold(self, operands: &[Type]) -> Result<Definition, Misfit> {
        let Candidate { module, op, .. } = self;
        let (&[result], []) = (&module.result_types(op)[..], module.regions(op)) else {
            return Err(self.wrong_type());
        };
        let mut partial = vec![operands[0]];
        // One operand is the result as it stands, if the function would serve two such.
        for &next in operands
            .get(1..)
            .filter(|rest| !rest.is_empty())
            .unwrap_or(operands)
        {
            let pair = [partial[partial.len() - 1], next];
            let ty = self.result_of(pair).ok_or_else(|| self.wrong_type())?;
            if partial.len() == 1 {
                self.fit(&pair, &[ty])?;
            }
            partial.push(ty);
        }
        if partial[operands.len() - 1] != result
            || module.attr_or_property(op, OPERAND_SEGMENT_SIZES).is_some()
        {
            return Err(self.wrong_type());
        }
        let mut chain = Module::new(module.context());
        let function = func::build(&mut chain, module.op_name(op), operands, |chain, block| {
            let values = chain.block_arguments(block).to_vec();
            let combined =
                values
                    .iter()
                    .zip(&partial)
                    .skip(1)
                    .fold(values[0], |left, (&right, &ty)| {
                        let mut state = OpState::new(module.kind(op))
                            .operands(&[left, right])
                            .results(&[ty])
                            .attributes(module.attrs(op));
                        state.unknown_properties = module.unknown_properties(op);
                        chain.create_value_at(InsertPoint::End(block), state)
                    });
            vec![combined]
        });
        Ok(Definition {
            module: chain,
            function,
            arguments: Vec::new(),
            is_elementwise: false,
            lowering: None,
        })
    }

    /// The type that the function gives for two operands.
    fn result_of(self, operands: [Type; 2]) -> Option<Type> {
        let (context, header, mut bindings) = (self.module.context(), self.header, Bindings::new());
        let wanted = header
            .parameters
            .iter()
            .map(|parameter| parameter.ty.as_ref());
        if operands[0] == operands[1]
            && wanted
                .clone()
                .take(2)
                .all(|ty| ty == Some(&header.results[0]))
        {
            return Some(operands[0]);
        }
        let scalar = |ty| {
            if header.is_elementwise {
                context.element_type(ty)
            } else {
                ty
            }
        };
        for (wanted, ty) in wanted.zip(operands) {
            let text = context.display_type(scalar(ty)).to_string();
            pattern::bind(wanted?, &text, &mut bindings).then_some(())?;
        }
        let ty = parse_type(
            context,
            &variables::substitute(context, &header.results[0], &bindings),
        )
        .ok()?;
        Some(if header.is_elementwise {
            context.with_element_type(operands[0], ty)
        } else {
            ty
        })
    }
}

/// Whether the results have one shape, which each input has too unless it is a scalar or of rank 0.
fn can_map(context: &Context, inputs: &[Type], results: &[Type]) -> bool {
    let shape = |ty| match context.type_kind(ty) {
        TypeKind::Tensor { encoding: None, .. } | TypeKind::Vector { .. } => context.shape(ty),
        _ => None,
    };
    let Some(common) = shape(results[0]) else {
        return false;
    };
    let agree = |(&one, &other): (&i64, &i64)| one == other || one == DYNAMIC || other == DYNAMIC;
    let fits = |own: &[i64]| {
        own.is_empty() || own.len() == common.len() && own.iter().zip(common).all(agree)
    };
    results.iter().all(|&ty| shape(ty) == Some(common))
        && inputs
            .iter()
            .all(|&ty| !context.is_shaped(ty) || shape(ty).is_some_and(fits))
}
