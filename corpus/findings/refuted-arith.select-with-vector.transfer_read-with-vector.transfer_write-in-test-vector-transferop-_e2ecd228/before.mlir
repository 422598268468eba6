func.func @f(%arg0: memref<1xi8>, %arg1: i8, %arg2: vector<1xi8>, %arg3: vector<1xi8>, %arg4: i1) -> vector<1xi8> {
  %c0 = arith.constant 0 : index
  vector.transfer_write %arg3, %arg0[%c0] {in_bounds = [true]} : vector<1xi8>, memref<1xi8>
  %0 = arith.select %arg4, %arg0, %arg0 : memref<1xi8>
  vector.transfer_write %arg2, %0[%c0] {in_bounds = [true]} : vector<1xi8>, memref<1xi8>
  %1 = vector.transfer_read %arg0[%c0], %arg1 {in_bounds = [true]} : memref<1xi8>, vector<1xi8>
  return %1 : vector<1xi8>
}
