//! The files of `corpus/` that test the parser, the drivers and the fuzz targets. A new file runs
//! without being listed.

use std::path::Path;

use datatest_stable::Result;
use foldcheck_check::{Options, StepChecker};
use foldcheck_dialects::passes::standard_passes;
use foldcheck_drivers::Pipeline;
use foldcheck_ir::{Rewriter, verify};
use foldcheck_proptests::drivers::{DRIVERS, check_driver};
use foldcheck_proptests::properties::{assert_refused_or_round_trips, assert_round_trips};
use foldcheck_proptests::{probe, targets};

#[expect(dead_code, reason = "the other suites use the rest")]
#[path = "suite/syntax_corpus.rs"]
mod syntax_corpus;
use syntax_corpus::{chunks, read, with_cmath};

datatest_stable::harness! {
    { test = valid, root = "../corpus", pattern = r"^(syntax|dialects|irdl|linalg|memory|tensors)/valid.*\.mlir$" },
    { test = invalid, root = "../corpus", pattern = r"^(syntax|dialects|irdl|linalg|memory|tensors)/invalid.*\.mlir$" },
    { test = passes, root = "../corpus/passes", pattern = r"\.mlir$" },
    { test = drivers, root = "../corpus/miscompiles", pattern = r"/before\.mlir$" },
    { test = fuzz, root = "../corpus/fuzz" },
}

/// Each chunk round trips, and is read or refused wherever it is cut off.
fn valid(_: &Path, text: String) -> Result<()> {
    let context = with_cmath().context();
    for chunk in chunks(&text) {
        assert_round_trips(&read(&context, &chunk)?);
        for (end, _) in chunk.char_indices() {
            assert_refused_or_round_trips(&context, &chunk.as_bytes()[..end]);
        }
    }
    Ok(())
}

/// Each chunk gives the error that its `// ERROR:` line names.
fn invalid(_: &Path, text: String) -> Result<()> {
    let context = with_cmath().context();
    for chunk in chunks(&text) {
        let expected = directives(&chunk, "// ERROR: ").next().expect(&chunk);
        let error = read(&context, &chunk).expect_err(expected);
        assert!(error.message().contains(expected), "{expected}: {error:?}");
    }
    Ok(())
}

/// The pipeline of a `// KEEPS:` line leaves the file as it is. That of a `// CHANGES:` line gives
/// the `.out` file beside it, which `SNAPSHOTS=overwrite` writes. Every step is checked.
fn passes(path: &Path, text: String) -> Result<()> {
    let (semantics, options) = (probe::semantics(), Options::default());
    let input = read(&semantics.context(), &text)?;
    let run = |passes| -> Result<String> {
        let text = format!("builtin.module({passes})");
        let pipeline = Pipeline::parse(&text, &standard_passes(), semantics.registry())?;
        let mut module = input.clone();
        let mut checker = StepChecker::new(&input, &semantics, &options);
        let rewriter = &mut Rewriter::new(&mut module).with_listener(&mut checker);
        let outcome = pipeline.run(rewriter, input.root());
        checker.finish(&module).map_err(|step| step.to_string())?;
        outcome.map_err(|(_, error)| error)?;
        verify(&module)?;
        Ok(module.to_string())
    };
    assert!(text.contains("// KEEPS: ") || text.contains("// CHANGES: "));
    for passes in directives(&text, "// KEEPS: ") {
        snapbox::assert_data_eq!(run(passes)?, snapbox::Data::text(input.to_string()).raw());
    }
    for passes in directives(&text, "// CHANGES: ") {
        let expected = snapbox::Data::read_from(&path.with_extension("out"), None);
        snapbox::assert_data_eq!(run(passes)?, expected.raw());
    }
    Ok(())
}

/// No program that broke MLIR breaks a driver.
fn drivers(_: &Path, text: String) -> Result<()> {
    let semantics = probe::semantics();
    let module = read(&semantics.context(), &text)?;
    for driver in DRIVERS {
        check_driver(&semantics, driver, &module)
            .map_err(|why| format!("{}: {why}", driver.name))?;
    }
    Ok(())
}

/// A seed or regression passes the fuzz target that its folder is named after.
fn fuzz(path: &Path, bytes: Vec<u8>) -> Result<()> {
    let folder = path.parent().ok_or("no folder")?;
    let target = targets::ALL.iter().find(|(name, _)| folder.ends_with(name));
    target.ok_or("no such fuzz target")?.1(&bytes);
    Ok(())
}

fn directives<'a>(text: &'a str, start: &'a str) -> impl Iterator<Item = &'a str> {
    text.lines()
        .filter_map(move |line| line.strip_prefix(start))
}
