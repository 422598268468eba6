func.func @f(%arg0: i16) -> i0 {
  %0 = arith.trunci %arg0 overflow<nuw> : i16 to i0
  return %0 : i0
}
