func.func @f(%arg0: memref<2x2xi8>, %arg1: index) {
  %cast = memref.cast %arg0 : memref<2x2xi8> to memref<?x2xi8>
  affine.for %arg2 = 0 to %arg1 step 4 {
    affine.for %arg3 = 0 to 2 {
      affine.if affine_set<(d0)[s0] : (-d0 + s0 - 4 >= 0)>(%arg2)[%arg1] {
        affine.for %arg4 = affine_map<(d0) -> (d0)>(%arg2) to affine_map<(d0) -> (d0 + 4)>(%arg2) {
          affine.for %arg5 = affine_map<(d0) -> (d0)>(%arg3) to affine_map<(d0) -> (d0 + 1)>(%arg3) {
            %0 = affine.load %arg0[%arg5, 0] : memref<2x2xi8>
            affine.store %0, %cast[%arg4, %arg5] : memref<?x2xi8>
          }
        }
      } else {
        affine.for %arg4 = affine_map<(d0) -> (d0)>(%arg2) to min affine_map<(d0)[s0] -> (d0 + 4, s0)>(%arg2)[%arg1] {
          affine.for %arg5 = affine_map<(d0) -> (d0)>(%arg3) to affine_map<(d0) -> (d0 + 1)>(%arg3) {
            %0 = affine.load %arg0[%arg5, 0] : memref<2x2xi8>
            affine.store %0, %cast[%arg4, %arg5] : memref<?x2xi8>
          }
        }
      }
    }
  }
  return
}
