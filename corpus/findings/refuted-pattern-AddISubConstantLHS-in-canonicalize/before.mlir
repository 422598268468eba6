func.func @f(%arg0: i8) -> i8 {
  %c1_i8 = arith.constant 1 : i8
  %0 = arith.subi %c1_i8, %arg0 overflow<nuw> : i8
  %c-1_i8 = arith.constant -1 : i8
  %1 = arith.addi %0, %c-1_i8 overflow<nuw> : i8
  return %1 : i8
}
