func.func @f(%arg0: f64, %arg1: index) -> (f64, index, index, index) {
  %cst = arith.constant 1.500000e+00 : f64
  %0 = arith.minimumf %cst, %arg0 fastmath<ninf> : f64
  %c576460752303423488 = arith.constant 576460752303423488 : index
  %1 = ub.poison : index
  %2 = affine.linearize_index disjoint [%arg1, %c576460752303423488] by (%arg1, %1) : index
  %c16777216 = arith.constant 16777216 : index
  %3:3 = affine.delinearize_index %c16777216 into (4, %2) : index, index, index
  return %0, %3#0, %3#1, %3#2 : f64, index, index, index
}
