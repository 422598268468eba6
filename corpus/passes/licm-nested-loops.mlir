// LICM hoists, through nested loops, only the three ops that cannot go wrong.
// CHANGES: loop-invariant-code-motion
func.func private @next() -> i8
func.func @f(%n: i8, %x: i8, %y: i8, %c: i1) {
  %one = arith.constant 1 : i8
  scf.for %i = %one to %n step %one : i8 {
    scf.for %j = %one to %n step %one : i8 {
      %three = arith.constant 3 : i8
      %safe = arith.divui %x, %three : i8
      %picked = arith.muli %safe, %y : i8
      %risky = arith.remui %x, %y : i8
      %varying = arith.addi %j, %picked : i8
      %event = func.call @next() : () -> i8
      "probe.sink"(%risky, %varying, %event) : (i8, i8, i8) -> ()
    }
  }
  return
}
