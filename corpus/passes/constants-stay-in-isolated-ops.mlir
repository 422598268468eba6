// Constants are merged at the top, but never leave an op that may be isolated.
// CHANGES: canonicalize
func.func @f(%x: i8) {
  "probe.sink"(%x) : (i8) -> ()
  %a = arith.constant 1 : i8
  "probe.graph"() ({
    %b = arith.constant 1 : i8
    "probe.sink"(%a, %b) : (i8, i8) -> ()
  }) : () -> ()
  "other.region"() ({
    "other.op"() : () -> ()
    %c = arith.constant 1 : i8
    "other.end"(%c) : (i8) -> ()
  }) : () -> ()
  return
}
