func.func @f() -> f8E3M4 {
  %cst = arith.constant 1.000000e+00 : f8E3M4
  %0 = math.ceil %cst : f8E3M4
  return %0 : f8E3M4
}
