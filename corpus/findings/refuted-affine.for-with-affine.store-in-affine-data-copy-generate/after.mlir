func.func @f(%arg0: memref<1xi8>, %arg1: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_0 = arith.constant 0 : index
  %c0_1 = arith.constant 0 : index
  %alloc = memref.alloc() : memref<1xi8, 1>
  affine.for %arg2 = 0 to 0 {
    affine.store %arg1, %alloc[0] : memref<1xi8, 1>
  }
  %0 = affine.load %alloc[0] : memref<1xi8, 1>
  affine.store %0, %arg0[0] : memref<1xi8>
  memref.dealloc %alloc : memref<1xi8, 1>
  return
}
