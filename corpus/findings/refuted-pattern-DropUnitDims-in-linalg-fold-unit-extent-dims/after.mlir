func.func @f(%arg0: tensor<?xi8>, %arg1: tensor<?xi8>, %arg2: tensor<1xi8>) -> tensor<?xi8> {
  %c0 = arith.constant 0 : index
  %dim = tensor.dim %arg0, %c0 : tensor<?xi8>
  %0 = tensor.empty(%dim) : tensor<?xi8>
  %collapsed = tensor.collapse_shape %arg2 [] : tensor<1xi8> into tensor<i8>
  %1 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%arg1, %collapsed, %arg0 : tensor<?xi8>, tensor<i8>, tensor<?xi8>) outs(%0 : tensor<?xi8>) {
  ^bb0(%arg3: i8, %arg4: i8, %arg5: i8, %arg6: i8):
    linalg.yield %arg5 : i8
  } -> tensor<?xi8>
  return %1 : tensor<?xi8>
}
