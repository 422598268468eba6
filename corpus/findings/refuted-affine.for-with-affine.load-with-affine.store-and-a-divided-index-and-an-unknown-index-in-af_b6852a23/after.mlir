func.func @f(%arg0: memref<4x2xf32>, %arg1: index) {
  affine.for %arg2 = 0 to 4 step 2 {
    affine.for %arg3 = 0 to 2 {
      affine.for %arg4 = affine_map<(d0) -> (d0)>(%arg2) to affine_map<(d0) -> (d0 + 2)>(%arg2) {
        affine.for %arg5 = affine_map<(d0) -> (d0)>(%arg3) to affine_map<(d0) -> (d0 + 1)>(%arg3) {
          %0 = affine.load %arg0[1, %arg5 + symbol(%arg1) floordiv 2] : memref<4x2xf32>
          affine.store %0, %arg0[%arg4, 1] : memref<4x2xf32>
        }
      }
    }
  }
  return
}
