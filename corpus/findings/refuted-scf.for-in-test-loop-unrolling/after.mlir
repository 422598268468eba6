func.func @f(%arg0: i8, %arg1: i8) -> i8 {
  %c1_i8 = arith.constant 1 : i8
  %0 = arith.subi %arg1, %arg0 : i8
  %c1_i8_0 = arith.constant 1 : i8
  %1 = arith.subi %c1_i8, %c1_i8_0 : i8
  %2 = arith.addi %0, %1 : i8
  %3 = arith.divui %2, %c1_i8 : i8
  %c2_i8 = arith.constant 2 : i8
  %4 = arith.remsi %3, %c2_i8 : i8
  %5 = arith.subi %3, %4 : i8
  %6 = arith.muli %5, %c1_i8 : i8
  %7 = arith.addi %arg0, %6 : i8
  %8 = arith.muli %c1_i8, %c2_i8 : i8
  %9 = scf.for unsigned %arg2 = %arg0 to %7 step %8 iter_args(%arg3 = %arg1) -> (i8)  : i8 {
    %c0_i8 = arith.constant 0 : i8
    %c0_i8_1 = arith.constant 0 : i8
    scf.yield %c0_i8_1 : i8
  }
  %10 = scf.for unsigned %arg2 = %7 to %arg1 step %c1_i8 iter_args(%arg3 = %9) -> (i8)  : i8 {
    %c0_i8 = arith.constant 0 : i8
    scf.yield %c0_i8 : i8
  }
  return %10 : i8
}
