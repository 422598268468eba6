//! `check FILE -- TOOL` against tools that misbehave.

use std::time::{Duration, Instant};

use crate::project::{Project, Run, function, functions};

fn check(text: &str, body: &str) -> Run {
    let project = Project::new();
    project.write("p.mlir", text).tool(body);
    project.run("check p.mlir --format json --tool-timeout 300ms --no-blame -- sh tool.sh --pass")
}

#[test]
fn each_fault_costs_only_its_function() {
    let body = r#"
        has arith.muli && kill -SEGV $$
        has arith.andi && while :; do :; done
        has arith.xori && error_at arith.xori 'cannot handle this'
        case "$*" in *verify-each=false*) ;; *) has arith.shli && error_at arith.shli 'broken';; esac
        emit | sed 's/arith.subi/arith.addi/; s/arith.maxsi %x/arith.maxsi %undefined/'"#;
    let run = check(
        &functions("addi muli andi subi xori shli maxsi minsi"),
        body,
    )
    .exits(1);
    assert_eq!(
        run.verdicts(),
        "addi:proved muli:crashed andi:hung subi:refuted xori:unsupported shli:invalid maxsi:invalid minsi:proved"
    );
    let json = run.json();
    assert_eq!(json[1]["reason"], "died with signal 11 (SIGSEGV)");
    assert_eq!(
        json[4]["reason"],
        "the pass declined it: cannot handle this"
    );
}

#[test]
fn callees_go_with_their_callers() {
    let caller = |name: &str, callee: &str| {
        format!(
            "func.func @{name}(%x: i8) -> i8 {{\n  %r = call @{callee}(%x, %x) : (i8, i8) -> i8\n  return %r : i8\n}}\n"
        )
    };
    let private = |op| function(op, op).replace("func.func", "func.func private");
    let text = [
        caller("a", "addi"),
        private("addi"),
        caller("b", "muli"),
        private("muli"),
        caller("c", "subi"),
        functions("subi"),
    ];
    let run = check(&text.concat(), "has arith.muli && exit 139; emit");
    assert_eq!(
        run.verdicts(),
        "a:proved addi:proved b:crashed muli:crashed c:proved subi:proved"
    );
}

#[test]
fn a_crash_that_needs_two_functions_is_not_lost() {
    let run = check(
        &functions("addi subi muli xori"),
        "has arith.addi && has arith.muli && kill -ABRT $$; emit",
    );
    assert_eq!(
        run.exits(1).verdicts(),
        "addi:proved subi:proved muli:crashed xori:proved"
    );
}

#[test]
fn a_tool_that_always_fails() {
    let text = functions("addi subi");
    assert_eq!(
        check(&text, "kill -KILL $$").exits(1).verdicts(),
        "addi:crashed subi:crashed"
    );
    check(&text, "echo 'Unknown pass' >&2; exit 1").refuses("Unknown pass");
    let flood = check(&functions("addi"), "yes").exits(1);
    assert_eq!(flood.json()[0]["verdict"], "hung");
}

#[test]
fn a_tool_that_will_not_read_or_end_gets_a_verdict() {
    let project = Project::new();
    // More than a pipe holds.
    project.write("p.mlir", functions("addi") + &"// filler\n".repeat(10_000));
    for (script, verdict) in [("sleep 600 & cat", "proved"), ("yes >&2", "hung")] {
        project.write("tool.sh", script);
        let run = project.run("check p.mlir --format json --no-blame -- sh tool.sh");
        assert_eq!(run.verdicts(), format!("addi:{verdict}"), "{script}");
    }
    project
        .run("check p.mlir -- true")
        .refuses("printed nothing");
}

#[test]
fn rejected_input_is_an_error_with_its_line() {
    check(&functions("addi unparsable"), "emit")
        .refuses("p.mlir:5: the tool rejects the input: no such op");
}

#[test]
fn extra_flags_cost_no_start_and_are_dropped_if_refused() {
    let project = Project::new();
    project
        .write("p.mlir", functions("addi"))
        .tool("echo \"$*\" >> starts; emit");
    project.run("check p.mlir -- sh tool.sh --pass").exits(0);
    assert_eq!(
        project.read("starts"),
        "--pass --mlir-print-op-generic --mlir-disable-threading\n"
    );
    project.run("check p.mlir -- cat").exits(0);
}

/// A project whose `p.mlir` only the tool can read.
fn with_unknown_syntax() -> Project {
    let project = Project::new();
    project.write(
        "p.mlir",
        function("f", "addi").replace("arith.addi", "toy.plus"),
    );
    project
}

#[test]
fn unknown_syntax_is_read_without_the_passes() {
    let project = with_unknown_syntax();
    let script = "echo \"$*\" >> starts; case \"$*\" in *--pass*) op=subi;; *) op=addi;; esac; sed s/toy.plus/arith.$op/";
    project.write("tool.sh", script);
    project
        .run("check p.mlir --no-blame -- sh tool.sh --pass --load-dialect-plugin=toy.so")
        .exits(1);
    assert!(
        project
            .read("starts")
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("--load-dialect-plugin=toy.so --dump-pass-pipeline --mlir")
    );

    // Its output must not pass for its input, which would prove anything.
    project.write("fixed.sh", "sed s/toy.plus/arith.subi/");
    assert_eq!(
        project
            .run("check p.mlir --format json -- sh fixed.sh")
            .exits(3)
            .verdicts(),
        "f:unsupported"
    );
}

#[test]
fn a_pass_that_no_flag_names_never_runs_on_the_input_side() {
    let project = with_unknown_syntax();
    let fixed = "sed s/toy.plus/arith.subi/";
    let says_so = format!("echo 'Pass Manager with 1 passes:' >&2; {fixed}");
    for (script, flags) in [(&*says_so, "--cse"), (fixed, "--pass --log-to file --cse")] {
        project.write("fixed.sh", script);
        let run = project.run(&format!(
            "check p.mlir --format json -- sh fixed.sh {flags}"
        ));
        assert_eq!(run.exits(3).verdicts(), "f:unsupported", "{flags}");
    }
}

#[test]
fn the_culprit_is_the_first_pass_and_attempt_that_fail() {
    let project = Project::new();
    let body = r#"
        case "$*" in *--bad*) ;; *) emit; exit;; esac
        case "$*" in *log-actions*) for try in Idle:0 Guilty:0 Later:1; do
            echo "[thread t] begins Action \`apply-pattern pattern: ${try%:*} (\"arith.subi\"(%${try#*:}))\`"; done;; esac
        case "$*" in *count=[01]\ *) emit;; *) emit | sed s/arith.subi/arith.addi/;; esac"#;
    project.write("p.mlir", functions("addi subi")).tool(body);
    let json = project
        .run("check p.mlir --format json -- sh tool.sh --pass --bad --last")
        .exits(1)
        .json();
    assert_eq!(json[1]["culprit"], "pattern Guilty in bad");
}

#[test]
fn a_failure_that_needs_no_pass_is_not_blamed_on_one() {
    let project = Project::new();
    let wrong = "sed s/arith.subi/arith.addi/";
    project.write("p.mlir", functions("subi"));
    for (script, culprit) in [
        (
            wrong.to_owned(),
            "arith.subi in parsing or printing with no pass",
        ),
        (
            format!("echo 'Pass Manager with 1 passes:' >&2; {wrong}"),
            "arith.subi in sh",
        ),
    ] {
        let run = project
            .write("tool.sh", script)
            .run("check p.mlir --format json -- sh tool.sh --a --b");
        assert_eq!(run.exits(1).json()[0]["culprit"], culprit);
    }
}

#[test]
fn a_python_traceback_is_a_crash_or_an_error() {
    let body = r#"raise() { printf 'Traceback (most recent call last):\n  File "x.py", line 1, in fold\n    raise\n%b\n' "$1" >&2; exit 1; }
        has arith.muli && raise 'ZeroDivisionError: division by zero'
        has arith.subi && raise 'toy.PassFailedException: not today'
        emit"#;
    let run = check(&functions("addi muli subi"), body).exits(1);
    assert_eq!(run.verdicts(), "addi:proved muli:crashed subi:unsupported");
    assert_eq!(
        run.json()[1]["reason"],
        "died with ZeroDivisionError in fold"
    );
    assert_eq!(run.json()[2]["reason"], "the pass declined it: not today");
}

#[test]
fn a_fault_in_a_file_with_no_function_is_reported() {
    let run = check(
        "\"toy.op\"() : () -> ()\n",
        "has toy.op && kill -SEGV $$; emit",
    );
    assert_eq!(run.exits(1).verdicts(), "<module>:crashed");
}

#[test]
fn no_child_outlives_a_kill() {
    let project = Project::new();
    project
        .write("p.mlir", functions("addi"))
        .tool("trap '' INT TERM; sleep 600 & echo $! > new; mv new pid; wait");
    let mut foldcheck = project
        .command("check p.mlir --timeout 10m -- sh tool.sh --pass")
        .spawn()
        .unwrap();
    wait_until(|| project.path("pid").exists());
    let stat = format!("/proc/{}/stat", project.read("pid").trim());
    let is_alive = || std::fs::read_to_string(&stat).is_ok_and(|stat| !stat.contains(") Z "));
    assert!(is_alive());
    foldcheck.kill().unwrap();
    foldcheck.wait().unwrap();
    wait_until(|| !is_alive());
}

pub fn wait_until(holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed().as_secs() < 120, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
