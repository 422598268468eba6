func.func @f(%arg0: memref<1x1x1xi8>, %arg1: i64, %arg2: memref<1x1xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %arg3 = %c0 to %c1 step %c1 {
    scf.parallel (%arg4, %arg5) = (%c0, %c0) to (%c1, %c1) step (%c1, %c1) {
      scf.for %arg6 = %c0 to %c1 step %c1 {
        %0 = memref.load %arg0[%arg3, %arg4, %arg6] {nontemporal = false} : memref<1x1x1xi8>
        %1 = memref.load %arg0[%arg3, %arg6, %arg5] {nontemporal = false} : memref<1x1x1xi8>
        %2 = memref.load %arg2[%arg4, %arg5] {nontemporal = false} : memref<1x1xi64>
        %3 = arith.extsi %0 : i8 to i64
        %4 = arith.extsi %1 : i8 to i64
        %5 = arith.muli %3, %4 : i64
        %6 = arith.addi %2, %5 : i64
        memref.store %6, %arg2[%arg4, %arg5] {nontemporal = false} : memref<1x1xi64>
      }
      scf.reduce 
    }
  }
  return
}
