func.func @f(%arg0: i8) -> i8 {
  %c-6_i8 = arith.constant -6 : i8
  %0 = arith.addi %arg0, %c-6_i8 overflow<nsw> : i8
  %c-125_i8 = arith.constant -125 : i8
  %1 = arith.addi %0, %c-125_i8 overflow<nsw> : i8
  return %1 : i8
}
