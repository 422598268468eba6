func.func @f() -> i65 {
  %c0_i0 = arith.constant 0 : i0
  %0 = arith.extsi %c0_i0 : i0 to i65
  return %0 : i65
}
