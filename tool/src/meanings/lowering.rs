//! `--lower-with TOOL`: an op means what the user's own lowering turns it into.
//!
//! Each op is lowered in a [`Probe`] of its own, with as little around it as the lowering accepts.

use std::sync::{Arc, Mutex};

use foldcheck_dialects::func::{self, CALL, FUNC};
use foldcheck_ir::{
    Context, FUNCTION_TYPE, Module, Op, PrintOptions, SYMBOL_NAME, Type, parse_and_verify, print,
};
use foldcheck_semantics::{Definition, Definitions, Lowering, TypeDefinition, Unsupported};
use rustc_hash::FxHashMap;

use super::conversions::{self, Conversions};
use super::probe::{self, PROBE, Probe};
use super::{SEGMENT_SIZES, regions};
use crate::outline::Outline;
use crate::{EMPTY_MODULE, RunError, TimeLimit, Tool};

/// What the tool made of one probe: a module with that function, or the reason why nothing.
type Lowered = Result<Arc<str>, String>;

/// Makes a probe for an op, if that kind of probe suits it.
type ProbeFn = fn(&Module, Op) -> Option<Probe>;

const ALONE: ProbeFn = |_, op| Some(Probe::alone(op));

/// What an op must be lowered to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    /// No op of its own dialect, which would most likely be an event. `tosa.mul` gets that far only
    /// if its shift is a constant.
    OtherDialects,
    Any,
}

/// A compiler command that lowers ops to dialects which have a meaning.
pub struct LowerWith {
    lowering: Cached,
    /// The same tool with no passes, which tells an attribute from its default.
    reader: Option<Cached>,
    conversions: Conversions,
    is_for_running: bool,
}

/// A tool and what it has made of each probe, by the probe's text.
struct Cached {
    tool: Tool,
    results: Mutex<FxHashMap<String, Lowered>>,
}

/// Why a command cannot serve as a lowering.
#[derive(Debug, thiserror::Error)]
pub enum LowerWithError {
    #[error(transparent)]
    Start(#[from] RunError),
    #[error("the lowering fails on an empty module: {0}")]
    Fails(String),
}

impl LowerWith {
    /// Tries the tool once, so that a mistake in its command line is not blamed on every op.
    pub fn new(tool: Tool) -> Result<LowerWith, LowerWithError> {
        tool.run(EMPTY_MODULE, TimeLimit::Full)?
            .map_err(|fault| LowerWithError::Fails(fault.reason))?;
        let cached = |tool| Cached {
            tool,
            results: Mutex::default(),
        };
        let can_only_read = tool.print_unchanged(EMPTY_MODULE)?.is_some();
        Ok(LowerWith {
            reader: tool.reader().filter(|_| can_only_read).map(cached),
            lowering: cached(tool),
            conversions: Conversions::default(),
            is_for_running: false,
        })
    }

    /// Gives a meaning even to an op with an attribute that the lowering discards. That shows what
    /// the lowered program does, but is no ground for a verdict, where such an op is an event.
    pub fn for_running(self) -> LowerWith {
        LowerWith {
            is_for_running: true,
            ..self
        }
    }

    /// For each op, the first attribute without which it is another op, and is lowered alike.
    fn discarded_attributes(
        &self,
        module: &Module,
        probes: &[Probe],
        lowered: &[Lowered],
    ) -> Vec<Option<String>> {
        let context = module.context();
        let mut trials = Vec::new();
        for (index, probe) in probes
            .iter()
            .enumerate()
            .filter(|&(index, _)| lowered[index].is_ok())
        {
            trials.extend(
                module
                    .own_attributes(probe.op)
                    .into_iter()
                    .filter(|(name, _)| !SEGMENT_SIZES.contains(name))
                    .map(|(name, _)| (index, name)),
            );
        }
        let without = |&(index, name): &(usize, &str)| text(module, &probes[index], Some(name));
        let lowered_without = self
            .lowering
            .results(context, trials.iter().map(without).collect());
        let alike = trials
            .into_iter()
            .zip(lowered_without)
            .filter(|((index, _), text)| *text == lowered[*index]);
        let mut alike: Vec<_> = alike.map(|(trial, _)| trial).collect();

        if let Some(reader) = &self.reader {
            let both = alike
                .iter()
                .flat_map(|trial| [text(module, &probes[trial.0], None), without(trial)]);
            let read = reader.results(context, both.collect());
            let mut is_default = read
                .chunks(2)
                .map(|pair| pair[0].is_ok() && pair[0] == pair[1]);
            alike.retain(|_| is_default.next() == Some(false));
        }
        let mut discarded = vec![None; probes.len()];
        for (index, name) in alike {
            discarded[index].get_or_insert_with(|| name.to_owned());
        }
        discarded
    }

    fn lower(&self, module: &Module, probes: &[Probe]) -> Vec<Lowered> {
        let texts = probes.iter().map(|probe| text(module, probe, None));
        self.lowering.results(module.context(), texts.collect())
    }

    /// Whether each probe is turned into code that can stand for its op, and meets `demand`.
    fn succeeds(&self, module: &Module, probes: &[Probe], demand: Demand) -> Vec<bool> {
        let is_defined = |(probe, lowered): (&Probe, Lowered)| {
            let lowering = lowered.ok().map(|text| Lowering {
                text,
                discarded: None,
            });
            let found = lowering.and_then(|lowering| definition(module, probe.op, lowering));
            found.is_some_and(|found| {
                demand == Demand::Any || leaves_dialect(module, probe.op, &found.module)
            })
        };
        probes
            .iter()
            .zip(self.lower(module, probes))
            .map(is_defined)
            .collect()
    }

    /// Takes from each probe the constants that the lowering can do without, since they might fold.
    fn drop_needless_constants(&self, module: &Module, probes: &mut [Probe], demand: Demand) {
        let most = probes.iter().map(|probe| probe.constants.len()).max();
        for place in (0..most.unwrap_or(0)).rev() {
            let (mut owners, mut trials) = (Vec::new(), Vec::new());
            for probe in probes
                .iter_mut()
                .filter(|probe| place < probe.constants.len())
            {
                let mut trial = probe.clone();
                trial.constants.remove(place);
                trials.push(trial);
                owners.push(probe);
            }
            let succeeds = self.succeeds(module, &trials, demand);
            for ((probe, trial), succeeds) in owners.into_iter().zip(trials).zip(succeeds) {
                if succeeds {
                    *probe = trial;
                }
            }
        }
    }

    /// The definition of each op for which one of the `ways` to show it succeeds. The first wins.
    fn define_by(
        &self,
        module: &Module,
        ops: &[Op],
        ways: &[(ProbeFn, Demand)],
    ) -> Vec<Result<Option<Definition>, Unsupported>> {
        let mut found = FxHashMap::default();
        for &(make, demand) in ways {
            let open = ops.iter().filter(|op| !found.contains_key(*op));
            let mut probes = Vec::from_iter(open.filter_map(|&op| make(module, op)));
            let mut succeeds = self.succeeds(module, &probes, demand).into_iter();
            probes.retain(|_| succeeds.next() == Some(true));
            self.drop_needless_constants(module, &mut probes, demand);
            let definitions = self.definitions(module, &probes);
            found.extend(probes.iter().map(|probe| probe.op).zip(definitions));
        }
        ops.iter()
            .map(|op| Ok(found.remove(op).flatten()))
            .collect()
    }

    fn definitions(&self, module: &Module, probes: &[Probe]) -> Vec<Option<Definition>> {
        let lowered = self.lower(module, probes);
        let discarded = self.discarded_attributes(module, probes, &lowered);
        let define = |((probe, lowered), discarded): ((&Probe, Lowered), Option<String>)| {
            let is_event = discarded.is_some() && !self.is_for_running;
            let mut definition = lowered
                .ok()
                .and_then(|text| definition(module, probe.op, Lowering { text, discarded }))
                .filter(|definition| self.is_for_running || is_self_contained(&definition.module));
            if let Some(definition) = &definition {
                self.conversions.note_casts(&definition.module);
            }
            if let Some(definition) = definition.as_mut().filter(|_| is_event) {
                (definition.module, definition.function) =
                    Probe::alone(probe.op).function(module, None);
            }
            definition
        };
        probes
            .iter()
            .zip(lowered)
            .zip(discarded)
            .map(define)
            .collect()
    }
}

impl Definitions for LowerWith {
    fn covers(&self, _name: &str, has_meaning: bool) -> bool {
        !has_meaning
    }

    fn define(&self, module: &Module, ops: &[Op]) -> Vec<Result<Option<Definition>, Unsupported>> {
        self.define_by(module, ops, &[(ALONE, Demand::OtherDialects)])
    }

    fn define_in_place(
        &self,
        module: &Module,
        ops: &[Op],
    ) -> Vec<Result<Option<Definition>, Unsupported>> {
        let ways: [(ProbeFn, _); 4] = [
            (Probe::with_constants, Demand::OtherDialects),
            (ALONE, Demand::Any),
            (Probe::with_constants, Demand::Any),
            (Probe::with_regions, Demand::Any),
        ];
        self.define_by(module, ops, &ways)
    }

    fn is_constant(&self, module: &Module, op: Op) -> bool {
        probe::is_constant(module, op)
    }

    /// Lowers a function that only returns its argument, for each type.
    fn define_types(
        &self,
        context: &Arc<Context>,
        types: &[Type],
    ) -> Vec<Result<Option<TypeDefinition>, Unsupported>> {
        let mut own = types.to_vec();
        own.retain(|&ty| conversions::is_own(context, ty));
        let identity = |&ty: &Type| {
            let mut module = Module::new(context);
            func::build(&mut module, PROBE, &[ty], |module, entry| {
                module.block_arguments(entry).to_vec()
            });
            generic(&module)
        };
        let lowered = (self.lowering).results(context, own.iter().map(identity).collect());
        let converted = |ty: Type| {
            let text = lowered[own.iter().position(|&own| own == ty)?].as_ref();
            let (module, function) = read_probe(context, text.ok()?, PROBE).ok()?;
            match module.function_signature(function)? {
                (&[parameter], &[result]) if parameter == result => Some(result),
                _ => None,
            }
        };
        let define = |&ty: &Type| Ok(self.conversions.define(context, ty, converted(ty)));
        types.iter().map(define).collect()
    }
}

/// Nothing if the lowering left the op in place, or changed its types past recognition. It then stays unknown.
fn definition(original: &Module, op: Op, lowering: Lowering) -> Option<Definition> {
    let (module, function) = read_probe(original.context(), &lowering.text, PROBE).ok()?;
    let parameters = [
        original.operand_types(op),
        regions::parameter_types(original, op),
    ]
    .concat();
    let may_become = |old: &[Type], new: &[Type]| {
        let mut pairs = old.iter().zip(new);
        old.len() == new.len()
            && pairs.all(|(&old, &new)| conversions::may_become(module.context(), old, new))
    };
    let (taken, given) = module.function_signature(function)?;
    let keeps_types =
        may_become(&parameters, taken) && may_become(&original.result_types(op), given);
    let is_left = module
        .walk(module.root())
        .any(|inner| module.kind(inner) == original.kind(op));
    let serves = keeps_types
        && !is_left
        && module.is(function, &FUNC)
        && regions::are_only_called(original, op, &module, function);
    serves.then(|| Definition {
        module,
        function,
        arguments: Vec::new(),
        is_elementwise: false,
        lowering: Some(lowering),
    })
}

/// Whether `lowered` has no op of the dialect of `op`, apart from constants.
fn leaves_dialect(original: &Module, op: Op, lowered: &Module) -> bool {
    let dialect = original.op_name(op).split('.').next();
    let mut ops = lowered.walk(lowered.root());
    ops.all(|inner| {
        lowered.op_name(inner).split('.').next() != dialect || probe::is_constant(lowered, inner)
    })
}

/// Whether the code of a lowered op says all that it does. The checker follows calls, but knows
/// any other symbol, or a resource, only by name. A lowering gives the same name to the globals
/// that it makes for different ops, so those ops would seem equal. Likewise it may number the
/// declarations that it makes, and say in their attributes what each does.
fn is_self_contained(module: &Module) -> bool {
    let context = module.context();
    let is_declaration = |op| {
        let has_no_body = |&body| module.entry_block(body).is_none();
        let mut attributes = module.own_attributes(op).into_iter();
        attributes.any(|(name, _)| name == FUNCTION_TYPE)
            && module.regions(op).iter().all(has_no_body)
    };
    let is_described = |op| {
        let mut attributes = module.all_attributes(op).into_iter();
        attributes.any(|(name, _)| name.contains('.') && !name.starts_with("llvm."))
    };
    let mut defined: Vec<Op> = module.child_ops(module.root()).collect();
    if defined
        .iter()
        .any(|&op| is_declaration(op) && is_described(op))
    {
        return false;
    }
    defined.retain(|&op| !is_declaration(op));
    // The text shows the symbols and resources inside dialect attributes too.
    let mentions = |op, part: &str| {
        let all = [
            Some(module.attr_dictionary(op)),
            module.unknown_properties(op),
        ];
        let mut all = all.into_iter().flatten();
        all.any(|attributes| context.display_attr(attributes).to_string().contains(part))
    };
    let may_name_a_helper = |op| defined.len() > 1 && !module.is(op, &CALL) && mentions(op, "@");
    defined.iter().all(|&op| module.is(op, &FUNC))
        && !generic(module).contains("{-#")
        && !module
            .walk(module.root())
            .any(|op| may_name_a_helper(op) || mentions(op, "dense_resource"))
}

impl Cached {
    /// Runs the tool on the probes that it has not seen, all at once.
    fn results(&self, context: &Arc<Context>, probes: Vec<String>) -> Vec<Lowered> {
        let mut results = self.results.lock().expect("no holder panics");
        let mut new: Vec<&String> = probes
            .iter()
            .filter(|&probe| !results.contains_key(probe))
            .collect();
        new.sort_unstable();
        new.dedup();
        let lowered = crate::bisect::each(&new, &mut |batch| self.run(context, batch));
        results.extend(
            new.into_iter()
                .cloned()
                .zip(lowered.into_iter().map(Result::flatten)),
        );
        probes.iter().map(|probe| results[probe].clone()).collect()
    }

    fn run(&self, context: &Arc<Context>, probes: &[&String]) -> Result<Vec<Lowered>, String> {
        let mut batch = Module::new(context);
        for (number, text) in probes.iter().enumerate() {
            let (module, function) = read_probe(context, text, PROBE)?;
            batch.import_as(&module, function, &format!("{PROBE}{number}"));
        }
        let output = self
            .tool
            .run(&generic(&batch), TimeLimit::Full)
            .map_err(|error| error.to_string())?
            .map_err(|fault| fault.reason)?;
        let outline = Outline::new(&output);
        let lowered = |number| {
            let name = format!("{PROBE}{number}");
            let item = outline
                .items()
                .iter()
                .position(|item| item.name == name)
                .ok_or("the function is gone")?;
            let (mut module, function) = read_probe(context, &outline.extract(&[item]), &name)?;
            module.set_attr(function, SYMBOL_NAME, context.string_attr(PROBE));
            Ok(generic(&module).into())
        };
        Ok((0..probes.len()).map(lowered).collect())
    }
}

fn read_probe(context: &Arc<Context>, text: &str, name: &str) -> Result<(Module, Op), String> {
    let module = parse_and_verify(context, "lowering", text).map_err(|error| error.to_string())?;
    let function = module
        .child_ops(module.root())
        .find(|&op| module.symbol_name(op) == Some(name));
    function
        .map(|function| (module, function))
        .ok_or_else(|| "the function is gone".into())
}

/// The text of a probe, perhaps `without` one of its op's attributes.
fn text(original: &Module, probe: &Probe, without: Option<&str>) -> String {
    generic(&probe.function(original, without).0)
}

fn generic(module: &Module) -> String {
    print(module, &PrintOptions::GENERIC)
}
