func.func @f(%arg0: tensor<2x2xi8>, %arg1: tensor<2x1xi8>, %arg2: tensor<2x1xi8>) -> tensor<2x1xi8> {
  %0 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%arg0, %arg1 : tensor<2x2xi8>, tensor<2x1xi8>) outs(%arg2 : tensor<2x1xi8>) {
  ^bb0(%arg3: i8, %arg4: i8, %arg5: i8):
    %1 = arith.muli %arg4, %arg3 : i8
    %2 = arith.addi %arg5, %1 : i8
    linalg.yield %2 : i8
  } -> tensor<2x1xi8>
  return %0 : tensor<2x1xi8>
}
