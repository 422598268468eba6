func.func @f(%arg0: i8) -> i8 {
  %c-1_i8 = arith.constant -1 : i8
  %0 = arith.addi %arg0, %c-1_i8 overflow<nuw> : i8
  return %0 : i8
}
