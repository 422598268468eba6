//! `foldcheck check --each-pass`, and `check` on saved dumps.

use std::sync::{Arc, Mutex};

use foldcheck_check::Options;
use foldcheck_ir::{Context, Module, Source};
use foldcheck_semantics::Semantics;
use foldcheck_tool::harness::Judged;
use foldcheck_tool::order::InOrder;
use foldcheck_tool::pipeline::{History, Pass};

use crate::options::Common;
use crate::printer::Printer;
use crate::render::{self, Origin, PassTable};
use crate::{Error, Status};

/// Reads one version of a program, or says why it cannot.
pub type Reader<'a> = dyn Fn(&Arc<Context>, &Arc<Source>) -> Result<Module, String> + Sync + 'a;

/// Prints a verdict for each function and pass, and then a table of the passes.
pub fn check(
    common: &Common,
    semantics: &Semantics,
    options: &Options,
    (file, histories): (String, Vec<History>),
    read: &Reader<'_>,
) -> Result<Status, Error> {
    let printer = Printer::new(common);
    let table = Arc::new(Mutex::new(PassTable::default()));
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
                    file: Some(file.clone()),
                    pass: Some(pass.name),
                    pass_number: Some(pass.number),
                    ..Origin::default()
                };
                let verdict = &checked.report.verdict;
                let is_shown = !verdict.is_proved() || !printer.format.is_for_people();
                let text = is_shown.then(|| render::entry(printer.format, &checked, &origin));
                printer.verdict(verdict, &text.unwrap_or_default());
            }
            Err(error) => printer.internal_error(error),
        }
    });
    let links = histories.into_iter().flat_map(|history| {
        let context = (history.context().cloned()).unwrap_or_else(|| semantics.context());
        history.links(move |source| read(&context, source))
    });
    let work = |results: &InOrder<_>| {
        results.run(links, |number, link| {
            let pass = link.pass.clone();
            for (index, judged) in link.check(semantics, options).into_iter().enumerate() {
                results.put((number, index), (pass.clone(), judged));
            }
            Ok(())
        })
    };
    let summary = move |tally: &_| table.lock().expect("printing does not panic").text(tally);
    printer.run(common, results, work, summary, &nothing)
}
