func.func @f(%arg0: tensor<2x2xi8>, %arg1: tensor<2x1xi8>, %arg2: tensor<2x1xi8>) -> tensor<2x1xi8> {
  %0 = linalg.matmul ins(%arg0, %arg1 : tensor<2x2xi8>, tensor<2x1xi8>) outs(%arg2 : tensor<2x1xi8>) -> tensor<2x1xi8>
  return %0 : tensor<2x1xi8>
}
