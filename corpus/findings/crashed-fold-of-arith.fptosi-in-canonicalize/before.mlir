func.func @f() -> i0 {
  %cst = arith.constant 2.000000e+00 : f32
  %0 = arith.fptosi %cst : f32 to i0
  return %0 : i0
}
