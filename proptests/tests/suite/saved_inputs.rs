//! Replays the seeds and regressions of each fuzz target.

use std::fs;
use std::path::Path;

#[test]
fn the_saved_inputs_of_each_fuzz_target_pass() {
    for (name, target) in foldcheck_proptests::targets::ALL {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../corpus/fuzz")
            .join(name);
        let files: Vec<_> = fs::read_dir(&folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
        assert!(!files.is_empty(), "{name} has no saved input");
        for file in files {
            println!("{}", file.display());
            target(&fs::read(file).unwrap());
        }
    }
}
