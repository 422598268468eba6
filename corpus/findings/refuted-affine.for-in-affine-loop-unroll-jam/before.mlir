func.func @f(%arg0: i8) -> i8 {
  %0 = affine.for %arg1 = 0 to 4 iter_args(%arg2 = %arg0) -> (i8) {
    %1 = arith.addi %arg2, %arg0 : i8
    affine.yield %1 : i8
  }
  return %0 : i8
}
