//! Verdicts on changed loop nests are held to what the interpreter shows.

use fastrand::Rng;
use foldcheck_check::{Assumption, Options, check_pair, pair_src_tgt};
use foldcheck_ir::parse_and_verify;
use foldcheck_proptests::nests::{APART, Mutation, Nests, overlapping};
use foldcheck_proptests::{cases, seed};
use foldcheck_semantics::Program;

/// Checks pairs of nests, and gives how many were proved and how many refuted.
fn check_nests(count: u32, may_overlap: bool) -> [u32; 2] {
    let (semantics, mut random) = (foldcheck_dialects::standard(), Rng::with_seed(seed()));
    let options = Options {
        assume: Vec::from_iter((!may_overlap).then_some(Assumption::DistinctArguments)),
        ..Options::default()
    };
    let mut counts = [0; 2];
    for mutation in Mutation::ALL.into_iter().cycle().take(count as usize) {
        let before = Nests::new(random.usize(..3), &mut random);
        let after = before.mutated(mutation, &mut random);
        let text = before.text("src") + &after.text("tgt");
        let module = parse_and_verify(&semantics.context(), "nests", &text).unwrap();
        let program = Program::new(&module, &semantics);
        let report = check_pair(&program, &program, &pair_src_tgt(&module)[0], &options).unwrap();
        let verdict = report.verdict.name();
        let differs = before.differs(&after, &[APART; 2], &mut random);
        assert_eq!(verdict == "refuted", differs, "{verdict}:\n{text}");
        if verdict == "proved" && may_overlap {
            let placements = [(); 12].map(|()| overlapping(&mut random));
            assert!(
                !before.differs(&after, &placements, &mut random),
                "a false proof:\n{text}"
            );
        }
        counts[0] += u32::from(verdict == "proved");
        counts[1] += u32::from(differs);
    }
    counts
}

#[test]
fn nests_on_distinct_buffers_are_refuted_just_if_they_differ() {
    let count = cases(32);
    let [proved, refuted] = check_nests(count, false);
    assert!(
        proved > 0 && refuted > 0,
        "{proved} proved, {refuted} refuted"
    );
    assert!(
        100 * proved >= 85 * (count - refuted),
        "only {proved} were proved"
    );
}

#[test]
fn a_proof_on_nests_holds_however_their_arguments_overlap() {
    let [_, refuted] = check_nests(cases(12), true);
    assert!(refuted > 0);
}
