func.func @f(%arg0: i128, %arg1: i128) -> i128 {
  %0 = arith.divsi %arg0, %arg1 : i128
  %1 = arith.muli %0, %arg1 : i128
  %2 = arith.cmpi ne, %arg0, %1 : i128
  %c0_i128 = arith.constant 0 : i128
  %3 = arith.cmpi slt, %arg0, %c0_i128 : i128
  %4 = arith.cmpi slt, %arg1, %c0_i128 : i128
  %5 = arith.cmpi ne, %3, %4 : i1
  %6 = arith.andi %2, %5 : i1
  %c18446744073709551615_i128 = arith.constant 18446744073709551615 : i128
  %7 = arith.addi %0, %c18446744073709551615_i128 : i128
  %8 = arith.select %6, %7, %0 : i128
  return %8 : i128
}
