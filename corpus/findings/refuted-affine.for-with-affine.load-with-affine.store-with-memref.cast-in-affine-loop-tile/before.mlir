func.func @f(%arg0: memref<2x2xi8>, %arg1: index) {
  %cast = memref.cast %arg0 : memref<2x2xi8> to memref<?x2xi8>
  affine.for %arg2 = 0 to %arg1 {
    affine.for %arg3 = 0 to 2 {
      %0 = affine.load %arg0[%arg3, 0] : memref<2x2xi8>
      affine.store %0, %cast[%arg2, %arg3] : memref<?x2xi8>
    }
  }
  return
}
