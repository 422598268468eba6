func.func @f(%arg0: vector<1xf32>, %arg1: tensor<1xf32>) -> tensor<1xf32> {
  %c1 = arith.constant 1 : index
  %0 = vector.extract %arg0[0] : f32 from vector<1xf32>
  %inserted = tensor.insert %0 into %arg1[%c1] : tensor<1xf32>
  return %inserted : tensor<1xf32>
}
