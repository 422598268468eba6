func.func @f(%arg0: tensor<1xi8>, %arg1: vector<1xi8>, %arg2: i8, %arg3: vector<1xi1>) -> vector<1xi8> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_write %arg1, %arg0[%c0] {in_bounds = [true]} : vector<1xi8>, tensor<1xi8>
  %1 = vector.mask %arg3 { vector.transfer_read %0[%c0], %arg2 {in_bounds = [true]} : tensor<1xi8>, vector<1xi8> } : vector<1xi1> -> vector<1xi8>
  return %1 : vector<1xi8>
}
