func.func @f(%arg0: memref<2xi8>, %arg1: memref<2xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = arith.subi %c3, %c0 : index
  %c1_0 = arith.constant 1 : index
  %1 = arith.subi %c1, %c1_0 : index
  %2 = arith.addi %0, %1 : index
  %3 = arith.divui %2, %c1 : index
  %c1_1 = arith.constant 1 : index
  %c2_2 = arith.constant 2 : index
  %4 = arith.addi %3, %c1_1 : index
  %5 = arith.divui %4, %c2_2 : index
  %6 = arith.muli %c1, %5 : index
  %7 = scf.for %arg2 = %c0 to %c3 step %6 iter_args(%arg3 = %arg0) -> (memref<2xi8>) {
    %8 = arith.addi %arg2, %6 : index
    %9 = arith.minsi %c3, %8 : index
    scf.for %arg4 = %arg2 to %9 step %c1 {
      %10 = arith.remui %arg4, %c2 : index
      %11 = memref.load %arg3[%10] : memref<2xi8>
      memref.store %11, %arg1[%c0] : memref<2xi8>
    }
    scf.yield %arg1 : memref<2xi8>
  }
  return
}
