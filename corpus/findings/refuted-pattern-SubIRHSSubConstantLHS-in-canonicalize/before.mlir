func.func @f(%arg0: i8) -> i8 {
  %c0_i8 = arith.constant 0 : i8
  %0 = arith.subi %c0_i8, %arg0 overflow<nsw> : i8
  %c-128_i8 = arith.constant -128 : i8
  %1 = arith.subi %0, %c-128_i8 overflow<nsw> : i8
  return %1 : i8
}
