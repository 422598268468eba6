// A product and a convolution on tensors, to be tiled and vectorised.

func.func @static_matmul(%a: tensor<4x6xf32>, %b: tensor<6x5xf32>, %c: tensor<4x5xf32>) -> tensor<4x5xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x6xf32>, tensor<6x5xf32>) outs(%c : tensor<4x5xf32>) -> tensor<4x5xf32>
  return %r : tensor<4x5xf32>
}

func.func @static_convolution(%a: tensor<1x7x2xf32>, %b: tensor<3x2x3xf32>, %c: tensor<1x5x3xf32>) -> tensor<1x5x3xf32> {
  %r = linalg.conv_1d_nwc_wcf ins(%a, %b : tensor<1x7x2xf32>, tensor<3x2x3xf32>) outs(%c : tensor<1x5x3xf32>) -> tensor<1x5x3xf32>
  return %r : tensor<1x5x3xf32>
}

func.func @dynamic_matmul(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @dynamic_convolution(%a: tensor<?x?x?xf32>, %b: tensor<?x?x?xf32>, %c: tensor<?x?x?xf32>) -> tensor<?x?x?xf32> {
  %r = linalg.conv_1d_nwc_wcf ins(%a, %b : tensor<?x?x?xf32>, tensor<?x?x?xf32>) outs(%c : tensor<?x?x?xf32>) -> tensor<?x?x?xf32>
  return %r : tensor<?x?x?xf32>
}
