//! Remembers verdicts, since the RUN lines of a test often make the same output of a chunk.

use std::sync::{Arc, Mutex, MutexGuard};

use foldcheck_ir::Module;
use rustc_hash::FxHashMap;

use super::{Judged, Sides, Sink};

/// The file and line of the input, which verdicts name, and the texts of the two sides.
type Key = (String, usize, [String; 2]);

type Verdicts = FxHashMap<Key, Vec<(usize, Judged)>>;

/// Clones share their verdicts, so all who use one must check with the same options.
#[derive(Clone, Default)]
pub struct VerdictCache(Arc<Mutex<Verdicts>>);

impl VerdictCache {
    fn verdicts(&self) -> MutexGuard<'_, Verdicts> {
        self.0.lock().expect("no insertion panics")
    }

    /// Gives `sink` what `check` gives it, now or when `sides` were first met.
    pub(super) fn replay_or(&self, sides: &Sides, sink: Sink<'_>, check: impl FnOnce(Sink<'_>)) {
        let Some(key) = key(&sides.before, &sides.after) else {
            return check(sink);
        };
        let known = self.verdicts().get(&key).cloned();
        if let Some(known) = known {
            return known
                .into_iter()
                .for_each(|(index, judged)| sink(index, judged));
        }
        let all = Mutex::new(Vec::new());
        check(&|index, judged| {
            all.lock()
                .expect("no push panics")
                .push((index, judged.clone()));
            sink(index, judged);
        });
        let all = all.into_inner().expect("no push panics");
        self.verdicts().insert(key, all);
    }
}

fn key(before: &Module, after: &Module) -> Option<Key> {
    let (input, output) = (before.source()?, after.source()?);
    let line = input.position(input.whole()).line;
    Some((
        input.name().into(),
        line,
        [input, output].map(|side| side.text().into()),
    ))
}
