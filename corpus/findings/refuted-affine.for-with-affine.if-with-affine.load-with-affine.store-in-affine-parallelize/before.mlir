func.func @f(%arg0: memref<2x2xf32>, %arg1: memref<2x2xf32>, %arg2: f32) {
  affine.for %arg3 = 0 to 2 {
    %0 = affine.load %arg1[%arg3, 1] : memref<2x2xf32>
    affine.store %0, %arg0[%arg3, 0] : memref<2x2xf32>
    affine.if affine_set<() : (-1 == 0)>() {
    } else {
      affine.store %arg2, %arg1[0, 1] : memref<2x2xf32>
    }
  }
  return
}
