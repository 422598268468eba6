use crate::project::{Project, Run, functions};

fn lit(project: &Project) -> Run {
    project.run(&format!(
        "lit tests --format json --tool sh -- {}",
        project.path("tool.sh").display()
    ))
}

#[test]
fn every_function_of_every_chunk_gets_a_verdict() {
    let project = Project::new();
    let chunks = [
        "// RUN: toy-opt %s --pass -split-input-file | FileCheck %s\n// RUN: toy-opt %s | FileCheck %s\n// RUN: toy-opt --newer %s\n".into(),
        functions("addi unparsable subi"),
        functions("muli") + "// expected-error {{no}}\n",
        functions("addi"),
    ];
    project
        .write("tests/deep/a.mlir", chunks.join("// -----\n"))
        .write("tests/notes.txt", "// RUN: toy-opt --pass\n");
    project.tool("emit | sed s/arith.subi/arith.addi/");
    project.write(
        "tool.sh",
        format!(
            "case \"$*\" in *--newer*) exit 1;; esac\n{}",
            project.read("tool.sh")
        ),
    );
    let run = lit(&project).exits(1);
    assert_eq!(
        run.verdicts(),
        "addi:proved unparsable:unsupported subi:refuted addi:proved"
    );
    assert_eq!(run.json()[0]["file"], "tests/deep/a.mlir");
    for line in [
        "1  RUN lines that run no pass",
        "1  RUN lines whose flags the tool rejects",
        "1  chunks that expect",
    ] {
        assert!(run.err.contains(line), "{}", run.err);
    }
}

#[test]
fn a_test_file_cannot_run_or_write_anything() {
    let project = Project::new();
    let target = project.path("written");
    let target = target.display();
    let lines = [
        format!("touch {target}; toy-opt --pass %s -o {target} > {target}"),
        format!("toy-opt --pass --log-actions-to={target} @{target} %s"),
        format!("toy-opt --pass --dump-to={target} %s"),
        "toy-opt --pass --dump-to=written %s".into(),
    ];
    let header: String = lines
        .iter()
        .map(|line| format!("// RUN: {line}\n"))
        .collect();
    project.write("tests/a.mlir", header + &functions("addi"));
    project.tool(r#"for word; do case "$word" in *written) touch "${word#*=}";; esac; done; emit"#);
    let run = lit(&project).exits(0);
    assert_eq!(run.verdicts(), "addi:proved addi:proved");
    assert!(run.err.contains("1  RUN lines or chunks that could write"));
    assert!(!project.path("written").exists());
}

#[test]
fn nothing_to_check_is_an_error() {
    let project = Project::new();
    project.tool("emit");
    lit(&project).refuses("cannot read tests");
    lit(project.write("tests/a.mlir", functions("addi"))).refuses("nothing to check");
}
