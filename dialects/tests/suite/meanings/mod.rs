//! Each op of the standard dialects means what its documents say.

use foldcheck_check::{Options, check_pair, pair_by_name};
use foldcheck_dialects::standard;
use foldcheck_ir::Op;
use foldcheck_semantics::{
    Assumptions, Concrete, InterpretError, Interpreter, OpenPoint, Outcome, Program,
};

use crate::notation::{USUAL, examples};

fn assumptions(labels: &[String]) -> Assumptions {
    let has = |label| labels.iter().any(|each| each == label);
    let mut assumptions = Assumptions::with_index_width(if has("index32") { 32 } else { 64 });
    OpenPoint::ALL
        .into_iter()
        .filter(|point| has(point.label()))
        .for_each(|point| assumptions.alternatives.insert(point));
    assumptions
}

fn run(program: &Program<'_>, function: Op, assumptions: Assumptions, arguments: &str) -> String {
    let (inputs, results) = program.module().function_signature(function).unwrap();
    let layout = |&ty| program.layout(ty, assumptions).unwrap();
    let arguments: Vec<_> = arguments
        .split_whitespace()
        .zip(inputs)
        .map(|(text, ty)| Concrete::parse(text, layout(ty)).expect(text))
        .collect();
    match Interpreter::new(program, assumptions)
        .run(function, &arguments)
        .map(|execution| execution.outcome)
    {
        Ok(Outcome::Returned(values)) => {
            let shown = values
                .iter()
                .zip(results)
                .map(|(value, ty)| value.display(layout(ty)).replace(' ', ""));
            shown.collect::<Vec<_>>().join(" ")
        }
        Ok(Outcome::Ub { .. }) => "ub".into(),
        Ok(Outcome::Aborted { .. }) => "abort".into(),
        Err(InterpretError::Unsupported(_)) => "unsupported".into(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn each_op_gives_its_documented_results() {
    let semantics = standard();
    let (context, mut faults) = (semantics.context(), Vec::new());
    for example in examples(include_str!("results.txt")) {
        let (module, function) = example
            .function(&context, &example.before, USUAL)
            .unwrap_or_else(|error| panic!("{error}"));
        let program = Program::new(&module, &semantics);
        for case in example.after.split("; ") {
            let (arguments, wanted) = case.split_once("-> ").expect(case);
            let found = run(&program, function, assumptions(&example.rules), arguments);
            if found != wanted {
                faults.push(format!(
                    "{}\n  on {arguments}gave {found}, not {wanted}",
                    example.before
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn choices_allow_what_the_open_points_do_and_no_more() {
    let semantics = standard();
    let (context, mut faults) = (semantics.context(), Vec::new());
    for example in examples(include_str!("choices.txt")) {
        let modules = [&example.before, &example.after].map(|side| {
            example
                .function(&context, side, USUAL)
                .unwrap_or_else(|error| panic!("{error}"))
                .0
        });
        let [before, after] = [0, 1].map(|side| Program::new(&modules[side], &semantics));
        let verdict = check_pair(
            &before,
            &after,
            &pair_by_name(&modules[0], &modules[1])[0],
            &Options::default(),
        )
        .unwrap()
        .verdict;
        if example.rules != [verdict.name()] {
            faults.push(format!(
                "{}\n  was {} {:?}",
                example.line,
                verdict.name(),
                verdict.reason()
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
