func.func @f(%arg0: memref<1xi8>, %arg1: i8, %arg2: memref<1xi8>) {
  affine.store %arg1, %arg2[0] : memref<1xi8>
  %0 = affine.load %arg2[0] : memref<1xi8>
  %c0 = arith.constant 0 : index
  %1 = memref.load %arg2[%c0] : memref<1xi8>
  %2 = arith.addi %0, %1 : i8
  affine.store %2, %arg0[0] : memref<1xi8>
  return
}
