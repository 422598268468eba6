func.func @f(%arg0: tensor<1xi8>, %arg1: tensor<1xi8>) -> (tensor<1xi8>, tensor<1xi8>) {
  return %arg1, %arg0 : tensor<1xi8>, tensor<1xi8>
}
