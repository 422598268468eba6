//! The table of builtin attributes that the tests of IRDL go by is true of `mlir-opt`.

use crate::tools::{Answer, MLIR_OPT, opt_each};

#[test]
fn each_builtin_kind_of_attribute_is_a_base_of_just_its_own() {
    let kinds = include_str!("../../../corpus/irdl/builtin-attributes.txt").lines();
    let kinds = Vec::from_iter(kinds.map(|line| line.split_once(' ').unwrap()));
    let definitions = String::from_iter(kinds.iter().map(|(kind, _)| {
        format!(r##"irdl.operation @{kind} {{ %a = irdl.base "#builtin.{kind}" irdl.attributes {{"v" = %a}} }} "##)
    }));
    let file = concat!(env!("CARGO_TARGET_TMPDIR"), "/builtin-attributes.irdl.mlir");
    std::fs::write(file, format!("irdl.dialect @d {{ {definitions} }}")).unwrap();
    let pairs = || {
        kinds.iter().flat_map(|(kind, _)| {
            kinds
                .iter()
                .map(move |(own, attribute)| (kind, own, attribute))
        })
    };
    let ops = Vec::from_iter(
        pairs()
            .map(|(kind, _, attribute)| format!(r#""d.{kind}"() {{v = {attribute}}} : () -> ()"#)),
    );
    let answers = opt_each(MLIR_OPT, &[&format!("--irdl-file={file}")], &ops);
    for ((kind, own, attribute), answer) in pairs().zip(answers) {
        assert_eq!(
            matches!(answer, Answer::Printed(_)),
            own == kind,
            "{attribute} as {kind}"
        );
    }
}
