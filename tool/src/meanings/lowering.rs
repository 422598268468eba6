//! `--lower-with TOOL`: an op means what the user's own lowering turns it into.
//!
//! Lowerings run MLIR's folders, which would hide the very faults that are looked for. So each op
//! is lowered alone, in a function whose arguments are its operands, where nothing can fold.

use std::sync::{Arc, Mutex};

use foldcheck_dialects::func::{self, CALL, FUNC};
use foldcheck_ir::{
    Context, FUNCTION_TYPE, InsertPoint, Module, NamedAttr, Op, OpState, PrintOptions, SYMBOL_NAME,
    parse_and_verify, print,
};
use foldcheck_semantics::{Definition, Definitions, Lowering, Unsupported};
use rustc_hash::FxHashMap;

use super::file::SEGMENT_SIZES;
use crate::outline::Outline;
use crate::{EMPTY_MODULE, RunError, TimeLimit, Tool};

/// The name of every probe, outside the batch that the tool sees.
const PROBE: &str = "probe";

/// What the tool made of one probe: a module with that function, or the reason why nothing.
type Lowered = Result<Arc<str>, String>;

/// A compiler command that lowers ops to dialects which have a meaning.
pub struct LowerWith {
    lowering: Cached,
    /// The same tool with no passes, which tells an attribute from its default.
    reader: Option<Cached>,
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
        ops: &[Op],
        lowered: &[Lowered],
    ) -> Vec<Option<String>> {
        let context = module.context();
        let mut trials = Vec::new();
        for (index, &op) in ops
            .iter()
            .enumerate()
            .filter(|&(index, _)| lowered[index].is_ok())
        {
            trials.extend(
                module
                    .own_attributes(op)
                    .into_iter()
                    .filter(|(name, _)| !SEGMENT_SIZES.contains(name))
                    .map(|(name, _)| (index, name)),
            );
        }
        let without = |&(index, name): &(usize, &str)| probe(module, ops[index], Some(name));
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
                .flat_map(|trial| [probe(module, ops[trial.0], None), without(trial)]);
            let read = reader.results(context, both.collect());
            let mut is_default = read
                .chunks(2)
                .map(|pair| pair[0].is_ok() && pair[0] == pair[1]);
            alike.retain(|_| is_default.next() == Some(false));
        }
        let mut discarded = vec![None; ops.len()];
        for (index, name) in alike {
            discarded[index].get_or_insert_with(|| name.to_owned());
        }
        discarded
    }
}

impl Definitions for LowerWith {
    fn covers(&self, _name: &str, has_meaning: bool) -> bool {
        !has_meaning
    }

    fn define(&self, module: &Module, ops: &[Op]) -> Vec<Result<Option<Definition>, Unsupported>> {
        let lowered = self.lowering.results(
            module.context(),
            ops.iter().map(|&op| probe(module, op, None)).collect(),
        );
        let discarded = self.discarded_attributes(module, ops, &lowered);
        let define = |((&op, lowered), discarded): ((&Op, Lowered), Option<String>)| {
            let is_event = discarded.is_some() && !self.is_for_running;
            let mut definition = lowered
                .ok()
                .and_then(|text| definition(module, op, Lowering { text, discarded }))
                .filter(|definition| self.is_for_running || is_self_contained(&definition.module));
            if let Some(definition) = definition.as_mut().filter(|_| is_event) {
                (definition.module, definition.function) = as_event(module, op);
            }
            Ok(definition)
        };
        ops.iter().zip(lowered).zip(discarded).map(define).collect()
    }
}

/// Nothing if the lowering changed the op's types or left it in place. It then stays unknown.
fn definition(original: &Module, op: Op, lowering: Lowering) -> Option<Definition> {
    let (module, function) = read_probe(original.context(), &lowering.text, PROBE).ok()?;
    let keeps_types = module.function_signature(function)?
        == (
            &original.operand_types(op)[..],
            &original.result_types(op)[..],
        );
    let is_left = module
        .walk(function)
        .any(|inner| module.kind(inner) == original.kind(op));
    (keeps_types && !is_left && module.is(function, &FUNC)).then(|| Definition {
        module,
        function,
        arguments: Vec::new(),
        lowering: Some(lowering),
    })
}

/// Whether the code of a lowered op says all that it does. The checker follows calls, but knows
/// any other symbol, or a resource, only by name. A lowering gives the same name to the globals
/// that it makes for different ops, so those ops would seem equal.
fn is_self_contained(module: &Module) -> bool {
    let context = module.context();
    let is_declaration = |op| {
        let has_no_body = |&body| module.entry_block(body).is_none();
        let mut attributes = module.own_attributes(op).into_iter();
        attributes.any(|(name, _)| name == FUNCTION_TYPE)
            && module.regions(op).iter().all(has_no_body)
    };
    let mut defined: Vec<Op> = module.child_ops(module.root()).collect();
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

/// The text of a function that is only `op`, perhaps `without` one of its attributes.
fn probe(original: &Module, op: Op, without: Option<&str>) -> String {
    generic(&function_of(original, op, without, |_, state| state).0)
}

/// A function in which `op` is an event. An op with a region is never given a definition.
fn as_event(original: &Module, op: Op) -> (Module, Op) {
    function_of(original, op, None, |module, state| {
        state.region(module.create_region())
    })
}

/// A function that is only a copy of `op`, which `adjust` may change before it is made.
fn function_of(
    original: &Module,
    op: Op,
    without: Option<&str>,
    adjust: fn(&mut Module, OpState) -> OpState,
) -> (Module, Op) {
    let context = original.context();
    let kept = |entries: &[NamedAttr]| -> Vec<NamedAttr> {
        entries
            .iter()
            .copied()
            .filter(|entry| Some(context.ident_str(entry.name)) != without)
            .collect()
    };
    let (operands, results) = (original.operand_types(op), original.result_types(op));
    let mut module = Module::new(context);
    let function = func::build(&mut module, PROBE, &operands, |module, block| {
        let mut state = OpState::new(original.kind(op))
            .operands(module.block_arguments(block))
            .results(&results)
            .attributes(&kept(original.attrs(op)));
        state.unknown_properties = original.unknown_properties(op).map(|all| {
            context
                .as_dictionary(all)
                .map_or(all, |entries| context.dictionary_attr(&kept(entries)))
        });
        let state = adjust(module, state);
        let copy = module.create_op_at(InsertPoint::End(block), state);
        module.results(copy).collect()
    });
    (module, function)
}

fn generic(module: &Module) -> String {
    print(module, &PrintOptions::GENERIC)
}
