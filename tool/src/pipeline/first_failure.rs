//! Finds the pass at fault inside a flag that stands for a whole pipeline.

use std::sync::Arc;

use foldcheck_check::{check_pair, pair_by_name};
use foldcheck_ir::{Module, Source};
use foldcheck_semantics::Program;

use crate::bisect;
use crate::harness::{Error, Harness};

impl Harness<'_> {
    /// The first pass after which `function` of `text` is refuted. There is none if the tool dumps
    /// no passes, or if `flag` is the name of one, and so is the answer itself.
    pub fn first_failure_within(
        &self,
        flag: &str,
        text: &str,
        function: &str,
    ) -> Result<Option<String>, Error> {
        let context = self.semantics.context();
        let Ok(input) = self.read_input(&context, &Source::new("before.mlir", text))? else {
            return Ok(None);
        };
        let input = Arc::new(input);
        let is_pipeline =
            |history: &super::History| history.steps.iter().all(|step| step.pass.name != flag);
        let Some(history) = self.record_dumps(&input)?.filter(is_pipeline) else {
            return Ok(None);
        };
        let links = history.links(|source| self.read_version(&context, source));
        let mut versions: Vec<_> = links
            .filter_map(|link| Some((link.pass, link.sides.ok()?)))
            .collect();
        let is_refuted = |after: &Module| {
            let programs = [&*input, after].map(|module| Program::new(module, self.semantics));
            let pair = pair_by_name(&input, after)
                .into_iter()
                .find(|pair| pair.name == function);
            let report =
                pair.map(|pair| check_pair(&programs[0], &programs[1], &pair, &self.options));
            Ok::<_, Error>(
                report
                    .transpose()?
                    .is_some_and(|report| report.verdict.is_failure()),
            )
        };
        let first = bisect::first(0..versions.len(), |version| {
            is_refuted(&versions[version].1[1])
        })?;
        Ok((first < versions.len()).then(|| versions.swap_remove(first).0.name))
    }
}
