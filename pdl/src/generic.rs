//! `@src` and `@tgt` written over `!T`, checked at each width.

use std::sync::Arc;

use foldcheck_check::trace::Traces;
use foldcheck_check::{InternalError, Options, Report, Verdict, counterpart_name};
use foldcheck_ir::{Context, Diagnostic, Module, Op, Source, Type};
use foldcheck_semantics::{Program, Semantics};
use foldcheck_tool::meanings::Template;

use super::levels::{Level, check_levels};
use super::{RuleReport, Widths, Witness};

/// The pairs `@src` and `@tgt`, or `@src_x` and `@tgt_x`, at the top level of one file.
pub struct GenericPairs<'a> {
    semantics: &'a Semantics,
    context: Arc<Context>,
    template: Template,
    types: Vec<Type>,
    /// The name in reports of each pair, and that of the function that goes with it.
    pairs: Vec<(String, String)>,
}

impl<'a> GenericPairs<'a> {
    /// Reads a file, and reports the first function of a pair that is valid at none of `widths`.
    pub fn new(
        semantics: &'a Semantics,
        source: &Arc<Source>,
        widths: &Widths,
    ) -> Result<GenericPairs<'a>, Diagnostic> {
        let (context, template) = (semantics.context(), Template::new(source));
        let types: Vec<Type> = widths.iter().map(|width| context.int_type(width)).collect();
        template.validate(&context, &types)?;
        let pair = |name: &str| {
            let lone_target =
                || counterpart_name(name, "tgt", "src").filter(|source| !template.defines(source));
            Some((
                name.to_owned(),
                counterpart_name(name, "src", "tgt").or_else(lone_target)?,
            ))
        };
        let pairs = template.names().filter_map(pair).collect();
        Ok(GenericPairs {
            semantics,
            context,
            template,
            types,
            pairs,
        })
    }

    /// How many pairs there are.
    pub fn count(&self) -> usize {
        self.pairs.len()
    }

    /// Checks the pair at this position.
    pub fn check(&self, index: usize, options: &Options) -> Result<RuleReport, InternalError> {
        let (name, other) = &self.pairs[index];
        if !self.template.defines(other) {
            let verdict = Verdict::unsupported(format!("@{name} has no @{other} to go with it"));
            return Ok(Report::new(name, verdict).into());
        }
        // A pair that does not depend on `!T` is checked once, and covers no width.
        let text = |name, ty| {
            self.template
                .instantiate(&self.context, Some(ty), name)
                .ok()
                .map(|(module, _)| module.to_string())
        };
        let is_fixed =
            |name| text(name, Type::NONE).is_some_and(|fixed| text(name, Type::I1) == Some(fixed));
        let is_generic = !is_fixed(name) || !is_fixed(other);
        let types = if is_generic {
            &self.types[..]
        } else {
            &[Type::NONE]
        };
        check_levels(&self.context, name, types, options, &|level| {
            self.decide(level, [name, other])
        })
    }

    fn decide(&self, level: &mut Level<'_>, names: [&str; 2]) -> Result<(), InternalError> {
        let sides = names.map(|name| {
            self.template
                .instantiate(&self.context, Some(level.ty), name)
        });
        match sides {
            [Ok(before), Ok(after)] => return self.compare(level, before, after),
            [Err(error), _] | [_, Err(error)] => level.leave_out(error.to_string()),
        }
        Ok(())
    }

    fn compare(
        &self,
        level: &mut Level<'_>,
        (before, source): (Module, Op),
        (after, target): (Module, Op),
    ) -> Result<(), InternalError> {
        let programs = [&before, &after].map(|module| Program::new(module, self.semantics));
        let report = level.check(programs.each_ref(), [source, target])?;
        let width = self.context.int_width(level.ty);
        let witness = report.verdict.counterexample().map(|found| Witness {
            width,
            types: width.iter().map(|width| format!("i{width}")).collect(),
            constants: Vec::new(),
            program: None,
            traces: Some(Box::new(Traces::new(
                found,
                &level.pair([source, target]),
                programs[0].module(),
                programs[1].module(),
            ))),
        });
        level.record(report, witness);
        Ok(())
    }
}
