func.func @f(%arg0: memref<2xi8>, %arg1: i8, %arg2: memref<2xi8>) {
  affine.for %arg3 = -1 to 0 {
    %0 = affine.load %arg0[0] : memref<2xi8>
    affine.store %0, %arg2[1] : memref<2xi8>
  }
  affine.for %arg3 = 0 to 2 {
    %0 = affine.load %arg2[1] : memref<2xi8>
    %1 = arith.addi %arg1, %0 : i8
    affine.store %1, %arg0[%arg3] : memref<2xi8>
  }
  return
}
