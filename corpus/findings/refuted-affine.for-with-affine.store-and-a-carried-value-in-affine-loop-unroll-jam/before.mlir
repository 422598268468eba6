func.func @f(%arg0: i8, %arg1: memref<i8>, %arg2: i8) {
  %0 = affine.for %arg3 = -1 to 3 iter_args(%arg4 = %arg0) -> (i8) {
    affine.store %arg4, %arg1[] : memref<i8>
    affine.yield %arg2 : i8
  }
  return
}
