func.func @f(%arg0: tensor<1x1x1xi8>, %arg1: tensor<?x1xi8>, %arg2: tensor<1xi8>) -> tensor<?x1xi8> {
  %c0 = arith.constant 0 : index
  %collapsed = tensor.collapse_shape %arg0 [] : tensor<1x1x1xi8> into tensor<i8>
  %collapsed_0 = tensor.collapse_shape %arg2 [] : tensor<1xi8> into tensor<i8>
  %collapsed_1 = tensor.collapse_shape %arg1 [[0, 1]] : tensor<?x1xi8> into tensor<?xi8>
  %dim = tensor.dim %arg1, %c0 : tensor<?x1xi8>
  %0 = tensor.empty(%dim) : tensor<?xi8>
  %1 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> (0)>, affine_map<() -> (0)>], iterator_types = []} ins(%collapsed, %collapsed_0, %collapsed_1 : tensor<i8>, tensor<i8>, tensor<?xi8>) outs(%0 : tensor<?xi8>) {
  ^bb0(%arg3: i8, %arg4: i8, %arg5: i8, %arg6: i8):
    linalg.yield %arg5 : i8
  } -> tensor<?xi8>
  %expanded = tensor.expand_shape %1 [[0, 1]] output_shape [%c0, 1] : tensor<?xi8> into tensor<?x1xi8>
  return %expanded : tensor<?x1xi8>
}
