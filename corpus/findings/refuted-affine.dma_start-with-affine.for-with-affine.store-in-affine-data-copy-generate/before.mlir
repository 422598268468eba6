func.func @f(%arg0: memref<1xi8>, %arg1: memref<i8>, %arg2: memref<1xi8>, %arg3: i8) {
  %c1 = arith.constant 1 : index
  affine.for %arg4 = 0 to 1 {
    affine.dma_start %arg0[%arg4], %arg1[], %arg2[0], %c1 : memref<1xi8>, memref<i8>, memref<1xi8>
    affine.store %arg3, %arg0[%arg4] : memref<1xi8>
  }
  return
}
