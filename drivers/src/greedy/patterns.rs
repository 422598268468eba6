//! The patterns that the greedy driver may try.

use foldcheck_ir::{OpDef, OpKind, Pattern, Registry};

/// Patterns by the kind of op that they rewrite, highest benefit first.
#[derive(Clone, Debug, Default)]
pub struct PatternSet {
    by_kind: Vec<Vec<Pattern>>,
}

impl PatternSet {
    /// The patterns that the ops of `registry` list in their definitions.
    pub fn canonical(registry: &Registry) -> Self {
        let mut set = Self::default();
        for (_, def) in registry.ops() {
            for &pattern in def.patterns {
                set.add(registry, def, pattern);
            }
        }
        set
    }

    /// Adds a pattern for `root` ops. If that op is not registered, it will never be tried.
    pub fn add(&mut self, registry: &Registry, root: &OpDef, pattern: Pattern) {
        if let Some(kind) = registry.kind_of(root) {
            self.by_kind.resize(registry.op_count(), Vec::new());
            let patterns = &mut self.by_kind[kind.index()];
            let position = patterns.partition_point(|other| other.benefit >= pattern.benefit);
            patterns.insert(position, pattern);
        }
    }

    /// Keeps only the patterns that `keep` accepts.
    pub fn retain(&mut self, keep: impl Fn(&Pattern) -> bool) {
        for patterns in &mut self.by_kind {
            patterns.retain(&keep);
        }
    }

    pub(super) fn for_kind(&self, kind: OpKind) -> &[Pattern] {
        self.by_kind.get(kind.index()).map_or(&[], Vec::as_slice)
    }
}
