func.func @f(%arg0: i8, %arg1: tensor<1x1x1xi8>, %arg2: vector<1x1x1xi1>) -> tensor<1x1x1xi8> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %arg1[%c0, %c0, %c0], %arg0, %arg2 {in_bounds = [true, true, true]} : tensor<1x1x1xi8>, vector<1x1x1xi8>
  %1 = vector.transfer_write %0, %arg1[%c0, %c0, %c0] {in_bounds = [true, true, false]} : vector<1x1x1xi8>, tensor<1x1x1xi8>
  return %1 : tensor<1x1x1xi8>
}
