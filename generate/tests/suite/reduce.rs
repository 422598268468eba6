//! The edits that make a program smaller.

use foldcheck_generate::reduce::{plainest_op, plan};
use foldcheck_generate::specimen::{Specimen, defined_functions};
use foldcheck_generate::{Generator, Profile};

/// No edit may panic on any program: that would end a campaign.
#[test]
fn every_valid_result_of_an_edit_reads_back() {
    let semantics = foldcheck_dialects::standard();
    let context = semantics.context();
    assert_eq!(plainest_op(&context).unwrap().name, "arith.addi");
    let scale = std::env::var("FOLDCHECK_CASES").map_or(1, |cases| cases.parse().unwrap());
    let module = Generator::new(&context, &Profile::new(&semantics)).batch(1, 60 * scale);
    let mut valid = 0;
    for function in defined_functions(&module) {
        let specimen = Specimen::extract(&module, function, &mut Default::default());
        let tidied = plan(&specimen).into_iter().filter(|(_, tidy)| *tidy);
        let edits = tidied.flat_map(|(edits, _)| edits);
        for result in edits.filter_map(|edit| edit.apply(&specimen, &semantics)) {
            foldcheck_ir::parse_and_verify(&context, "edited", &result.tidy().text()).unwrap();
            valid += 1;
        }
    }
    assert!(valid > 300, "{valid}");
}
