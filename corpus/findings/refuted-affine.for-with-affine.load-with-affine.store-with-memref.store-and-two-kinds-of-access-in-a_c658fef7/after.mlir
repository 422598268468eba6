func.func @f(%arg0: memref<2xi8>, %arg1: memref<2xi8>) {
  %alloc = memref.alloc() : memref<1xi8>
  affine.for %arg2 = 0 to 2 {
    %0 = affine.load %arg0[%arg2] : memref<2xi8>
    affine.store %0, %arg1[%arg2] : memref<2xi8>
  }
  affine.for %arg2 = 0 to 2 {
    %0 = affine.apply affine_map<(d0) -> (-d0 + 1)>(%arg2)
    %1 = affine.load %arg0[%0] : memref<2xi8>
    affine.store %1, %alloc[0] : memref<1xi8>
    %2 = affine.apply affine_map<(d0) -> (-d0 + 1)>(%arg2)
    %3 = affine.load %alloc[0] : memref<1xi8>
    memref.store %3, %arg0[%arg2] : memref<2xi8>
  }
  return
}
