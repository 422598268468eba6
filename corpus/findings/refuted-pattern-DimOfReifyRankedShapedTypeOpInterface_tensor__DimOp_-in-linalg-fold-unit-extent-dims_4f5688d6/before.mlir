func.func @f(%arg0: tensor<1x1x1xi8>, %arg1: tensor<?x1xi8>, %arg2: tensor<1xi8>) -> tensor<?x1xi8> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, 0, 0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%arg0, %arg2 : tensor<1x1x1xi8>, tensor<1xi8>) outs(%arg1 : tensor<?x1xi8>) {
  ^bb0(%arg3: i8, %arg4: i8, %arg5: i8):
    linalg.yield %arg5 : i8
  } -> tensor<?x1xi8>
  return %0 : tensor<?x1xi8>
}
