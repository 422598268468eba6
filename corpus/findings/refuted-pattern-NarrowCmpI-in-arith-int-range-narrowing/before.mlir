func.func @f(%arg0: i8) -> i1 {
  %0 = arith.extui %arg0 : i8 to i16
  %c0_i16 = arith.constant 0 : i16
  %1 = arith.cmpi sgt, %0, %c0_i16 : i16
  return %1 : i1
}
