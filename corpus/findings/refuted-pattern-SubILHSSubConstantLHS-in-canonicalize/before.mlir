func.func @f(%arg0: i8) -> i8 {
  %c1_i8 = arith.constant 1 : i8
  %0 = arith.subi %c1_i8, %arg0 overflow<nuw> : i8
  %c0_i8 = arith.constant 0 : i8
  %1 = arith.subi %c0_i8, %0 overflow<nuw> : i8
  return %1 : i8
}
