func.func @f(%arg0: index, %arg1: index, %arg2: index) -> index {
  %0 = affine.linearize_index disjoint [%arg2, %arg0] by (1, %arg1) : index
  return %0 : index
}
