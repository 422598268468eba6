func.func @f(%arg0: memref<4x2xf32>, %arg1: index) {
  affine.for %arg2 = 0 to 4 {
    affine.for %arg3 = 0 to 2 {
      %0 = affine.load %arg0[1, %arg3 + symbol(%arg1) floordiv 2] : memref<4x2xf32>
      affine.store %0, %arg0[%arg2, 1] : memref<4x2xf32>
    }
  }
  return
}
