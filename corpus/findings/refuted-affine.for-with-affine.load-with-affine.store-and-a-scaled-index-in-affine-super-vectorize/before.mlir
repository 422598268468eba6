func.func @f(%arg0: memref<3xi8>) {
  affine.for %arg1 = -1 to 1 {
    %0 = affine.load %arg0[%arg1 * 2 + 2] : memref<3xi8>
    affine.store %0, %arg0[%arg1 + 1] : memref<3xi8>
  }
  return
}
