//! Checks a file with a tool, and blames its failures while the other functions are being checked.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use foldcheck_ir::Source;
use foldcheck_tool::harness::{Error, Harness, Judged};
use foldcheck_tool::order::{InOrder, Place};
use foldcheck_tool::outline::Outline;

use super::{Culprit, culprit_in};

/// How many failures of one `check` get a culprit. Each costs several runs of the tool.
pub const MAX_BLAMED_FUNCTIONS: usize = 32;

/// The least time given to finding the op whose fold is at fault.
const MIN_REDUCTION_TIME: Duration = Duration::from_secs(20);

/// A verdict, and its culprit if one was found.
pub type Blamed = (Judged, Option<Culprit>);

fn is_failure(judged: &Judged) -> bool {
    judged
        .as_ref()
        .is_ok_and(|checked| checked.report.verdict.is_failure())
}

/// The queue for [`check_and_blame`]. Threads may blame a failure before they know that it is past
/// the limit. Its culprit is dropped here, so that the results do not depend on timing.
pub fn in_order(mut consume: impl FnMut(Blamed) + Send + 'static) -> InOrder<Blamed> {
    let mut failures = 0;
    InOrder::new(move |(judged, culprit): Blamed| {
        failures += usize::from(is_failure(&judged));
        consume((judged, culprit.filter(|_| failures <= MAX_BLAMED_FUNCTIONS)));
    })
}

/// Gives `results` a verdict for each function of each chunk. If `blames`, the first failures come
/// with their culprits.
pub fn check_and_blame(
    harness: &Harness<'_>,
    chunks: &[Arc<Source>],
    blames: bool,
    results: &InOrder<Blamed>,
) -> Result<(), Error> {
    // The queries of the reruns are of no interest.
    let mut for_blame = harness.clone();
    for_blame.options.on_query = None;
    for_blame.tries_each_pass = false;
    let first_failures = Mutex::new(BTreeSet::new());
    let is_among_first = |place: Place| {
        let mut first = first_failures.lock().expect("no insertion panics");
        first.insert(place);
        first.len() <= MAX_BLAMED_FUNCTIONS || first.pop_last() != Some(place)
    };
    results.run(chunks.iter(), |number, chunk| {
        let (outline, error) = (
            LazyLock::new(|| Outline::new(chunk.text())),
            OnceLock::new(),
        );
        harness.judge(chunk, &harness.compile(chunk)?, &|index, mut judged| {
            if let Ok(checked) = &mut judged {
                checked.chunk = Some(Arc::clone(chunk));
            }
            let (place, mut culprit) = ((number, index), None);
            if let Ok(checked) = &judged
                && blames
                && is_failure(&judged)
                && is_among_first(place)
            {
                results.put_draft(place, (judged.clone(), None));
                let deadline = Instant::now() + harness.options.timeout.max(MIN_REDUCTION_TIME);
                match culprit_in(&for_blame, &outline, &checked.report, deadline) {
                    Ok(found) => culprit = found,
                    Err(failed) => drop(error.set(failed)),
                }
            }
            results.put(place, (judged, culprit));
        });
        error.into_inner().map_or(Ok(()), Err)
    })
}
