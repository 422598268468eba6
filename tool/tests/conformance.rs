//! Finding the input that crashes a tool depends on how each release reports errors.

use std::cell::Cell;
use std::time::Duration;

use foldcheck_tool::{FaultKind, TimeLimit, Tool};

const CRASH: &str = "%z = arith.constant 0 : i0\n%f = arith.uitofp %z : i0 to f32";

#[test]
fn every_release_gives_away_its_first_crash_in_two_runs() {
    for release in [16, 19, 22] {
        let flags = vec!["--canonicalize".to_owned()];
        let tool = Tool::new(format!("mlir-opt-{release}"), flags, Duration::from_secs(5));
        tool.run("", TimeLimit::Full).unwrap().unwrap();
        let function = |number| {
            let crashes = [617, 800].contains(&number);
            let body = if crashes {
                CRASH
            } else {
                "%f = arith.constant 0.0 : f32"
            };
            format!("func.func @f{number}() -> f32 {{\n{body}\nreturn %f : f32\n}}\n")
        };
        let printed = Cell::new(0);
        let text = |some: std::ops::Range<usize>| {
            printed.update(|count| count + some.len());
            some.map(function).collect()
        };
        let (position, fault) = tool.first_fatal(0..1000, &text).unwrap().unwrap();
        assert_eq!((position, fault.kind), (617, FaultKind::Crashed));
        assert_eq!(printed.get(), 1000 + 1000_usize.div_ceil(48));
        assert!(tool.first_fatal(801..1000, &text).unwrap().is_none());
    }
}
