//! A sweep as the programs of a campaign.

use foldcheck_generate::Profile;
use foldcheck_generate::sweep::{Bounds, Sweep};
use foldcheck_hunt::campaign::Programs;
use foldcheck_ir::Module;

#[test]
fn batches_hold_each_program_once() {
    let semantics = foldcheck_dialects::standard();
    let (context, registry) = (semantics.context(), semantics.registry());
    let profile = Profile::new(&semantics).only_ops(registry, |def| def.name == "arith.subi");
    let bounds = Bounds {
        ops: 1,
        types: vec!["i4".into()],
        corners: 3,
    };
    let sweep = Sweep::new(&context, profile, bounds).unwrap();
    let [mut batched, mut whole] = [(); 2].map(|()| Module::new(&context));
    let batches = (0..).take_while(|&batch| sweep.append(batch, &mut batched));
    assert!(batches.count() > 1);
    sweep.append_programs(0..sweep.count(), &mut whole);
    assert_eq!(batched.to_string(), whole.to_string());
}
