//! `check` on files, and what every command shares.

use crate::project::{Project, Run, function};

const BEFORE: &str = "func.func @f(%x: i8) -> i8 {
  %c = arith.constant 100 : i8
  %0 = arith.addi %x, %c overflow<nsw> : i8
  %1 = arith.addi %0, %c overflow<nsw> : i8
  return %1 : i8
}
";
const AFTER: &str = "func.func @f(%arg0: i8) -> i8 {
  %c = arith.constant -56 : i8
  %0 = arith.addi %arg0, %c overflow<nsw> : i8
  return %0 : i8
}
";

fn miscompiled() -> Project {
    let project = Project::new();
    project.write("a.mlir", BEFORE).write("b.mlir", AFTER);
    project
}

#[test]
fn a_counterexample_replays_through_run() {
    let project = miscompiled();
    let line = &project
        .run("check a.mlir b.mlir --format json")
        .exits(1)
        .json()[0];
    assert_eq!(
        [&line["verdict"], &line["kind"], &line["after"][0]],
        ["refuted", "poison", "poison"]
    );
    let argument = line["arguments"][0].as_str().unwrap();
    for (file, side) in [("a.mlir", "before"), ("b.mlir", "after")] {
        assert_eq!(
            project
                .run(&format!("run {file} {argument}"))
                .exits(0)
                .out
                .trim(),
            line[side][0]
        );
    }
}

#[test]
fn text_shows_the_ops_side_by_side() {
    let text = miscompiled().run("check a.mlir b.mlir").exits(1).out;
    assert!(text.starts_with("error: @f is miscompiled: a defined result became poison\n  at: a.mlir:1:1\n  input: %x = -"));
    let row = text
        .lines()
        .find(|line| line.starts_with("  %0 = arith.addi %x, 100 nsw"))
        .unwrap();
    assert!(
        row.ends_with("%0 = arith.addi %x, -56 nsw    poison: signed overflow"),
        "{row}"
    );
    assert!(text.ends_with("\n1 function: 1 refuted\n"));
}

#[test]
fn code_outside_any_module_op_gets_a_verdict() {
    let top =
        |value| format!("func.func @f() {{ return }}\n\"x.top\"() {{a = {value}}} : () -> ()");
    let project = Project::new();
    project.write("a.mlir", top(1)).write("b.mlir", top(2));
    let run = project.run("check a.mlir b.mlir --format json").exits(3);
    assert_eq!(run.verdicts(), "f:proved <module>:unknown");
}

#[test]
fn the_worst_verdict_sets_the_exit_code() {
    let project = Project::new();
    let proved = function("src", "addi") + &function("tgt", "addi");
    let lone = function("src_lone", "addi");
    let wrong = function("src_wrong", "addi") + &function("tgt_wrong", "subi");
    for (text, code) in [
        (proved.clone(), 0),
        (proved.clone() + &lone, 3),
        (proved + &lone + &wrong, 1),
    ] {
        for engine in ["ladder", "smt"] {
            project
                .write("p.mlir", &text)
                .run(&format!("check p.mlir --engine {engine}"))
                .exits(code);
        }
    }
}

#[test]
fn a_file_as_editors_save_it_gives_the_same_verdicts() {
    let project = miscompiled();
    project.tool("emit | sed s/addi/subi/");
    let variants = [
        BEFORE.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{BEFORE}").into_bytes(),
        BEFORE.replace(' ', "\t").into_bytes(),
        [b"// caf\xe9 \xff\n", BEFORE.trim_end().as_bytes()].concat(),
    ];
    for rest in ["b.mlir", "-- sh tool.sh --pass"] {
        let clean = project
            .run(&format!("check --format json a.mlir {rest}"))
            .exits(1)
            .out;
        for variant in &variants {
            project.write("v.mlir", variant);
            let line = 1 + usize::from(variant.starts_with(b"//"));
            let clean = clean.replace(r#"a.mlir","line":1"#, &format!(r#"v.mlir","line":{line}"#));
            assert_eq!(
                project
                    .run(&format!("check --format json v.mlir {rest}"))
                    .out,
                clean
            );
        }
    }
}

#[test]
fn bad_input_names_its_cause() {
    let project = miscompiled();
    project
        .write("bytecode", b"ML\xefR\x0dMLIR")
        .write("cut.mlir", &BEFORE[..70])
        .write("empty.mlir", "");
    project.write(
        "typed.mlir",
        BEFORE.replace("return %1 : i8", "return %1 : i16"),
    );
    project.run("check bytecode b.mlir").refuses("bytecode");
    project.run("check bytecode -- cat").refuses("bytecode");
    project.run("check cut.mlir b.mlir").refuses("cut.mlir:3:");
    project
        .run("check a.mlir typed.mlir")
        .refuses("typed.mlir:5:");
    project
        .run("check gone.mlir b.mlir")
        .refuses("cannot read gone.mlir");
    project.run("check . b.mlir").refuses("cannot read .");
    project
        .run("check empty.mlir b.mlir")
        .refuses("nothing to check");
    project.run("check a.mlir").refuses("no @src and @tgt");
    project.run("check - -").refuses("standard input");
    project
        .run("check a.mlir -- ./no-such-opt")
        .refuses("cannot start `./no-such-opt`");
    project
        .run("check a.mlir b.mlir --timeout soon")
        .refuses("such as 500ms");
    project
        .run("check a.mlir b.mlir --jobs 0")
        .refuses("--jobs");
    let missing = project.run("check a.mlir empty.mlir").exits(3);
    assert!(missing.out.contains("@f is missing"));
}

#[test]
fn chunks_are_checked_apart_and_keep_their_lines() {
    let project = Project::new();
    project.write("a.mlir", format!("{BEFORE}// -----\n{BEFORE}"));
    project
        .write("b.mlir", format!("{BEFORE}// -----\n{AFTER}"))
        .write("one.mlir", AFTER);
    let run = project
        .run("check a.mlir b.mlir --split-input-file")
        .exits(1);
    assert!(
        run.out.starts_with("proved: @f") && run.out.contains("at: a.mlir:8:1"),
        "{}",
        run.out
    );
    project
        .run("check a.mlir one.mlir --split-input-file")
        .refuses("2 and 1 parts");
    project.run("check a.mlir b.mlir").refuses("a.mlir:8:");
}

#[test]
fn without_an_implicit_module_a_file_is_one_op() {
    let project = miscompiled();
    project.write("two.mlir", function("f", "addi") + &function("g", "addi"));
    project.write("m.mlir", format!("module {{\n{BEFORE}}}"));
    project
        .run("check m.mlir m.mlir --no-implicit-module")
        .exits(0);
    project
        .run("check a.mlir b.mlir --no-implicit-module")
        .exits(1);
    project
        .run("check two.mlir two.mlir --no-implicit-module")
        .refuses("two.mlir");
}

#[test]
fn either_file_may_be_standard_input() {
    let project = miscompiled();
    for (line, input) in [("check a.mlir -", "b.mlir"), ("check - b.mlir", "a.mlir")] {
        let stdin = std::fs::File::open(project.path(input)).unwrap();
        Run::from(project.command(line).stdin(stdin).output().unwrap()).exits(1);
    }
}

#[test]
fn a_query_that_is_too_hard_ends_undecided() {
    let project = Project::new();
    let function = |name, body| {
        format!("func.func @{name}(%x: !T, %y: !T) -> !T {{ {body} return %r : !T }}\n")
    };
    // (x | y)(x & y) + (x & ~y)(~x & y) is xy.
    let product = "%a = arith.ori %x, %y : !T  %b = arith.andi %x, %y : !T
                   %c = arith.xori %x, %b : !T  %d = arith.xori %y, %b : !T
                   %p = arith.muli %a, %b : !T  %q = arith.muli %c, %d : !T
                   %r = arith.addi %p, %q : !T";
    let product = function("src", product) + &function("tgt", "%r = arith.muli %x, %y : !T");
    let remainder = function(
        "src",
        "%a = arith.remf %x, %y : !T %r = arith.remf %a, %y : !T",
    ) + &function("tgt", "%r = arith.remf %x, %y : !T");
    for (ty, pair) in [("i64", &product), ("i4096", &product), ("f128", &remainder)] {
        project.write("p.mlir", format!("!T = {ty}\n{pair}"));
        for engine in ["ladder", "smt"] {
            let run = project.run(&format!(
                "check p.mlir --timeout 100ms --format json --engine {engine}"
            ));
            let verdicts = run.exits(3).verdicts();
            assert!(
                ["src:tested", "src:unknown"].contains(&&*verdicts),
                "{ty}: {verdicts}"
            );
        }
    }
}

#[test]
fn help_version_and_completions() {
    let project = Project::new();
    assert!(project.run("--version").exits(0).out.contains("(Z3 "));
    assert!(
        project
            .run("completions bash")
            .exits(0)
            .out
            .contains("--emit-smt")
    );
    let help = project.run("--help").exits(0).out;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|&name| name != "help")
        .collect();
    assert!(commands.contains(&"fuzz"));
    for command in commands {
        assert!(
            project
                .run(&format!("{command} --help"))
                .exits(0)
                .out
                .contains("Example"),
            "{command}"
        );
    }
}

const EXPANSION: &str = "func.func @src(%x: f32) -> f32 {
  %r = math.exp2 %x : f32
  return %r : f32
}
func.func @tgt(%x: f32) -> f32 {
  %ln2 = arith.constant 0.693147182 : f32
  %y = arith.mulf %x, %ln2 : f32
  %r = math.exp %y : f32
  return %r : f32
}
";

#[test]
fn tested_is_undecided_unless_it_is_allowed() {
    let project = miscompiled();
    project.write("c.mlir", EXPANSION);
    let text = project.run("check c.mlir").exits(3).out;
    assert!(
        text.starts_with("tested: @src: agreed on ") && text.ends_with("1 function: 1 tested\n"),
        "{text}"
    );
    let run = project
        .run("check c.mlir --allow tested,unknown --format json")
        .exits(0);
    assert!(run.json()[0]["evidence"]["inputs"].as_u64() > Some(100));
    project.run("check c.mlir --allow unknown").exits(3);
    project.run("check a.mlir b.mlir --allow tested").exits(1);
    project.run("check a.mlir b.mlir --allow refuted").exits(0);
    project.run("check c.mlir --allow tasted").exits(2);
}

#[test]
fn assumptions_narrow_the_question_and_are_listed() {
    let project = Project::new();
    let pair = |before: &str, after: &str| {
        let [before, after] = [("src", before), ("tgt", after)].map(|(name, body)| {
            format!("func.func @{name}(%c: i1, %x: i1) -> i1 {{\n{body}\nreturn %r : i1\n}}\n")
        });
        before + &after
    };
    let select = "%no = arith.constant false\n%r = arith.select %c, %x, %no : i1";
    let branch = "%no = arith.constant false
        %r = scf.if %c -> i1 { scf.yield %x : i1 } else { scf.yield %no : i1 }";
    let recursive = |name: &str, end: &str| {
        format!(
            "%no = arith.constant false\n%p = ub.poison : i1
            %r = scf.if %c -> i1 {{
              %inner = func.call @{name}(%no, %p) : (i1, i1) -> i1
              scf.yield %inner : i1
            }} else {{ {end} }}"
        )
    };
    let (zero, masked) = (
        "scf.yield %no : i1",
        "%m = arith.andi %x, %no : i1\nscf.yield %m : i1",
    );
    project
        .write("and.mlir", pair(select, "%r = arith.andi %c, %x : i1"))
        .write("if.mlir", pair(select, branch))
        .write(
            "call.mlir",
            pair(&recursive("src", zero), &recursive("tgt", masked)),
        );
    for (file, name, without) in [
        ("and.mlir", "no-poison-arguments", 1),
        ("if.mlir", "O10", 3),
    ] {
        let plain = project
            .run(&format!("check {file} --format json"))
            .exits(without);
        assert!(plain.json()[0].get("assumes").is_none());
        let run = project.run(&format!("check {file} --assume {name} --format json"));
        assert_eq!(run.exits(0).json()[0]["assumes"], serde_json::json!([name]));
    }
    // The recursive call passes poison, whatever the first was given.
    let run = project.run("check call.mlir --assume no-poison-arguments --format json");
    assert_ne!(run.json()[0]["verdict"], "proved");
    project.run("check and.mlir --assume O99").exits(2);
}
