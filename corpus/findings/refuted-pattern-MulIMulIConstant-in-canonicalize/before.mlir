func.func @f(%arg0: i4) -> i4 {
  %c4_i4 = arith.constant 4 : i4
  %0 = arith.muli %c4_i4, %arg0 overflow<nsw> : i4
  %c2_i4 = arith.constant 2 : i4
  %1 = arith.muli %c2_i4, %0 overflow<nsw> : i4
  return %1 : i4
}
