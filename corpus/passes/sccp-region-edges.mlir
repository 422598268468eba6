// SCCP follows region edges: the first and last results are 1, and an induction variable varies.
// CHANGES: sccp
func.func @f(%n: i8, %x: i8) -> (i8, i8, i8) {
  %one = arith.constant 1 : i8
  %true = arith.constant true
  %r:2 = scf.for %i = %one to %n step %one iter_args(%a = %one, %b = %one) -> (i8, i8) : i8 {
    %square = arith.muli %a, %a : i8
    scf.yield %square, %i : i8, i8
  }
  %picked = scf.if %true -> i8 { scf.yield %r#0 : i8 } else { scf.yield %x : i8 }
  return %r#0, %r#1, %picked : i8, i8, i8
}
