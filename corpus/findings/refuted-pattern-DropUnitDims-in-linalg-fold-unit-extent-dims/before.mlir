func.func @f(%arg0: tensor<?xi8>, %arg1: tensor<?xi8>, %arg2: tensor<1xi8>) -> tensor<?xi8> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0 + d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%arg1, %arg2 : tensor<?xi8>, tensor<1xi8>) outs(%arg0 : tensor<?xi8>) {
  ^bb0(%arg3: i8, %arg4: i8, %arg5: i8):
    linalg.yield %arg5 : i8
  } -> tensor<?xi8>
  return %0 : tensor<?xi8>
}
