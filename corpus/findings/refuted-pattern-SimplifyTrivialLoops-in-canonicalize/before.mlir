func.func @f(%arg0: i8) -> i8 {
  %c-128_i8 = arith.constant -128 : i8
  %c0_i8 = arith.constant 0 : i8
  %0 = scf.for %arg1 = %c-128_i8 to %c0_i8 step %arg0 iter_args(%arg2 = %arg0) -> (i8)  : i8 {
    scf.yield %arg1 : i8
  }
  return %0 : i8
}
