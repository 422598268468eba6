// Aggressive simplification merges blocks and drops uniform arguments.
// KEEPS: canonicalize
// CHANGES: canonicalize{region-simplify=aggressive}
func.func @f(%x: i8, %y: i8) -> i8 {
  "other.branch"()[^a, ^b, ^c] : () -> ()
^a:
  %0 = arith.muli %x, %y : i8
  return %0 : i8
^b:
  %1 = arith.muli %x, %y : i8
  return %1 : i8
^c:
  cf.br ^loop(%x : i8)
^loop(%same: i8):
  "probe.sink"(%same) : (i8) -> ()
  cf.br ^loop(%same : i8)
}
