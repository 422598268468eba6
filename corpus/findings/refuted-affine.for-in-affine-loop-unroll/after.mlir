func.func @f(%arg0: index) -> index {
  %0 = affine.for %arg1 = 0 to affine_map<()[s0] -> ((s0 floordiv 4) * 4)>()[%arg0] step 4 iter_args(%arg2 = %arg0) -> (index) {
    %c0 = arith.constant 0 : index
    %c0_0 = arith.constant 0 : index
    %c0_1 = arith.constant 0 : index
    %c0_2 = arith.constant 0 : index
    affine.yield %c0_2 : index
  }
  %1 = affine.for %arg1 = affine_map<()[s0] -> ((s0 floordiv 4) * 4)>()[%arg0] to %0 iter_args(%arg2 = %0) -> (index) {
    %c0 = arith.constant 0 : index
    affine.yield %c0 : index
  }
  return %1 : index
}
