//! Decides each pattern of a PDL file.

use std::sync::Arc;

use foldcheck_check::trace::Traces;
use foldcheck_check::{Binding, InternalError, Options, Report, Verdict, pair_src_tgt};
use foldcheck_dialects::pdl;
use foldcheck_ir::{Attribute, Diagnostic, Module, Op, Release, Source, Type, parse, verify};
use foldcheck_semantics::{Assumptions, Program, Semantics};
use foldcheck_tool::meanings::Template;

use super::case::{self, Builder, Case, Choices, NoCase, Returns, RuleContext};
use super::levels::{Level, check_levels};
use super::natives::{Instances, Natives};
use super::pattern::{self, Attr, AttrId};
use super::typings::{Typings, fixed_types};
use super::{RuleReport, Widths, Witness, release};

/// The integers that are tried in place of another type, to see whether it has to be covered.
const STAND_INS: [Type; 5] = [Type::I32, Type::I64, Type::I16, Type::I8, Type::I1];

/// The patterns of one file.
pub struct Rules {
    semantics: Semantics,
    module: Module,
    natives: Natives,
    patterns: Vec<Op>,
    release: Release,
}

impl Rules {
    /// Reads PDL. The functions of `natives` say what native constraints and rewrites mean.
    pub fn new(
        semantics: &Semantics,
        source: &Arc<Source>,
        natives: Option<&Arc<Source>>,
    ) -> Result<Rules, Diagnostic> {
        let mut semantics = semantics.clone();
        case::register(&mut semantics).expect("no other dialect is called `foldcheck`");
        let module = parse(&semantics.context(), source, &Default::default())?;
        verify(&module)?;
        let natives = Natives::new(module.context(), natives.map(Template::new));
        let patterns = module
            .walk(module.root())
            .filter(|&op| module.is(op, &pdl::PATTERN))
            .collect();
        Ok(Rules {
            release: release::earliest(&module),
            semantics,
            module,
            natives,
            patterns,
        })
    }

    /// Judges the patterns by the ops of `release`, and not by those of the earliest release that has
    /// all that they name.
    pub fn for_release(self, release: Release) -> Rules {
        Rules { release, ..self }
    }

    /// How many patterns there are.
    pub fn count(&self) -> usize {
        self.patterns.len()
    }

    /// Decides the pattern at this position. One with no name is called `pattern_1`, and so on.
    pub fn prove(
        &self,
        index: usize,
        widths: &Widths,
        options: &Options,
    ) -> Result<RuleReport, InternalError> {
        Ok(RuleReport {
            release: Some(self.release.name()),
            ..self.decide(index, widths, options)?
        })
    }

    fn decide(
        &self,
        index: usize,
        widths: &Widths,
        options: &Options,
    ) -> Result<RuleReport, InternalError> {
        let (op, context) = (self.patterns[index], self.module.context());
        let name = self
            .module
            .symbol_name(op)
            .map_or_else(|| format!("pattern_{}", index + 1), str::to_owned);
        let pattern = match pattern::read(&self.module, op, &self.natives, self.release) {
            Ok(pattern) => pattern,
            Err(reason) => return Ok(Report::new(name, Verdict::unsupported(reason)).into()),
        };
        let assumptions = options
            .index_width
            .map_or_else(Assumptions::default, Assumptions::with_index_width);
        let rule = RuleContext {
            semantics: &self.semantics,
            context,
            natives: &self.natives,
            pattern: &pattern,
            assumptions,
        };
        let typings = Typings::new(context, &pattern, widths);
        check_levels(context, &name, &typings.levels, options, &|level| {
            let mut instances = Instances::default();
            for variables in typings.at(level.ty) {
                let mut checker = CaseChecker {
                    rule,
                    level,
                    variables: &variables,
                    instances: &mut instances,
                };
                if !checker.all_cases()? {
                    break;
                }
            }
            Ok(())
        })
    }
}

/// Decides the cases of one typing.
struct CaseChecker<'a, 'level> {
    rule: RuleContext<'a>,
    level: &'a mut Level<'level>,
    variables: &'a [Type],
    instances: &'a mut Instances,
}

impl CaseChecker<'_, '_> {
    /// Gives false once the level is over.
    fn all_cases(&mut self) -> Result<bool, InternalError> {
        let context = self.rule.context;
        let is_other = |ty: &Type| context.int_width(*ty).is_none();
        let mut others =
            (0..self.variables.len()).filter(|&position| is_other(&self.variables[position]));
        if others.any(|position| !self.needs_type_at(position)) {
            return Ok(self.level.goes_on());
        }
        let mut choices = Choices::default();
        while choices.advance() {
            if !self.level.goes_on() {
                return Ok(false);
            }
            match Builder::new(self.rule, self.variables, &mut choices, self.instances).build() {
                Ok(case) => {
                    let types = self
                        .variables
                        .iter()
                        .copied()
                        .chain(fixed_types(self.rule.pattern));
                    types
                        .filter(is_other)
                        .for_each(|ty| self.level.involves(ty));
                    self.decide(case, &choices)?;
                }
                Err(NoCase::LeftOut(reason)) => self.level.leave_out(reason),
                Err(NoCase::Unsupported(reason)) => {
                    self.level.conclude(Verdict::unsupported(reason))
                }
                Err(NoCase::NoMatch | NoCase::Invalid(_)) => {}
            }
        }
        Ok(true)
    }

    /// Whether the pattern matches with this variable's type, and with no integer in its place.
    fn needs_type_at(&mut self, position: usize) -> bool {
        let mut matches_with = |ty| {
            let (mut variables, mut choices) = (self.variables.to_vec(), Choices::default());
            variables[position] = ty;
            std::iter::from_fn(|| {
                choices.advance().then(|| {
                    Builder::new(self.rule, &variables, &mut choices, self.instances).matches()
                })
            })
            .any(|matches| matches)
        };
        !STAND_INS.into_iter().any(&mut matches_with) && matches_with(self.variables[position])
    }

    fn check(&self, module: &Module, pair: [Op; 2]) -> Result<Report, InternalError> {
        let program = Program::new(module, self.rule.semantics);
        self.level.check([&program; 2], pair)
    }

    fn decide(&mut self, mut case: Case, choices: &Choices) -> Result<(), InternalError> {
        // UB in a native function would pass for UB of the program, which excuses any rewrite.
        for (position, function) in std::mem::take(&mut case.risky_calls) {
            let pair = case.call_is_defined(position);
            let mut report = self.check(&case.module, pair)?;
            if report.verdict.counterexample().is_some() {
                let place = self.witness(&case, &report).to_string();
                report.verdict = Verdict::unsupported(format!(
                    "@{function} has undefined behaviour, or aborts, {place}"
                ));
            }
            if !report.verdict.is_proved() {
                self.level.record(report, None);
                return Ok(());
            }
        }
        let rewrite = case.rewrite(Returns::Bits);
        let pair = rewrite.clone().unwrap_or_else(|_| case.never_applies());
        let mut report = self.check(&case.module, pair)?;
        if report.verdict.counterexample().is_none() {
            if let (Verdict::Proved { note, .. }, Err(_)) = (&mut report.verdict, &rewrite) {
                note.get_or_insert_default();
            }
            self.level.record(never_applies_if_noted(report), None);
            return Ok(());
        }
        let witness = self.witness(&case, &report);
        let (report, witness) = match rewrite {
            Ok(_) => self.confirm(&case, choices, report, witness)?,
            Err(reason) => {
                let reason = format!("the rewrite is invalid: {reason}");
                report.verdict = Verdict::Invalid { reason };
                (report, Some(witness))
            }
        };
        self.level.record(report, witness);
        Ok(())
    }

    /// The types and constants of a report's counterexample.
    fn witness(&self, case: &Case, report: &Report) -> Witness {
        let (context, pattern) = (self.rule.context, self.rule.pattern);
        let arguments = report
            .verdict
            .counterexample()
            .map_or(&[][..], |counterexample| &counterexample.arguments);
        let bind =
            |(&(id, _), binding): (&(AttrId, Type), &Binding)| match &pattern.attributes[id.0] {
                Attr::Constant(name, _) => Binding {
                    name: name.clone(),
                    value: binding.value.clone(),
                },
                _ => unreachable!("only constants are unknowns"),
            };
        Witness {
            width: context.int_width(self.level.ty),
            types: self
                .variables
                .iter()
                .map(|&ty| context.display_type(ty).to_string())
                .collect(),
            constants: case
                .constants
                .iter()
                .zip(&arguments[pattern.inputs.len()..])
                .map(bind)
                .collect(),
            program: None,
            traces: None,
        }
    }

    /// Writes out the counterexample's constants, and refutes the plain program that results.
    fn confirm(
        &mut self,
        case: &Case,
        choices: &Choices,
        mut report: Report,
        mut witness: Witness,
    ) -> Result<(Report, Option<Witness>), InternalError> {
        let internal = |reason: String| InternalError {
            function: self.level.name.to_owned(),
            reason,
        };
        let assumptions = report
            .index_width
            .map_or(self.rule.assumptions, Assumptions::with_index_width);
        let constants = self
            .constants(case, &witness, assumptions)
            .ok_or_else(|| internal(format!("no constants {witness}")))?;
        // The other matched results, and the bits of floats, are shown only if the fault needs them.
        for returns in [Returns::Root, Returns::Matched, Returns::Bits] {
            let rule = RuleContext {
                assumptions,
                ..self.rule
            };
            let choices = &mut choices.replay();
            let builder = Builder::new(rule, self.variables, choices, self.instances);
            let mut plain = match builder.with_constants(&constants).build() {
                Ok(plain) => plain,
                Err(NoCase::Unsupported(reason)) => {
                    report.verdict = Verdict::unsupported(reason);
                    return Ok((report, None));
                }
                Err(_) => break,
            };
            let [_, after] = plain.rewrite(returns).map_err(internal)?;
            plain.tidy(after);
            // Once it has been read back, its ops have text for a report to show.
            let text = plain.module.to_string();
            let source = Source::new(self.level.name, text.as_str());
            let module = parse(self.rule.context, &source, &Default::default())
                .map_err(|error| internal(error.to_string()))?;
            let pair = pair_src_tgt(&module)
                .into_iter()
                .find(|pair| pair.name == "src")
                .and_then(|pair| Some([pair.before?, pair.after?]));
            let pair = pair.expect("both were printed");
            report = self.check(&module, pair)?;
            if let Some(found) = report.verdict.counterexample() {
                let traces = Traces {
                    location: None,
                    ..Traces::new(found, &self.level.pair(pair), &module, &module)
                };
                (witness.program, witness.traces) = (Some(text), Some(Box::new(traces)));
                return Ok((report, Some(witness)));
            }
        }
        match report.verdict {
            Verdict::Unknown { .. } | Verdict::Tested { .. } => Ok((report, None)),
            _ => Err(internal(format!(
                "the counterexample {witness} does not hold once its constants are written out"
            ))),
        }
    }

    fn constants(
        &self,
        case: &Case,
        witness: &Witness,
        assumptions: Assumptions,
    ) -> Option<Vec<(AttrId, Attribute)>> {
        let program = Program::new(&case.module, self.rule.semantics);
        let read = |(&(id, ty), binding): (&(AttrId, Type), &Binding)| {
            let layout = program.layout(ty, assumptions).ok()?;
            let value = case::parse_constant(self.rule.context, &binding.value, ty, layout)?;
            Some((id, value))
        };
        case.constants
            .iter()
            .zip(&witness.constants)
            .map(read)
            .collect()
    }
}

/// The only note on a proof is that *before* always has UB, which here also stands for no match.
fn never_applies_if_noted(mut report: Report) -> Report {
    if let Verdict::Proved {
        note: Some(note), ..
    } = &mut report.verdict
    {
        "the pattern applies only to programs with undefined behaviour, or to none"
            .clone_into(note);
    }
    report
}
