//! `scf.execute_region`.

use foldcheck_ir::{
    AttrConstraint, Attribute, Generating, Module, Op, OpDef, Pattern, PropertyDef,
    RegionBranchInterface, RegionDef, Rewriter, Trait, TypeConstraint, ValueDef,
};
use foldcheck_semantics::{Data, Edge, Flow, IndexUse, Meaning, Step, Target, Unsupported};

use super::regions::{
    Edges, generate_alternatives, inline_region, passing_all, plain_edge, verify_no_arguments,
    yielded_results,
};
use super::{YIELD, syntax};
use crate::Ops;

pub(super) const NO_INLINE: PropertyDef = PropertyDef::optional("no_inline", AttrConstraint::Unit);

/// `scf.execute_region`: runs its region once. That may have many blocks.
pub const EXECUTE_REGION: OpDef = OpDef::new("scf.execute_region")
    .result(ValueDef::variadic("results", TypeConstraint::Any))
    .property(NO_INLINE)
    .regions(&[RegionDef {
        min_blocks: 1,
        ..RegionDef::any("region")
    }])
    .traits(&[Trait::RecursiveMemoryEffects])
    .verify(|module, op| verify_no_arguments(module, module.regions(op)[0]))
    .syntax(syntax::EXECUTE_REGION)
    .region_branch(RegionBranchInterface { edges })
    .recipe(generate)
    .patterns(&[Pattern::new("inline-single-block", inline_single_block)]);

pub(super) const OPS: Ops = &[(
    &EXECUTE_REGION,
    Meaning::new(execute).index_use(IndexUse::Neutral),
)];

fn execute(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    Ok(yielded_results(step)
        .unwrap_or_else(|| Flow::Branch(vec![Edge::always(Target::Region(0), Data::new())])))
}

fn edges(module: &Module, op: Op, from: Op, _constants: &[Option<Attribute>]) -> Edges {
    match module.is(from, &YIELD) {
        true => passing_all(module, from, None),
        false => (from == op)
            .then(|| plain_edge(Some(0)))
            .into_iter()
            .collect(),
    }
}

fn inline_single_block(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    rewriter
        .single_block(rewriter.regions(op)[0])
        .filter(|_| rewriter.property(op, &NO_INLINE).is_none())?;
    inline_region(rewriter, op, 0)
}

fn generate(body: &mut dyn Generating) -> Option<()> {
    let state = body.state(&EXECUTE_REGION);
    generate_alternatives(body, state, 1, true)
}
