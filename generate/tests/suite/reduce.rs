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

/// A search applies an edit to what other edits have made of the program that it was planned for.
#[test]
fn edits_of_memory_and_tensors_can_follow_each_other() {
    let semantics = foldcheck_dialects::standard();
    let context = semantics.context();
    let corpus = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/miscompiles");
    let mut folders = Vec::from_iter(
        std::fs::read_dir(corpus)
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    folders.sort();
    let (mut random, mut valid) = (fastrand::Rng::with_seed(1), 0);
    for text in folders
        .iter()
        .filter_map(|folder| std::fs::read_to_string(folder.join("before.mlir")).ok())
    {
        let module = foldcheck_ir::parse_and_verify(&context, "case", &text).ok();
        let Some(original) = module.and_then(|module| Specimen::named(&module, "f")) else {
            continue;
        };
        let mut edits = Vec::from_iter(plan(&original).into_iter().flat_map(|(edits, _)| edits));
        random.shuffle(&mut edits);
        for some in edits.chunks(6) {
            let mut current = original.clone();
            for edit in some {
                if let Some(next) = edit.apply(&current, &semantics) {
                    (current, valid) = (next.tidy_in_place(), valid + 1);
                }
            }
            foldcheck_ir::parse_and_verify(&context, "edited", &current.text()).unwrap();
        }
    }
    assert!(valid > 1000, "{valid}");
}
