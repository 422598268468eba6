func.func @f(%arg0: index) -> index {
  %0 = affine.for %arg1 = 2 to %arg0 step 2 iter_args(%arg2 = %arg0) -> (index) {
    %1 = affine.max affine_map<()[s0] -> (s0 * s0)>()[%arg1]
    affine.yield %1 : index
  }
  return %0 : index
}
