//! The definition of an op.

use smallvec::SmallVec;

use crate::{
    Arity, BranchInterface, CallInterface, Context, CustomTrait, DefList, Effect, FoldRule,
    LoopInterface, MemoryEffects, Module, NamedAttr, NamedAttrs, OPERAND_SEGMENT_SIZES, Op,
    OpState, Pattern, PropertyDef, RESULT_SEGMENT_SIZES, Recipe, RegionBranchInterface, RegionDef,
    Release, ResultSizeFn, Slot, SymbolTables, Syntax, Trait, TraitSet, Type, ValueDef,
};

/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// Checks what the rest of a definition cannot say. The error completes "`dialect.op` ...".
pub type VerifyFn = fn(&Module, Op) -> Result<(), String>;

/// Checks the symbols that an op refers to. They may be invalid themselves.
pub type VerifySymbolsFn = fn(&Module, Op, &mut SymbolTables) -> Result<(), String>;

/// The result types for these operand types and attributes, or `None` if those are invalid.
pub type InferFn = fn(&Context, &[Type], &[NamedAttr]) -> Option<Types>;

/// Rewrites the attributes of an op that was just read, from what another release prints to what
/// the definition expects.
pub type UpgradeFn = fn(&Context, operand_count: usize, &mut NamedAttrs);

/// As [`UpgradeFn`], where the op's types or regions matter too. Nothing has been verified yet.
pub type RestructureFn = fn(&mut Module, &mut OpState, Notation);

/// How an op was written.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Notation {
    Custom,
    Generic,
    /// Generic, with the [older numbers](crate::ParseOptions::older_enum_numbers) of enums.
    OlderGeneric,
}

/// Suggests a printed name, without `%`, for the result at this position.
pub type ResultNameFn = fn(&Module, Op, usize) -> Option<String>;

/// Everything about an op but its meaning. Build one in a `const`, starting from [`OpDef::new`]
/// or a common shape such as [`OpDef::binary`].
#[derive(Clone, Copy)]
pub struct OpDef {
    /// The dialect and the mnemonic, as in `arith.addi`.
    pub name: &'static str,
    /// Identifies the op without comparing strings. The registry refuses two ops with one hash.
    pub(crate) name_hash: u64,
    /// The first release that has it.
    pub since: Release,
    /// With two or more groups that are not single, the op stores `operandSegmentSizes`.
    pub operands: DefList<ValueDef>,
    pub results: DefList<ValueDef>,
    pub properties: DefList<PropertyDef>,
    pub regions: &'static [RegionDef],
    pub min_successors: usize,
    pub max_successors: usize,
    pub traits: TraitSet,
    pub custom_traits: &'static [&'static dyn CustomTrait],
    /// The names of the ops that it may sit directly inside. Empty means any.
    pub parents: &'static [&'static str],
    /// Decides for one op whether it is speculatable, where that depends on its operands.
    pub speculatable_if: Option<fn(&Module, Op) -> bool>,
    /// What it does to the memory of each value in a group. An op that declares no effects, here or
    /// by a trait, may do anything.
    pub effects: DefList<(Effect, Slot)>,
    /// Further effects, where the groups do not tell them apart.
    pub effects_by: Option<fn(&Module, Op) -> MemoryEffects>,
    pub result_size: Option<ResultSizeFn>,
    /// Runs once the declared structure holds, before the ops in its regions are verified.
    pub verify: Option<VerifyFn>,
    /// Runs once the ops in its regions are verified.
    pub verify_regions: Option<VerifyFn>,
    pub verify_symbols: Option<VerifySymbolsFn>,
    /// Needed only where result types do not follow from constraints and relations.
    pub infer: Option<InferFn>,
    pub syntax: Syntax,
    pub upgrade: Option<UpgradeFn>,
    pub restructure: Option<RestructureFn>,
    /// The dialect whose ops may drop their prefix directly inside this op.
    pub default_dialect: &'static str,

    pub result_name: Option<ResultNameFn>,
    pub call: Option<CallInterface>,
    pub branch: Option<BranchInterface>,
    pub region_branch: Option<RegionBranchInterface>,
    pub loop_like: Option<LoopInterface>,
    /// Tried in order, until one applies.
    pub folds: &'static [FoldRule],
    /// What canonicalisation tries once the op does not fold.
    pub patterns: &'static [Pattern],
    /// How to generate it, if the rest of the definition is not enough.
    pub recipe: Option<Recipe>,
    /// Whether the generator makes it at all.
    pub is_generated: bool,
    /// Whether to generate it with these types: those of its operands, then of its results.
    pub generated_if: fn(&Context, &[Type]) -> bool,
}

/// FNV-1a, which is simple enough to run in a `const`.
pub(crate) const fn name_hash(name: &str) -> u64 {
    extend_hash(0xcbf2_9ce4_8422_2325, name)
}

/// The hash of a name that goes on with `more`.
pub(crate) const fn extend_hash(mut hash: u64, more: &str) -> u64 {
    let mut rest = more.as_bytes();
    while let [byte, tail @ ..] = rest {
        hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
        rest = tail;
    }
    hash
}

impl OpDef {
    /// An op with no operands, results, properties, regions, successors or traits.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            name_hash: name_hash(name),
            since: Release::Mlir22,
            operands: DefList::of(&[]),
            results: DefList::of(&[]),
            properties: DefList::of(&[]),
            regions: &[],
            min_successors: 0,
            max_successors: 0,
            traits: TraitSet::EMPTY,
            custom_traits: &[],
            parents: &[],
            speculatable_if: None,
            effects: DefList::of(&[]),
            effects_by: None,
            result_size: None,
            verify: None,
            verify_regions: None,
            verify_symbols: None,
            infer: None,
            syntax: Syntax::Generic,
            upgrade: None,
            restructure: None,
            default_dialect: "",
            result_name: None,
            call: None,
            branch: None,
            region_branch: None,
            loop_like: None,
            folds: &[],
            patterns: &[],
            recipe: None,
            is_generated: true,
            generated_if: |_, _| true,
        }
    }

    /// Adds a group of operands, up to four in all.
    pub const fn operand(mut self, def: ValueDef) -> Self {
        self.operands = self.operands.with(def);
        self
    }

    /// Adds a group of results, up to four in all.
    pub const fn result(mut self, def: ValueDef) -> Self {
        self.results = self.results.with(def);
        self
    }

    /// Adds a property, up to four in all.
    pub const fn property(mut self, def: PropertyDef) -> Self {
        self.properties = self.properties.with(def);
        self
    }

    /// Declares that it reads the memory of a group of operands. An op can declare four effects.
    pub const fn reads(self, group: usize) -> Self {
        self.effect(Effect::Read, Slot::Operand(group))
    }

    /// Declares that it writes to the memory of a group of operands.
    pub const fn writes(self, group: usize) -> Self {
        self.effect(Effect::Write, Slot::Operand(group))
    }

    /// Declares that it frees the memory of a group of operands.
    pub const fn frees(self, group: usize) -> Self {
        self.effect(Effect::Free, Slot::Operand(group))
    }

    /// Declares that a group of results names new memory, which it may also fill.
    pub const fn allocates(self, group: usize) -> Self {
        self.effect(Effect::Allocate, Slot::Result(group))
    }

    const fn effect(mut self, effect: Effect, slot: Slot) -> Self {
        self.effects = self.effects.with((effect, slot));
        self
    }

    setters! {
        /// Declares the effects that `hook` lists.
        effects_by(hook: fn(&Module, Op) -> MemoryEffects) => effects_by = Some(hook);
        /// Says how the dynamic sizes of its results follow from its operands.
        result_size(hook: ResultSizeFn) => result_size = Some(hook);
        /// Says that earlier releases lack it.
        since(release: Release) => since = release;
        /// Sets all the operands at once.
        operands(defs: &'static [ValueDef]) => operands = DefList::of(defs);
        /// Sets all the results at once.
        results(defs: &'static [ValueDef]) => results = DefList::of(defs);
        /// Sets all the properties at once.
        properties(defs: &'static [PropertyDef]) => properties = DefList::of(defs);
        /// Sets the regions.
        regions(defs: &'static [RegionDef]) => regions = defs;
        /// Sets the traits that its dialect defines.
        custom_traits(traits: &'static [&'static dyn CustomTrait]) => custom_traits = traits;
        /// Allows it only directly inside the ops with these names.
        parents(names: &'static [&'static str]) => parents = names;
        /// Makes it speculatable where `hook` says so.
        speculatable_if(hook: fn(&Module, Op) -> bool) => speculatable_if = Some(hook);
        /// Adds a check of the op itself.
        verify(hook: VerifyFn) => verify = Some(hook);
        /// Adds a check that looks into its regions.
        verify_regions(hook: VerifyFn) => verify_regions = Some(hook);
        /// Adds a check of the symbols it refers to.
        verify_symbols(hook: VerifySymbolsFn) => verify_symbols = Some(hook);
        /// Says how to compute its result types.
        infer(hook: InferFn) => infer = Some(hook);
        /// Says what to call its results in print.
        result_name(hook: ResultNameFn) => result_name = Some(hook);
        /// Says how to read the attributes that other releases give it.
        upgrade(hook: UpgradeFn) => upgrade = Some(hook);
        /// Says how to read the structure that other releases give it.
        restructure(hook: RestructureFn) => restructure = Some(hook);
        /// Sets its custom form.
        syntax(syntax: Syntax) => syntax = syntax;
        /// Lets the ops of `dialect` drop their prefix directly inside it.
        default_dialect(dialect: &'static str) => default_dialect = dialect;
        /// Makes it a call.
        call(interface: CallInterface) => call = Some(interface);
        /// Makes it a branch.
        branch(interface: BranchInterface) => branch = Some(interface);
        /// Says how control moves through its regions.
        region_branch(interface: RegionBranchInterface) => region_branch = Some(interface);
        /// Makes it a loop.
        loop_like(interface: LoopInterface) => loop_like = Some(interface);
        /// Sets its folds.
        folds(rules: &'static [FoldRule]) => folds = rules;
        /// Sets its canonicalisation patterns.
        patterns(patterns: &'static [Pattern]) => patterns = patterns;
        /// Says how to generate it. An op with regions or successors is not generated without this.
        recipe(recipe: Recipe) => recipe = Some(recipe);
        /// Keeps it out of generated programs.
        not_generated() => is_generated = false;
        /// Keeps operand types out of generated programs, such as those of only one release.
        generated_if(hook: fn(&Context, &[Type]) -> bool) => generated_if = hook;
    }

    /// Gives it exactly `count` successors.
    pub const fn successors(mut self, count: usize) -> Self {
        (self.min_successors, self.max_successors) = (count, count);
        self
    }

    /// Gives it `count` successors or more.
    pub const fn successors_at_least(mut self, count: usize) -> Self {
        (self.min_successors, self.max_successors) = (count, usize::MAX);
        self
    }

    /// Adds traits.
    pub const fn traits(mut self, mut traits: &[Trait]) -> Self {
        while let [first, rest @ ..] = traits {
            self.traits = self.traits.with(*first);
            traits = rest;
        }
        self
    }

    /// The names of its own folds and patterns, without those that its traits bring.
    pub fn rule_names(&self) -> impl Iterator<Item = &'static str> {
        let folds = self.folds.iter().map(|rule| rule.name);
        folds.chain(self.patterns.iter().map(|pattern| pattern.name))
    }

    /// The name of its dialect.
    pub fn dialect(&self) -> &'static str {
        self.name.split_once('.').map_or("", |(dialect, _)| dialect)
    }

    /// Whether it claims a trait.
    #[inline]
    pub const fn has_trait(&self, member: Trait) -> bool {
        self.traits.contains(member)
    }

    /// Whether it says what it does to memory, if only that it does nothing.
    pub fn declares_effects(&self) -> bool {
        self.has_trait(Trait::NoMemoryEffect)
            || self.has_trait(Trait::OnlyReadsMemory)
            || self.has_trait(Trait::RecursiveMemoryEffects)
            || !self.effects.is_empty()
            || self.effects_by.is_some()
    }

    /// Whether it has the custom trait called `name`.
    pub fn has_custom_trait(&self, name: &str) -> bool {
        self.custom_traits
            .iter()
            .any(|custom| custom.name() == name)
    }

    /// The property called `name`.
    pub fn property_named(&self, name: &str) -> Option<&PropertyDef> {
        self.properties
            .iter()
            .find(|property| property.name == name)
    }

    /// Whether the generic form writes the attribute called `name` inside `<>`.
    pub fn is_stored_as_property(&self, name: &str) -> bool {
        self.property_named(name).is_some()
            || (name == OPERAND_SEGMENT_SIZES && self.has_operand_segments())
            || (name == RESULT_SEGMENT_SIZES && self.has_result_segments())
    }

    /// A group of operands or results.
    #[inline]
    pub fn group(&self, slot: Slot) -> &ValueDef {
        match slot {
            Slot::Operand(index) => &self.operands[index],
            Slot::Result(index) => &self.results[index],
        }
    }

    /// The definition of the region at this position.
    pub fn region(&self, index: usize) -> Option<&'static RegionDef> {
        self.regions
            .get(index)
            .or(self.regions.last().filter(|last| last.is_variadic))
    }

    /// Whether it stores how many operands are in each group.
    pub fn has_operand_segments(&self) -> bool {
        needs_segments(&self.operands)
    }

    /// Whether it stores how many results are in each group.
    pub fn has_result_segments(&self) -> bool {
        needs_segments(&self.results)
    }
}

fn needs_segments(groups: &[ValueDef]) -> bool {
    groups
        .iter()
        .filter(|group| group.arity != Arity::Single)
        .count()
        > 1
}

impl PartialEq for OpDef {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.name_hash == other.name_hash
    }
}

impl Eq for OpDef {}

impl std::fmt::Debug for OpDef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
