func.func @f(%arg0: memref<i8>, %arg1: vector<1xi8>) {
  %c0 = arith.constant 0 : index
  affine.for %arg2 = 0 to -4 step 4 {
    affine.vector_store %arg1, %arg0[] : memref<i8>, vector<1xi8>
    affine.vector_store %arg1, %arg0[] : memref<i8>, vector<1xi8>
    affine.vector_store %arg1, %arg0[] : memref<i8>, vector<1xi8>
    affine.vector_store %arg1, %arg0[] : memref<i8>, vector<1xi8>
  }
  affine.for %arg2 = -4 to affine_map<()[s0] -> (s0 - 1)>()[%c0] {
    affine.vector_store %arg1, %arg0[] : memref<i8>, vector<1xi8>
  }
  return
}
