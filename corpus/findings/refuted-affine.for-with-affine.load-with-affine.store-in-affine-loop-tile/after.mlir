func.func @f(%arg0: memref<2x3x3xi8>) {
  affine.for %arg1 = 0 to 2 step 2 {
    affine.for %arg2 = 0 to 3 step 2 {
      affine.for %arg3 = affine_map<(d0) -> (d0)>(%arg1) to affine_map<(d0) -> (d0 + 2)>(%arg1) {
        affine.for %arg4 = affine_map<(d0) -> (d0)>(%arg2) to min affine_map<(d0) -> (d0 + 2, 3)>(%arg2) {
          %0 = affine.load %arg0[%arg3, 0, 1] : memref<2x3x3xi8>
          affine.store %0, %arg0[0, %arg4, -%arg3 + 2] : memref<2x3x3xi8>
        }
      }
    }
  }
  return
}
