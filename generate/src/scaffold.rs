//! The ops that every program needs, found by their traits: functions, returns and constants.

use std::sync::Arc;

use foldcheck_ir::{
    Attribute, Block, Context, FUNCTION_TYPE, InsertPoint, Module, Op, OpDef, OpKind, OpState,
    Presence, SYMBOL_NAME, Trait, Type, Value,
};

pub(crate) struct Scaffold {
    pub context: Arc<Context>,
    /// The ops that hold a number, whether or not the profile lists them.
    constants: Vec<(OpKind, &'static OpDef)>,
    /// The allowed constant ops that need no number, such as poison.
    pub placeholders: Vec<(OpKind, &'static OpDef)>,
    function: OpKind,
    returns: OpKind,
}

impl Scaffold {
    pub fn new(context: &Arc<Context>, allows: impl Fn(OpKind) -> bool) -> Scaffold {
        let registry = context.registry();
        let (function, function_def) = registry
            .ops()
            .find(|(_, def)| def.has_trait(Trait::Function))
            .expect("an op defines functions");
        let (returns, _) = registry
            .ops()
            .find(|(_, def)| {
                def.has_trait(Trait::ReturnLike) && def.parents.contains(&function_def.name)
            })
            .expect("an op returns from functions");
        let (constants, mut placeholders): (Vec<_>, Vec<_>) = registry
            .ops()
            .filter(|(_, def)| def.has_trait(Trait::ConstantLike))
            .partition(|(_, def)| {
                def.properties
                    .first()
                    .is_some_and(|value| matches!(value.presence, Presence::Required))
            });
        placeholders.retain(|&(kind, _)| allows(kind));
        Scaffold {
            context: context.clone(),
            constants,
            placeholders,
            function,
            returns,
        }
    }

    /// An op that gives the constant `value`; one from `dialect` if that has such an op.
    pub fn constant(&self, value: Attribute, ty: Type, dialect: &str) -> Option<OpState> {
        let context = &*self.context;
        let holders = self.constants.iter().filter(|(_, def)| {
            def.properties[0].constraint.accepts(context, value)
                && def.results[0].constraint.accepts(context, ty)
        });
        let (kind, def) = holders.min_by_key(|(_, def)| def.dialect() != dialect)?;
        Some(
            OpState::new(*kind)
                .results(&[ty])
                .attributes(&[context.named(def.properties[0].name, value)]),
        )
    }

    pub fn placeholders_of(&self, ty: Type) -> impl Iterator<Item = OpState> {
        let fitting = self
            .placeholders
            .iter()
            .filter(move |(_, def)| def.results[0].constraint.accepts(&self.context, ty));
        fitting.map(move |&(kind, _)| OpState::new(kind).results(&[ty]))
    }

    /// Ends `block` by returning `results`, and appends its region to the module as a function.
    pub fn finish_function(
        &self,
        module: &mut Module,
        name: &str,
        block: Block,
        results: &[Value],
    ) -> Op {
        let context = &*self.context;
        module.create_op_at(
            InsertPoint::End(block),
            OpState::new(self.returns).operands(results),
        );
        let region = module
            .block_region(block)
            .expect("the block is in a region");
        let entry = module.entry_block(region).expect("the region has a block");
        let ty = context.function_type(
            &module.types_of(module.block_arguments(entry)),
            &module.types_of(results),
        );
        let state = OpState::new(self.function).region(region).attributes(&[
            context.named(SYMBOL_NAME, context.string_attr(name)),
            context.named(FUNCTION_TYPE, context.type_attr(ty)),
        ]);
        module.create_op_at(InsertPoint::End(module.body()), state)
    }
}
