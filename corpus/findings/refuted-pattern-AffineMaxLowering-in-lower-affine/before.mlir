func.func @f(%arg0: index) -> index {
  %0 = affine.max affine_map<(d0) -> (d0 ceildiv 2)>(%arg0)
  return %0 : index
}
