// SCCP assumes nothing of unknown ops and cycles. Only `%two` is a constant.
// CHANGES: sccp
func.func @f(%x: i8) -> (i8, i8) {
  %one = arith.constant 1 : i8
  %r = "other.region"(%one) ({
  ^entry(%a: i8):
    %cycle = arith.cmpi eq, %cycle, %cycle : i1
    scf.if %cycle {
      %two = arith.addi %one, %one : i8
      "other.use"(%two, %a) : (i8, i8) -> ()
    }
    "other.yield"(%one) : (i8) -> ()
  }) : (i8) -> i8
  "other.branch"(%one)[^end] : (i8) -> ()
^end(%passed: i8):
  return %r, %passed : i8, i8
}
