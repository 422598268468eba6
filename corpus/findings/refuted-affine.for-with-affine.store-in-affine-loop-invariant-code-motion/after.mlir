func.func @f(%arg0: memref<i8>, %arg1: i8) {
  affine.store %arg1, %arg0[] : memref<i8>
  affine.for %arg2 = 0 to 0 {
  }
  return
}
