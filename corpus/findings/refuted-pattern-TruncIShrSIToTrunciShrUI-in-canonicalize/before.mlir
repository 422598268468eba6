func.func @f(%arg0: i2) -> i1 {
  %c1_i2 = arith.constant 1 : i2
  %0 = arith.shrsi %arg0, %c1_i2 : i2
  %1 = arith.trunci %0 overflow<nsw> : i2 to i1
  return %1 : i1
}
