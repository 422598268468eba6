func.func @f(%arg0: memref<2xi8>, %arg1: i8) {
  %c1 = arith.constant 1 : index
  %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [1], sizes: [%c1], strides: [1] : memref<2xi8> to memref<?xi8, strided<[1], offset: 1>>
  affine.for %arg2 = 0 to 2 {
    %0 = affine.load %reinterpret_cast[0] : memref<?xi8, strided<[1], offset: 1>>
    %1 = arith.addi %arg1, %0 : i8
    affine.store %1, %arg0[%arg2] : memref<2xi8>
  }
  return
}
