// A fold that names a replaced sibling is declined.
// KEEPS: canonicalize{test-convergence}
func.func @f(%x: i8) {
  "probe.graph"() ({
    %r:2 = builtin.unrealized_conversion_cast %r#1, %x : i8, i8 to i8, i8
    "probe.sink"(%r#0, %r#1) : (i8, i8) -> ()
  }) : () -> ()
  return
}
