func.func @f(%arg0: memref<2xi8>) {
  %c1 = arith.constant 1 : index
  %c1_0 = arith.constant 1 : index
  %c1_1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c0_2 = arith.constant 0 : index
  %c0_3 = arith.constant 0 : index
  %cast = memref.cast %arg0 : memref<2xi8> to memref<2xi8>
  %alloc = memref.alloc() : memref<2xi8, 1>
  affine.for %arg1 = 0 to 2 {
    %1 = affine.load %arg0[%arg1] : memref<2xi8>
    affine.store %1, %alloc[%arg1] : memref<2xi8, 1>
  }
  %alloc_4 = memref.alloc() : memref<1xi8, 1>
  affine.for %arg1 = 0 to 2 {
    %1 = affine.load %alloc[%arg1] : memref<2xi8, 1>
    %2 = affine.apply affine_map<() -> (1)>()
    affine.store %1, %alloc_4[0] : memref<1xi8, 1>
  }
  %0 = affine.load %alloc_4[0] : memref<1xi8, 1>
  affine.store %0, %arg0[1] : memref<2xi8>
  memref.dealloc %alloc_4 : memref<1xi8, 1>
  memref.dealloc %alloc : memref<2xi8, 1>
  return
}
