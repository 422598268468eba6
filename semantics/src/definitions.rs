//! Meanings that are given as MLIR functions, not in Rust.

use std::borrow::Cow;
use std::sync::Arc;

use foldcheck_ir::{Attribute, CloneMap, Module, Op};
use rustc_hash::FxHashMap;

use crate::limits::MAX_DEFINITION_DEPTH;
use crate::signature::Signature;
use crate::{Data, Flow, Lane, Meaning, Semantics, Step, Unsupported};

/// A source of functions that say what ops mean.
pub trait Definitions: Send + Sync {
    /// Whether to ask for ops of this name.
    fn covers(&self, name: &str, has_meaning: bool) -> bool;

    /// An answer for each of `ops`, no two of which agree in name, attributes and types.
    /// `Ok(None)` leaves the op as it was.
    fn define(&self, module: &Module, ops: &[Op]) -> Vec<Result<Option<Definition>, Unsupported>>;
}

/// A function that does what an op does.
pub struct Definition {
    /// A verified module, in the context of the op.
    pub module: Module,
    /// A top-level function of that module.
    pub function: Op,
    /// Integer and float attributes, which are passed after the op's operands.
    pub arguments: Vec<Attribute>,
    pub lowering: Option<Lowering>,
}

/// What is known of a definition that came from a compiler, and so may say more than the op does.
#[derive(Clone, Debug)]
pub struct Lowering {
    /// Equal for two ops that are lowered alike.
    pub text: Arc<str>,
    /// An attribute without which the op is lowered just the same.
    pub discarded: Option<String>,
}

/// A [`Definition`] whose function has been copied into the program's module.
pub(crate) struct Linked {
    function: Op,
    arguments: Vec<Attribute>,
    pub lowering: Option<Lowering>,
}

pub(crate) type Links = FxHashMap<Op, Result<Arc<Linked>, Unsupported>>;

/// The meaning of every op that has a definition.
pub(crate) const DEFINED: Meaning = Meaning::new(call_definition);

fn call_definition(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let linked = step.program.link(step.op()).expect("the op is defined")?;
    let mut arguments: Data = step.operands().into();
    for &attribute in &linked.arguments {
        let context = step.context();
        let (Some(ty), Some(bits)) = (context.attr_type(attribute), context.as_splat(attribute))
        else {
            return Err(Unsupported::new("an attribute that is not a number"));
        };
        let width = step.layout(ty)?.element.width();
        arguments.push(Lane::defined(step.constant(bits.resize_signed(width))).into());
    }
    Ok(Flow::Call(linked.function, arguments))
}

/// Finds the definition of each op that has one. Their functions go into a copy of the module,
/// outside its root, so its handles and symbols stay as they were.
pub(crate) fn link<'a>(module: &'a Module, semantics: &Semantics) -> (Cow<'a, Module>, Links) {
    let mut module = Cow::Borrowed(module);
    let mut links = Links::default();
    if semantics.definitions().is_empty() {
        return (module, links);
    }
    let mut known: FxHashMap<Signature, Option<Result<Arc<Linked>, Unsupported>>> =
        FxHashMap::default();
    let mut roots = vec![module.root()];
    // A definition may use other defined ops. Past the limit those stay unknown.
    for _ in 0..MAX_DEFINITION_DEPTH {
        let ops = roots.drain(..).flat_map(|root| module.walk(root));
        let ops: Vec<Op> = ops
            .filter(|&op| module.regions(op).is_empty() && module.successors(op).is_empty())
            .collect();
        let mut wanted: Vec<Op> = ops.clone();
        wanted.retain(|&op| {
            let signature = Signature::of(&module, op);
            !known.contains_key(&signature) && known.insert(signature, None).is_none()
        });
        for source in semantics.definitions() {
            let is_asked = |&op: &Op| {
                source.covers(
                    module.op_name(op),
                    semantics.meaning(module.kind(op)).is_some(),
                ) && known[&Signature::of(&module, op)].is_none()
            };
            let asked: Vec<Op> = wanted.iter().copied().filter(is_asked).collect();
            for (&op, answer) in asked.iter().zip(source.define(&module, &asked)) {
                let linked = answer
                    .transpose()
                    .map(|definition| Ok(copy_in(module.to_mut(), definition?, &mut roots)));
                known.insert(Signature::of(&module, op), linked);
            }
        }
        links.extend(
            ops.into_iter()
                .filter_map(|op| Some((op, known[&Signature::of(&module, op)].clone()?))),
        );
    }
    (module, links)
}

fn copy_in(module: &mut Module, definition: Definition, roots: &mut Vec<Op>) -> Arc<Linked> {
    let source = &definition.module;
    let root = module.clone_op_from(source, source.root(), &mut CloneMap::default());
    roots.push(root);
    let mut copies = source.child_ops(source.root()).zip(module.child_ops(root));
    let (_, function) = copies
        .find(|&(op, _)| op == definition.function)
        .expect("a top-level function");
    Arc::new(Linked {
        function,
        arguments: definition.arguments,
        lowering: definition.lowering,
    })
}
