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
        "// RUN: toy-opt %s --pass -split-input-file -verify-diagnostics | FileCheck %s\n// RUN: toy-opt %s | FileCheck %s\n// RUN: toy-opt --newer %s\n".into(),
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
        "not checked: tests/deep/a.mlir:3: the tool rejects its flags",
        "1  chunks that expect",
    ] {
        assert!(run.err.contains(line), "{}", run.err);
    }
}

#[test]
fn lines_share_a_verdict_only_where_they_make_the_same_output() {
    let project = Project::new();
    let lines = ["--first", "--second", "--wrong"]
        .map(|flag| format!("// RUN: toy-opt %s --pass {flag} -split-input-file\n"));
    let chunks = format!("// -----\n{}", functions("subi")).repeat(2);
    project.write("tests/a.mlir", lines.concat() + &chunks);
    project.tool(r#"case "$*" in *--wrong*) emit | sed s/arith.subi/arith.addi/;; *) emit;; esac"#);
    let json = lit(&project).exits(1).json();
    let found = json
        .iter()
        .map(|one| format!("{} {} {}", one["run_line"], one["line"], one["changed"]));
    let expected = [
        "1 5 false",
        "1 10 false",
        "2 5 false",
        "2 10 false",
        "3 5 true",
        "3 10 true",
    ];
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn a_test_file_cannot_run_or_write_anything() {
    let project = Project::new();
    let target = project.path("written");
    let target = target.display();
    let lines = [
        format!("touch {target}; toy-opt --pass %s -o {target} > {target}"),
        format!("toy-opt --pass --log-actions-to={target} %s"),
        format!("toy-opt --pass @{target} %s"),
        format!("toy-opt --pass --dump-to={target} %s"),
        "toy-opt --pass --dump-to=written %s".into(),
    ];
    let header: String = lines
        .iter()
        .map(|line| format!("// RUN: {line}\n"))
        .collect();
    project.write("tests/a.mlir", header + &functions("addi"));
    project.tool(r#"for word; do case "$word" in *written) touch "${word#*=}";; esac; done; emit"#);
    let run = lit(&project).exits(3);
    assert_eq!(run.verdicts(), "addi:proved addi:proved");
    assert!(
        run.err.matches("could write files or load code").count() == 2,
        "{}",
        run.err
    );
    assert!(!project.path("written").exists());
}

#[test]
fn each_stage_is_checked_on_its_own_input() {
    let project = Project::new();
    let line =
        "// RUN: toy-opt %S/Inputs/b.txt --pass --first | toy-opt | toy-opt --pass --second\n";
    project
        .write("tests/a.mlir", line.to_owned() + &functions("xori"))
        .write("tests/Inputs/b.txt", functions("addi").replace("%y :", "%x :"))
        .tool(r#"case "$*" in *--first*) emit | sed 's/arith.addi %x, %x/arith.addi %x, %x overflow<none>/';;
            *) emit | sed '/none/s/arith.addi/arith.subi/';; esac"#);
    let run = lit(&project).exits(1);
    assert_eq!(run.verdicts(), "addi:proved addi:refuted");
    assert!(run.json()[1]["command"].to_string().contains("--second"));
}

#[test]
fn a_pass_whose_name_starts_like_a_flag_of_the_driver_is_run() {
    for pass in [
        "elide-copies",
        "load-store-forward",
        "mlir-to-bgv",
        "emit-c",
    ] {
        let (project, line) = (
            Project::new(),
            format!("// RUN: toy-opt %s --{pass} --pass\n"),
        );
        project.write("tests/a.mlir", line + &functions("addi"));
        project.tool(&format!(
            "case \"$*\" in *{pass}*) emit | sed s/arith.addi/arith.subi/;; *) emit;; esac"
        ));
        assert_eq!(lit(&project).exits(1).verdicts(), "addi:refuted");
    }
}

#[test]
fn what_could_not_be_checked_sets_the_exit_code() {
    let good = format!("// RUN: toy-opt %s --pass\n{}", functions("addi"));
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| good.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    for (contents, why) in [
        (utf16(u16::to_le_bytes), "UTF-16"),
        (utf16(u16::to_be_bytes), "UTF-16"),
        (
            good.replace("%s", "%t").into(),
            "b.mlir:1: its input comes from `%t`",
        ),
        (
            good.replace("%s", "%S/gone.mlir").into(),
            "cannot read tests/gone.mlir",
        ),
        (
            good.replace("addi", "muli").into(),
            "b.mlir:1: the tool printed nothing",
        ),
        (
            good.replace("addi", "subi").into(),
            "no part of the program: `hello`",
        ),
    ] {
        let project = Project::new();
        project
            .write("tests/a.mlir", &good)
            .write("tests/b.mlir", contents);
        project.tool("has arith.muli && exit; has arith.subi && echo hello; emit");
        let run = lit(&project).exits(3);
        assert_eq!(run.verdicts(), "addi:proved");
        assert!(run.err.contains(why), "{}", run.err);
    }
}

#[test]
fn an_error_is_expected_only_if_the_line_says_so() {
    let project = Project::new();
    project.tool("has arith.muli && error_at arith.muli no; emit");
    for (line, code, verdicts) in [
        ("not toy-opt %s --pass", 0, "addi:proved"),
        ("toy-opt %s --pass", 3, "addi:proved muli:unsupported"),
    ] {
        project.write(
            "tests/a.mlir",
            format!(
                "// RUN: {line}\n// expected-error\n{}",
                functions("addi muli")
            ),
        );
        assert_eq!(lit(&project).exits(code).verdicts(), verdicts);
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let project = Project::new();
    project.tool("emit | sed s/arith.subi/arith.addi/");
    let text = format!(
        "\u{feff}// RUN: toy-opt %s \\\n// RUN: --pass\n{}",
        functions("subi")
    );
    for ending in ["\r\n", "\r"] {
        project.write("tests/a.mlir", text.replace('\n', ending));
        assert_eq!(lit(&project).exits(1).verdicts(), "subi:refuted");
    }
}

#[test]
fn nothing_to_check_is_an_error() {
    let project = Project::new();
    project.tool("emit");
    lit(&project).refuses("cannot read tests");
    lit(project.write("tests/a.mlir", functions("addi"))).refuses("nothing to check");
}
