func.func @f(%arg0: f32, %arg1: f32) -> f32 {
  %c2_i8 = arith.constant 2 : i8
  %c1_i8 = arith.constant 1 : i8
  %c2_i8_0 = arith.constant 2 : i8
  %0 = scf.for %arg2 = %c2_i8 to %c1_i8 step %c2_i8_0 iter_args(%arg3 = %arg0) -> (f32)  : i8 {
    scf.yield %arg1 : f32
  }
  return %0 : f32
}
