func.func @f(%arg0: memref<1xi8>, %arg1: i8, %arg2: memref<1xi8>) {
  %c0 = arith.constant 0 : index
  %c0_0 = arith.constant 0 : index
  %c0_1 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_2 = arith.constant 0 : index
  %c1_3 = arith.constant 1 : index
  %c0_4 = arith.constant 0 : index
  %c1_5 = arith.constant 1 : index
  %c0_6 = arith.constant 0 : index
  %c0_7 = arith.constant 0 : index
  %alloc = memref.alloc() : memref<1xi8, 1>
  %0 = affine.load %arg2[0] : memref<1xi8>
  affine.store %0, %alloc[0] : memref<1xi8, 1>
  %alloc_8 = memref.alloc() : memref<1xi8, 1>
  affine.store %arg1, %arg2[0] : memref<1xi8>
  %1 = affine.load %arg2[0] : memref<1xi8>
  %c0_9 = arith.constant 0 : index
  %2 = memref.load %arg2[%c0_9] : memref<1xi8>
  %3 = arith.addi %1, %2 : i8
  affine.store %3, %alloc_8[0] : memref<1xi8, 1>
  %4 = affine.load %alloc_8[0] : memref<1xi8, 1>
  affine.store %4, %arg0[0] : memref<1xi8>
  memref.dealloc %alloc_8 : memref<1xi8, 1>
  %5 = affine.load %alloc[0] : memref<1xi8, 1>
  affine.store %5, %arg2[0] : memref<1xi8>
  memref.dealloc %alloc : memref<1xi8, 1>
  return
}
