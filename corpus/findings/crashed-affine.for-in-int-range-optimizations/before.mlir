func.func @f(%arg0: index, %arg1: f16) -> f16 {
  %0:3 = affine.for %arg2 = -1 to %arg0 iter_args(%arg3 = %arg1, %arg4 = %arg1, %arg5 = %arg1) -> (f16, f16, f16) {
    affine.yield %arg1, %arg1, %arg1 : f16, f16, f16
  }
  return %0#0 : f16
}
