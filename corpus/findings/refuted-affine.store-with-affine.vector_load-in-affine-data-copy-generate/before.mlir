func.func @f(%arg0: memref<2xi8>, %arg1: i8) -> vector<1xi8> {
  affine.store %arg1, %arg0[0] : memref<2xi8>
  %0 = affine.vector_load %arg0[1] : memref<2xi8>, vector<1xi8>
  return %0 : vector<1xi8>
}
