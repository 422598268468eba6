func.func @f(%arg0: memref<3xi8>, %arg1: vector<2xi8>) {
  affine.for %arg2 = 0 to 2 {
    affine.vector_store %arg1, %arg0[%arg2] : memref<3xi8>, vector<2xi8>
  }
  return
}
