func.func @f(%arg0: memref<2xi8>, %arg1: i8) -> vector<1xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_0 = arith.constant 0 : index
  %c0_1 = arith.constant 0 : index
  %alloc = memref.alloc() : memref<1xi8, 1>
  affine.store %arg1, %alloc[0] : memref<1xi8, 1>
  %0 = affine.vector_load %alloc[1] : memref<1xi8, 1>, vector<1xi8>
  %1 = affine.load %alloc[0] : memref<1xi8, 1>
  affine.store %1, %arg0[0] : memref<2xi8>
  memref.dealloc %alloc : memref<1xi8, 1>
  return %0 : vector<1xi8>
}
