func.func @f(%arg0: index, %arg1: index, %arg2: index) -> index {
  %0:2 = affine.delinearize_index %arg2 into (%arg2) : index, index
  %1 = affine.for %arg3 = %arg0 to 0 iter_args(%arg4 = %arg1) -> (index) {
    affine.yield %0#1 : index
  }
  return %1 : index
}
