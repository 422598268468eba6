//! Reading and running pass pipelines.

use foldcheck_dialects::passes::standard_passes;
use foldcheck_drivers::{PassDef, PassError, Pipeline, PipelineError};
use foldcheck_ir::{Attribute, Rewriter};

use super::{SEMANTICS, assert_reads_as, assert_rewrites, drive, pipeline, read};

fn function(name: &str, body: &str) -> String {
    format!("func.func @{name}(%x: i8) -> i8 {{\n {body}\n return %x : i8\n}}\n")
}

const DEAD: &str = "%dead = arith.muli %x, %x : i8";

#[test]
fn a_nested_pipeline_runs_only_on_its_anchors() {
    let program = |outer, inner| {
        format!(
            "{} module {{ {} }}",
            function("f", outer),
            function("g", inner)
        )
    };
    for (passes, outer, inner) in [
        ("", DEAD, DEAD),
        ("cse", "", ""),
        (" func.func( cse , sccp ) ", "", DEAD),
        (
            "builtin.module(func.func(canonicalize{top-down=false max-iterations=-1}))",
            DEAD,
            "",
        ),
        ("any(cse)", "", ""),
    ] {
        assert_rewrites(passes, &program(DEAD, DEAD), &program(outer, inner));
    }
}

#[test]
fn a_bad_pipeline_says_what_is_wrong() {
    let deep = "any(".repeat(1000);
    for (text, message) in [
        (
            "cse",
            "expected `(`, as in `builtin.module(cse)`, at column 4 of the pipeline",
        ),
        ("any(cse", "expected `,` or `)` at column 8 of the pipeline"),
        (
            "any(cse,)",
            "expected the name of a pass or an op at column 9 of the pipeline",
        ),
        ("any(cse))", "expected the end at column 9 of the pipeline"),
        (
            "any(canonicalize{top-down)",
            "expected `}` at column 27 of the pipeline",
        ),
        ("any(inline)", "there is no pass called `inline`"),
        ("any(cse{fast})", "`cse` has no option `fast`"),
        (
            "any(canonicalize{top-down=maybe})",
            "`top-down` must be true or false, not `maybe`",
        ),
        (
            "any(scf.if(cse))",
            "passes cannot run on `scf.if` alone, which is not isolated from above",
        ),
        (&deep, "the pipeline nests more than 256 deep"),
    ] {
        let error = Pipeline::parse(text, &standard_passes(), SEMANTICS.registry()).err();
        assert_eq!(
            error.map(|error| error.to_string()).as_deref(),
            Some(message)
        );
    }
}

#[test]
fn a_pipeline_refuses_another_root() {
    let pipeline =
        Pipeline::parse("func.func(cse)", &standard_passes(), SEMANTICS.registry()).unwrap();
    let (_, error) =
        drive(&mut read(""), |rewriter, root| pipeline.run(rewriter, root)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "is not the `func.func` that the pipeline runs on"
    );
}

#[test]
fn canonicalize_fails_at_a_limit_only_if_asked_to() {
    let run = |passes| {
        drive(&mut read(&function("f", DEAD)), |rewriter, root| {
            pipeline(passes).run(rewriter, root)
        })
    };
    assert_eq!(run("canonicalize{max-iterations=1}"), Ok(()));
    assert_eq!(
        run("canonicalize{max-iterations=2 test-convergence=1}"),
        Ok(())
    );
    for passes in [
        "canonicalize{max-iterations=1 test-convergence}",
        "canonicalize{max-num-rewrites=0 test-convergence}",
    ] {
        assert!(
            matches!(run(passes), Err(("canonicalize", PassError::Failed { .. }))),
            "{passes}"
        );
    }
}

#[test]
fn patterns_can_be_turned_off_by_name() {
    let text = "func.func @f(%x: i8) -> i8 {
      %one = arith.constant 1 : i8
      %0 = arith.addi %x, %one : i8
      %1 = arith.addi %0, %one : i8
      return %1 : i8
    }";
    let names: Vec<_> = foldcheck_dialects::arith::ADDI
        .patterns
        .iter()
        .map(|pattern| pattern.name)
        .collect();
    let sums = |option: &str| {
        super::show(&super::run(
            &format!("canonicalize{{{option}={}}}", names.join(",")),
            text,
        ))
        .matches("addi")
        .count()
    };
    assert_eq!((sums("enable-patterns"), sums("disable-patterns")), (1, 2));
}

#[test]
fn a_tool_can_register_its_own_pass() {
    const MARK: PassDef = PassDef {
        name: "mark",
        summary: "Mark the root",
        build: |_, options| {
            let value = if options.flag("value")?.unwrap_or(false) {
                Attribute::TRUE
            } else {
                Attribute::FALSE
            };
            Ok(Box::new(move |rewriter, root| {
                rewriter.modify(root, |module| module.set_attr(root, "other.mark", value));
                Ok(())
            }))
        },
    };
    let mut passes = standard_passes();
    passes.register(MARK).unwrap();
    assert_eq!(
        passes.register(MARK),
        Err(PipelineError::DuplicatePass("mark"))
    );
    let mut module = read("");
    let pipeline = Pipeline::parse("any(mark{value})", &passes, SEMANTICS.registry());
    let root = module.root();
    pipeline
        .unwrap()
        .run(&mut Rewriter::new(&mut module), root)
        .unwrap();
    assert_reads_as(&module, "module attributes {other.mark = true} {}");
}
