//! Every command, when what it writes has nowhere to go.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use crate::project::{FOLDCHECK, Project, Run, function, functions};

const SWEEP: &str = "sweep --dialects arith --ops 1 --only arith.subi --types i2 --out found";
const TOOL: &str = "-- sh tool.sh --pass";

fn project() -> Project {
    let project = Project::new();
    let test = "// RUN: toy-opt %s --pass\n".to_owned() + &function("f", "subi");
    project
        .write("a.mlir", test)
        .write("b.mlir", function("f", "addi"))
        .write(
            "rules.mlir",
            include_str!("../../../corpus/rules/overflow.mlir"),
        )
        .tool("emit | sed s/arith.subi/arith.addi/");
    project
}

#[test]
fn a_closed_pipe_keeps_the_exit_code_and_a_full_disk_is_an_error() {
    let project = project();
    let script = project.path("tool.sh");
    for (line, code) in [
        ("check a.mlir b.mlir", 1),
        ("check a.mlir b.mlir --format json", 1),
        (&format!("check a.mlir --no-blame {TOOL}"), 1),
        ("run a.mlir 1 2", 0),
        ("opt a.mlir", 0),
        ("prove rules.mlir --widths 2", 3),
        (&format!("lit a.mlir --tool sh -- {}", script.display()), 1),
        (&format!("reduce a.mlir {TOOL}"), 0),
        ("fuzz --dialects arith --programs 10 --out none -- cat", 0),
        (&format!("{SWEEP} {TOOL}"), 1),
        ("report found", 0),
        ("completions bash", 0),
        ("--help", 0),
    ] {
        let run = |out: Stdio, err: Stdio| {
            Run::from(
                project
                    .command(line)
                    .stdout(out)
                    .stderr(err)
                    .output()
                    .unwrap(),
            )
        };
        let (_, closed) = std::io::pipe().unwrap();
        let unread = run(closed.try_clone().unwrap().into(), closed.into());
        assert_eq!(unread.code, code, "{line}");

        let full = File::options().write(true).open("/dev/full").unwrap();
        let unwritten = run(full.into(), Stdio::piped());
        assert_eq!(unwritten.code, 2, "{line}");
        assert!(unwritten.err.contains("No space left"), "{line}");
    }
}

/// Runs foldcheck where no file can grow.
fn run_without_room(project: &Project, line: &str) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -f 0; exec \"$0\" {line}"), FOLDCHECK]);
    shell.current_dir(project.path("")).output().unwrap().into()
}

fn names(project: &Project, folder: &str) -> Vec<std::ffi::OsString> {
    let entries = fs::read_dir(project.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    names
}

#[test]
fn a_write_that_fails_is_named_and_loses_nothing() {
    let project = project();
    run_without_room(&project, &format!("{SWEEP} {TOOL}")).refuses("cannot write found");
    assert!(names(&project, "found").is_empty());
    project.run(&format!("{SWEEP} {TOOL}")).exits(1);

    let state = || (project.read("a.mlir"), names(&project, ""));
    let original = state();
    for line in [
        "opt a.mlir -o a.mlir",
        "opt a.mlir -o new.mlir",
        "report found -o a.mlir",
        "check a.mlir b.mlir --engine smt --emit-smt .",
    ] {
        run_without_room(&project, line).refuses("File too large");
        assert_eq!(state(), original, "{line}");
    }
    run_without_room(&project, "opt a.mlir > out").refuses("cannot write to standard output");
    project
        .run("opt a.mlir -o /dev/full")
        .refuses("No space left");
}

#[test]
fn a_file_that_is_replaced_keeps_its_links_and_permissions() {
    let project = project();
    project.write("own.mlir", functions("muli"));
    fs::set_permissions(project.path("own.mlir"), Permissions::from_mode(0o600)).unwrap();
    symlink("own.mlir", project.path("link.mlir")).unwrap();
    project.run("opt a.mlir -o link.mlir").exits(0);
    assert!(project.path("link.mlir").is_symlink() && project.read("own.mlir").contains("subi"));
    let permissions = fs::metadata(project.path("own.mlir"))
        .unwrap()
        .permissions();
    assert_eq!(permissions.mode() & 0o777, 0o600);

    project.run("opt a.mlir -o new.mlir").exits(0);
    assert_eq!(project.read("new.mlir"), project.read("own.mlir"));
}
