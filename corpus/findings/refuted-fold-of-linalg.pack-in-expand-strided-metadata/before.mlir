func.func @f(%arg0: i8, %arg1: tensor<1x2xi8>) -> tensor<1x2xi8> {
  %cst = arith.constant dense<0> : tensor<1xi8>
  %pack = linalg.pack %cst padding_value(%arg0 : i8) inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<1xi8> -> tensor<1x2xi8>
  return %pack : tensor<1x2xi8>
}
