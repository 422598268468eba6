func.func @f(%arg0: memref<3xi8>) {
  affine.for %arg1 = -1 to 1 step 2 {
    %0 = affine.apply affine_map<(d0) -> (d0 * 2 + 2)>(%arg1)
    %1 = ub.poison : i8
    %2 = vector.transfer_read %arg0[%0], %1 : memref<3xi8>, vector<2xi8>
    %3 = affine.apply affine_map<(d0) -> (d0 + 1)>(%arg1)
    vector.transfer_write %2, %arg0[%3] : vector<2xi8>, memref<3xi8>
  }
  return
}
