func.func @f(%arg0: f6E3M2FN) -> f6E3M2FN {
  %cst = arith.constant 1.000000e+00 : f6E3M2FN
  %cst_0 = arith.constant 0.000000e+00 : f6E3M2FN
  %0 = arith.fptosi %arg0 : f6E3M2FN to i64
  %1 = arith.sitofp %0 : i64 to f6E3M2FN
  %2 = math.copysign %1, %arg0 : f6E3M2FN
  %3 = arith.cmpf ogt, %arg0, %2 : f6E3M2FN
  %4 = arith.select %3, %cst, %cst_0 : f6E3M2FN
  %5 = arith.addf %2, %4 : f6E3M2FN
  return %5 : f6E3M2FN
}
