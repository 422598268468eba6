func.func @f(%arg0: memref<2xi8>) {
  %cast = memref.cast %arg0 : memref<2xi8> to memref<2xi8>
  affine.for %arg1 = 0 to 2 {
    %0 = affine.load %cast[%arg1] : memref<2xi8>
    affine.store %0, %arg0[1] : memref<2xi8>
  }
  return
}
