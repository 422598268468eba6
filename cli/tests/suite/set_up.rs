//! A mistake in how a tool is set up is never a fault of the tool.

use std::process::{Command, Stdio};

use crate::project::{FOLDCHECK, Project, Run, functions};
use crate::tools::wait_until;

const CHECK: &str = "check p.mlir --format json --tool-timeout 100ms -- sh tool.sh --pass";

/// A project whose tool runs `script` whatever its flags, and counts its starts.
fn with_script(script: &str) -> Project {
    let project = Project::new();
    let private = functions("addi subi muli xori").replace("func.func", "func.func private");
    project
        .write("p.mlir", private)
        .write("tool.sh", format!("echo >> starts; {script}"));
    project
}

#[test]
fn output_that_is_not_a_program_is_refused_at_once() {
    let wrap = "echo 'module {'; cat; echo '}'";
    for (script, cause) in [
        ("true".to_owned(), "the tool printed nothing"),
        ("echo '// nothing'".into(), "the tool printed nothing"),
        (r"printf 'ML\357R\r'".into(), "the tool printed bytecode"),
        ("echo 'define i8 @f()'".into(), "`define i8 @f()`"),
        ("echo hello; cat".into(), "`hello`"),
        (format!("printf hello; {wrap}"), "`hellomodule {`"),
        (format!("echo '# hello'; {wrap}"), "`# hello`"),
        (format!("{wrap}; echo '  done'"), "`  done`"),
        // Both would parse, and the first is not the result.
        (format!("{wrap}; echo 'module {{}}'"), "`module {`"),
        ("cat; echo 'module {}'".into(), "`func.func private @addi"),
    ] {
        let project = with_script(&script);
        project.run(CHECK).refuses(cause);
        assert_eq!(project.read("starts").len(), 1, "{script}");
    }
    with_script(&format!("echo '// hello'; {wrap}"))
        .run(CHECK)
        .exits(0);
}

#[test]
fn a_tool_that_cannot_start_is_refused_in_a_few_runs() {
    for (script, cause) in [
        ("kill -ABRT $$", "even on an empty module with no pass"),
        ("yes", "output limit"),
    ] {
        let project = with_script(script);
        project.run(CHECK).refuses(cause);
        assert_eq!(project.read("starts").len(), 2);
    }
    let project = with_script("sleep 0.2; cat");
    project
        .run("check p.mlir --tool-memory 0 -- cat")
        .refuses("--tool-memory");
    project
        .run("check p.mlir --tool-memory 1 -- sh tool.sh")
        .refuses("raise --tool-memory");
}

#[test]
fn a_slow_launcher_is_no_hang() {
    let project = with_script("sleep 2.3; cat");
    project.run(CHECK).exits(0);
    assert!(project.read("starts").len() <= 3);
}

#[test]
fn an_ignored_sigchld_does_no_harm() {
    let project = with_script("cat");
    let mut env = Command::new("env");
    env.args(["--ignore-signal=CHLD", FOLDCHECK])
        .args(CHECK.split(' '));
    Run::from(env.current_dir(project.path("")).output().unwrap()).exits(0);
}

#[test]
fn time_spent_suspended_does_not_count() {
    // The tool ends only after foldcheck has woken up and looked at the clock.
    let project =
        with_script("touch started; until [ -e resumed ]; do sleep 0.1; done; sleep 0.1; cat");
    let foldcheck = project
        .command(CHECK)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    wait_until(|| project.path("started").exists());
    let script = format!(
        "kill -STOP {0}; sleep 2.3; touch resumed; kill -CONT {0}",
        foldcheck.id()
    );
    Command::new("sh")
        .args(["-c", &script])
        .current_dir(project.path(""))
        .status()
        .unwrap();
    Run::from(foldcheck.wait_with_output().unwrap()).exits(0);
    assert_eq!(project.read("starts").len(), 1);
}
