//! The checker against the interpreter, on chains of tensor ops with one parameter changed.

use foldcheck_check::{Options, check_pair, pair_src_tgt};
use foldcheck_ir::parse_and_verify;
use foldcheck_proptests::{cases, seed};
use foldcheck_semantics::Program;

#[path = "../chains/mod.rs"]
mod chains;
use chains::Chain;

#[test]
fn a_changed_chain_is_refuted_exactly_if_it_differs() {
    let (semantics, mut random) = (
        foldcheck_dialects::standard(),
        fastrand::Rng::with_seed(seed()),
    );
    let options = Options {
        timeout: std::time::Duration::from_secs(60),
        effort: Some(std::time::Duration::from_secs(1)),
        ..Options::default()
    };
    let (mut alike, mut proved) = (0, 0);
    for _ in 0..cases(40) {
        let before = Chain::new(&mut random);
        let after = before.changed(&mut random);
        let text = before.function("src") + &after.function("tgt");
        let module = parse_and_verify(&semantics.context(), "chains", &text).unwrap();
        let program = Program::new(&module, &semantics);
        let report = check_pair(&program, &program, &pair_src_tgt(&module)[0], &options).unwrap();
        let verdict = report.verdict.name();
        if before.interpret(&semantics) != after.interpret(&semantics) {
            assert_eq!(verdict, "refuted", "{text}");
        } else if verdict != "refuted" {
            // One that is refuted may differ only in which poison arguments reach the result.
            alike += 1;
            proved += usize::from(verdict == "proved");
        }
    }
    assert!(
        alike > 0 && 100 * proved >= 85 * alike,
        "{proved} of {alike} are proved"
    );
}
