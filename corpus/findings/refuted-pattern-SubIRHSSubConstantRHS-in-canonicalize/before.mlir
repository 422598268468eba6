func.func @f(%arg0: i8) -> i8 {
  %c1_i8 = arith.constant 1 : i8
  %0 = arith.subi %arg0, %c1_i8 overflow<nsw> : i8
  %c127_i8 = arith.constant 127 : i8
  %1 = arith.subi %0, %c127_i8 overflow<nsw> : i8
  return %1 : i8
}
