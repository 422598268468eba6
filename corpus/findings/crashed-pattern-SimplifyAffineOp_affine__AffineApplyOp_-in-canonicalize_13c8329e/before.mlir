func.func @f(%arg0: index) -> index {
  %0 = affine.max affine_map<()[s0] -> ((s0 ceildiv s0 + s0) ceildiv s0)>()[%arg0]
  return %0 : index
}
