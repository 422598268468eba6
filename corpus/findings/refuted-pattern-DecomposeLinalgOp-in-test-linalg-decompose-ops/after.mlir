func.func @f(%arg0: tensor<i8>, %arg1: tensor<i8>, %arg2: tensor<i8>) -> tensor<i8> {
  %c0_i8 = arith.constant 0 : i8
  %0 = tensor.empty() : tensor<i8>
  %1:2 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%arg0, %arg1 : tensor<i8>, tensor<i8>) outs(%arg2, %0 : tensor<i8>, tensor<i8>) {
  ^bb0(%arg3: i8, %arg4: i8, %arg5: i8, %arg6: i8):
    %3 = arith.addi %arg3, %arg4 : i8
    linalg.yield %c0_i8, %3 : i8, i8
  } -> (tensor<i8>, tensor<i8>)
  %2 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%arg0, %arg1, %1#1 : tensor<i8>, tensor<i8>, tensor<i8>) outs(%arg2 : tensor<i8>) {
  ^bb0(%arg3: i8, %arg4: i8, %arg5: i8, %arg6: i8):
    %3 = arith.addi %arg5, %arg5 : i8
    linalg.yield %3 : i8
  } -> tensor<i8>
  return %2 : tensor<i8>
}
