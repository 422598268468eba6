func.func @f(%arg0: tensor<2x2x2xi8>) -> tensor<2x?xi8> {
  %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [2, 1, 2] [1, 1, 1] : tensor<2x2x2xi8> to tensor<2x2xi8>
  %cast = tensor.cast %extracted_slice : tensor<2x2xi8> to tensor<2x?xi8>
  return %cast : tensor<2x?xi8>
}
