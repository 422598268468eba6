func.func @f(%arg0: vector<1x1xi8>, %arg1: tensor<1x1xi8>, %arg2: vector<1x1xi8>, %arg3: vector<1x1xi1>) -> tensor<1x1xi8> {
  %c0 = arith.constant 0 : index
  %c0_0 = arith.constant 0 : index
  %0 = vector.transfer_write %arg0, %arg1[%c0, %c0_0] {in_bounds = [true, true]} : vector<1x1xi8>, tensor<1x1xi8>
  %1 = vector.mask %arg3 { vector.transfer_write %arg2, %0[%c0, %c0_0] {in_bounds = [true, true]} : vector<1x1xi8>, tensor<1x1xi8> } : vector<1x1xi1> -> tensor<1x1xi8>
  return %1 : tensor<1x1xi8>
}
