//! A module, read with a table of meanings.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use foldcheck_ir::limits::MAX_CHECKED_WIDTH;
use foldcheck_ir::{Attribute, Module, Op, OpKind, SymbolTables, Trait, Type, TypeKind};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::definitions::{self, DEFINED, Linked, Links};
use crate::functions::RETURN;
use crate::limits::{MAX_LANES, MAX_VALUE_BITS};
use crate::{
    Assumptions, Element, Extent, Guard, IndexUse, Layout, Lowering, Meaning, Rank, Semantics,
    Unsupported, stored_type, strided_layout,
};

/// A verified module and what its ops mean. Many threads may run its functions at once.
pub struct Program<'a> {
    module: Cow<'a, Module>,
    semantics: &'a Semantics,
    links: Arc<Links>,
    symbols: Mutex<SymbolTables>,
    /// Functions whose bodies their callers may not rely on.
    hidden: FxHashSet<Op>,
    /// The meanings of ops that belong to no dialect, by name.
    own_ops: &'static [(&'static str, Meaning)],
    /// The copy of the module that every [guarded](Self::guarded) program shares.
    with_guards: OnceLock<Box<(Module, Arc<Links>)>>,
    /// The function under test, and what its guards do.
    guard: Option<(Op, Guard)>,
}

impl<'a> Program<'a> {
    /// `module` must belong to a context made by [`Semantics::context`].
    pub fn new(module: &'a Module, semantics: &'a Semantics) -> Program<'a> {
        let (module, links) = definitions::link(module, semantics);
        Program::linked(module, semantics, Arc::new(links))
    }

    fn linked(module: Cow<'a, Module>, semantics: &'a Semantics, links: Arc<Links>) -> Program<'a> {
        Program {
            module,
            semantics,
            links,
            symbols: Mutex::default(),
            hidden: FxHashSet::default(),
            own_ops: &[],
            with_guards: OnceLock::new(),
            guard: None,
        }
    }

    /// The program of an edited copy of the module. Ops that `edit` adds get no definitions.
    pub fn edited(&self, edit: impl FnOnce(&mut Module)) -> Program<'a> {
        let mut module = self.module().clone();
        edit(&mut module);
        Program::linked(Cow::Owned(module), self.semantics, self.links.clone())
    }

    /// Gives a meaning to ops that an [edit](Self::edited) added, and that no dialect has.
    pub fn with_ops(self, own_ops: &'static [(&'static str, Meaning)]) -> Program<'a> {
        Program { own_ops, ..self }
    }

    /// The same program, in which `functions` count as [interposable](Self::is_interposable).
    pub fn hiding(&self, functions: impl IntoIterator<Item = Op>) -> Program<'_> {
        Program {
            hidden: functions.into_iter().collect(),
            ..Program::linked(
                Cow::Borrowed(self.module()),
                self.semantics,
                self.links.clone(),
            )
        }
    }

    /// The same program with further ops, so that it is UB for an input of `function` to break the
    /// invariant of its type. The other ops keep their handles.
    pub fn guarded(&self, function: Op, guard: Guard) -> Program<'_> {
        let (module, links) = &**self.with_guards.get_or_init(|| self.with_guards().into());
        Program {
            hidden: self.hidden.clone(),
            own_ops: self.own_ops,
            guard: Some((function, guard)),
            ..Program::linked(Cow::Borrowed(module), self.semantics, links.clone())
        }
    }

    pub(crate) fn guard(&self) -> Option<(Op, Guard)> {
        self.guard
    }

    pub(crate) fn links(&self) -> &Links {
        &self.links
    }

    /// The type that holds the values of `ty`, if a definition gives it or its elements one, and
    /// else `ty` itself.
    pub fn representation(&self, ty: Type) -> Type {
        let context = self.module.context();
        match self.links.types.get(&context.element_type(ty)) {
            Some(Ok(own)) if !(context.is_shaped(ty) && context.is_shaped(own.representation)) => {
                context.with_element_type(ty, own.representation)
            }
            _ => ty,
        }
    }

    pub(crate) fn is_hidden(&self, function: Op) -> bool {
        self.hidden.contains(&function)
    }

    pub(crate) fn semantics(&self) -> &'a Semantics {
        self.semantics
    }

    /// The module as it was given, with any [definitions](crate::Definitions) outside its root.
    pub fn module(&self) -> &Module {
        &self.module
    }

    pub(crate) fn link(&self, op: Op) -> Option<Result<&Linked, Unsupported>> {
        Some(self.links.by_op.get(&op)?.as_deref().map_err(Clone::clone))
    }

    /// Set if `op` takes its meaning from a lowering.
    pub fn lowering(&self, op: Op) -> Option<&Lowering> {
        self.link(op)?.ok()?.lowering.as_ref()
    }

    /// The op that a symbol reference means to `user`.
    pub fn resolve(&self, user: Op, reference: Attribute) -> Option<Op> {
        self.symbols.lock().expect("no lookup panics").resolve(
            &self.module,
            self.links.original(user),
            reference,
        )
    }

    /// [Every op](SymbolTables::candidates) that a symbol reference might mean to `user`.
    pub fn candidates(&self, user: Op, reference: Attribute) -> SmallVec<[Op; 1]> {
        let mut symbols = self.symbols.lock().expect("no lookup panics");
        symbols.candidates(&self.module, self.links.original(user), reference)
    }

    /// The function that `op` calls, if the symbolic executor runs its body in place of the call.
    pub fn inlined_callee(&self, op: Op) -> Option<Op> {
        self.callee(op)
            .filter(|&callee| !self.is_declaration(callee) && !self.is_interposable(callee))
    }

    /// The function that `op` calls, if it is a call.
    pub fn callee(&self, op: Op) -> Option<Op> {
        let reference = self.module.attr(op, self.module.def(op)?.call?.callee)?;
        self.resolve(op, reference)
            .filter(|&callee| self.module.has_trait(callee, Trait::Function))
    }

    /// Whether the meaning of `op` is [all that matters](Meaning::covers_references_if) of the symbols it names.
    pub fn accounts_for_references(&self, op: Op) -> bool {
        self.meaning(op).is_ok_and(|meaning| {
            meaning.is_some_and(|meaning| (meaning.covers_references)(self, op))
        })
    }

    /// The kind of the op of which `op` is the [lowering](Semantics::add_lowered), or else its own.
    pub(crate) fn original_kind(&self, op: Op) -> OpKind {
        let own = self.module.kind(op);
        self.semantics
            .meaning(own)
            .and_then(|meaning| meaning.original)
            .unwrap_or(own)
    }

    /// Whether a function has no body.
    pub fn is_declaration(&self, function: Op) -> bool {
        self.module
            .entry_block(self.module.regions(function)[0])
            .is_none()
    }

    /// The ops of `function`, then those of each function that it may call.
    pub fn reachable_ops(&self, function: Op) -> Vec<Op> {
        let mut ops: Vec<Op> = self.module.walk(function).collect();
        let mut seen = FxHashSet::default();
        let mut next = 0;
        while let Some(&op) = ops.get(next) {
            if let Some(callee) = self
                .callee(op)
                .filter(|&callee| callee != function && seen.insert(callee))
            {
                ops.extend(self.module.walk(callee));
            }
            next += 1;
        }
        ops
    }

    /// Whether `function` may call itself, directly or not.
    pub fn is_recursive(&self, function: Op) -> bool {
        let mut reached = self.reachable_ops(function).into_iter();
        reached.any(|op| self.callee(op) == Some(function))
    }

    /// The ops that stand for inputs of `function`, in the order in which values are given to them.
    pub fn input_ops(&self, function: Op) -> Vec<Op> {
        let mut ops = self.reachable_ops(function);
        ops.retain(|&op| {
            self.semantics
                .meaning(self.module.kind(op))
                .is_some_and(|meaning| meaning.is_input)
        });
        ops
    }

    /// What `op` assumes about the width of `index`.
    pub fn index_use(&self, op: Op) -> IndexUse {
        let module = self.module();
        let mut values = module
            .operands(op)
            .iter()
            .copied()
            .chain(module.results(op));
        let uses_index = values
            .any(|value| module.context().element_type(module.value_type(value)) == Type::INDEX);
        match self.semantics.meaning(module.kind(op)) {
            _ if uses_index && self.links.by_op.contains_key(&op) => IndexUse::Fixed,
            Some(meaning) if uses_index => meaning.index_use,
            _ => IndexUse::Neutral,
        }
    }

    /// Whether `op` has a definition but no meaning, in a dialect of which other ops have one.
    pub fn is_gap_in_model(&self, op: Op) -> bool {
        let has_meaning = |kind| self.semantics.meaning(kind).is_some();
        let mut ops = self.semantics.registry().ops();
        self.module.def(op).is_some_and(|own| {
            ops.any(|(kind, def)| def.dialect() == own.dialect() && has_meaning(kind))
        }) && !has_meaning(self.module.kind(op))
            && !self.links.by_op.contains_key(&op)
    }

    /// Whether the meaning of `op` is known not to look across elements, so that one may stand for all.
    pub fn is_elementwise(&self, op: Op) -> bool {
        let traits = [Trait::Elementwise, Trait::ConstantLike, Trait::Terminator];
        let (module, meaning) = (self.module(), self.semantics.meaning(self.module.kind(op)));
        !self.links.by_op.contains_key(&op)
            && !self.links.own.contains_key(&op)
            && (meaning.is_none_or(|meaning| meaning.takes_any_shape)
                || traits
                    .into_iter()
                    .any(|wanted| module.has_trait(op, wanted))
                || !module.regions(op).is_empty()
                || self.callee(op).is_some())
    }

    /// Whether `op` has a meaning, but values with too many elements for it.
    pub fn is_too_large(&self, op: Op) -> bool {
        let module = self.module();
        let mut types = module
            .operand_types(op)
            .into_iter()
            .chain(module.result_types(op));
        let context = module.context();
        let is_too_large = |ty| {
            matches!(context.type_kind(ty), TypeKind::Vector { .. })
                && context.element_count(ty) > Some(MAX_LANES as u64)
        };
        self.semantics.meaning(module.kind(op)).is_some() && types.any(is_too_large)
    }

    /// Whether `op` is an [output](Meaning::output).
    pub fn is_output(&self, op: Op) -> bool {
        self.meaning(op)
            .is_ok_and(|meaning| meaning.is_some_and(|meaning| meaning.is_output))
    }

    /// Why `op` turned out to be an event, in words that follow its name.
    pub fn why_event(&self, op: Op) -> &'static str {
        static TOO_LARGE: LazyLock<String> =
            LazyLock::new(|| format!("is past the limit of {MAX_LANES} elements in a value"));
        if self.is_too_large(op) {
            &TOO_LARGE
        } else {
            "has no known meaning"
        }
    }

    /// The meaning of `op`, or `None` if it is an unknown op.
    pub(crate) fn meaning(&self, op: Op) -> Result<Option<&'a Meaning>, Unsupported> {
        if self.links.by_op.contains_key(&op) {
            return Ok(Some(&DEFINED));
        }
        if let Some(&own) = self.links.own.get(&op) {
            return Ok(Some(own));
        }
        let module = self.module();
        let (Some(meaning), Some(def)) = (self.semantics.meaning(module.kind(op)), module.def(op))
        else {
            let own = self
                .own_ops
                .iter()
                .find(|(name, _)| *name == module.op_name(op));
            let own = own.map(|(_, meaning)| meaning);
            return Ok(own.or_else(|| self.is_return(op).then_some(&RETURN)));
        };
        match module.undeclared_attribute(op) {
            Some(name) => {
                Err(Unsupported::new(format!("{} with the attribute `{name}`", def.name)).at(op))
            }
            None => Ok(Some(meaning)),
        }
    }

    /// How the values of `ty` are laid out.
    pub fn layout(&self, ty: Type, assumptions: Assumptions) -> Result<Layout, Unsupported> {
        let context = self.module.context();
        let ty = stored_type(context, self.representation(ty));
        let part = context.element_type(ty);
        if let Some(Err(lack)) = self.links.types.get(&part) {
            return Err(lack.clone());
        }
        if let TypeKind::Dialect { .. } = context.type_kind(part)
            && let Some(own) = self
                .semantics
                .layouts
                .iter()
                .find_map(|layout| layout(self, ty, assumptions))
        {
            return Ok(own);
        }
        let rank = Rank::new(context.shape(ty), assumptions.index_width);
        let is_of_scalars = || {
            !context.is_shaped(part)
                && self
                    .layout(part, assumptions)
                    .is_ok_and(|part| part.extent == Extent::Scalar)
        };
        let (element, mut extent) = match context.type_kind(ty) {
            TypeKind::Vector { .. } | TypeKind::Tensor { .. } if is_of_scalars() => {
                (part, Extent::Rule(rank))
            }
            TypeKind::MemRef { shape, .. }
                if !assumptions.memory_as_events
                    && (shape.is_none() || strided_layout(context, ty).is_some()) =>
            {
                (context.element_type(part), Extent::Buffer(rank))
            }
            _ => (ty, Extent::Scalar),
        };
        let element = self.element(element, assumptions);
        if element.width() as usize > MAX_CHECKED_WIDTH {
            return Err(Unsupported::past_limit(
                "bits in an integer",
                MAX_CHECKED_WIDTH,
            ));
        }
        let most = if assumptions.one_element {
            1
        } else {
            MAX_LANES
        };
        if let (TypeKind::Vector { .. }, Extent::Rule(_)) = (context.type_kind(ty), extent)
            && let Some(count) = context
                .element_count(ty)
                .filter(|&count| count <= most as u64)
            && count as usize * element.width() as usize <= MAX_VALUE_BITS
        {
            extent = Extent::Fixed(count as usize);
        }
        Ok(Layout { element, extent })
    }

    fn element(&self, ty: Type, assumptions: Assumptions) -> Element {
        let context = self.module.context();
        match context.type_kind(ty) {
            TypeKind::Integer { width, .. } => Element::Integer(*width),
            TypeKind::Index => Element::Integer(assumptions.index_width),
            TypeKind::Float(format) => Element::Float(*format),
            TypeKind::Complex(part) => context
                .float_format(*part)
                .map_or(Element::Opaque, Element::Complex),
            _ => self
                .semantics
                .custom_element(context, ty)
                .unwrap_or(Element::Opaque),
        }
    }
}
