//! A sweep lists each program that it claims, once.

use std::collections::BTreeSet;

use foldcheck_dialects::standard;
use foldcheck_generate::Profile;
use foldcheck_generate::sweep::{Bounds, Error, Sweep};
use foldcheck_ir::{Module, PrintOptions, print, verify};

fn sweep(names: &[&str], ops: usize, widths: &[u32]) -> Result<Sweep, Error> {
    let semantics = standard();
    let context = semantics.context();
    let profile = Profile::new(&semantics).only_ops(semantics.registry(), |def| {
        names.iter().any(|name| def.name.starts_with(name))
    });
    let types = widths.iter().map(|&width| format!("i{width}")).collect();
    Sweep::new(
        &context,
        profile,
        Bounds {
            ops,
            types,
            corners: 3,
        },
    )
}

fn programs(sweep: &Sweep, numbers: impl IntoIterator<Item = u64>) -> Module {
    let mut module = Module::new(&standard().context());
    sweep.append_programs(numbers, &mut module);
    verify(&module).unwrap();
    module
}

/// The text of each program, which must be valid and unlike the others.
fn distinct_programs(sweep: &Sweep) -> BTreeSet<String> {
    let text = print(&programs(sweep, 0..sweep.count()), &PrintOptions::default());
    let body = |function: &str| {
        function
            .trim_start_matches(char::is_numeric)
            .trim_end_matches([' ', '\n', '}'])
            .to_owned()
    };
    let programs: BTreeSet<String> = text.split("func.func @f").skip(1).map(body).collect();
    assert_eq!(programs.len() as u64, sweep.count());
    programs
}

#[test]
fn counts_match_a_count_by_hand() {
    let count = |names, ops, widths| distinct_programs(&sweep(names, ops, widths).unwrap()).len();
    // x & x, x & y, x & c for 4 constants, and 10 unordered pairs of constants.
    assert_eq!(count(&["arith.andi"], 1, &[2]), 2 + 4 + 10);
    // Then the result with itself, a new argument, a constant, or an argument of the first op.
    assert_eq!(count(&["arith.andi"], 2, &[2]), 16 + 5 * (6 + 1) + (6 + 2));
    // 4 sets of flags; 3 corners and poison, on either side or both.
    assert_eq!(
        count(&["arith.subi", "ub."], 1, &[8]),
        4 * (2 + 2 * 4 + 4 * 4)
    );
    // Three pairs of widths, of which one can follow another.
    assert_eq!(count(&["arith.extsi"], 2, &[1, 2, 3]), (3 + 2 + 2 + 4) + 1);
}

#[test]
fn three_ops_can_form_a_tree() {
    let programs = distinct_programs(&sweep(&["arith.andi", "arith.xori"], 3, &[1]).unwrap());
    let tree = [
        "%0 = arith.andi %arg0, %arg1",
        "%1 = arith.xori %arg0, %arg1",
        "%2 = arith.xori %0, %1",
    ];
    assert!(
        programs
            .iter()
            .any(|program| tree.iter().all(|line| program.contains(line)))
    );
}

#[test]
fn every_arith_op_on_integers_gives_valid_programs() {
    let sweep = sweep(&["arith.", "ub."], 2, &[1, 8]).unwrap();
    programs(&sweep, (0..sweep.count()).step_by(101));
}

#[test]
fn a_sweep_that_could_never_end_is_refused() {
    assert_eq!(sweep(&["arith."], 9, &[8]).err(), Some(Error::TooLarge));
}
