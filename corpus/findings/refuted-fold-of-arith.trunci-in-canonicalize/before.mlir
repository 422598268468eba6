func.func @f(%arg0: i16) -> i0 {
  %0 = arith.trunci %arg0 : i16 to i8
  %1 = arith.trunci %0 overflow<nuw> : i8 to i0
  return %1 : i0
}
