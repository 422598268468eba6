func.func @f() -> f32 {
  %c0_i0 = arith.constant 0 : i0
  %0 = arith.uitofp %c0_i0 : i0 to f32
  return %0 : f32
}
