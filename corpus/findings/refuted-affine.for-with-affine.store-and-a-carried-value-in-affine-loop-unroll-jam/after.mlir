func.func @f(%arg0: i8, %arg1: memref<i8>, %arg2: i8) {
  affine.store %arg0, %arg1[] : memref<i8>
  affine.store %arg0, %arg1[] : memref<i8>
  affine.store %arg0, %arg1[] : memref<i8>
  affine.store %arg0, %arg1[] : memref<i8>
  return
}
