//! `--semantics FILE`: an op means the first function of its name that fits it.

use std::sync::Arc;

use foldcheck_ir::{Context, Diagnostic, Module, Op, Source, Type};
use foldcheck_semantics::{Definition, Definitions, Invariant, TypeDefinition, Unsupported};
use rustc_hash::FxHashMap;

use super::fit::{Candidate, Misfit};
use super::header::{Header, Parameter};
use super::instance::{Text, USUAL_VARIABLE};
use super::variables::Bindings;
use super::{conversions, parameter_names, validate};

/// Types that no file is likely to name, by which the uses of `!T` show in a parsed signature.
const MARKER_TYPES: [&str; 3] = ["i77", "f80", "tensor<77xf80>"];

/// Functions such as `func.func @"toy.avg"(%a: !T, %b: !T) -> !T`. An op's regions follow its
/// operands as functions. Then come its attributes, each with its own name.
pub struct SemanticsFile {
    pub(super) text: Text,
    /// The items that may define each op, in order.
    pub(super) overloads: FxHashMap<String, Vec<usize>>,
}

impl SemanticsFile {
    /// Reads a file, and reports the first mistake that does not depend on the op at hand.
    pub fn new(context: &Arc<Context>, source: &Arc<Source>) -> Result<SemanticsFile, Diagnostic> {
        let mut text = Text::read(source)?;
        validate::validate(context, &text)?;
        let mut overloads = FxHashMap::<_, Vec<_>>::default();
        for index in 0..text.items.len() {
            if text.items[index].header.is_none() {
                text.items[index].header = parsed_header(context, &text, index);
            }
            let item = &text.items[index];
            if item
                .header
                .as_ref()
                .is_some_and(|header| header.has_body && header.represents.is_none())
            {
                overloads.entry(item.name.clone()).or_default().push(index);
            }
        }
        Ok(SemanticsFile { text, overloads })
    }

    fn define_op(&self, module: &Module, op: Op) -> Result<Definition, Unsupported> {
        let (name, file, mut misfits) = (module.op_name(op), &self.text, Vec::new());
        for &item in &self.overloads[name] {
            let header = file.items[item].header.as_ref().expect("it is a function");
            match (Candidate {
                file,
                item,
                header,
                module,
                op,
            })
            .define()
            {
                Ok(definition) => return Ok(definition),
                Err(misfit) => misfits.push((misfit, item)),
            }
        }
        let furthest = misfits
            .iter()
            .rev()
            .max_by_key(|(Misfit(stage, _), _)| stage);
        let (Misfit(_, problem), item) = furthest.expect("the name has a function");
        let others = if misfits.len() > 1 {
            "; nor does any other of that name fit"
        } else {
            ""
        };
        Err(Unsupported::new(format!(
            "the function for {name} at {} {problem}{others}",
            file.location(*item)
        )))
    }

    fn define_type(
        &self,
        context: &Arc<Context>,
        ty: Type,
    ) -> Result<Option<TypeDefinition>, Unsupported> {
        let Some((item, bindings)) = self.text.type_item(context, ty) else {
            return Ok(None);
        };
        let refuse = |problem: &str| {
            let (ty, location) = (context.display_type(ty), self.text.location(item));
            Unsupported::new(format!("the function for {ty} at {location} {problem}"))
        };
        let (module, function) = (self.text.instantiate(context, item, &bindings))
            .map_err(|error| refuse(&format!("is not valid: {error}")))?;
        let (taken, given) = module
            .function_signature(function)
            .expect("it has a header");
        let (representation, has_invariant) = (taken[0], !given.is_empty());
        let keeps_width = |width| representation == context.int_type(width);
        if !conversions::can_represent(context, representation)
            || !context.int_width(ty).is_none_or(keeps_width)
        {
            let representation = context.display_type(representation);
            return Err(refuse(&format!(
                "takes {representation}, which cannot represent it"
            )));
        }
        Ok(Some(TypeDefinition {
            representation,
            invariant: has_invariant.then_some(Invariant::Function((module, function))),
        }))
    }
}

impl Definitions for SemanticsFile {
    fn covers(&self, name: &str, _has_meaning: bool) -> bool {
        self.overloads.contains_key(name)
    }

    fn define(&self, module: &Module, ops: &[Op]) -> Vec<Result<Option<Definition>, Unsupported>> {
        ops.iter()
            .map(|&op| self.define_op(module, op).map(Some))
            .collect()
    }

    fn define_types(
        &self,
        context: &Arc<Context>,
        types: &[Type],
    ) -> Vec<Result<Option<TypeDefinition>, Unsupported>> {
        types
            .iter()
            .map(|&ty| self.define_type(context, ty))
            .collect()
    }
}

/// The header of a function in generic form, whose only variable can be `!T`.
fn parsed_header(context: &Arc<Context>, text: &Text, item: usize) -> Option<Header> {
    let mut markers = MARKER_TYPES.into_iter().chain(text.usual_type.as_deref());
    markers.find_map(|marker| {
        let bindings = Bindings::from([(USUAL_VARIABLE.into(), marker.into())]);
        let (module, function) = text.instantiate(context, item, &bindings).ok()?;
        let (taken, given) = module.function_signature(function)?;
        let pattern = |&ty: &Type| match context.display_type(ty).to_string() {
            text if MARKER_TYPES.contains(&marker) => text.replace(marker, USUAL_VARIABLE),
            text => text,
        };
        let parameter = |(name, ty)| Parameter {
            name,
            ty: Some(pattern(ty)),
            ..Parameter::default()
        };
        let stated = |name: &&str| {
            Some((
                name.to_string(),
                context
                    .display_attr(module.attr(function, name)?)
                    .to_string(),
            ))
        };
        Some(Header {
            parameters: parameter_names(&module, function)
                .into_iter()
                .zip(taken)
                .map(parameter)
                .collect(),
            has_body: module.child_ops(function).next().is_some(),
            results: given.iter().map(pattern).collect(),
            attributes: super::SEGMENT_SIZES.iter().filter_map(stated).collect(),
            ..Header::default()
        })
    })
}
