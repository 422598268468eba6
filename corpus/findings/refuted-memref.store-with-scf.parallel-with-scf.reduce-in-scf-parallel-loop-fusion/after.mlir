func.func @f(%arg0: memref<3xi8>, %arg1: i8, %arg2: i8) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c1_0 = arith.constant 1 : index
  %c-1 = arith.constant -1 : index
  scf.parallel (%arg3) = (%c1) to (%c3) step (%c1_0) {
    memref.store %arg1, %arg0[%arg3] : memref<3xi8>
    %0 = arith.addi %arg3, %c-1 : index
    memref.store %arg2, %arg0[%0] : memref<3xi8>
    scf.reduce 
  }
  return
}
