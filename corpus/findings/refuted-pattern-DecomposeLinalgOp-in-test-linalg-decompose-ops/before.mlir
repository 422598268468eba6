func.func @f(%arg0: tensor<i8>, %arg1: tensor<i8>, %arg2: tensor<i8>) -> tensor<i8> {
  %0 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%arg0, %arg1 : tensor<i8>, tensor<i8>) outs(%arg2 : tensor<i8>) {
  ^bb0(%arg3: i8, %arg4: i8, %arg5: i8):
    %1 = arith.addi %arg3, %arg4 : i8
    %2 = arith.addi %arg5, %1 : i8
    linalg.yield %2 : i8
  } -> tensor<i8>
  return %0 : tensor<i8>
}
