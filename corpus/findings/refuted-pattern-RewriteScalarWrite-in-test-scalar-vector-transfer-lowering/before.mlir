func.func @f(%arg0: vector<1xf32>, %arg1: tensor<1xf32>) -> tensor<1xf32> {
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_write %arg0, %arg1[%c1] : vector<1xf32>, tensor<1xf32>
  return %0 : tensor<1xf32>
}
