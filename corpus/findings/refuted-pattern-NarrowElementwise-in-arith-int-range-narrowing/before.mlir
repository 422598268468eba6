func.func @f() -> i32 {
  %c128_i16 = arith.constant 128 : i16
  %0 = arith.extsi %c128_i16 : i16 to i32
  %c0_i32 = arith.constant 0 : i32
  %1 = arith.minsi %0, %c0_i32 : i32
  return %1 : i32
}
