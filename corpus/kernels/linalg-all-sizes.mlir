// Structured ops on dynamic shapes, which fusion, generalisation and dropping unit dimensions change.

#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
!v = tensor<?xf32>
!t = tensor<?x?xf32>

func.func @bias_relu(%a: !t, %bias: !v, %out: !t) -> !t {
  %zero = arith.constant 0.0 : f32
  %sum = linalg.generic {indexing_maps = [#ji, #column, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %bias : !t, !v) outs(%out : !t) {
  ^bb0(%x: f32, %b: f32, %o: f32):
    %s = arith.addf %x, %b : f32
    linalg.yield %s : f32
  } -> !t
  %zeros = linalg.fill ins(%zero : f32) outs(%out : !t) -> !t
  %relu = linalg.max ins(%sum, %zeros : !t, !t) outs(%out : !t) -> !t
  %r = linalg.exp ins(%relu : !t) outs(%out : !t) -> !t
  return %r : !t
}

func.func @sum_of_squares(%a: !t, %out: !v) -> !v {
  %squares = linalg.square ins(%a : !t) outs(%a : !t) -> !t
  %r = linalg.reduce { arith.addf } ins(%squares : !t) outs(%out : !v) dimensions = [1]
  return %r : !v
}

func.func @scaled_matmul(%a: !t, %b: !t, %c: !t) -> !t {
  %negated = linalg.negf ins(%a : !t) outs(%a : !t) -> !t
  %r = linalg.matmul ins(%negated, %b : !t, !t) outs(%c : !t) -> !t
  return %r : !t
}

func.func @unit_batch(%a: tensor<1x?x?xf32>, %b: tensor<1x?x1xf32>, %c: tensor<1x?x1xf32>) -> tensor<1x?x1xf32> {
  %r = linalg.batch_matmul ins(%a, %b : tensor<1x?x?xf32>, tensor<1x?x1xf32>) outs(%c : tensor<1x?x1xf32>) -> tensor<1x?x1xf32>
  return %r : tensor<1x?x1xf32>
}

func.func @unit_reduction(%a: tensor<?x1x?xf32>, %out: !v) -> !v {
  %r = linalg.reduce { arith.addf } ins(%a : tensor<?x1x?xf32>) outs(%out : !v) dimensions = [1, 2]
  return %r : !v
}

func.func @row_convolution(%image: tensor<?x1x?x?xf32>, %filter: tensor<1x?x?x?xf32>, %out: tensor<?x1x?x?xf32>) -> tensor<?x1x?x?xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[1, 2]> : tensor<2xi64>}
      ins(%image, %filter : tensor<?x1x?x?xf32>, tensor<1x?x?x?xf32>) outs(%out : tensor<?x1x?x?xf32>) -> tensor<?x1x?x?xf32>
  return %r : tensor<?x1x?x?xf32>
}
