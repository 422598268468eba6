//! Every driver, on programs that use the standalone dialect.

#![no_main]

use foldcheck_proptests::{DialectTest, fuzz_dialect};

fuzz_dialect!(DialectTest::new(standalone::semantics(), "standalone"));
