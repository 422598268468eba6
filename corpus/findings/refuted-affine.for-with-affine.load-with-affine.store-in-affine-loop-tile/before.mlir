func.func @f(%arg0: memref<2x3x3xi8>) {
  affine.for %arg1 = 0 to 2 {
    affine.for %arg2 = 0 to 3 {
      %0 = affine.load %arg0[%arg1, 0, 1] : memref<2x3x3xi8>
      affine.store %0, %arg0[0, %arg2, -%arg1 + 2] : memref<2x3x3xi8>
    }
  }
  return
}
