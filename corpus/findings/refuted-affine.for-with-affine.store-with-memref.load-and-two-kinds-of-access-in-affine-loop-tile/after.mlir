func.func @f(%arg0: memref<4x4xf32>, %arg1: f32, %arg2: memref<4x4xf32>) {
  %c2 = arith.constant 2 : index
  affine.for %arg3 = 0 to 4 step 2 {
    affine.for %arg4 = 0 to 4 step 3 {
      affine.for %arg5 = affine_map<(d0) -> (d0)>(%arg3) to affine_map<(d0) -> (d0 + 2)>(%arg3) {
        affine.for %arg6 = affine_map<(d0) -> (d0)>(%arg4) to min affine_map<(d0) -> (d0 + 3, 4)>(%arg4) {
          %c3 = arith.constant 3 : index
          %0 = memref.load %arg2[%c2, %c3] : memref<4x4xf32>
          affine.store %0, %arg0[0, %arg6] : memref<4x4xf32>
          affine.store %arg1, %arg2[%arg5, %arg6] : memref<4x4xf32>
        }
      }
    }
  }
  return
}
