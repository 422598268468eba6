func.func @f(%arg0: memref<2xi8>, %arg1: index, %arg2: i8) {
  %c-1 = arith.constant -1 : index
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %c1_0 = arith.constant 1 : index
  %0 = arith.muli %c1, %c1_0 : index
  scf.parallel (%arg3) = (%c-1) to (%arg1) step (%0) {
    scf.parallel (%arg4) = (%c0) to (%0) step (%c1) {
      %1 = arith.addi %arg4, %arg3 : index
      %true = arith.constant true
      %2 = arith.muli %arg4, %c1 : index
      %3 = arith.addi %2, %arg3 : index
      %4 = arith.cmpi ult, %3, %arg1 : index
      %5 = arith.andi %true, %4 : i1
      scf.if %5 {
        memref.store %arg2, %arg0[%c1] : memref<2xi8>
      }
      scf.reduce 
    }
    scf.reduce 
  }
  return
}
