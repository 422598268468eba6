// A product and a convolution on buffers, to be tiled, vectorised and lowered to loops.

func.func @static_matmul(%a: memref<4x6xf32>, %b: memref<6x5xf32>, %c: memref<4x5xf32>) {
  linalg.matmul ins(%a, %b : memref<4x6xf32>, memref<6x5xf32>) outs(%c : memref<4x5xf32>)
  return
}

func.func @static_convolution(%a: memref<1x7x2xf32>, %b: memref<3x2x3xf32>, %c: memref<1x5x3xf32>) {
  linalg.conv_1d_nwc_wcf ins(%a, %b : memref<1x7x2xf32>, memref<3x2x3xf32>) outs(%c : memref<1x5x3xf32>)
  return
}

func.func @dynamic_matmul(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

func.func @dynamic_convolution(%a: memref<?x?x?xf32>, %b: memref<?x?x?xf32>, %c: memref<?x?x?xf32>) {
  linalg.conv_1d_nwc_wcf ins(%a, %b : memref<?x?x?xf32>, memref<?x?x?xf32>) outs(%c : memref<?x?x?xf32>)
  return
}
