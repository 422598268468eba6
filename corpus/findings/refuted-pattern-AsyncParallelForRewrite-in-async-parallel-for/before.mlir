func.func @f(%arg0: memref<3xi8>, %arg1: i8) {
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%arg2) = (%c2) to (%c1) step (%c1) {
    %0 = memref.atomic_rmw addi %arg1, %arg0[%arg2] : (i8, memref<3xi8>) -> i8
    scf.reduce 
  }
  return
}
