func.func @f(%arg0: memref<3x3xi8>, %arg1: i8, %arg2: memref<3x3xi8>) {
  %c0 = arith.constant 0 : index
  affine.for %arg3 = 0 to 0 {
    affine.store %arg1, %arg0[0, 0] : memref<3x3xi8>
  }
  affine.for %arg3 = 0 to 3 {
    affine.for %arg4 = 0 to 3 {
      %0 = affine.load %arg0[0, %arg3] : memref<3x3xi8>
      affine.store %0, %arg0[%arg4, %arg3] : memref<3x3xi8>
      memref.copy %arg0, %arg2 : memref<3x3xi8> to memref<3x3xi8>
      memref.store %arg1, %arg2[%c0, %arg4] : memref<3x3xi8>
      memref.copy %arg2, %arg0 : memref<3x3xi8> to memref<3x3xi8>
    }
  }
  return
}
