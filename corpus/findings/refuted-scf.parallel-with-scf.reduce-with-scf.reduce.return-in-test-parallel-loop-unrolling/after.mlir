func.func @f(%arg0: i8) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1_0 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c2_1 = arith.constant 2 : index
  %0 = scf.parallel (%arg1, %arg2) = (%c0, %c0) to (%c1, %c2) step (%c1_0, %c2_1) init (%arg0) -> i8 {
    %c1_i8 = arith.constant 1 : i8
    %c1_i8_2 = arith.constant 1 : i8
    scf.reduce(%c1_i8_2 : i8) {
    ^bb0(%arg3: i8, %arg4: i8):
      %1 = arith.addi %arg3, %arg4 : i8
      scf.reduce.return %1 : i8
    }
  }
  return %0 : i8
}
