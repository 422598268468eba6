//! Meanings that are given as MLIR functions, not in Rust.

mod call;
mod conditions;
mod symbols;

use std::borrow::Cow;
use std::sync::Arc;

use foldcheck_ir::{
    Attribute, CloneMap, Context, FUNCTION_TYPE, InsertPoint, Module, Op, Region, SYMBOL_NAME,
    Trait, Type, TypeKind, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::MAX_DEFINITION_DEPTH;
use crate::signature::Signature;
use crate::{Meaning, Semantics, Unsupported};
pub(crate) use call::DEFINED;
pub use conditions::{Condition, Conditions, Guard, REQUIRE};

/// What a source says of one op. `Ok(None)` leaves the op as it was.
type Answer = Result<Option<Definition>, Unsupported>;

/// A source of functions that say what ops mean.
pub trait Definitions: Send + Sync {
    /// Whether to ask for ops of this name.
    fn covers(&self, name: &str, has_meaning: bool) -> bool;

    /// An answer for each of `ops`. The answer for an op without regions also serves the others
    /// that agree with it in name, attributes and types.
    fn define(&self, module: &Module, ops: &[Op]) -> Vec<Answer>;

    /// A second try for ops that got no definition. Each answer serves only its own op, so it may
    /// depend on what the op's operands and regions are.
    fn define_in_place(&self, _module: &Module, ops: &[Op]) -> Vec<Answer> {
        ops.iter().map(|_| Ok(None)).collect()
    }

    /// Whether `op` only gives a constant, even if it has no definition.
    fn is_constant(&self, _module: &Module, _op: Op) -> bool {
        false
    }

    /// What the values of each of `types` are. None of them is shaped. It is asked after the ops.
    fn define_types(
        &self,
        context: &Arc<Context>,
        types: &[Type],
    ) -> Vec<Result<Option<TypeDefinition>, Unsupported>>;
}

/// The values of a dialect's own type.
pub struct TypeDefinition {
    /// The builtin type that holds them.
    pub representation: Type,
    /// With none, every value of the representation is one.
    pub invariant: Option<Invariant<(Module, Op)>>,
}

/// Which values of its representation a type has.
#[derive(Clone)]
pub enum Invariant<F> {
    /// Those for which a top-level function, in a verified module, gives `true`.
    Function(F),
    /// Nothing says.
    Unknown,
}

/// A function that does what an op does.
///
/// After the op's operands it takes a function for each of the op's regions, from the region's
/// arguments to the operands of its terminator. It may use those only as the first operand of an
/// indirect call, which then stands for running the region.
pub struct Definition {
    /// A verified module, in the context of the op.
    pub module: Module,
    /// A top-level function of that module.
    pub function: Op,
    /// Integer, float and dense attributes, which are passed last.
    pub arguments: Vec<Attribute>,
    /// Whether the function takes one element of each argument, and gives one of each result.
    pub is_elementwise: bool,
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
#[derive(Default)]
pub(crate) struct Linked {
    /// A constant has none if nothing needs its value.
    function: Option<Op>,
    arguments: Vec<Attribute>,
    /// The outer values that the op's regions use, which are passed after the attributes.
    captured: Vec<Value>,
    is_elementwise: bool,
    precondition: Option<Arc<Condition>>,
    pub lowering: Option<Lowering>,
}

type Link = Result<Arc<Linked>, Unsupported>;

/// A [`TypeDefinition`] whose function has been copied into the program's module.
#[derive(Clone)]
pub(crate) struct LinkedType {
    pub representation: Type,
    invariant: Option<Invariant<Arc<Condition>>>,
}

/// The ops and types of a module that have a definition.
#[derive(Clone, Default)]
pub(crate) struct Links {
    pub by_op: FxHashMap<Op, Link>,
    pub types: FxHashMap<Type, Result<LinkedType, Unsupported>>,
    /// The ops that state or guard [conditions]. They belong to no dialect.
    pub own: FxHashMap<Op, &'static Meaning>,
    /// The copy of each module of definitions.
    roots: Vec<Op>,
    /// For each op that was copied from a region into a definition, the op that it was at first.
    originals: FxHashMap<Op, Op>,
}

impl Links {
    /// The op whose place decides what the symbols in `op` refer to.
    pub fn original(&self, op: Op) -> Op {
        self.originals.get(&op).copied().unwrap_or(op)
    }
}

/// Finds the definition of each op that has one. Their functions go into a copy of the module,
/// outside its root, so its handles and symbols stay as they were.
pub(crate) fn link<'a>(module: &'a Module, semantics: &Semantics) -> (Cow<'a, Module>, Links) {
    let mut linker = Linker {
        module: Cow::Borrowed(module),
        semantics,
        links: Links::default(),
        shared: FxHashMap::default(),
        pending: Vec::new(),
        asked_types: FxHashSet::default(),
    };
    if !semantics.definitions().is_empty() {
        linker.pending.extend(module.walk(module.root()));
    }
    let (mut seen, mut untyped) = (Vec::new(), Vec::new());
    // A definition may use other defined ops. Past the limit those stay unknown.
    for _ in 0..MAX_DEFINITION_DEPTH {
        let mut ops = std::mem::take(&mut linker.pending);
        untyped.extend(&ops);
        ops.retain(|&op| linker.may_define(op));
        linker.link_all(&ops);
        seen.extend(ops);
        if linker.pending.is_empty() {
            linker.link_types(&std::mem::take(&mut untyped));
        }
    }
    linker.link_types(&untyped);
    for op in seen {
        if linker.is_unused_constant(op) {
            linker.links.by_op.insert(op, Ok(Arc::default()));
        }
    }
    (linker.module, linker.links)
}

struct Linker<'a, 's> {
    module: Cow<'a, Module>,
    semantics: &'s Semantics,
    links: Links,
    /// What has been found for the ops without regions.
    shared: FxHashMap<Signature, Option<Link>>,
    /// The ops that have not been looked at yet.
    pending: Vec<Op>,
    asked_types: FxHashSet<Type>,
}

impl Linker<'_, '_> {
    /// Whether a call could stand for `op`. None can for a branch, a terminator or a symbol.
    fn may_define(&self, op: Op) -> bool {
        let module = &*self.module;
        let has_terminator = |&region: &Region| {
            let ends = |block| {
                module.last_op(block).is_some_and(|end| {
                    module.results(end).is_empty() && module.successors(end).is_empty()
                })
            };
            module.entry_block(region).is_none() || module.single_block(region).is_some_and(ends)
        };
        let is_code = || {
            module.attr(op, SYMBOL_NAME).is_none()
                && module
                    .ancestors(op)
                    .any(|outer| outer != op && module.has_trait(outer, Trait::Function))
        };
        let ends_unknown_region = module.next_op(op).is_none()
            && module.results(op).is_empty()
            && module
                .parent_op(op)
                .is_some_and(|parent| module.has_unknown_traits(parent));
        module.successors(op).is_empty()
            && !ends_unknown_region
            && (module.regions(op).is_empty()
                || module.regions(op).iter().all(has_terminator) && is_code())
    }

    fn link_all(&mut self, ops: &[Op]) {
        let signature = |module: &Module, op| {
            module
                .regions(op)
                .is_empty()
                .then(|| Signature::of(module, op))
        };
        let mut new = ops.to_vec();
        new.retain(|&op| match signature(&self.module, op) {
            Some(signature) => {
                !self.shared.contains_key(&signature)
                    && self.shared.insert(signature, None).is_none()
            }
            None => true,
        });
        self.ask(&new, |source, module, ops| source.define(module, ops));
        for op in new {
            if let Some(signature) = signature(&self.module, op) {
                self.shared
                    .insert(signature, self.links.by_op.get(&op).cloned());
            }
        }
        for &op in ops {
            let shared =
                signature(&self.module, op).and_then(|signature| self.shared[&signature].clone());
            self.links.by_op.extend(shared.map(|link| (op, link)));
        }
        self.ask(ops, |source, module, ops| {
            source.define_in_place(module, ops)
        });
    }

    /// Puts a question to each source in turn, about those of `ops` that have no definition yet.
    fn ask(&mut self, ops: &[Op], question: fn(&dyn Definitions, &Module, &[Op]) -> Vec<Answer>) {
        for source in self.semantics.definitions() {
            let mut asked = ops.to_vec();
            asked.retain(|&op| {
                let has_meaning = self.semantics.meaning(self.module.kind(op)).is_some();
                source.covers(self.module.op_name(op), has_meaning)
                    && !self.links.by_op.contains_key(&op)
            });
            for (&op, answer) in asked.iter().zip(question(&**source, &self.module, &asked)) {
                if let Some(definition) = answer.transpose() {
                    let link = definition.and_then(|definition| {
                        symbols::check_private_globals(&self.module, op, &definition.module)?;
                        Ok(Arc::new(self.copy_in(op, definition)))
                    });
                    self.links.by_op.insert(op, link);
                }
            }
        }
    }

    /// Asks for the definitions of the types of the values that `ops` and their blocks give.
    fn link_types(&mut self, ops: &[Op]) {
        let (module, context) = (&*self.module, self.module.context().clone());
        let mut types = Vec::new();
        for &op in ops {
            let regions = module.regions(op).iter();
            let blocks = regions.flat_map(|&region| module.blocks(region));
            let arguments = blocks.flat_map(|block| module.block_arguments(block));
            let values = arguments.copied().chain(module.results(op));
            types.extend(values.map(|value| context.element_type(module.value_type(value))));
        }
        types.retain(|&ty| {
            let may_be_defined = match context.type_kind(ty) {
                TypeKind::Integer { width, .. } => ty != context.int_type(*width),
                kind => matches!(kind, TypeKind::Dialect { .. } | TypeKind::Opaque { .. }),
            };
            may_be_defined
                && self.asked_types.insert(ty)
                && self.semantics.custom_element(&context, ty).is_none()
        });
        for source in self.semantics.definitions() {
            types.retain(|ty| !self.links.types.contains_key(ty));
            for (&ty, answer) in types.iter().zip(source.define_types(&context, &types)) {
                if let Some(definition) = answer.transpose() {
                    let linked = definition.map(|definition| self.copy_type(ty, definition));
                    self.links.types.insert(ty, linked);
                }
            }
        }
    }

    fn copy_type(&mut self, ty: Type, definition: TypeDefinition) -> LinkedType {
        let invariant = definition.invariant.map(|invariant| match invariant {
            Invariant::Unknown => Invariant::Unknown,
            Invariant::Function((source, function)) => {
                let (root, function) = self.copy_module(&source, function);
                self.pending.extend(self.module.walk(root));
                let owner = format!("the invariant of {}", source.context().display_type(ty));
                Invariant::Function(Condition::new(function, owner, Guard::TrueResult))
            }
        });
        LinkedType {
            representation: definition.representation,
            invariant,
        }
    }

    /// Gives the copies of the root of `source` and of its `function`.
    fn copy_module(&mut self, source: &Module, function: Op) -> (Op, Op) {
        let module = self.module.to_mut();
        let root = module.clone_op_from(source, source.root(), &mut CloneMap::default());
        symbols::attach_constants(module, root);
        self.links.roots.push(root);
        let (_, copy) = source
            .child_ops(source.root())
            .zip(module.child_ops(root))
            .find(|&(op, _)| op == function)
            .expect("a top-level function");
        (root, copy)
    }

    fn copy_in(&mut self, op: Op, definition: Definition) -> Linked {
        let (root, function) = self.copy_module(&definition.module, definition.function);
        let module = &*self.module;
        let mut precondition = None;
        for inner in module.walk(root) {
            if module.op_name(inner) == REQUIRE && definition.lowering.is_none() {
                self.links.own.insert(inner, &conditions::REQUIRE_MEANING);
                let owner = format!("the precondition of {}", module.op_name(op));
                precondition = Some(Condition::new(function, owner, Guard::AnyResult));
            }
        }
        // A lowering's function has the op itself in it only so that the op stays an event.
        let mut events = FxHashSet::default();
        if definition.lowering.is_some() {
            events.extend(
                module
                    .walk(root)
                    .filter(|&inner| module.kind(inner) == module.kind(op)),
            );
        }
        let captured = self.inline_regions(op, function);
        let is_open = |op: &Op| !events.contains(op) && !self.links.own.contains_key(op);
        self.pending.extend(self.module.walk(root).filter(is_open));
        Linked {
            function: Some(function),
            arguments: definition.arguments,
            captured,
            is_elementwise: definition.is_elementwise,
            precondition,
            lowering: definition.lowering,
        }
    }

    /// Replaces each call of a parameter that stands for a region of `op` by a copy of that region.
    /// Those parameters give way to the outer values that the regions use, which it returns.
    fn inline_regions(&mut self, op: Op, function: Op) -> Vec<Value> {
        let module = self.module.to_mut();
        let regions = module.regions(op).to_vec();
        let (Some(entry), false) = (
            module.entry_block(module.regions(function)[0]),
            regions.is_empty(),
        ) else {
            return Vec::new();
        };
        let (mut outer, mut captured) = (CloneMap::default(), Vec::new());
        let inner = module.child_ops(op).flat_map(|child| module.walk(child));
        for value in Vec::from_iter(inner.flat_map(|inner| module.operands(inner)).copied()) {
            let holder = module
                .value_block(value)
                .and_then(|block| module.block_op(block));
            if !holder.is_some_and(|holder| module.is_ancestor(op, holder))
                && !outer.values.contains_key(&value)
            {
                outer.values.insert(
                    value,
                    module.add_block_argument(entry, module.value_type(value)),
                );
                captured.push(value);
            }
        }
        let position = module.operands(op).len();
        for region in regions {
            for call in Vec::from_iter(module.users(module.block_arguments(entry)[position])) {
                inline_region(module, region, call, outer.clone(), &mut self.links);
            }
            module.erase_block_argument(entry, position);
        }
        let context = module.context().clone();
        let ty = context.function_type(&module.argument_types(entry), &module.result_types(op));
        module.set_attr(function, FUNCTION_TYPE, context.type_attr(ty));
        captured
    }

    /// Whether `op` is a constant with no meaning, whose users all have its value in their definitions.
    fn is_unused_constant(&self, op: Op) -> bool {
        let module = &*self.module;
        let is_ignored = |used| {
            let link = self.links.by_op.get(&module.user(used));
            let function = link.and_then(|link| link.as_ref().ok()?.function);
            function.is_some_and(|function| {
                let parameters = module.entry_arguments(module.regions(function)[0]);
                parameters
                    .get(module.operand_index(used))
                    .is_some_and(|&parameter| !module.has_uses(parameter))
            })
        };
        self.semantics.meaning(module.kind(op)).is_none()
            && !self.links.by_op.contains_key(&op)
            && self
                .semantics
                .definitions()
                .iter()
                .any(|source| source.is_constant(module, op))
            && module.results(op).len() == 1
            && module.uses(module.result(op, 0)).all(is_ignored)
    }
}

/// Replaces `call` by a copy of the ops in `region`. `map` has the values from outside the region.
fn inline_region(
    module: &mut Module,
    region: Region,
    call: Op,
    mut map: CloneMap,
    links: &mut Links,
) {
    let mut ops = Vec::from_iter(
        module
            .entry_block(region)
            .into_iter()
            .flat_map(|block| module.ops(block)),
    );
    let yielded = ops.pop().map(|end| module.operands(end).to_vec());
    let arguments = module.entry_arguments(region).iter().copied();
    map.values
        .extend(arguments.zip(module.operands(call)[1..].iter().copied()));
    for op in ops {
        let copy = module.clone_op(op, &mut map);
        module.insert_op(copy, InsertPoint::Before(call));
        for (copy, op) in module.walk(copy).zip(module.walk(op)) {
            links.originals.insert(copy, links.original(op));
        }
    }
    for (result, value) in module.results(call).zip(yielded.unwrap_or_default()) {
        module.replace_all_uses(result, map.values[&value]);
    }
    module.erase_op(call);
}
