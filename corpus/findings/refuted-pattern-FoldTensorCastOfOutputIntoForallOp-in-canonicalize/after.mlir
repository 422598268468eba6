func.func @f(%arg0: tensor<1x1xi8>, %arg1: tensor<1x1xi8>, %arg2: tensor<?x1xi8>) -> tensor<?x1xi8> {
  %cast = tensor.cast %arg1 : tensor<1x1xi8> to tensor<?x1xi8>
  return %cast : tensor<?x1xi8>
}
