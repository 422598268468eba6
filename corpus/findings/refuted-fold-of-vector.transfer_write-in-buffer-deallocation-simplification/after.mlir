func.func @f(%arg0: i8, %arg1: tensor<1x1x1xi8>, %arg2: vector<1x1x1xi1>) -> tensor<1x1x1xi8> {
  return %arg1 : tensor<1x1x1xi8>
}
