// Unreachable blocks go, and so do values that only feed each other.
// KEEPS: canonicalize{region-simplify=disabled}
// CHANGES: canonicalize{test-convergence}
func.func @f(%x: i8, %c: i1) -> i8 {
  cf.br ^loop(%x, %x : i8, i8)
^loop(%dead: i8, %live: i8):
  %next = arith.muli %dead, %dead : i8
  %kept = arith.muli %live, %live : i8
  cf.cond_br %c, ^loop(%next, %kept : i8, i8), ^end
^unreachable:
  "probe.sink"(%x) : (i8) -> ()
  cf.br ^unreachable
^end:
  return %kept : i8
}
