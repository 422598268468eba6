func.func @f(%arg0: i8) -> i8 {
  %0 = arith.addi %arg0, %arg0 : i8
  %1 = arith.addi %arg0, %arg0 : i8
  %2 = arith.addi %arg0, %arg0 : i8
  %3 = arith.addi %arg0, %arg0 : i8
  %4 = arith.addi %0, %3 : i8
  %5 = arith.addi %4, %2 : i8
  %6 = arith.addi %5, %1 : i8
  return %6 : i8
}
