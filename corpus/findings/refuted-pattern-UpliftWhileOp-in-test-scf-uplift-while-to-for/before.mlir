func.func @f(%arg0: i8) -> i8 {
  %0 = scf.while (%arg1 = %arg0) : (i8) -> i8 {
    %1 = arith.cmpi slt, %arg1, %arg0 : i8
    scf.condition(%1) %arg1 : i8
  } do {
  ^bb0(%arg1: i8):
    %1 = arith.addi %arg1, %arg0 : i8
    scf.yield %1 : i8
  }
  return %0 : i8
}
