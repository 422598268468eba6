//! Pipelines pass by pass, saved dumps, and `--read-with`.

use crate::project::{Project, Run, function};

/// A compiler whose passes are text edits. It takes no flags that would make it dump.
const COMPILER: &str = r#"text=$(cat)
edit() { text=$(printf '%s\n' "$text" | sed "$1"); }
for flag; do case $flag in
  --swap) edit 's/addi %x, %y/addi %y, %x/';;
  --break) edit 's/addi/subi/';;
  --mend) edit 's/subi/addi/';;
  --crash) case $text in *addi*) kill -SEGV $$;; esac;;
esac; done
printf '%s\n' "$text"
"#;

fn project() -> Project {
    let project = Project::new();
    let both = function("f", "addi") + &function("g", "muli");
    project.write("opt.sh", COMPILER).write("in.mlir", both);
    project
}

/// `1 swap f:proved`, for each verdict.
fn rows(run: &Run) -> Vec<String> {
    let row = |line: &serde_json::Value| {
        let [pass, name, verdict] =
            ["pass", "function", "verdict"].map(|field| line[field].as_str().unwrap());
        format!("{} {pass} {name}:{verdict}", line["pass_number"])
    };
    run.json().iter().map(row).collect()
}

fn dump(title: &str, text: &str) -> String {
    format!("// -----// IR Dump {title} //----- //\n{text}\n")
}

#[test]
fn each_pass_gets_a_verdict_and_the_first_failure_is_named() {
    let project = project();
    let run = project.run("check in.mlir --each-pass -- sh opt.sh --swap --idle --break");
    let table = "  1  swap   2 proved\n  2  idle   no change\n  3  break  1 proved, 1 refuted\n\
                 first failure: break (pass 3)\n6 verdicts: 5 proved, 1 refuted\n";
    let run = run.exits(1);
    assert!(run.out.ends_with(table), "{}", run.out);
    assert!(run.out.contains("  pass: break\n"), "{}", run.out);
}

#[test]
fn a_pass_that_is_wrong_by_itself_does_not_refute_the_whole() {
    let project = project();
    let passes = "-- sh opt.sh --break --mend";
    project.run(&format!("check in.mlir {passes}")).exits(0);
    let run = project.run(&format!("check in.mlir --each-pass {passes}"));
    run.exits(1);
}

#[test]
fn a_crash_is_pinned_to_its_pass_and_function() {
    let line = "check in.mlir --each-pass --format json -- sh opt.sh --swap --crash --break";
    let expected = [
        "1 swap f:proved",
        "2 crash f:crashed",
        "1 swap g:proved",
        "2 crash g:proved",
        "3 break g:proved",
    ];
    assert_eq!(rows(&project().run(line).exits(1)), expected);
}

/// What `func.func(a, b)` dumps if `b` breaks `@g`.
fn nested_dumps() -> [(&'static str, String); 4] {
    [
        (
            "func_func_f/0_0_a",
            dump("After A (a)", &function("f", "addi")),
        ),
        (
            "func_func_f/0_1_b",
            dump("After B (b)", &function("f", "addi")),
        ),
        (
            "func_func_g/0_0_a",
            dump("After A (a)", &function("g", "muli")),
        ),
        (
            "func_func_g/0_1_b",
            dump("After B (b)", &function("g", "subi")),
        ),
    ]
}

#[test]
fn dumps_of_functions_are_regrouped_by_pass() {
    let project = project();
    let mut log = "\u{feff}".to_owned();
    for (name, text) in nested_dumps() {
        project.write(
            &format!("tree/builtin_module_no-symbol-name/{name}.mlir"),
            &text,
        );
        log += &format!("{text}in.mlir:1:1: warning: something\n").replace('\n', "\r\n");
    }
    project.write("passes.log", log);
    let expected = [
        "1 a f:proved",
        "1 a g:proved",
        "2 b f:proved",
        "2 b g:refuted",
    ];
    for dumps in ["passes.log", "tree"] {
        let run = project.run(&format!("check in.mlir {dumps} --format json"));
        assert_eq!(rows(&run.exits(1)), expected);
        // With no input, nothing shows what the first pass did.
        let alone = rows(
            &project
                .run(&format!("check {dumps} --format json"))
                .exits(1),
        );
        assert_eq!(alone[..2], ["1 a f:unsupported", "1 a g:unsupported"]);
        assert_eq!(alone[2..], expected[2..]);
    }
}

#[test]
fn a_dump_that_fits_two_modules_is_given_to_neither() {
    let module = |op| {
        format!(
            "module {{\n  {}\n}}\n",
            function("f", op).replace('\n', " ")
        )
    };
    let project = Project::new();
    project.write("in.mlir", module("addi") + &module("subi"));
    // The first module is miscompiled into a copy of the second.
    project.write("log", dump("After P (p)", &module("subi")).repeat(2));
    let run = project.run("check in.mlir log").exits(3);
    assert!(run.out.contains("fits no one op"), "{}", run.out);
}

#[test]
fn a_change_between_dumped_passes_is_not_blamed_on_them() {
    let module = |op| {
        format!(
            "module {{\n  {}}}",
            function("f", op)
                .replace('\n', "\n  ")
                .trim_end()
                .to_owned()
                + "\n"
        )
    };
    let log = [
        dump("Before A (a)", &module("addi")),
        dump("After A (a)", &module("addi")),
        dump("Before C (c)", &module("subi")),
        dump("After C (c)", &module("subi")),
        dump("Before D (d)", &module("subi")),
    ];
    let project = project();
    project.write("passes.log", log.concat());
    let expected = [
        "1 a f:proved",
        "2 the passes that were not dumped f:refuted",
        "2 c f:proved",
        "3 d f:unsupported",
    ];
    let run = project.run("check passes.log --format json");
    assert_eq!(rows(&run.exits(1)), expected);
}

#[test]
fn a_dump_that_cannot_be_read_shares_the_verdict_of_the_next() {
    let project = project();
    let unreadable = dump("After A (a)", "func.func @f() {\n  toy.op\n}");
    let log = unreadable.clone() + &dump("After B (b)", &function("f", "subi"));
    project
        .write("passes.log", log)
        .write("end.log", unreadable);
    let run = project.run("check in.mlir passes.log --format json");
    assert_eq!(rows(&run.exits(1))[0], "2 a or b f:refuted");
    let run = project.run("check in.mlir end.log --each-pass").exits(3);
    assert!(run.out.contains("--read-with"), "{}", run.out);
    project
        .run("check in.mlir --each-pass")
        .refuses("holds no dump");
}

#[test]
fn a_file_that_keeps_the_header_of_its_dump_is_no_log() {
    let project = project();
    project.write("a.mlir", dump("After A (a)", &function("f", "addi")));
    project.write("b.mlir", dump("After B (b)", &function("f", "subi")));
    let run = project.run("check a.mlir b.mlir --format json").exits(1);
    assert_eq!(run.verdicts(), "f:refuted");
    assert!(run.json()[0].get("pass").is_none());
}

#[test]
fn files_in_any_form_are_read_with_a_tool() {
    let project = project();
    project.write("read.sh", "tail -c +6 | sed s/toy.plus/arith.addi/");
    let bytecode = |text: String| [b"ML\xefR\0", text.as_bytes()].concat();
    project.write(
        "a.bc",
        bytecode(function("f", "addi").replace("arith.addi", "toy.plus")),
    );
    project.write("b.bc", bytecode(function("f", "subi")));
    project.run("check a.bc b.bc").refuses("--read-with");
    let run = |line: &str, tool: &str| {
        let mut command = project.command(line);
        Run::from(command.args(["--read-with", tool]).output().unwrap())
    };
    run("check a.bc b.bc", "sh read.sh").exits(1);
    assert_eq!(run("run a.bc 1 2", "sh read.sh").exits(0).out, "3\n");
    run("check a.bc b.bc", "false").refuses("a.bc: the tool rejects the input");
    run("check a.bc b.bc", "true").refuses("printed nothing");
}

#[test]
fn json_says_where_a_function_is_and_whether_it_changed() {
    let run = project().run("check in.mlir --format json -- sh opt.sh --swap");
    let fields =
        |line: &serde_json::Value| format!("{}:{} {}", line["file"], line["line"], line["changed"]);
    let lines: Vec<_> = run.exits(0).json().iter().map(fields).collect();
    assert_eq!(lines, [r#""in.mlir":1 true"#, r#""in.mlir":5 false"#]);
}
