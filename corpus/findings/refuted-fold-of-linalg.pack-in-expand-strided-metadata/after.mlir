func.func @f(%arg0: i8, %arg1: tensor<1x2xi8>) -> tensor<1x2xi8> {
  %cst = arith.constant dense<0> : tensor<1x2xi8>
  return %cst : tensor<1x2xi8>
}
