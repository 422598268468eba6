func.func @f(%arg0: f32) -> f32 {
  %0 = affine.parallel (%arg1) = (0) to (0) reduce ("addf") -> (f32) {
    affine.yield %arg0 : f32
  }
  %1 = arith.addf %arg0, %0 : f32
  return %1 : f32
}
