// SCCP knows nothing of a region that an unknown op leaves.
// KEEPS: sccp
func.func @f(%x: i8) -> i8 {
  %one = arith.constant 1 : i8
  %r = scf.execute_region -> i8 {
    "other.leave"(%one) : (i8) -> ()
  }
  return %r : i8
}
