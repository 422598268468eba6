//! `foldcheck check --each-pass`, and `check` on saved dumps.

use std::sync::{Arc, Mutex};

use foldcheck_check::Options;
use foldcheck_ir::{Context, Module, Source};
use foldcheck_semantics::Semantics;
use foldcheck_tool::harness::{Checked, Judged};
use foldcheck_tool::order::InOrder;
use foldcheck_tool::pipeline::{History, Pass};

use crate::printer::Printer;
use crate::render::{Item, Origin, PassTable};
use crate::{Error, Status};

/// Reads one version of a program, or says why it cannot.
pub type Reader<'a> = dyn Fn(&Arc<Context>, &Arc<Source>) -> Result<Module, String> + Sync + 'a;

/// A history, and the part of the user's file that it starts from.
pub type Recorded = (Option<Arc<Source>>, History);

/// Prints a verdict for each function and pass, and then a table of the passes.
pub fn check(
    (printer, origin): (Printer, Origin),
    semantics: &Semantics,
    options: &Options,
    histories: Vec<Recorded>,
    read: &Reader<'_>,
) -> Result<Status, Error> {
    let table = Arc::new(Mutex::new(PassTable::default()));
    let file = origin.file.as_deref().unwrap_or_default();
    let nothing = format!("nothing to check: {file} has no function with a body");
    let results = InOrder::new({
        let (printer, table) = (printer.clone(), Arc::clone(&table));
        move |(pass, judged): (Pass, Judged)| match judged {
            Ok(mut checked) => {
                let mut table = table.lock().expect("printing does not panic");
                table.add(&pass, &checked);
                // The line is one of a dump, which the user may not have.
                checked.line = None;
                let origin = Origin {
                    pass: Some(pass.name),
                    pass_number: Some(pass.number),
                    ..origin.clone()
                };
                printer.add(Item::Verdict {
                    is_shown: !checked.report.verdict.is_proved(),
                    checked: Box::new(checked),
                    origin,
                });
            }
            Err(error) => printer.internal_error(error),
        }
    });
    let links = histories.into_iter().flat_map(|(chunk, history)| {
        let context = (history.context().cloned()).unwrap_or_else(|| semantics.context());
        let links = history.links(move |source| read(&context, source));
        links.map(move |link| (chunk.clone(), link))
    });
    let work = |results: &InOrder<_>| {
        results.run(links, |number, (chunk, link)| {
            let pass = link.pass.clone();
            for (index, judged) in link.check(semantics, options).into_iter().enumerate() {
                let judged = judged.map(|checked| Checked {
                    chunk: chunk.clone(),
                    ..checked
                });
                results.put((number, index), (pass.clone(), judged));
            }
            Ok(())
        })
    };
    let summary = move |tally: &_| table.lock().expect("printing does not panic").text(tally);
    printer.run(results, work, summary, &nothing)
}
