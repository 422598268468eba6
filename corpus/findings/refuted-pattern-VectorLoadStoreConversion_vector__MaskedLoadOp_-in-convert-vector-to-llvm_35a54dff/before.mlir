func.func @f(%arg0: memref<1x1x2xi8, strided<[?, ?, ?], offset: ?>>, %arg1: vector<2xi1>, %arg2: vector<2xi8>) -> vector<2xi8> {
  %c0 = arith.constant 0 : index
  %c0_0 = arith.constant 0 : index
  %0 = vector.maskedload %arg0[%c0, %c0_0, %c0_0], %arg1, %arg2 : memref<1x1x2xi8, strided<[?, ?, ?], offset: ?>>, vector<2xi1>, vector<2xi8> into vector<2xi8>
  return %0 : vector<2xi8>
}
