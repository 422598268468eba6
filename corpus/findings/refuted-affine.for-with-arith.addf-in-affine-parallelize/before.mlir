func.func @f(%arg0: f32) -> f32 {
  %0 = affine.for %arg1 = 0 to 0 iter_args(%arg2 = %arg0) -> (f32) {
    %1 = arith.addf %arg2, %arg0 : f32
    affine.yield %1 : f32
  }
  return %0 : f32
}
