//! `opt --verify-each` and `--check-each`, in a tool whose passes are wrong on purpose.

use std::process::{Command, ExitCode};

use foldcheck_dialects::arith::SUBI;
use foldcheck_drivers::{Pass, PassDef, PassRegistry};
use foldcheck_ir::{InsertPoint, Op, Rewriter, StepKind};

use crate::project::{Project, Run, function};

/// Holds a command line, for the copy of this test program that plays the tool.
const TOOL_ARGUMENTS: &str = "FOLDCHECK_TEST_TOOL_ARGUMENTS";

/// A pass of one step, which makes this `edit` to the first subtraction.
fn pass(edit: fn(&mut Rewriter<'_>, Op)) -> Pass {
    Box::new(move |rewriter, root| {
        let op = rewriter.walk(root).find(|&op| rewriter.is(op, &SUBI));
        let op = op.expect("the input subtracts");
        edit(rewriter, op);
        Ok(rewriter.finish_step(StepKind::Pattern, "planted", op)?)
    })
}

fn play_the_tool(line: &str) -> ! {
    let mut passes = PassRegistry::default();
    let wrong = PassDef {
        name: "wrong",
        summary: "Subtracts a value from itself",
        build: |_, _| Ok(pass(|at, op| at.set_operand(op, 1, at.operand(op, 0)))),
    };
    let invalid = PassDef {
        name: "invalid",
        summary: "Subtracts after the return",
        build: |_, _| {
            Ok(pass(|at, op| {
                at.move_op(op, InsertPoint::After(at.next_op(op).unwrap()))
            }))
        },
    };
    passes.register(wrong).unwrap();
    passes.register(invalid).unwrap();
    let words = line.split(' ').map(Into::into);
    let code = foldcheck::main_with_arguments(foldcheck_dialects::standard(), &passes, words);
    let number = (0..=u8::MAX).find(|&number| ExitCode::from(number) == code);
    std::process::exit(number.unwrap().into())
}

#[test]
fn a_faulty_pass_is_named_and_nothing_is_written() {
    if let Ok(line) = std::env::var(TOOL_ARGUMENTS) {
        play_the_tool(&line);
    }
    let project = Project::new();
    project.write("a.mlir", function("f", "subi"));
    let opt = |flags: &str| {
        let mut tool = Command::new(std::env::current_exe().unwrap());
        tool.arg("a_faulty_pass_is_named")
            .current_dir(project.path(""));
        tool.env(
            TOOL_ARGUMENTS,
            format!("toy opt a.mlir -o out.mlir {flags}"),
        );
        Run::from(tool.output().unwrap())
    };
    for (flags, words) in [
        ("--invalid", "--check-each names the rule"),
        (
            "--invalid --check-each",
            "pattern `planted` on `arith.subi` left invalid IR",
        ),
        (
            "--wrong --check-each",
            "@f is miscompiled: a result changed",
        ),
        (
            "--wrong --check-each",
            "culprit: pattern `planted` on `arith.subi`",
        ),
    ] {
        let err = opt(flags).exits(1).err;
        assert!(err.contains(words), "{flags}: {err}");
        assert!(!project.path("out.mlir").exists());
    }
    opt("--invalid --verify-each=false").exits(0);
    opt("--wrong").exits(0);
    assert!(project.read("out.mlir").contains("arith.subi %arg0, %arg0"));
}
