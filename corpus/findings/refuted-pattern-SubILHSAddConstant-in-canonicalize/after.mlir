func.func @f(%arg0: i8) -> i8 {
  %c127_i8 = arith.constant 127 : i8
  %0 = arith.subi %c127_i8, %arg0 overflow<nsw> : i8
  return %0 : i8
}
