//! The functions that say what native constraints and rewrites, and unknown ops, mean.

use std::rc::Rc;
use std::sync::Arc;

use foldcheck_ir::{Context, Module, Op, Trait, Type};
use foldcheck_tool::meanings::{SAMPLE_TYPES, Template, parameter_names};
use rustc_hash::FxHashMap;

/// The functions of the semantics file, if there is one.
pub(super) struct Natives {
    context: Arc<Context>,
    template: Option<Template>,
    schemes: FxHashMap<String, Result<Scheme, String>>,
}

/// A function's signature, with `None` for each type that depends on `!T`.
pub(super) struct Scheme {
    pub parameters: Vec<Option<Type>>,
    pub parameter_names: Vec<String>,
    pub results: Vec<Option<Type>>,
}

/// A function and its callees, at one type.
pub(super) struct Instance {
    pub module: Module,
    pub function: Op,
    /// Whether some argument might give it undefined behaviour.
    pub may_fail: bool,
}

/// The instances that one thread has parsed, by name and `!T`.
#[derive(Default)]
pub(super) struct Instances(FxHashMap<(String, Option<Type>), Result<Rc<Instance>, String>>);

impl Natives {
    pub fn new(context: &Arc<Context>, template: Option<Template>) -> Natives {
        let names = template
            .iter()
            .flat_map(|template| template.names().map(move |name| (template, name)));
        let schemes = names
            .map(|(template, name)| (name.to_owned(), scheme(context, template, name)))
            .collect();
        Natives {
            context: context.clone(),
            template,
            schemes,
        }
    }

    /// The signature of a function, or why `name` has no meaning.
    pub fn scheme(&self, name: &str) -> Result<&Scheme, String> {
        let scheme = self.schemes.get(name).ok_or_else(|| {
            format!("`{name}` has no meaning; give it a function of that name with --semantics")
        })?;
        scheme.as_ref().map_err(String::clone)
    }

    /// A function that has a [`Natives::scheme`], with `!T` standing for `ty`.
    pub fn instance(
        &self,
        cache: &mut Instances,
        name: &str,
        ty: Option<Type>,
    ) -> Result<Rc<Instance>, String> {
        let parse = || {
            let template = self.template.as_ref().expect("the function has a scheme");
            let (module, function) = template
                .instantiate(&self.context, ty, name)
                .map_err(|error| error.to_string())?;
            let is_safe = |op| module.is_speculatable(op) || module.callee(op).is_some();
            let functions = module
                .child_ops(module.root())
                .filter(|&op| module.has_trait(op, Trait::Function));
            let may_fail = !functions
                .flat_map(|function| module.child_ops(function))
                .all(is_safe);
            Ok(Rc::new(Instance {
                module,
                function,
                may_fail,
            }))
        };
        cache
            .0
            .entry((name.to_owned(), ty))
            .or_insert_with(parse)
            .clone()
    }
}

impl Instance {
    /// The types of the parameters and of the results.
    pub fn signature(&self) -> (&[Type], &[Type]) {
        self.module
            .function_signature(self.function)
            .expect("it has a scheme")
    }
}

/// Compares the function's signatures at two types.
fn scheme(context: &Arc<Context>, template: &Template, name: &str) -> Result<Scheme, String> {
    let signature = |ty| {
        let (module, function) = template.instantiate(context, ty, name).ok()?;
        module.entry_block(*module.regions(function).first()?)?;
        let ty = context.as_type(module.attr(function, foldcheck_ir::FUNCTION_TYPE)?)?;
        Some((context.signature(ty)?, parameter_names(&module, function)))
    };
    let mut signatures = SAMPLE_TYPES
        .into_iter()
        .map(Some)
        .chain([None])
        .filter_map(signature);
    let (first, parameter_names) = signatures
        .next()
        .ok_or_else(|| format!("@{name} has no body, or is valid at no common type"))?;
    let second = signatures.next().map_or(first, |(second, _)| second);
    let common = |first: &[Type], second: &[Type]| {
        first
            .iter()
            .zip(second)
            .map(|(&a, &b)| (a == b).then_some(a))
            .collect()
    };
    Ok(Scheme {
        parameters: common(first.0, second.0),
        parameter_names,
        results: common(first.1, second.1),
    })
}
