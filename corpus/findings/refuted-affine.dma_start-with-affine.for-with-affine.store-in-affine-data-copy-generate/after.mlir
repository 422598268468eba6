func.func @f(%arg0: memref<1xi8>, %arg1: memref<i8>, %arg2: memref<1xi8>, %arg3: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_0 = arith.constant 0 : index
  %c0_1 = arith.constant 0 : index
  %c1_2 = arith.constant 1 : index
  %alloc = memref.alloc() : memref<1xi8, 1>
  affine.for %arg4 = 0 to 1 {
    affine.dma_start %alloc[%arg4], %arg1[], %arg2[0], %c1_2 : memref<1xi8, 1>, memref<i8>, memref<1xi8>
    affine.store %arg3, %alloc[%arg4] : memref<1xi8, 1>
  }
  %0 = affine.load %alloc[0] : memref<1xi8, 1>
  affine.store %0, %arg0[0] : memref<1xi8>
  memref.dealloc %alloc : memref<1xi8, 1>
  return
}
