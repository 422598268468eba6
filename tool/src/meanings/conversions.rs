//! What a lowering turns a dialect's own types into.

use std::sync::{Arc, Mutex};

use foldcheck_dialects::builtin::CAST;
use foldcheck_ir::{Context, Module, Type, TypeKind, parse_type};
use foldcheck_semantics::{Invariant, TypeDefinition};
use rustc_hash::FxHashMap;

/// Types are kept as text, since one lowering serves many contexts.
#[derive(Default)]
pub(super) struct Conversions {
    /// What each type was first cast to or from, in the code of some op.
    casts: Mutex<FxHashMap<String, String>>,
    /// The first answer for each type stands, so that two programs that are compared agree on it.
    answers: Mutex<FxHashMap<String, Option<String>>>,
}

impl Conversions {
    /// A lowering that keeps the signatures of functions shows its types only in the casts it leaves.
    pub fn note_casts(&self, lowered: &Module) {
        let (context, mut casts) = (
            lowered.context(),
            self.casts.lock().expect("no holder panics"),
        );
        for op in lowered
            .walk(lowered.root())
            .filter(|&op| lowered.is(op, &CAST))
        {
            let (&[from], &[to]) = (
                &lowered.operand_types(op)[..],
                &lowered.result_types(op)[..],
            ) else {
                continue;
            };
            for (own, low) in [(from, to), (to, from)] {
                let element = context.element_type(own);
                let representation = if own == element {
                    low
                } else {
                    context.element_type(low)
                };
                if is_own(context, element) && context.with_element_type(own, representation) == low
                {
                    let [own, low] =
                        [element, representation].map(|ty| context.display_type(ty).to_string());
                    casts.entry(own).or_insert(low);
                }
            }
        }
    }

    /// `converted` is what `ty` became in the signature of a function.
    pub fn define(
        &self,
        context: &Arc<Context>,
        ty: Type,
        converted: Option<Type>,
    ) -> Option<TypeDefinition> {
        let text = |ty| context.display_type(ty).to_string();
        let cast = || {
            self.casts
                .lock()
                .expect("no holder panics")
                .get(&text(ty))
                .cloned()
        };
        let answer = || converted.filter(|&low| low != ty).map(text).or_else(cast);
        let mut answers = self.answers.lock().expect("no holder panics");
        let representation = parse_type(
            context,
            answers.entry(text(ty)).or_insert_with(answer).as_ref()?,
        )
        .ok()?;
        can_represent(context, representation).then_some(TypeDefinition {
            representation,
            invariant: Some(Invariant::Unknown),
        })
    }
}

/// Whether `ty` belongs to a dialect that foldcheck does not model.
pub(super) fn is_own(context: &Context, ty: Type) -> bool {
    let name = match context.type_kind(ty) {
        TypeKind::Dialect { name, .. } | TypeKind::Opaque { dialect: name, .. } => *name,
        _ => return false,
    };
    context.ident_str(name).split('.').next() != Some("llvm")
}

/// Whether `ty` is a number, or a vector or tensor of a fixed count of numbers.
pub(super) fn can_represent(context: &Context, ty: Type) -> bool {
    let element = context.element_type(ty);
    let is_number = context.storage_width(element).is_some()
        || matches!(context.type_kind(element), TypeKind::Complex(_));
    let is_buffer = matches!(context.type_kind(ty), TypeKind::MemRef { .. });
    is_number && !is_buffer && (ty == element || context.element_count(ty).is_some())
}

/// Whether `new` might represent `old`. The executor makes sure, once it knows all the types.
pub(super) fn may_become(context: &Context, old: Type, new: Type) -> bool {
    let [from, to] = [old, new].map(|ty| context.element_type(ty));
    let drops_sign = context.storage_width(from).is_some()
        && context.float_format(from).is_none()
        && context
            .int_width(to)
            .is_some_and(|width| from == Type::INDEX || context.int_width(from) == Some(width));
    old == new
        || old == from && is_own(context, from)
        || (drops_sign || is_own(context, from)) && context.with_element_type(old, to) == new
}
