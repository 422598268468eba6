//! Users' text stays text: on the terminal, in file names, in pages and in shell lines.

use std::process::Command;

use crate::project::{Project, Run, function};

const NAME: &str = "../a'\"$(touch x)`touch x`|<script>\nproved: \u{1b}[2J";
/// The same in MLIR's syntax.
const SYMBOL: &str = r#""../a'\22$(touch x)`touch x`|<script>\0Aproved: \1B[2J""#;

#[test]
fn a_function_name_cannot_forge_a_line_or_leave_a_folder() {
    let project = Project::new();
    let program = |op| {
        format!(
            "func.func @{SYMBOL}(%x: i8, %y: i8) -> i8 {{
               %r = call @helper(%x, %y) : (i8, i8) -> i8
               return %r : i8
             }}
             {}",
            function("helper", op).replace("func.func", "func.func private")
        )
    };
    let caller = |op| {
        format!(
            "func.func @f(%x: i8, %y: i8) -> i8 {{
               %r = call @{SYMBOL}(%x, %y) : (i8, i8) -> i8
               %no = arith.constant false
               cf.assert %no, {SYMBOL}
               return %r : i8
             }}
             {}",
            function(SYMBOL, op)
        )
    };
    project
        .write("a.mlir", program("addi"))
        .write("b.mlir", program("subi"))
        .write("c.mlir", caller("addi"))
        .write("d.mlir", function("f", "addi"));
    for line in [
        "check a.mlir b.mlir --engine smt --emit-smt q/r",
        "check c.mlir d.mlir",
        "run c.mlir --function f 1 2",
    ] {
        let out = project.run(line).exits(1).out;
        assert!(out.contains("<script>\\nproved"), "{out}");
        assert!(
            !out.contains("\nproved") && !out.contains('\u{1b}'),
            "{out}"
        );
    }
    let json = project.run("check a.mlir b.mlir --format json").json();
    assert_eq!([&json[0]["function"], &json[1]["through"]], [NAME, NAME]);

    assert_eq!(std::fs::read_dir(project.path("q")).unwrap().count(), 1);
    let query = std::fs::read_dir(project.path("q/r")).unwrap().next();
    let name = query.unwrap().unwrap().file_name().into_string().unwrap();
    assert!(
        name.starts_with("_a____touch_x__touch_x___script_"),
        "{name}"
    );
    assert!(project.read(&format!("q/r/{name}")).contains("(check-sat"));
}

#[test]
fn a_finding_quotes_what_the_user_and_the_tool_wrote() {
    let project = Project::new();
    project.tool(r#"has arith.subi && { printf '%s\n' "$2" '```' >&2; kill -SEGV $$; }; emit"#);
    let (script, flag) = (project.path("tool.sh"), format!("--mlir-note={NAME}"));
    let mut sweep = project.command(
        "sweep --dialects arith --ops 1 --only arith.addi,arith.subi --types i2 --out found -- sh",
    );
    let run = Run::from(sweep.arg(script).args(["--pass", &flag]).output().unwrap());
    assert!(!run.exits(1).out.contains('\u{1b}'));

    let folder = "found/crashed-arith.subi-in-pass";
    let file = |name: &str| project.read(&format!("{folder}/{name}"));
    assert!(file("report.md").contains("\n````text\n--mlir-note="));
    assert_eq!(file("test.mlir").lines().nth(1), Some("// END."));
    let page = project.run("report found").exits(0).out;
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));

    let finding: serde_json::Value = serde_json::from_str(&file("finding.json")).unwrap();
    let line = finding["reproduce"].as_str().unwrap();
    let last_word = format!("foldcheck() {{ shift $(($# - 1)); printf %s \"$1\"; }}; {line}");
    let mut shell = Command::new("sh");
    let echoed = shell
        .args(["-c", &last_word])
        .current_dir(project.path(""))
        .output();
    assert_eq!(String::from_utf8(echoed.unwrap().stdout).unwrap(), flag);
}

#[test]
fn a_command_that_is_shown_can_be_pasted() {
    let project = Project::new();
    project.run("prove $(x).pdll").refuses("mlir '$(x).pdll' |");
    let test = "// RUN: toy-opt %s --pass '--note=$(x) y'\n".to_owned() + &function("f", "addi");
    project.write("a.mlir", test).tool("emit");
    let script = project.path("tool.sh");
    let run = project.run(&format!("lit a.mlir -v --tool sh -- {}", script.display()));
    assert!(run.exits(0).out.contains(" --pass '--note=$(x) y'\n"));
}
