func.func @f(%arg0: memref<2xi8>, %arg1: index, %arg2: i8) {
  %c-1 = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%arg3) = (%c-1) to (%arg1) step (%c1) {
    memref.store %arg2, %arg0[%c1] : memref<2xi8>
    scf.reduce 
  }
  return
}
