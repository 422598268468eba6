func.func @f(%arg0: memref<2xi8>, %arg1: memref<2xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = scf.for %arg2 = %c0 to %c3 step %c1 iter_args(%arg3 = %arg0) -> (memref<2xi8>) {
    %1 = arith.remui %arg2, %c2 : index
    %2 = memref.load %arg3[%1] : memref<2xi8>
    memref.store %2, %arg1[%c0] : memref<2xi8>
    scf.yield %arg1 : memref<2xi8>
  }
  return
}
