//! Inputs past the limits, and large ones within them, under a cap on memory and CPU time.

use std::process::Command;

use foldcheck_check::smt::{MAX_GATES, MAX_SOLVER_MEMORY};
use foldcheck_ir::limits::*;
use foldcheck_semantics::limits::*;

use crate::project::{FOLDCHECK, Project, Run, function};

/// Far more than any of these needs, and far less than it would take without its limit.
const CAPS: &str = "ulimit -v 3000000 && ulimit -t 30";

/// Runs a command in a folder where `a.mlir` is `before` and `b.mlir` is `after`.
fn capped(line: &str, before: &str, after: &str) -> Run {
    let project = Project::new();
    project.write("a.mlir", before).write("b.mlir", after);
    let script = format!("{CAPS} && exec \"$0\" {line} --jobs 1");
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &script, FOLDCHECK])
        .current_dir(project.path(""));
    shell.output().unwrap().into()
}

fn repeated(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

/// `@f`, from `i32` to `i32`. `body` reads `%x` and defines `%r`.
fn main_function(body: &str) -> String {
    format!("func.func @f(%x: i32) -> i32 {{\n{body}\nreturn %r : i32\n}}\n")
}

#[track_caller]
fn assert_refused(text: &str, limit: usize) {
    for line in ["opt a.mlir", "run a.mlir", "check a.mlir a.mlir"] {
        capped(line, text, "").refuses(&format!("exceeds the limit of {limit} "));
    }
}

/// Checks that `@f` is left undecided for a reason with `words` in it, and its neighbour proved.
#[track_caller]
fn assert_undecided_alone(before: &str, after: &str, verdict: &str, words: &str) {
    let [before, after] = [before, after].map(|text| function("ok", "addi") + text);
    let run = capped(
        "check a.mlir b.mlir --format json --timeout 30s",
        &before,
        &after,
    )
    .exits(3);
    assert!(
        run.verdicts()
            .starts_with(&format!("ok:proved f:{verdict}")),
        "{}",
        run.out
    );
    assert!(
        run.json()[1]["reason"].as_str().unwrap().contains(words),
        "{}",
        run.out
    );
}

/// The same program with a change to `@f`, since an unchanged function meets no limit.
fn with_dead_op(text: &str) -> String {
    let header = text.find("func.func @f(").unwrap();
    let (start, body) = text.split_at(header + text[header..].find('{').unwrap() + 1);
    format!("{start} %dead = arith.constant 0 : i8 {body}")
}

#[track_caller]
fn assert_proved(text: &str) {
    capped("check a.mlir b.mlir", text, &with_dead_op(text)).exits(0);
}

#[track_caller]
fn assert_unsupported(text: &str, limit: usize) {
    assert_undecided_alone(
        text,
        &with_dead_op(text),
        "unsupported",
        &format!("past the limit of {limit} "),
    );
}

#[track_caller]
fn assert_run_stops(line: &str, text: &str, words: &str) {
    let run = capped(line, text, "").exits(3);
    assert!(run.out.contains(words), "no `{words}` in: {}", run.out);
}

#[test]
fn nesting() {
    let (open, close) = ("scf.execute_region {\n", "scf.yield }\n");
    let nest = |depth| {
        main_function(&format!(
            "{}{}%r = arith.addi %x, %x : i32",
            open.repeat(depth),
            close.repeat(depth)
        ))
    };
    assert_refused(&nest(100_000), MAX_NESTING_DEPTH);
    assert_proved(&nest(MAX_NESTING_DEPTH - 2));
}

#[test]
fn integer_width() {
    let through = |width| {
        main_function(&format!(
            "%w = arith.extsi %x : i32 to i{width}\n%r = arith.trunci %w : i{width} to i32"
        ))
    };
    assert_refused(
        &through(MAX_INTEGER_WIDTH as usize + 1),
        MAX_INTEGER_WIDTH as usize,
    );
    let too_wide = through(MAX_CHECKED_WIDTH + 1);
    assert_unsupported(&too_wide, MAX_CHECKED_WIDTH);
    assert_run_stops(
        "run a.mlir 1",
        &too_wide,
        &format!("limit of {MAX_CHECKED_WIDTH} "),
    );
    assert_proved(&through(MAX_CHECKED_WIDTH));
}

#[test]
fn very_wide_constants() {
    let many = repeated(5000, |n| {
        format!("%k{n} = arith.constant -1{n} : i16000000\n")
    });
    assert_refused(&many, MAX_WIDE_LITERAL_BITS);
    let blob = "AB".repeat(1 << 20);
    assert_refused(
        &format!("arith.constant dense<\"0x{blob}\"> : tensor<1xi8388608>"),
        MAX_LITERAL_DIGITS,
    );
    let costly = "func.func @f() -> (i16000000, vector<1xi16000000>) {
        %k = arith.constant -3 : i16000000
        %half = arith.constant 8000000 : i16000000
        %low = arith.shrui %k, %half : i16000000
        %bits = arith.constant dense<true> : vector<16000000xi1>
        %joined = vector.bitcast %bits : vector<16000000xi1> to vector<1xi16000000>
        return %low, %joined : i16000000, vector<1xi16000000>
    }";
    let out = capped("opt a.mlir --canonicalize --sccp", costly, "")
        .exits(0)
        .out;
    assert!(out.contains("arith.shrui") && out.contains("vector.bitcast"));
}

#[test]
fn elements_in_a_value() {
    let sum = |count| {
        main_function(&format!(
            "%v = vector.broadcast %x : i32 to vector<{count}xi32>
             %r = vector.reduction <add>, %v : vector<{count}xi32> into i32"
        ))
    };
    assert_eq!(
        capped("run a.mlir 1", &sum(MAX_LANES), "").exits(0).out,
        format!("{MAX_LANES}\n")
    );
    let large = capped("run a.mlir 1", &sum(MAX_LANES + 1), "").exits(0);
    assert_eq!(large.out, format!("{}\n", MAX_LANES + 1));
    let huge = sum(1 << 40);
    assert_run_stops("run a.mlir 1", &huge, "still running");
    let doubled = huge.replace("return %r", "%d = arith.addi %r, %r : i32\nreturn %d");
    assert_undecided_alone(&huge, &doubled, "unknown", "no run finished");
}

#[test]
fn bits_in_a_value() {
    let text = format!("func.func @f(%v: vector<{MAX_LANES}xi{MAX_CHECKED_WIDTH}>) {{ return }}");
    assert_proved(&text);
}

#[test]
fn bytes_of_memory() {
    let text = main_function(
        "%m = memref.alloc() : memref<1000000x1000xi32>
         affine.for %i = 0 to 1000000 { affine.store %x, %m[%i, 0] : memref<1000000x1000xi32> }
         %r = affine.load %m[0, 0] : memref<1000000x1000xi32>",
    );
    assert_run_stops(
        "run a.mlir 1",
        &text,
        &format!("past the limit of {MAX_MEMORY_BYTES} bytes"),
    );
}

#[test]
fn alias_expansion() {
    let doubling = |levels| {
        "#a0 = 1\n".to_owned() + &repeated(levels, |n| format!("#a{} = [#a{n}, #a{n}]\n", n + 1))
    };
    assert_refused(&doubling(60), MAX_ALIAS_EXPANSION);
    let uses = "%r = arith.constant {my.big = #a19} 0 : i32\n";
    let functions = repeated(5000, |n| {
        main_function(uses).replace("@f", &format!("@f{n}"))
    });
    assert_refused(&(doubling(19) + &functions), MAX_ALIAS_USES);
}

/// `@f` and a chain of functions below it, each of which calls the next `calls` times.
fn call_tree(depth: usize, calls: usize, ty: &str) -> String {
    let call = |n| format!("func.call @g{n}(%v) : ({ty}) -> ()\n");
    let callee =
        |n, body: &str| format!("func.func private @g{n}(%v: {ty}) {{\n{body}return\n}}\n");
    format!(
        "func.func @f() {{\n%v = ub.poison : {ty}\n{}return\n}}\n",
        call(0)
    ) + &repeated(depth, |n| callee(n, &call(n + 1).repeat(calls)))
        + &callee(depth, "")
}

#[test]
fn inlined_size() {
    assert_unsupported(
        &call_tree(MAX_EXECUTION_DEPTH, 1, "i8"),
        MAX_EXECUTION_DEPTH,
    );
    let doubling = call_tree(60, 2, "vector<4096xi8>");
    let changed = with_dead_op(&doubling);
    assert_undecided_alone(&doubling, &changed, "unknown", &MAX_TERMS.to_string());
    assert_run_stops(
        "run a.mlir --fuel 100000",
        &doubling,
        "still running after 100000 ops",
    );
    let endless = main_function("%r = func.call @f(%x) : (i32) -> i32");
    assert_run_stops(
        "run a.mlir 1",
        &endless,
        &format!("more than {MAX_CALL_DEPTH} calls deep"),
    );
}

#[test]
fn unrolled_size() {
    let counting = main_function(
        "%zero = arith.constant 0 : i32
         %one = arith.constant 1 : i32
         %many = arith.constant 1000000000 : i32
         %r = scf.for %i = %zero to %many step %one iter_args(%sum = %x) -> i32 : i32 {
           %next = arith.addi %sum, %i : i32
           scf.yield %next : i32
         }",
    );
    let closed =
        main_function("%all = arith.constant 3051657984 : i32\n%r = arith.addi %x, %all : i32");
    assert_undecided_alone(&counting, &closed, "unknown", "limit");
}

#[test]
fn optional_events() {
    let calls = "scf.if %c { func.call @out() : () -> () }\n".repeat(2 * MAX_OPTIONAL_EVENTS);
    let function =
        |body| format!("func.func private @out()\nfunc.func @f(%c: i1) {{\n{body}return\n}}");
    let text = function(calls.clone());
    // There is no limit where the two sides have their events on the same branches.
    assert_proved(&text);
    let merged = "func.call @out() : () -> ()\n".repeat(2 * MAX_OPTIONAL_EVENTS - 1);
    let merged = function(format!("scf.if %c {{ {merged} }} else {{ }}\n"));
    assert_undecided_alone(
        &text,
        &merged,
        "unsupported",
        &MAX_OPTIONAL_EVENTS.to_string(),
    );
}

#[test]
fn a_switch_with_many_cases_is_within_the_limits() {
    const CASES: usize = 8_000;
    let constants = repeated(CASES, |n| format!("%k{n} = arith.constant {n} : i32\n"));
    let cases = repeated(CASES, |n| format!(",\n{n}: ^b{n}(%k{n}, %x : i32, i32)"));
    // Every block has an argument that is not used, and every other one only branches on.
    let blocks = repeated(CASES, |n| {
        let op = if n % 2 == 0 {
            format!("%m{n} = arith.muli %a{n}, %x : i32")
        } else {
            String::new()
        };
        let passed = if n % 2 == 0 { 'm' } else { 'a' };
        format!("^b{n}(%a{n}: i32, %unused{n}: i32):\n{op}\ncf.br ^end(%{passed}{n} : i32)\n")
    });
    let text = main_function(&format!(
        "{constants}cf.switch %x : i32, [default: ^end(%x : i32){cases}]\n{blocks}^end(%r: i32):"
    ));
    let simplified = capped(
        "opt a.mlir --canonicalize=region-simplify=aggressive",
        &text,
        "",
    )
    .exits(0)
    .out;
    assert!(simplified.matches("cf.br").count() <= CASES / 2);
    for text in [&text, &simplified] {
        assert_eq!(capped("run a.mlir 100", text, "").exits(0).out, "10000\n");
    }
}

#[test]
fn the_manual_states_each_limit_as_it_is() {
    let source = include_str!("../../../docs/limits.md");
    macro_rules! by_name {
        ($($limit:ident),+) => { [$((stringify!($limit), $limit as u64)),+] };
    }
    let limits = by_name![
        MAX_NESTING_DEPTH,
        MAX_INTEGER_WIDTH,
        MAX_LITERAL_DIGITS,
        MAX_WIDE_LITERAL_BITS,
        MAX_DENSE_ELEMENTS,
        MAX_DENSE_BITS,
        MAX_ALIAS_EXPANSION,
        MAX_ALIAS_USES,
        MAX_CHECKED_WIDTH,
        MAX_LANES,
        MAX_VALUE_BITS,
        MAX_EXPANDED_ELEMENTS,
        MAX_RANK,
        MAX_EXECUTION_DEPTH,
        MAX_TERMS,
        MAX_UNROLLED_OPS,
        MAX_OPTIONAL_EVENTS,
        MAX_GATES,
        MAX_SOLVER_MEMORY,
        DEFAULT_FUEL,
        MAX_CALL_DEPTH,
        MAX_SAVED_BYTES,
        MAX_MEMORY_BYTES,
        MAX_INSTRUCTIONS,
        ELEMENTS_PER_OP
    ];
    let rows = source.lines().filter(|line| line.starts_with('|')).skip(2);
    let stated: Vec<(&str, u64)> = rows
        .map(|row| {
            let cells: Vec<&str> = row.split('|').map(str::trim).collect();
            (
                cells[3].trim_matches('`'),
                cells[2].replace(',', "").parse().unwrap(),
            )
        })
        .collect();
    assert_eq!(stated, limits);
}
