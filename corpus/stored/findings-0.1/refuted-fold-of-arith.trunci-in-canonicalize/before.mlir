func.func @f(%arg0: i32) -> i8 {
  %0 = arith.trunci %arg0 : i32 to i16
  %1 = arith.trunci %0 overflow<nsw> : i16 to i8
  return %1 : i8
}
