func.func @f(%arg0: i8, %arg1: i8) -> i8 {
  %c1_i8 = arith.constant 1 : i8
  %0 = scf.for unsigned %arg2 = %arg0 to %arg1 step %c1_i8 iter_args(%arg3 = %arg1) -> (i8)  : i8 {
    %c0_i8 = arith.constant 0 : i8
    scf.yield %c0_i8 : i8
  }
  return %0 : i8
}
