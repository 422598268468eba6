func.func @f(%arg0: memref<2xi8>, %arg1: i8) {
  affine.for %arg2 = 0 to 1 {
    affine.store %arg1, %arg0[%arg2] : memref<2xi8>
  }
  return
}
