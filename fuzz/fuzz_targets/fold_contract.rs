#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| foldcheck_proptests::targets::fold_contract(bytes));
